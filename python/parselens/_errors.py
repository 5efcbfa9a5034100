"""Refusals and warnings about the input."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

# The command's options that are keywords here.
_OPTION = re.compile(r"--(columns|encoding|separator|counting|on-mismatch|keep-going)\b")


def _with_keywords(text: str) -> str:
    text = text.replace("--from words", 'from_="words"')
    return _OPTION.sub(lambda option: f"the keyword {option[1].replace('-', '_')}", text)


class InputError(ValueError):
    """An input was refused.

    Attributes:
        file: Its path, or a name in angle brackets for data in memory.
        line: Counted from 1. In a list of sentences or documents, it is the item's number.
        cause: What is wrong there.
        advice: What to do about it.
        others: An error for each further input that was refused in the same call.
    """

    def __init__(self, refusals: Sequence[tuple[str, int, str, str]]) -> None:
        super().__init__(refusals)
        self.file, self.line, self.cause, advice = refusals[0]
        self.advice = _with_keywords(advice)
        self.others = [InputError([refusal]) for refusal in refusals[1:]]

    def __str__(self) -> str:
        return "\n".join([f"{self.file}:{self.line}: {self.cause}", self.advice, *map(str, self.others)])


class InputWarning(UserWarning):
    """Something to know about an input that was used all the same.

    Attributes:
        code: Its kind, as in a report's `warnings`.
        file: As for `InputError`.
        line: The first line concerned.
    """

    def __init__(self, code: str, file: str, line: int, message: str) -> None:
        super().__init__(code, file, line, message)
        self.code = code
        self.file = file
        self.line = line
        self._message = message

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self._message}"


def warn(found: Iterable[Mapping[str, Any]], depth: int = 1) -> None:
    """Issue the warnings, as from the user's line, which is `depth` calls above the caller."""
    for warning in found:
        message = _with_keywords(warning["message"])
        if setting := warning.get("setting"):
            message += f" ({setting['name'].replace('-', '_')}={setting['value']!r})"
        issued = InputWarning(warning["code"], warning["file"], warning["line"], message)
        warnings.warn(issued, stacklevel=depth + 2)
