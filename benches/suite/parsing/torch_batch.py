"""Cuts sentences into subwords as `crates/models/src/nn/encoder/tuned/input.rs` does, and pads them for PyTorch."""

import itertools

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

SUBWORDS_PER_WORD = 4
WORD_CHARACTERS = 64
KINDS = 11
# Stands for a word that has no subwords. Any row of the table is as quick to fetch as another.
UNKNOWN = 0
PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
# A sentence's subwords: those of the root, of each word, and of its end.
Rows = list[list[int]]


def subwords(tokenizer: Tokenizer, words: list[str]) -> Rows:
    opening, closing = tokenizer.encode("").ids
    rows = [[opening]]
    for word in words:
        plain = word.translate(PLAIN_QUOTES).replace("``", '"').replace("''", '"')
        ids = tokenizer.encode(" " + plain[:WORD_CHARACTERS], add_special_tokens=False).ids
        if len(ids) > SUBWORDS_PER_WORD:
            del ids[SUBWORDS_PER_WORD - 1 : -1]
        rows.append(ids or [UNKNOWN])
    return [*rows, [closing]]


def length(rows: Rows) -> int:
    return sum(map(len, rows))


class Batch:
    def __init__(self, sentences: list[Rows]) -> None:
        self.subwords = _padded([list(itertools.chain(*rows)) for rows in sentences])
        # Which kind a subword has does not change the work.
        self.kinds = torch.randint(KINDS, self.subwords.shape)
        is_subword = _padded([[1] * length(rows) for rows in sentences]).bool()
        self.attention_mask = None if is_subword.all() else is_subword[:, None, None]
        # Each row's first and last subword, counted through the whole padded batch.
        firsts = []
        lasts = []
        for index, rows in enumerate(sentences):
            starts = list(itertools.accumulate(map(len, rows), initial=index * self.subwords.shape[1]))
            firsts.append(starts[:-1])
            lasts.append([start - 1 for start in starts[1:]])
        self.firsts = _padded(firsts)
        self.lasts = _padded(lasts)


def batches(sentences: list[Rows], most_subwords: int) -> list[Batch]:
    """Sentences of like length, with at most `most_subwords` to a batch once padded."""
    groups: list[list[Rows]] = []
    for rows in sorted(sentences, key=length):
        if not groups or (len(groups[-1]) + 1) * length(rows) > most_subwords:
            groups.append([])
        groups[-1].append(rows)
    return [Batch(group) for group in groups]


def _padded(lists: list[list[int]]) -> Tensor:
    return pad_sequence([torch.tensor(values) for values in lists], batch_first=True)
