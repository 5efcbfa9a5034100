#!/usr/bin/env python3
"""Trains the recipes in this folder, labels EWT dev with each model, and prints the tables of README.md.

PARSELENS_TEST_DATA names the folder of test data. A run that is stopped goes on from its checkpoints.
"""

import argparse
import os
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RECIPES = sorted(Path(__file__).resolve().parent.glob("*.toml"), key=lambda path: ("no-top" in path.stem, path.stem))
# The analyses are of the models with their top layers.
ANALYSES = "roles-by-length,roles-by-distance,role-corrections"


def dev_files(recipe: Path) -> tuple[str, str]:
    """The corpus, and where its trees come from."""
    dev = tomllib.loads(os.path.expandvars(recipe.read_text(encoding="utf-8")))["dev"]
    return dev["corpus"], dev["trees"][0]["from"]


def roles(binary: Path, work: Path, recipe: Path) -> Path:
    """The file of a model's roles for the dev set. It gets its name last, so that a part never passes for the whole."""
    model = work / recipe.stem
    labelled = work / f"{recipe.stem}.conll"
    if not labelled.exists():
        with model.with_suffix(".log").open("ab") as log:
            subprocess.run([binary, "srl", "train", recipe, "--output", model], stderr=log, check=True)
            corpus, trees = dev_files(recipe)
            source = [] if trees in ("phrases", "none") else ["--trees", trees]
            with (model / "dev.conll").open("wb") as output:
                command = [binary, "srl", "label", corpus, "--model", model, *source]
                subprocess.run(command, stdout=output, stderr=log, check=True)
        (model / "dev.conll").rename(labelled)
    return labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default="target/release/parselens", help="default: %(default)s")
    parser.add_argument("--work", type=Path, default="target/comparison", help="for the models (default: %(default)s)")
    given = parser.parse_args()
    if "PARSELENS_TEST_DATA" not in os.environ:
        parser.error("set PARSELENS_TEST_DATA to the folder of test data, as docs/architecture.md describes")
    given.work.mkdir(parents=True, exist_ok=True)
    # Each recipe has one shard, and so takes one core.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outputs = list(pool.map(lambda recipe: roles(given.binary, given.work, recipe), RECIPES))
    compare = [given.binary, "srl", "compare", "--no-model", "--format", "markdown", dev_files(RECIPES[0])[0]]
    subprocess.run([*compare, *outputs, "--table", "role-scores,role-differences"], check=True)
    subprocess.run(
        [*compare, *(path for path in outputs if "no-top" not in path.stem), "--table", ANALYSES], check=True
    )


if __name__ == "__main__":
    main()
