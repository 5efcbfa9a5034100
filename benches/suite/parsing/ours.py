"""Runs `parselens parse` with the shipped parser."""

import os
from pathlib import Path

from ..bench import Bench, Command
from . import speed
from .inputs import Input

MODELS = Path(__file__).resolve().parents[3] / "models"
CORES = len(os.sched_getaffinity(0))


def command(bench: Bench, given: Input) -> Command:
    return [bench.binary, "parse", "--device", "cpu", "--from", given.kind]


def threads(cores: int = CORES) -> dict[str, str]:
    return {"RAYON_NUM_THREADS": str(cores)}


def timed(bench: Bench, given: Input, cores: int = CORES) -> speed.Speed:
    return speed.measure(command(bench, given), given, threads(cores))
