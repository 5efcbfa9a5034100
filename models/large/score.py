"""Prints the test figures of this folder's card.

    python3 models/large/score.py FOLDER [--program PARSELENS]

It needs PARSELENS_TEST_DATA and the encoder, and leaves the trees and roles that it scored in FOLDER.
"""

import argparse
import gzip
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

PARSE_BIT = 5


@dataclass(frozen=True)
class Runner:
    program: str
    folder: Path

    def show(self, title: str, *arguments: str | Path) -> None:
        print(f"\n## {title}\n", flush=True)
        subprocess.run([self.program, *arguments], check=True)

    def save(self, name: str, *arguments: str | Path) -> Path:
        return self.write(name, subprocess.check_output([self.program, *arguments], encoding="utf-8"))

    def recall(self, gold: Path, system: Path) -> float:
        scores = self.save("scores.json", "srl", "compare", gold, system, "--no-model", "--format", "json")
        return float(json.loads(scores.read_bytes())["systems"][0]["overall"]["recall"])

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name


def lines(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode().split("\n")


def raw_text(treebank: Path) -> str:
    """The sentences, with a blank line between paragraphs."""
    text = ""
    for line in lines(treebank):
        if line.startswith(("# newpar", "# newdoc")):
            text += "\n\n"
        elif line.startswith("# text ="):
            text += line.removeprefix("# text =")
    return text


def without_trees(corpus: Path) -> str:
    rows = [line.split(" ") for line in lines(corpus)]
    for row in rows:
        if len(row) > PARSE_BIT and not row[0].startswith("#"):
            row[PARSE_BIT] = "*"
    return "\n".join(" ".join(row) for row in rows)


def score(run: Runner, data: Path) -> None:
    treebank = data / "test.conllu.gz"
    corpus = data / "srl-test.conll.gz"
    parse = ["parse", "--parser", "large"]
    label = ["srl", "label", "--model", "large"]
    trees = run.save("words.conllu", *parse, treebank, "--from", "words")
    run.show("From gold words", "eval", treebank, trees, "--preset", "ud")
    from_text = run.save("text.conllu", *parse, run.write("raw.txt", raw_text(treebank)))
    run.show("From raw text", "eval", treebank, from_text, "--preset", "ud")
    phrases = run.save("words.mrg", *parse, corpus, "--from", "words", "--format", "brackets")
    run.show("Brackets", "brackets", corpus, phrases)

    bare = run.write("bare.conll", without_trees(corpus))
    readings: dict[str, list[str | Path]] = {
        "gold-brackets": [corpus],
        "gold-dependencies": [corpus, "--trees", treebank],
        "phrases-follow": [corpus, "--trees", phrases],
        "phrases-doubt": [corpus, "--trees", phrases, "--trust", "doubt"],
        "dependencies-follow": [corpus, "--trees", trees],
        "dependencies-doubt": [corpus, "--trees", trees, "--trust", "doubt"],
        "no-tree": [bare, "--trust", "doubt"],
    }
    roles = [run.save(f"{name}.conll", *label, *arguments) for name, arguments in readings.items()]
    tables = ["--no-model", "--table", "role-scores,role-differences", "--format", "markdown"]
    run.show("Roles of gold predicates", "srl", "compare", corpus, *roles, *tables)

    parsed = run.save("own.conllu", *parse, corpus, "--from", "words")
    found = run.save("found.conll", *label, parsed, "--trust", "doubt")
    # A scorer ignores the predicates that its gold lacks. Changing sides makes their roles count against precision.
    recall = run.recall(corpus, found)
    precision = run.recall(found, corpus)
    f1 = 2 * precision * recall / (precision + recall)
    print(f"\n## Roles of found predicates\n\nPrecision {precision:.2f}, recall {recall:.2f}, F1 {f1:.2f}")
    run.show("Predicates and senses", "srl", "eval", corpus, "--model", "large")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("--program", default="parselens")
    arguments = options.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    score(Runner(arguments.program, arguments.folder), Path(os.environ["PARSELENS_TEST_DATA"], "data", "ewt"))


if __name__ == "__main__":
    main()
