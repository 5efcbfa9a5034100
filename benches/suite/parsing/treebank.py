"""Reads the words and the text of a CoNLL-U file."""

from dataclasses import dataclass
from pathlib import Path

ID = 0
FORM = 1
UPOS = 3
TEXT = "# text = "


@dataclass(frozen=True)
class Sentence:
    text: str
    words: list[str]
    has_verb: bool
    opens_paragraph: bool


def read(path: Path) -> list[Sentence]:
    return [_sentence(block.split("\n")) for block in path.read_text(encoding="utf-8").strip().split("\n\n")]


def raw_text(sentences: list[Sentence]) -> str:
    """Each paragraph on one line, with a blank line after it."""
    pieces = [("\n\n" if sentence.opens_paragraph else " ") + sentence.text for sentence in sentences]
    return "".join(pieces).lstrip() + "\n\n"


def _sentence(lines: list[str]) -> Sentence:
    rows = [line.split("\t") for line in lines]
    words = [row for row in rows if row[ID].isdigit()]
    return Sentence(
        text=next(line.removeprefix(TEXT) for line in lines if line.startswith(TEXT)),
        words=[row[FORM] for row in words],
        has_verb=any(row[UPOS] == "VERB" for row in words),
        opens_paragraph=any(line.startswith(("# newpar", "# newdoc")) for line in lines),
    )
