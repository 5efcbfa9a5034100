"""Our parser beside the same network in PyTorch."""

import json
from pathlib import Path
from typing import NamedTuple

from .. import peers, process, report
from ..bench import Bench, Command
from . import ours
from .inputs import TestSet
from .speed import Speed


class Rival(NamedTuple):
    """The parser whose network PyTorch runs, and how many times as fast ours should be."""

    folder: Path
    tokenizer: Path
    aim: float


SMALL = Rival(ours.MODELS / "small", ours.MODELS / "small" / "tokenizer.json.zst", 1.5)


def compare(bench: Bench, test: TestSet, our_speed: Speed, rival: Rival) -> None:
    python = peers.if_installed(peers.pytorch, bench.work)
    if not python:
        return
    script: Command = [python, "-m", "suite.parsing.torch_timing"]
    command = [*script, rival.folder, rival.tokenizer, test.gold, str(ours.CORES)]
    theirs = json.loads(process.output(command, peers.IMPORT_SUITE))
    our_seconds = {"whole process": our_speed.whole.seconds, "without loading": our_speed.parsing_seconds}
    rows = {f"Parselens, {title}": seconds for title, seconds in our_seconds.items()}
    for size, seconds in theirs["seconds"].items():
        rows[f"PyTorch {theirs['version']}, batches of {int(size):,} subwords"] = seconds
    report.table(
        [f"From gold words, on {ours.CORES} cores", "Time", "Words a second"],
        ([title, report.seconds(seconds), report.count(test.word_count / seconds)] for title, seconds in rows.items()),
    )
    best = min(theirs["seconds"].values())
    report.figures(
        report.at_least(f"Speed against PyTorch's best, {title}", best / seconds, rival.aim, report.times)
        for title, seconds in our_seconds.items()
    )
    report.note(
        "PyTorch is eager and in inference mode, with random float32 weights. It is timed for the encoder and all "
        "heads alone, once warm, on batches of the real subwords that were sorted by length and made beforehand. It "
        "labels each word's two best arcs and one span, and searches for no tree. Our time also includes reading the "
        "file, subwords, the search for a tree, lemmas and writing CoNLL-U, but no phrases, and we multiply "
        f"integers. Loading is the {report.seconds(our_speed.loading_seconds)} that a file of one word takes. "
        "Every time is a median."
    )
