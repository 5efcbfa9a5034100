#!/usr/bin/env python3
"""Checks that git and the Docker build's context each hold every file that the compiler read. Build first."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIBRARIES = ["parselens_core", "parselens_models", "parselens"]
# What a build needs besides the files of those libraries.
MANIFESTS = [
    "Cargo.toml",
    "Cargo.lock",
    "README.md",
    "crates/core/Cargo.toml",
    "crates/models/Cargo.toml",
    "python/Cargo.toml",
    "python/src/lib.rs",
    "src/main.rs",
]


def compiled(library: str) -> set[str]:
    """The files that the compiler read for the newest build of a library. Checks and unit tests leave no `.rlib`."""
    builds = list(ROOT.glob(f"target/debug/deps/lib{library}-*.rlib"))
    if not builds:
        sys.exit(f"There is no build of {library} to check; run cargo test first.")
    newest = max(builds, key=lambda path: path.stat().st_mtime)
    listing = newest.with_name(newest.stem.removeprefix("lib") + ".d").read_text()
    paths = [(ROOT / line[:-1]).resolve() for line in listing.splitlines() if line.endswith(":")]
    return {path.relative_to(ROOT).as_posix() for path in paths if path.is_relative_to(ROOT)}


def matches(pattern: str, path: str) -> bool:
    """As Docker matches: the path itself, or a folder that it is in."""
    parts = {"**/": "(.*/)?", "*": "[^/]*"}
    expression = "".join(parts.get(piece, re.escape(piece)) for piece in re.split(r"(\*\*/|\*)", pattern))
    return re.fullmatch(f"{expression}(/.*)?", path) is not None


def is_sent(path: str) -> bool:
    """The last line of `.dockerignore` that matches decides."""
    lines = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line and not line.startswith("#")]
    return next((line.startswith("!") for line in reversed(lines) if matches(line.lstrip("!"), path)), True)


def copied(dockerfile: str) -> list[str]:
    return [
        source for line in re.findall(r"^COPY (?!--)(.*)", dockerfile, re.MULTILINE) for source in line.split()[:-1]
    ]


def main() -> int:
    dockerfile = (ROOT / "Dockerfile").read_text()
    for_build = copied(dockerfile.partition("AS build-cpu")[0])
    tracked = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True
    ).splitlines()
    read = {path for library in LIBRARIES for path in compiled(library)} | set(MANIFESTS)
    in_images = {source for source in copied(dockerfile) if not (ROOT / source).is_dir()}
    faults = [f"{path} is ignored by git" for path in sorted((read | in_images) - set(tracked))]
    faults += [f"{path} is left out by .dockerignore" for path in sorted(read | in_images) if not is_sent(path)]
    faults += [
        f"{path} is not copied by the Dockerfile"
        for path in sorted(read)
        if not any(matches(source, path) for source in for_build)
    ]
    print("\n".join(faults) or f"The context holds all {len(read)} files that the build reads.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
