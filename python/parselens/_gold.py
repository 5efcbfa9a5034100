"""Gold that is read once, for a training loop."""

from __future__ import annotations

import bisect
import itertools
import json
from collections.abc import Iterable
from typing import Any

from . import _native
from ._errors import InputError, warn
from ._inputs import Source, as_file
from ._options import READING, SETTINGS, Value, options

_PADDING = "Give one for each word, with no padding and none for an artificial root."


def _as_list(values: Any) -> list[Any]:
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


class Gold:
    """A gold treebank, against which heads and labels for its own words are scored.

    It can be pickled, and so sent to another process.

    Args:
        source: Anything that `compare` takes as gold.
        **settings: Those of `compare`. They hold for every call of `score`. Ways of reading are for gold alone.

    Attributes:
        lengths: How many words each sentence has. Multiword tokens and empty nodes are not words.
    """

    def __init__(self, source: Source, **settings: Value) -> None:
        self._file = as_file(source, "gold")
        self._settings = settings
        self._read()
        warn(json.loads(self._gold.warnings()))

    def _read(self) -> None:
        self._gold = _native.Gold(self._file, options(self._settings, SETTINGS + READING))
        self.lengths: list[int] = self._gold.lengths()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._file, self._settings

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._file, self._settings = state
        self._read()

    def forms(self) -> list[list[str]]:
        """Return each sentence's words, in the order in which `score` wants their heads."""
        return self._gold.forms()

    def score(
        self,
        heads: Iterable[Any],
        deprels: Iterable[Any] | None = None,
        *,
        labels: Iterable[Any] | str | None = None,
        **settings: Value,
    ) -> dict[str, Any]:
        """Return `las`, `uas` and `ls` as percentages. Without labels, `las` and `ls` are `None`.

        Args:
            heads: Integers that count from 1 within each sentence, with 0 for the root. A list, array or tensor, either
                flat or with an item for each sentence.
            deprels: The labels, as strings in either of those shapes.
            labels: Another name for `deprels`; or, as one `str`, the setting of that name.
            **settings: Those of `compare`, in place of the ones that `Gold` was given.

        Raises:
            InputError: For a wrong length or a head out of range. Its `line` is the sentence's number.
        """
        if isinstance(labels, str):
            settings["labels"] = labels
        elif labels is not None and deprels is not None:
            raise TypeError("the labels were given twice")
        elif labels is not None:
            deprels = labels
        named_options = options(self._settings, SETTINGS + READING) + options(settings, SETTINGS)
        flat_labels = None if deprels is None else self._flat(deprels, "labels")
        flat_heads = self._flat(heads, "heads")
        try:
            joined = None if flat_labels is None else "\t".join(flat_labels)
            result = json.loads(self._gold.score(flat_heads, joined, named_options))
        except TypeError:
            self._check_types(flat_heads, "heads", int)
            self._check_types(flat_labels or [], "labels", str)
            raise
        warn(result["warnings"])
        return dict(result["scores"])

    def _sentence_of(self, word: int) -> int:
        return min(bisect.bisect_right(list(itertools.accumulate(self.lengths)), word) + 1, len(self))

    def _check_types(self, values: list[Any], what: str, kind: type) -> None:
        for word, value in enumerate(values):
            if not isinstance(value, kind) and not (kind is int and hasattr(value, "__index__")):
                wanted = "integers" if kind is int else "strings"
                raise TypeError(f"{what} must be {wanted}, but sentence {self._sentence_of(word)} has {value!r}")

    def _flat(self, values: Iterable[Any], what: str) -> list[Any]:
        items = _as_list(values)
        if items and _is_sequence(items[0]):
            return self._joined(items, what)
        words = sum(self.lengths)
        if len(items) != words:
            reached = self._sentence_of(len(items))
            where = (
                f"they run out in sentence {reached}" if len(items) < words else "they go on after its last sentence"
            )
            cause = f"there are {len(items):,} {what} for gold's {words:,} words: {where}"
            raise InputError(
                [(f"<{what}>", reached, cause, f"{_PADDING} A list for each sentence shows which differs.")]
            )
        return items

    def _joined(self, sentences: list[Any], what: str) -> list[Any]:
        flat = []
        for number, (sentence, length) in enumerate(zip(sentences, self.lengths), 1):
            if len(sentence) != length:
                cause = f"sentence {number} has {length} words, but {len(sentence)} {what}"
                raise InputError([(f"<{what}>", number, cause, _PADDING)])
            flat += _as_list(sentence)
        if len(sentences) != len(self):
            cause = f"there are {what} for {len(sentences):,} sentences, but gold has {len(self):,}"
            advice = "Give them for every sentence, in gold's order."
            raise InputError([(f"<{what}>", min(len(sentences), len(self)) + 1, cause, advice)])
        return flat

    def __len__(self) -> int:
        return len(self.lengths)

    def __repr__(self) -> str:
        return f"<Gold: {sum(self.lengths):,} words in {len(self):,} sentences>"
