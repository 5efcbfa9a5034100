"""Systems on many treebanks, each with one run or several."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _frames, _html, _native
from ._errors import warn
from ._figures import Figure
from ._inputs import Given, Path, as_file
from ._options import READING, SETTINGS, Value, given, options
from ._progress import progress

if TYPE_CHECKING:
    from pandas import DataFrame


class Suite:
    """What `suite` returns. It prints, and shows in a notebook, as its answer and main tables.

    Attributes:
        headline: Who leads on the macro-average, and by how much.
        signature: Names everything that can change a number.
    """

    def __init__(self, scored: _native.Suite) -> None:
        self._suite = scored
        self._summary = json.loads(scored.summary())
        self.headline: str = self._summary["headline"]
        self.signature: str = self._summary["signature"]

    def report(
        self, include: Sequence[str] = (), *, first: str | None = None, second: str | None = None
    ) -> dict[str, Any]:
        """Return what `parselens suite --format json` prints. `include` may name `error-kinds`."""
        sections = {include} if isinstance(include, str) else set(include)
        if sections - {"error-kinds"}:
            raise ValueError("a suite's only further section is error-kinds")
        report: dict[str, Any] = json.loads(self._suite.report(bool(sections), given(first=first, second=second)))
        return report

    def table(
        self, name: str = "main", *, baseline: str | None = None, first: str | None = None, second: str | None = None
    ) -> DataFrame:
        """Return a table as a DataFrame of numbers. With several runs, a system's figure is their mean.

        Args:
            name: `main`, `averages`, `differences`, `pair`, `error-kinds`, `breakdown`, `labels`, `runs` or `long`.
            baseline: The system from which `main` shows differences.
            first: With `second`, the two systems of the tables about one pair.
        """
        wanted = given(baseline=baseline, first=first, second=second)
        frame = _frames.of_table(json.loads(self._suite.table(name, wanted)))
        if name == "main" and "Micro-average" in frame.index:
            # That row is not tested.
            marks = frame.select_dtypes("bool").columns
            frame = frame.astype(dict.fromkeys(marks, "boolean"))
            frame.loc["Micro-average", marks] = None
        return frame

    def latex(
        self, name: str = "main", *, baseline: str | None = None, first: str | None = None, second: str | None = None
    ) -> str:
        """Return a table for a paper. The arguments are those of `table`."""
        return self._suite.latex(name, given(baseline=baseline, first=first, second=second))

    def chart(self, *, first: str | None = None, second: str | None = None) -> Figure:
        """Draw `second` minus `first` on each treebank, with intervals. The default is the leader's lead."""
        return Figure(self._suite.chart(given(first=first, second=second)))

    def __repr__(self) -> str:
        return str(self._summary["text"]).rstrip()

    def _repr_html_(self) -> str:
        return _html.summary(self._summary)


def _paths(paths: Path | Iterable[Path]) -> list[str]:
    listed = [paths] if isinstance(paths, (str, os.PathLike)) else list(paths)
    if not all(isinstance(path, (str, os.PathLike)) for path in listed):
        raise TypeError("a suite takes the paths of folders, archives or files; trees in memory go to `compare`")
    return [os.fspath(path) for path in listed]


def _runs(systems: Mapping[str, Path | Iterable[Path]] | Path | Iterable[Path]) -> list[tuple[str | None, str]]:
    if not isinstance(systems, Mapping):
        return [(None, path) for path in _paths(systems)]
    runs: list[tuple[str | None, str]] = []
    for name, given_paths in systems.items():
        paths = _paths(given_paths)
        if not paths:
            raise ValueError(f"the system '{name}' has no runs")
        runs.extend((name, path) for path in paths)
    return runs


def _groups(groups: Mapping[str, Iterable[str]] | Path) -> Given:
    if not isinstance(groups, Mapping):
        return as_file(groups, "groups")
    lines = [f"{treebank}\t{group}\n" for group, treebanks in groups.items() for treebank in _paths(treebanks)]
    return "<groups>", "".join(lines).encode()


def suite(
    gold: Path,
    systems: Mapping[str, Path | Iterable[Path]] | Path | Iterable[Path],
    *,
    metric: str = "las",
    groups: Mapping[str, Iterable[str]] | Path | None = None,
    missing: str = "zero",
    keep_going: bool = False,
    by: str | None = None,
    train: Path | None = None,
    constructions: Mapping[str, str] | None = None,
    **settings: Value,
) -> Suite:
    """Score systems on many treebanks, whose files are paired with gold's by name.

    Args:
        gold: A folder or archive with a gold file for each treebank, or one gold file.
        systems: By name, a folder, archive or file, or a list of them for several runs. A list of paths also does.
        metric: What systems are ranked and tested by.
        groups: Each group's treebanks, or a file with a treebank and its group on each line.
        missing: What a missing output does: it scores `zero`, only the `common` treebanks count, or `refuse`.
        keep_going: Whether an output that is refused counts as missing.
        by: What the table `breakdown` groups words by.
        train: A folder or archive with each treebank's training file, for `by="frequency"`.
        constructions: Queries about gold, by name, for `by="construction"`.
        **settings: Those of `compare`.

    Raises:
        InputError: If any file is refused.
    """
    named_options = options(settings, SETTINGS + READING) + [("metric", metric), ("missing", missing)]
    grouping = None if groups is None else _groups(groups)
    breakdown: dict[str, object] = {"by": by, "train": train, "constructions": list((constructions or {}).items())}
    with progress("Scoring", "treebanks") as watcher:
        native = _native.Suite(os.fspath(gold), _runs(systems), grouping, keep_going, breakdown, named_options, watcher)
        result = Suite(native)
    warn(result._summary["warnings"])
    return result
