"""Fits a parser's tree to a sentence's frame elements, so that each element is one whole subtree.

FrameNet has no gold trees. A model that has only seen parsers' errors learns to overrule every tree, and so hides what
an error does. These trees stand in for gold ones, for the trust `follow`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

# Dependents that come before their head, and so do not head an element that has a better word.
LEADING = {"advmod", "amod", "aux", "case", "cc", "compound", "cop", "det", "mark", "nummod", "poss"}
NOMINAL = {"NOUN", "NUM", "PRON", "PROPN"}
# Labels that depend on the class of the head.
UNDER_NOMINAL = {"obl": "nmod", "advcl": "acl"}
UNDER_OTHER = {"nmod": "obl", "acl": "advcl"}


@dataclass
class Word:
    cells: list[str]
    # Counted from 0, and -1 for the root.
    head: int
    label: str


def ancestors(words: list[Word], word: int) -> Iterator[int]:
    """From the word itself up to the root."""
    while word >= 0:
        yield word
        word = words[word].head


def attach(words: list[Word], word: int, head: int) -> None:
    if word not in ancestors(words, head):
        labels = UNDER_NOMINAL if words[head].cells[3] in NOMINAL else UNDER_OTHER
        words[word].head = head
        words[word].label = labels.get(words[word].label, words[word].label)


def fit(words: list[Word], target: int, span: range) -> None:
    # An element over its own target, like the noun of an adjective, is no subtree in a right tree either.
    if any(word in span for word in ancestors(words, target)):
        return
    # Right trees hang punctuation on phrases whose elements leave it out.
    content = [word for word in range(len(words)) if words[word].label != "punct"]
    for word in content:
        if word not in span and words[word].head in span:
            attach(words, word, next(above for above in ancestors(words, words[word].head) if above not in span))
    tops = [word for word in content if word in span and words[word].head not in span]
    for word in tops:
        attach(words, word, next((top for top in tops if words[top].label not in LEADING), tops[-1]))


def mended(block: str, elements: list[tuple[int, range]]) -> str:
    """A CoNLL-U sentence with one root, fitted to each element's target and words, from the longest element down."""
    rows = (line.split("\t") for line in block.splitlines() if not line.startswith("#"))
    words = [Word(cells, int(cells[6]) - 1, cells[7]) for cells in rows]
    for target, span in sorted(elements, key=lambda element: -len(element[1])):
        fit(words, target, span)
    lines = ("\t".join([*word.cells[:6], str(word.head + 1), word.label, *word.cells[8:]]) for word in words)
    return "\n".join(lines) + "\n\n"
