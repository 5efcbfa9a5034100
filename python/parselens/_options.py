"""Keywords as the command's options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Union

from . import _native

Value = Union[str, Mapping[str, str], None]
Options = list[tuple[str, str]]

SETTINGS = tuple(name.replace("-", "_") for name in _native.SETTINGS)
READING = tuple(name.replace("-", "_") for name in _native.READING)


def options(keywords: Mapping[str, Value], allowed: Sequence[str], files: Mapping[str, str] | None = None) -> Options:
    """Spell keywords as options. `files` has each system's file, for a way of reading that is for that one alone."""
    named_options = []
    for keyword, value in keywords.items():
        name = keyword.replace("_", "-")
        if keyword not in allowed:
            raise TypeError(f"unexpected keyword '{keyword}'; the settings here are {', '.join(allowed)}")
        if isinstance(value, str):
            named_options.append((name, value))
        elif isinstance(value, Mapping) and keyword == "map":
            named_options.append((name, ",".join(f"{old}={new}" for old, new in value.items())))
        elif isinstance(value, Mapping) and keyword in READING:
            for system, choice in value.items():
                file = (files or {}).get(system, system)
                named_options.append((name, f"{file}={choice}"))
        elif value is not None:
            raise TypeError(f"{keyword} must be a str, not {type(value).__name__}")
    return named_options


def given(**keywords: str | None) -> Options:
    """The keywords that have a value."""
    return [(name, value) for name, value in keywords.items() if value is not None]
