"""The network of `crates/models/src/parser/network` in PyTorch, for inference only.

Random weights take as long as trained ones.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention

from .torch_batch import KINDS, Batch


class Block(nn.Module):
    """One layer of BERT, with a single product for queries, keys and values."""

    def __init__(self, width: int, inner: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.projected = nn.Linear(width, 3 * width)
        self.attended = nn.Linear(width, width)
        self.widened = nn.Linear(width, inner)
        self.narrowed = nn.Linear(inner, width)
        self.attended_norm = nn.LayerNorm(width)
        self.narrowed_norm = nn.LayerNorm(width)

    def forward(self, vectors: Tensor, mask: Tensor | None) -> Tensor:
        queries, keys, values = self.projected(vectors).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = scaled_dot_product_attention(queries, keys, values, mask).transpose(1, 2).flatten(2)
        vectors = self.attended_norm(self.attended(mixed).add_(vectors))
        output: Tensor = self.narrowed_norm(self.narrowed(gelu(self.widened(vectors))).add_(vectors))
        return output


class PairScorer(nn.Module):
    """Scores all pairs of a sentence's rows, and labels each row's pairs with its `choices` best partners."""

    def __init__(self, inputs: int, sizes: dict[str, int], labels: int, choices: int) -> None:
        super().__init__()
        pair = sizes["pair_width"]
        label = sizes["label_width"]
        self.choices = choices
        self.first = nn.Linear(inputs, pair)
        self.second = nn.Linear(inputs, pair)
        self.bilinear = nn.Linear(pair, pair)
        self.first_for_label = nn.Linear(inputs, label)
        self.second_for_label = nn.Linear(inputs, label)
        self.labels = nn.Linear(3 * label, labels)

    def forward(self, rows: Tensor) -> Tensor:
        scores = self.bilinear(gelu(self.first(rows))) @ gelu(self.second(rows)).mT
        partners = scores.topk(self.choices).indices
        second = gelu(self.second_for_label(rows))[torch.arange(len(rows))[:, None, None], partners]
        first = gelu(self.first_for_label(rows))[:, :, None].expand_as(second)
        label_scores: Tensor = self.labels(torch.cat([first, second, first * second], -1))
        return label_scores


class Network(nn.Module):
    def __init__(self, encoder: dict[str, int], sizes: dict[str, int], classes: dict[str, int], subwords: int) -> None:
        super().__init__()
        width = encoder["hidden_size"]
        self.subwords = nn.Embedding(subwords, width)
        self.kinds = nn.Embedding(KINDS, width)
        self.positions = nn.Parameter(torch.randn(encoder["max_position_embeddings"], width))
        self.norm = nn.LayerNorm(width)
        self.blocks = nn.ModuleList(
            Block(width, encoder["intermediate_size"], encoder["num_attention_heads"])
            for _ in range(encoder["num_hidden_layers"])
        )
        self.word_heads = nn.ModuleList(nn.Linear(width, classes[name]) for name in ("tags", "features", "lemma_rules"))
        self.arcs = PairScorer(width, sizes, classes["labels"], choices=2)
        self.phrases = PairScorer(2 * width, sizes, classes["chains"], choices=1)

    def forward(self, batch: Batch) -> list[Tensor]:
        """Each head's best classes."""
        positions = self.positions[: batch.subwords.shape[1]]
        vectors = self.norm(self.subwords(batch.subwords).add_(self.kinds(batch.kinds)).add_(positions))
        for block in self.blocks:
            vectors = block(vectors, batch.attention_mask)
        vectors = vectors.flatten(0, 1)
        rows = vectors[batch.firsts].add_(vectors[batch.lasts]).mul_(0.5)
        gaps = torch.cat([rows[:, :-1], rows[:, 1:]], 2)
        scores = [*(head(rows) for head in self.word_heads), self.arcs(rows), self.phrases(gaps)]
        return [head_scores.argmax(-1) for head_scores in scores]
