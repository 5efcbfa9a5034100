"""Gives each training sentence trees from a parser that has not seen it.

    python3 models/large/halves.py FOLDER [--program PARSELENS]

It trains a parser on each half of the treebank, side by side, and has each parse the other half. FOLDER then holds
halves.conllu and halves.mrg. Run it again to go on after a break.
"""

import argparse
import gzip
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

RECIPE = """\
encoder = "FacebookAI/roberta-base"
adapters = {{ rank = 16 }}
train = {{ treebank = "half-{half}.conllu", phrases = "$PARSELENS_TEST_DATA/data/ewt/srl-train.conll.gz" }}
dev = {{ treebank = "sample.conllu", phrases = "$PARSELENS_TEST_DATA/data/ewt/srl-dev.conll.gz" }}
network = {{ label_width = 128 }}
splitter = {{ epochs = 1 }}
training = {{ epochs = 3, batch = 400, shards = 1, encoder_learning_rate = 0.001, word_dropout = 0.0 }}
"""
# Dev only picks an epoch here, so a part of it is enough.
SAMPLE_STEP = 5


def read_sentences(name: str) -> list[str]:
    path = Path(os.environ["PARSELENS_TEST_DATA"], "data", "ewt", name)
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [sentence + "\n\n" for sentence in file.read().strip("\n").split("\n\n")]


def split_by_document(sentences: list[str]) -> list[list[str]]:
    """Documents go to the halves in turn, so that both have every genre."""
    halves: list[list[str]] = [[], []]
    documents = 0
    for sentence in sentences:
        if "# newdoc" in sentence:
            documents += 1
        halves[documents % 2].append(sentence)
    return halves


def parse_other_half(program: str, folder: Path, half: int) -> list[dict[str, Any]]:
    """The other half's sentences, each with both its trees."""
    recipe = folder / f"recipe-{half}.toml"
    parser = folder / f"parser-{half}"
    recipe.write_text(RECIPE.format(half=half), encoding="utf-8")
    subprocess.run([program, "parser", "train", recipe, "--output", parser], check=True)
    options = ["--from", "words", "--parser", str(parser), "--format", "json"]
    parsed = subprocess.check_output([program, "parse", folder / f"half-{1 - half}.conllu", *options])
    return list(json.loads(parsed)["sentences"])


def as_conllu(sentence: dict[str, Any]) -> str:
    row = "{id}\t{form}\t{lemma}\t{upos}\t{xpos}\t_\t{head}\t{label}\t_\t_\n"
    return "".join(row.format(**word) for word in sentence["words"]) + "\n"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("--program", default="parselens")
    arguments = options.parse_args()
    folder: Path = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    for half, sentences in enumerate(split_by_document(read_sentences("train.conllu.gz"))):
        (folder / f"half-{half}.conllu").write_text("".join(sentences), encoding="utf-8")
    (folder / "sample.conllu").write_text("".join(read_sentences("dev.conllu.gz")[::SAMPLE_STEP]), encoding="utf-8")
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda half: parse_other_half(arguments.program, folder, half), [0, 1])
    (folder / "halves.conllu").write_text("".join(map(as_conllu, first + second)), encoding="utf-8")
    (folder / "halves.mrg").write_text(
        "".join(sentence["brackets"] + "\n" for sentence in first + second), encoding="utf-8"
    )


if __name__ == "__main__":
    main()
