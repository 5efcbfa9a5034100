"""Running and timing parsers, and comparing their outputs where there is no gold."""

from __future__ import annotations

import json
import os
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from . import _html, _native, _scratch
from ._comparison import Comparison, load
from ._errors import warn
from ._inputs import Path, Source, as_file
from ._options import Value
from ._progress import progress

Parser = Callable[[str], Source]


class Agreement:
    """What `agree` returns. It prints, and shows in a notebook, as how often each two systems say the same.

    Agreement cannot rank parsers. `show` opens the pages, where you can judge the words on which they differ.

    Attributes:
        headline: How far the systems agree.
    """

    def __init__(self, comparison: Comparison, report: str) -> None:
        self._comparison = comparison
        self._report = report
        self.headline: str = comparison.headline

    def report(self) -> dict[str, Any]:
        """Return what `parselens agree --format json` prints."""
        report: dict[str, Any] = json.loads(self._report)
        return report

    def show(self, *, browser: bool = True) -> str:
        """Serve the pages on loopback until the process ends, open them, and return their address."""
        return self._comparison.show(browser=browser)

    def __repr__(self) -> str:
        return repr(self._comparison)

    def _repr_html_(self) -> str:
        return _html.summary(self._comparison._summary)


def agree(systems: Mapping[str, Source] | Source, *, metric: str = "las", **settings: Value) -> Agreement:
    """Compare parsers' outputs without gold. The arguments are those of `compare`.

    Raises:
        InputError: If any input is refused.
    """
    comparison = load(None, systems, metric, settings)
    warn(comparison._summary["warnings"])
    return Agreement(comparison, comparison._comparison.agreement())


def _timed(parser: Parser, name: str) -> Callable[[str], tuple[bytes, float]]:
    """Turning the result into a file is not counted in the parser's time."""

    def call(text: str) -> tuple[bytes, float]:
        start = time.perf_counter()
        result: Any = parser(text)
        if hasattr(result, "__next__"):
            result = list(result)
        seconds = time.perf_counter() - start
        file = as_file(result, name)
        if isinstance(file, tuple):
            return file[1], seconds
        with open(file, "rb") as written:
            return written.read(), seconds

    return call


def run(
    input: Source,
    parsers: Mapping[str, Path | Parser],
    *,
    output: Path | None = None,
    from_: str = "text",
    repeats: int = 3,
    threads: int = 1,
    timeout: int | None = None,
    python: Path | None = None,
    any_language: bool = False,
    metric: str = "las",
    **settings: Value,
) -> Comparison | Agreement:
    """Give each parser the same input, time it, and compare the outputs.

    A parser that fails gives a `RuntimeWarning`, and the others go on.

    Args:
        input: A treebank, which is then gold, or plain text. It is a path, or anything else that `compare` takes.
        parsers: By name, what `parselens run` takes, such as `small` or `spacy:en_core_web_sm`; or a function from the
            input's text to anything that `compare` takes as a system. A function's memory is not measured.
        output: The folder that keeps the outputs, so that a second call skips what is finished. Functions always run.
        from_: What the parsers are given: `text`, `lines`, `tokens` or `words`.
        repeats: How many times each is timed. The middle time counts.
        threads: How many each may use. A function is not held to it.
        timeout: The seconds that one run of a program may take.
        python: The one that has spaCy, Stanza or UDPipe. The default is this one.
        any_language: Lets a built-in parser read text that is not English.
        **settings: As for `compare`.

    Returns:
        A `Comparison` with gold, and otherwise an `Agreement`.

    Raises:
        InputError: If the input is refused.
        RuntimeError: If too few parsers finish for a comparison.
    """
    file = as_file(input, "input")
    plan: dict[str, object] = {
        "folder": _scratch.folder() if output is None else output,
        "from": from_,
        "repeats": repeats,
        "threads": threads,
        "timeout": timeout,
        "python": os.fspath(python or sys.executable),
        "executable": sys.executable,
        "any_language": any_language,
    }
    named = [(name, _timed(one, name) if callable(one) else os.fspath(one)) for name, one in parsers.items()]
    with progress("Running", "parsers") as watcher:
        ran = json.loads(_native.run_parsers(file, named, plan, watcher))
    failures = [f"{name} failed: {why}" for name, why in ran["failures"].items()]
    if len(ran["outputs"]) < (1 if ran["is_gold"] else 2):
        raise RuntimeError("\n".join(failures) or "without gold, give at least two parsers")
    for failure in failures:
        warnings.warn(failure, RuntimeWarning, stacklevel=2)
    if ran["is_gold"]:
        comparison = load(file, ran["outputs"], metric, settings)
        warn(comparison._summary["warnings"])
        return comparison
    return agree(ran["outputs"], metric=metric, **settings)
