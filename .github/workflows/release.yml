# On a tag: tests, a binary and a wheel for each system, and the source distribution. Nothing is published.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo test --locked
      - run: cargo build --locked --release
      - uses: PyO3/maturin-action@v1
        with:
          args: --locked --release --out dist
          rust-toolchain: "1.95"
          manylinux: 2_28
      - run: python -m pip install dist/*.whl --requirement .ci/python-tests.txt
      - run: python -m pytest
      - uses: actions/upload-artifact@v4
        with:
          name: parselens-${{ runner.os }}-${{ runner.arch }}
          if-no-files-found: error
          path: |
            dist/*.whl
            target/release/parselens
            target/release/parselens.exe

  source:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: parselens-source
          if-no-files-found: error
          path: dist/*.tar.gz
