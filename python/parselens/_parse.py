"""The built-in parser and role labeller."""

from __future__ import annotations

import functools
import json
import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _frames, _html, _models, _native
from ._errors import warn
from ._figures import Figure
from ._inputs import Given, Path, Source, as_file
from ._options import READING, Value, options
from ._progress import progress

if TYPE_CHECKING:
    from pandas import DataFrame

# How many sentences are shown when a parse is printed.
_SHOWN = 5
_WORD = re.compile(r"\S([^\t\r\n]*\S)?")


class Parsed:
    """What `parse` returns. `compare` and `label_roles` take it, and a notebook shows its first trees."""

    def __init__(self, parsed: _native.Parsed, has_phrases: bool, usual_model: str, device: str) -> None:
        self._parsed = parsed
        self._device = device
        self._has_phrases = has_phrases
        self.usual_model = usual_model

    def conllu(self) -> str:
        """Return the words, tags, lemmas and dependency trees as CoNLL-U."""
        return self._parsed.conllu()

    def brackets(self) -> str:
        """Return one phrase tree on each line, in Penn brackets."""
        if not self._has_phrases:
            raise ValueError("this parser learnt from no phrase trees, and gives none")
        return self._parsed.brackets()

    def sentences(self, *, roles: bool | Path = False, trust: str = "follow") -> list[dict[str, Any]]:
        """Return the `sentences` of `parselens parse --format json`.

        Args:
            roles: Whether to add semantic roles, or the name or folder of the model that labels them.
            trust: How far that model relies on the trees: `follow` or `doubt`.
        """
        model = self._role_model(roles, trust)
        with progress("Labelling", "sentences") as watcher:
            sentences, warnings = json.loads(self._parsed.sentences(model, watcher))
        warn(warnings)
        return list(sentences)

    def words(self) -> DataFrame:
        """Return a row for each word, with its tags, its arc, and its place in the text. Sentences count from 1."""
        names = ["sentence", "id", "form", "lemma", "upos", "xpos", "feats", "head", "label", "probability"]
        numbered = enumerate(self.sentences(), 1)
        records = [{"sentence": number, **word} for number, sentence in numbered for word in sentence["words"]]
        return _frames.of_records([*names, "start", "end"], records)

    def roles(self, *, model: Path | None = None, trust: str = "follow") -> DataFrame:
        """Return who did what to whom: a row for each argument, as `parselens parse --format csv` prints."""
        loaded = _models.role_model(self.usual_model if model is None else model, trust, self._device, True)
        with progress("Labelling", "sentences") as watcher:
            names, records, warnings = json.loads(self._parsed.roles(loaded, watcher))
        warn(warnings)
        return _frames.of_records(names, records)

    def sentence(self, number: int = 1, *, roles: bool | Path = False, trust: str = "follow") -> Figure:
        """Draw a sentence's dependency tree. `number` counts from 1, and the others are as for `sentences`."""
        if not 1 <= number <= len(self):
            raise ValueError(f"the sentences are numbered 1 to {len(self)}")
        return Figure(self._trees.sentence(str(number), [], self._role_model(roles, trust)))

    def _role_model(self, roles: bool | Path, trust: str) -> _native.RoleModel | None:
        # The parser has already accepted the text's language.
        return _models.wanted_roles(roles, trust, True, self.usual_model, self._device)

    @functools.cached_property
    def _trees(self) -> _native.Comparison:
        with progress("Reading") as watcher:
            return _native.Comparison(None, [("parse", as_file(self, "parse"))], [], None, [], watcher)

    def __len__(self) -> int:
        return len(self._parsed)

    def _more(self) -> str:
        return f"These are the first {_SHOWN} of {len(self):,} sentences." if len(self) > _SHOWN else ""

    def __repr__(self) -> str:
        return "\n\n".join([*self.conllu().rstrip().split("\n\n", _SHOWN)[:_SHOWN], self._more()]).rstrip()

    def _repr_html_(self) -> str:
        numbers = range(1, min(len(self), _SHOWN) + 1)
        return _html.drawings([("", self.sentence(number).svg()) for number in numbers], below=self._more())


