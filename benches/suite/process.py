"""Times whole processes."""

import os
import statistics
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .bench import Command, Failure

MOST_RUNS = 15
# No further run starts after this long, so a slow program runs only once or twice.
ENOUGH_SECONDS = 15


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int
    runs: int
    output: str


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """The caller's own `PARSELENS_*` options must not change what is measured."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PARSELENS_")} | dict(extra or {})


def output(command: Command, extra: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment(extra), check=False)
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))}\n{done.stderr[-2000:]}")
    return done.stdout


def measure(command: Command, extra: Mapping[str, str] | None = None) -> Timing:
    """The median wall time and the highest peak memory of several runs. The program must be given as a path."""
    stopwatch: Command = [sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py")]
    walls: list[float] = []
    peak = 0
    printed = ""
    while len(walls) < MOST_RUNS and sum(walls) < ENOUGH_SECONDS:
        printed, wall, memory = output([*stopwatch, *command], extra).rsplit(maxsplit=2)
        walls.append(float(wall))
        peak = max(peak, int(memory))
    return Timing(statistics.median(walls), peak, len(walls), printed)
