"""Run by `package.py` in the wheel's environment: times the package and udtools on gold and a system."""

import json
import statistics
import sys
import time
import warnings
from collections.abc import Callable

import numpy
from udtools import udeval

import parselens


def timed(work: Callable[[], float], runs: int) -> tuple[float, float]:
    """The median time, and the LAS that the work gave."""
    walls = []
    las = 0.0
    for _ in range(runs):
        start = time.perf_counter()
        las = work()
        walls.append(time.perf_counter() - start)
    return statistics.median(walls), las


def main(gold_path: str, system_path: str) -> None:
    warnings.simplefilter("ignore", parselens.InputWarning)
    with open(system_path, encoding="utf-8") as file:
        rows = [row for row in (line.split("\t") for line in file) if row[0].isdigit()]
    heads = numpy.array([int(row[6]) for row in rows])
    labels = numpy.array([row[7] for row in rows])
    gold = parselens.Gold(gold_path, preset="ud")

    def ours() -> float:
        report = parselens.compare(gold_path, system_path, preset="ud").report()
        return float(report["systems"][0]["scores"]["las"]["percent"])

    def theirs() -> float:
        scores = udeval.evaluate(udeval.load_conllu_file(gold_path), udeval.load_conllu_file(system_path))
        return round(100 * float(scores["LAS"].f1), 2)

    results = {
        "score": timed(lambda: float(gold.score(heads, labels)["las"]), 101),
        "compare": timed(ours, 31),
        "udtools": timed(theirs, 5),
    }
    times = {name: wall for name, (wall, _) in results.items()}
    print(json.dumps({**times, "words": len(rows), "las": [las for _, las in results.values()]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
