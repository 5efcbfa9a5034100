"""Several parsers' outputs against one gold treebank."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _frames, _html, _models, _native, _server
from ._errors import warn
from ._figures import Figure
from ._inputs import Given, Path, Source, as_file, file_name, is_path
from ._options import READING, SETTINGS, Options, Value, given, options
from ._progress import progress

if TYPE_CHECKING:
    from pandas import DataFrame

# How many sentences are shown when a search is printed.
_SHOWN = 5


class Search:
    """The sentences that a query found. Each item is a `Figure` of one's trees, with the matching words marked.

    Attributes:
        sentences: As the `items` of `parselens search --format json`.
    """

    def __init__(self, comparison: _native.Comparison, found: str, model: _native.RoleModel | None) -> None:
        self._comparison = comparison
        self._model = model
        self.sentences: list[dict[str, Any]] = json.loads(found)

    def __len__(self) -> int:
        return len(self.sentences)

    def __getitem__(self, index: int) -> Figure:
        sentence = self.sentences[index]
        return Figure(self._comparison.sentence(str(sentence["number"]), sentence["marked"], self._model))

    def __iter__(self) -> Iterator[Figure]:
        return (self[index] for index in range(len(self)))

    def _count(self) -> str:
        words = sum(len(sentence["marked"]) for sentence in self.sentences)
        return f"{words:,} word{'s' * (words != 1)} in {len(self):,} sentence{'s' * (len(self) != 1)}"

    def _more(self) -> str:
        return f"These are the first {_SHOWN}. Index the search for others." if len(self) > _SHOWN else ""

    def __repr__(self) -> str:
        shown = [repr(self[index]) for index in range(min(len(self), _SHOWN))]
        return "\n".join([self._count() + "\n", *shown, self._more()]).rstrip()

    def _repr_html_(self) -> str:
        shown = enumerate(self.sentences[:_SHOWN])
        captioned = [(f"Sentence {sentence['number']}", self[index].svg()) for index, sentence in shown]
        return _html.drawings(captioned, self._count(), self._more())


class Comparison:
    """What `compare` returns. It prints, and shows in a notebook, as its answer and scores.

    Attributes:
        headline: Who leads, and by how much.
        signature: Names everything that can change a number.
    """

    def __init__(self, comparison: _native.Comparison, named_options: Options) -> None:
        self._comparison = comparison
        self._options = named_options
        self._summary = json.loads(comparison.summary())
        self._address: str | None = None
        self.headline: str = self._summary["headline"]
        self.signature: str = self._summary["signature"]

    def report(
        self, include: Sequence[str] = (), *, by: str | None = None, first: str | None = None, second: str | None = None
    ) -> dict[str, Any]:
        """Return what `parselens eval --format json` prints, with the further sections that `include` names."""
        sections = [include] if isinstance(include, str) else include
        report: dict[str, Any] = json.loads(self._comparison.report(sections, given(by=by, first=first, second=second)))
        return report

    def table(
        self,
        name: str = "scores",
        *,
        by: str | None = None,
        system: str | None = None,
        first: str | None = None,
        second: str | None = None,
    ) -> DataFrame:
        """Return a table as a DataFrame of numbers, which is empty if there is nothing to put in it.

        Args:
            name: Any that `parselens eval --table` takes, such as `scores`, `mcnemar` or `breakdown`.
            by: What `breakdown` groups words by, such as `label`, `feat:Case` or `construction`.
            system: Whose errors the confusion tables show. The default is the leader.
            first: With `second`, the two that are set head to head. The default is the runner-up, then the leader.
        """
        wanted = given(by=by, system=system, first=first, second=second)
        return _frames.of_table(json.loads(self._comparison.table(name, wanted)))

    def latex(
        self,
        name: str = "scores",
        *,
        by: str | None = None,
        system: str | None = None,
        first: str | None = None,
        second: str | None = None,
    ) -> str:
        """Return a table for a paper. The arguments are those of `table`."""
        return self._comparison.latex(name, given(by=by, system=system, first=first, second=second))

    def chart(
        self, name: str = "intervals", *, by: str | None = None, first: str | None = None, second: str | None = None
    ) -> Figure:
        """Draw the scores with their `intervals`, their `breakdown` by what `by` names, or a pair's `error-kinds`."""
        return Figure(self._comparison.chart(name, given(by=by, first=first, second=second)))

    def words(self) -> DataFrame:
        """Return a row for each gold word, with gold's head and label and each system's head, label and verdict."""
        return _frames.of_words(json.loads(self._comparison.words()))

    def sentence(
        self, number: int | str, *, roles: bool | Path = False, trust: str = "follow", any_language: bool = False
    ) -> Figure:
        """Draw every tree of a gold sentence, with the differences marked.

        Args:
            number: Counted from 1, or its `sent_id`.
            roles: Whether to add semantic roles, or the name or folder of the model that labels them.
            trust: How far that model relies on each tree: `follow` or `doubt`.
            any_language: Lets an English model read text that is not English.
        """
        return Figure(self._comparison.sentence(str(number), [], _models.wanted_roles(roles, trust, any_language)))

    def search(
        self,
        query: str,
        *,
        sort: str = "number",
        roles: bool | Path = False,
        trust: str = "follow",
        any_language: bool = False,
    ) -> Search:
        """Find the sentences with words that match a query, such as `label=nmod and wrong(mine)`."""
        model = _models.wanted_roles(roles, trust, any_language)
        return Search(self._comparison, self._comparison.search(query, sort), model)

    def show(self, *, browser: bool = True) -> str:
        """Serve the comparison's pages on loopback until the process ends, open them, and return their address."""
        import webbrowser

        self._address = self._address or _server.address(self._comparison, self._options)
        if browser:
            webbrowser.open(self._address)
        return self._address

    def __repr__(self) -> str:
        return str(self._summary["text"]).rstrip()

    def _repr_html_(self) -> str:
        return _html.summary(self._summary)