def _as_treebank(sentences: Iterable[Iterable[str]]) -> Given:
    """Words under stand-in trees, which the parser does not look at."""
    rows = []
    for number, sentence in enumerate(sentences, 1):
        if isinstance(sentence, str):
            raise TypeError("give a list of words for each sentence, or one str, with from_='lines' if each is a line")
        words = list(sentence)
        if not words or not all(isinstance(word, str) and _WORD.fullmatch(word) for word in words):
            raise ValueError(
                f"sentence {number} must be a list of words, with no tab or line break in any, and no space around it"
            )
        for position, word in enumerate(words, 1):
            arc = "0\troot" if position == 1 else "1\tdep"
            rows.append(f"{position}\t{word}\t_\t_\t_\t_\t{arc}\t_\t_\n")
        rows.append("\n")
    return "<words>", "".join(rows).encode()


def parse(
    text: str | os.PathLike[str] | Iterable[Iterable[str]],
    *,
    from_: str = "text",
    parser: Path = "small",
    device: str = "auto",
    any_language: bool = False,
) -> Parsed:
    """Parse text into words, tags, a dependency tree and a phrase tree.

    Args:
        text: A `str` is the text itself, and a `pathlib.Path` is a file. A list of words for each sentence keeps those.
        from_: What the text or file holds: running `text`, sentences on `lines`, `tokens` with spaces between them, or
            a treebank whose `words` are kept.
        parser: `small`, `large`, or a folder that `parselens parser train` wrote.
        device: `auto`, `cpu` or `cuda`.
        any_language: Lets an English model read text that is not English.

    Raises:
        InputError: If there is no text, or it cannot be read.
    """
    file: Given
    if isinstance(text, str):
        # A word such as "data" may name a file by chance.
        if ("." in text or os.sep in text) and os.path.isfile(text):
            raise ValueError(f"a str is the text itself; to parse that file, write parse(pathlib.Path({text!r}))")
        file = "<text>", text.encode()
    elif isinstance(text, os.PathLike):
        file = os.fspath(text)
    else:
        file = _as_treebank(text)
        from_ = "words"
    loaded = _models.parser(os.fspath(parser), device)
    with progress("Parsing", "words") as watcher:
        parsed = loaded.parse(file, from_, any_language, watcher)
    warn(json.loads(parsed.warnings()))
    return Parsed(parsed, loaded.has_phrases(), loaded.usual_model(), device)


def label_roles(
    trees: Source,
    *,
    model: Path | None = None,
    trust: str = "follow",
    device: str = "auto",
    any_language: bool = False,
    **reading: Value,
) -> list[dict[str, Any]]:
    """Find each sentence's predicates and label their roles. Returns the `sentences` of `srl label --format json`.

    Args:
        trees: Dependency trees, in any form that `compare` takes.
        model: A shipped model, or a folder that `parselens srl train` wrote. Unless given, `large` for what the
            parser `large` gave, and otherwise `compact`.
        trust: How far the model relies on the trees: `follow` or `doubt`.
        device: `auto`, `cpu` or `cuda`.
        any_language: Lets an English model read text that is not English.
        **reading: `columns`, `encoding`, `separator` and `counting`, as for `compare`.
    """
    named_options = options(reading, READING)
    usual = trees.usual_model if isinstance(trees, Parsed) else _models.DEFAULT_ROLE_MODEL
    loaded = _models.role_model(usual if model is None else model, trust, device, any_language)
    with progress("Labelling", "sentences") as watcher:
        sentences, warnings = json.loads(loaded.label(as_file(trees, "trees"), named_options, watcher))
    warn(warnings)
    return list(sentences)
