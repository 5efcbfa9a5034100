#!/usr/bin/env python3
"""Measures Parselens against its speed and memory targets and beside its peers, and prints Markdown tables.

PARSELENS_TEST_DATA names the folder of test data. This needs Linux, Python 3.11, a release build and an idle machine.
The exit status is 1 if a part broke or gave a wrong answer; a missed target is only reported.
"""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from suite import data, hand_ins, latency, limits, load, package, pytorch, roles, scale, scorers, server, treebanks
from suite.bench import Bench, Failure, Skipped
from suite.growth import part as growth
from suite.parsing import large
from suite.parsing import part as parsing

PARTS: dict[str, Callable[[Bench], None]] = {
    "data": data.run,
    "scorers": scorers.run,
    "server": server.run,
    "latency": latency.run,
    "scale": scale.run,
    "suite": treebanks.run,
    "python": package.run,
    "limits": limits.run,
    "growth": growth.run,
    "load": load.run,
    "tasks": hand_ins.run,
    "roles": roles.run,
    "pytorch": pytorch.run,
    "parser": parsing.run,
    "large": large.run,
}


def arguments() -> tuple[Bench, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default="target/release/parselens", help="default: %(default)s")
    parser.add_argument(
        "--work", type=Path, default="target/benchmark", help="where data and peers are kept (default: %(default)s)"
    )
    parser.add_argument(
        "--repeat", type=int, default=9, help="copies of the treebank; the targets are for the default, %(default)s"
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    given = parser.parse_args()
    if unknown := [part for part in given.parts if part not in PARTS]:
        parser.error(f"'{unknown[0]}' is not one of {', '.join(PARTS)}")
    if given.repeat < 1:
        parser.error("--repeat must be at least 1")
    shared = Path(os.environ.get("PARSELENS_TEST_DATA", ""), "data")
    if not (shared / "parses").is_dir():
        parser.error("set PARSELENS_TEST_DATA to the folder of test data, as docs/architecture.md describes")
    if given.parts != ["data"] and not given.binary.is_file():
        parser.error(f"{given.binary} does not exist; run cargo build --release, or give --binary")
    given.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(given.binary.resolve(), given.work.resolve(), shared.resolve(), given.repeat)
    return bench, given.parts or list(PARTS)


def main() -> int:
    bench, parts = arguments()
    status = 0
    for part in parts:
        print(f"## {part}\n", flush=True)
        try:
            PARTS[part](bench)
        except Skipped as reason:
            print(f"Skipped: {reason}.\n")
        except Failure as failure:
            print(f"Failed: {failure}\n")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