def _named(systems: Mapping[str, Source] | Source) -> list[tuple[str | None, Given]]:
    """Paths without a name are named as the command names them."""
    if isinstance(systems, Mapping):
        return [(name, as_file(source, name)) for name, source in systems.items()]
    if isinstance(systems, Iterator) and not hasattr(systems, "read"):
        systems = list(systems)
    sources: Sequence[Any] = systems if isinstance(systems, (list, tuple)) else [systems]
    if all(is_path(source) for source in sources):
        return [(None, os.fspath(path)) for path in sources]
    return [("system", as_file(systems, "system"))]


def load(
    gold: Given | None,
    systems: Mapping[str, Source] | Source,
    metric: str,
    settings: Mapping[str, Value],
    train: Given | None = None,
    constructions: Mapping[str, str] | None = None,
) -> Comparison:
    """Read the files, and leave the warnings to the caller."""
    named = _named(systems)
    files = {name: file_name(file) for name, file in named if name is not None}
    named_options = options(settings, SETTINGS + READING, files) + [("metric", metric)]
    with progress("Comparing") as watcher:
        native = _native.Comparison(gold, named, named_options, train, list((constructions or {}).items()), watcher)
        return Comparison(native, named_options)


def compare(
    gold: Source,
    systems: Mapping[str, Source] | Source,
    *,
    metric: str = "las",
    train: Source | None = None,
    constructions: Mapping[str, str] | None = None,
    **settings: Value,
) -> Comparison:
    """Score parsers' outputs against gold, and test their differences.

    Args:
        gold: A path, a file's text, sentences as lists of dicts, documents of spaCy or Stanza, the `conllu` package's
            token lists, or what `parse` returned.
        systems: A dict of any of those by name, or a list of paths, or one system alone.
        metric: What systems are ranked and tested by.
        train: The parsers' training set, for the breakdown by `frequency`.
        constructions: Queries about gold, by name, for the breakdown by `construction`.
        **settings: The command's `preset`, `labels`, `words`, `trees`, `root_case`, `scheme`, `map` and `only`; and
            `columns`, `encoding`, `separator`, `counting` and `on_mismatch`, each for all files or as a dict by name.

    Raises:
        InputError: If any input is refused.
    """
    training = None if train is None else as_file(train, "train")
    result = load(as_file(gold, "gold"), systems, metric, settings, training, constructions)
    warn(result._summary["warnings"])
    return result
