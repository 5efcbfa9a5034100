"""Reads what the network needs of a CoNLL-2012 corpus: words, predicates and phrases."""

import gzip
import re
from dataclasses import dataclass
from pathlib import Path

WORD = 3
PARSE_BIT = 5
FRAMESET = 7


@dataclass
class Phrase:
    label: str
    start: int
    end: int
    parent: int | None


@dataclass(frozen=True)
class Sentence:
    number: int
    words: tuple[str, ...]
    # Positions from 0.
    predicates: list[int]
    phrases: list[Phrase]


def read(path: Path) -> list[Sentence]:
    """The sentences that have a predicate, each with its number among all sentences, from 1."""
    text = re.sub(r"(?m)^#(begin|end) document.*\n", "", gzip.decompress(path.read_bytes()).decode())
    sentences = []
    for number, block in enumerate(re.split(r"\n{2,}", text.strip()), 1):
        rows = [line.split(" ") for line in block.split("\n")]
        if predicates := [position for position, row in enumerate(rows) if row[FRAMESET] != "-"]:
            words = tuple(row[WORD] for row in rows)
            sentences.append(Sentence(number, words, predicates, _phrases([row[PARSE_BIT] for row in rows])))
    return sentences


def of_length(sentences: list[Sentence], words: int) -> list[Sentence]:
    """Each wording only once, since the service would answer a repeat from its cache."""
    return list({sentence.words: sentence for sentence in sentences if len(sentence.words) == words}.values())


def _phrases(bits: list[str]) -> list[Phrase]:
    phrases: list[Phrase] = []
    unclosed: list[int] = []
    for word, bit in enumerate(bits):
        opening, closing = bit.split("*")
        for label in opening.split("(")[1:]:
            phrases.append(Phrase(label, word, word, unclosed[-1] if unclosed else None))
            unclosed.append(len(phrases) - 1)
        for _ in closing:
            phrases[unclosed.pop()].end = word
    return phrases
