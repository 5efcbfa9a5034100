"""The demo's files, which are compiled in."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import NamedTuple

from . import _native, _scratch


class Demo(NamedTuple):
    """The paths of a small model-labelled gold treebank, and of three parsers' outputs by their names."""

    gold: Path
    systems: dict[str, Path]


@functools.cache
def _paths() -> list[Path]:
    folder = Path(_scratch.folder())
    paths = []
    for name, content in _native.demo_files():
        (folder / name).write_bytes(content)
        paths.append(folder / name)
    return paths


def demo() -> Demo:
    """Return the demo's files, in a temporary folder that goes when the process ends."""
    gold, *systems = _paths()
    return Demo(gold, {path.stem: path for path in systems})
