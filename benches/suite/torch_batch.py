"""Lays examples out for the PyTorch network without padding: step by step, the longest example first."""

import itertools
from dataclasses import dataclass

import torch
from torch import Tensor

from .propositions import Sentence

# A sentence and the position of one of its predicates.
Example = tuple[Sentence, int]
START = 0
END = 1
DOWN = 0
UP = 1
SELF = 2
PIECES = 30_000


@dataclass(frozen=True)
class Edges:
    """For each edge, its rows in the message matrix, the table of label biases and the result."""

    messages: Tensor
    biases: Tensor
    targets: Tensor

    @classmethod
    def of(cls, edges: list[tuple[int, int, int, int]], kinds: int) -> "Edges":
        source, target, kind, label = torch.tensor(edges).T
        return cls(source * kinds + kind, label * kinds + kind, target.contiguous())


class Batch:
    def __init__(self, examples: list[Example], labels: dict[str, int]) -> None:
        lengths = [len(sentence.words) for sentence, _ in examples]
        # How many examples reach each step, and the step's first row.
        self.running = [sum(length > step for length in lengths) for step in range(lengths[0])]
        first = [0, *itertools.accumulate(self.running)]
        self.pieces = torch.randint(PIECES, (first[-1],))
        self.positions = torch.tensor([predicate for _, predicate in examples])
        self.predicates = torch.tensor([first[predicate] + index for index, (_, predicate) in enumerate(examples)])
        self.flags = torch.zeros(first[-1], dtype=torch.long).index_fill_(0, self.predicates, 1)
        self.padded = torch.tensor(
            [
                [first[min(step, length - 1)] + index for step in range(lengths[0])]
                for index, length in enumerate(lengths)
            ]
        )
        nodes: list[int] = []
        inward = []
        within = []
        for index, (sentence, _) in enumerate(examples):
            base = len(nodes)
            for node, phrase in enumerate(sentence.phrases, base):
                label = labels.get(phrase.label, 0)
                nodes.append(label)
                within.append((node, node, SELF, label))
                # The top of a tree has neither a parent nor words of its own.
                if phrase.parent is not None:
                    parent = base + phrase.parent
                    within += [(node, parent, UP, label), (parent, node, DOWN, nodes[parent])]
                    inward += [
                        (first[phrase.start] + index, node, START, label),
                        (first[phrase.end] + index, node, END, label),
                    ]
        self.phrases = torch.tensor(nodes)
        self.inward = Edges.of(inward, 2)
        self.within = Edges.of(within, 3)
        self.outward = Edges.of([(node, word, kind, label) for word, node, kind, label in inward], 2)


def batches(sentences: list[Sentence], labels: dict[str, int], most_words: int) -> list[Batch]:
    """Examples of like length, about `most_words` words to a batch."""
    groups: list[list[Example]] = []
    filled = most_words
    for sentence in sorted(sentences, key=lambda sentence: -len(sentence.words)):
        for predicate in sentence.predicates:
            if filled >= most_words:
                groups.append([])
                filled = 0
            groups[-1].append((sentence, predicate))
            filled += len(sentence.words)
    return [Batch(group, labels) for group in groups]
