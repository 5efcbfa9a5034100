"""Our whole parser beside its encoder alone in ONNX Runtime, the fastest peer for that."""

import json

from .. import peers, process, report
from ..bench import Bench, Command
from . import ours
from .inputs import TestSet
from .speed import Speed


def compare(bench: Bench, test: TestSet, on_one_core: Speed) -> None:
    python = peers.if_installed(peers.onnx_runtime, bench.work)
    if not python:
        return
    command: Command = [python, "-m", "suite.parsing.onnx_timing", ours.MODELS / "small", test.gold]
    theirs = json.loads(process.output(command, peers.IMPORT_SUITE))
    rows = {"Parselens, the whole parser without loading": on_one_core.parsing_seconds}
    for kind, seconds in theirs["seconds"].items():
        rows[f"ONNX Runtime {theirs['version']}, the encoder alone in {kind}"] = seconds
    report.table(
        ["From gold words, on one core", "Time", "Words a second"],
        ([title, report.seconds(seconds), report.count(test.word_count / seconds)] for title, seconds in rows.items()),
    )
