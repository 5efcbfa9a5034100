"""The network of `crates/models/src/srl/network` in PyTorch, for inference only.

Random weights take as long as trained ones.
"""

import math

import torch
from torch import Tensor, nn

from .torch_batch import PIECES, Batch, Edges


class HighwayLstm(nn.Module):
    """`nn.LSTM` has no highway gate, so the loop is written out, in place and with the input's projection hoisted."""

    def __init__(self, inputs: int, width: int, backwards: bool) -> None:
        super().__init__()
        self.width = width
        self.backwards = backwards
        self.input = nn.Linear(inputs, 6 * width)
        self.recurrent = nn.Parameter(torch.randn(width, 5 * width) / math.sqrt(width))

    def forward(self, words: Tensor, running: list[int]) -> Tensor:
        width = self.width
        projected = self.input(words)
        states = words.new_empty(len(words), width)
        cells = words.new_zeros(running[0], width)
        # The four sigmoid gates lie together, so that one call activates them. All views are cut before the loop.
        views = [projected[:, : 5 * width], projected[:, : 4 * width], *projected.split(width, 1), states]
        steps = list(zip(running, *(view.split(running) for view in views)))
        before = states
        previous_size = 0
        for size, gates, squashed, keep, forget, output, highway, candidate, carried, state in (
            reversed(steps) if self.backwards else steps
        ):
            if size == previous_size:
                gates.addmm_(before, self.recurrent)
            else:
                fed = min(size, previous_size)
                cell = cells[:size]
                gates[:fed].addmm_(before[:fed], self.recurrent)
            squashed.sigmoid_()
            cell.mul_(forget).addcmul_(keep, candidate.contiguous().tanh_())
            before = torch.lerp(carried, cell.tanh().mul_(output), highway, out=state)
            previous_size = size
        return states


class Stage(nn.Module):
    """One gated graph convolution. A message's last value is its gate."""

    def __init__(self, kinds: int, labels: int, width: int) -> None:
        super().__init__()
        self.messages = nn.Linear(width, kinds * (width + 1))
        self.biases = nn.Embedding(labels * kinds, width + 1)
        self.norm = nn.LayerNorm(width)

    def forward(self, senders: Tensor, receivers: Tensor, edges: Edges) -> Tensor:
        messages = self.messages(senders).view(-1, receivers.shape[1] + 1)
        sent = messages.index_select(0, edges.messages).add_(self.biases(edges.biases))
        sums = torch.zeros_like(receivers).index_add_(0, edges.targets, sent[:, :-1] * sent[:, -1:].sigmoid())
        normal: Tensor = self.norm(sums)
        return normal.relu_().add_(receivers)


class Crf:
    """Viterbi over well-formed BIO tags: 0 is outside, and role `r` has `2r + 1` and `2r + 2`."""

    def __init__(self, roles: list[str]) -> None:
        self.tags = tags = 2 * len(roles) + 1
        # From and to, with the sentence's boundary as a last tag.
        scores = torch.randn(tags + 1, tags + 1)
        for inside in range(2, tags, 2):
            scores[: inside - 1, inside] = scores[inside + 1 :, inside] = -math.inf
        self.opening = scores[tags, :tags]
        self.steps = scores[:tags, :tags].contiguous()
        self.arriving = scores[:tags].T.contiguous()
        is_verb = [False, *(role in ("V", "C-V") for role in roles for _ in "BI")]
        self.on_predicate = torch.where(torch.tensor(is_verb), 0.0, -math.inf)

    def decode(self, scores: Tensor, batch: Batch) -> Tensor:
        """Tags `[longest, examples]` for scores `[examples, longest, tags]`."""
        scores[torch.arange(len(scores)), batch.positions] += self.on_predicate
        best = [scores[:, 0] + self.opening]
        for step, size in enumerate(batch.running[1:], 1):
            best.append((best[-1][:size, :, None] + self.steps).amax(1).add_(scores[:size, step]))
        # As in our own decoder, finding one predecessor again is cheaper than recording one for every tag.
        path = torch.full((len(best) + 1, len(scores)), self.tags)
        for step, size in reversed(list(enumerate(batch.running))):
            path[step, :size] = self.arriving.index_select(0, path[step + 1, :size]).add_(best[step]).argmax(1)
        return path[:-1]


class Network(nn.Module):
    def __init__(self, sizes: dict[str, int], vector: int, labels: int, roles: list[str]) -> None:
        super().__init__()
        width = sizes["width"]
        lower = sizes["lower_layers"]
        self.crf = Crf(roles)
        self.vectors = nn.Embedding(PIECES, vector)
        self.norm = nn.LayerNorm(vector)
        self.flags = nn.Embedding(2, sizes["flag_width"])
        layers = [
            HighwayLstm(width if depth else vector + sizes["flag_width"], width, backwards=depth % 2 == 1)
            for depth in range(lower + sizes["upper_layers"])
        ]
        self.lower = nn.ModuleList(layers[:lower])
        self.upper = nn.ModuleList(layers[lower:])
        self.phrases = nn.Embedding(labels, width)
        self.compose, self.convolve, self.decompose = (Stage(kinds, labels, width) for kinds in (2, 3, 2))
        self.predicate = nn.Linear(width, sizes["predicate_width"])
        self.argument = nn.Linear(width, sizes["argument_width"])
        self.bilinear = nn.Linear(sizes["predicate_width"], sizes["argument_width"] * self.crf.tags)
        self.tag_bias = nn.Parameter(torch.zeros(self.crf.tags))

    def forward(self, batch: Batch) -> Tensor:
        words = torch.cat([self.norm(self.vectors(batch.pieces)), self.flags(batch.flags)], 1)
        for layer in self.lower:
            words = layer(words, batch.running)
        phrases = self.compose(words, self.phrases(batch.phrases), batch.inward)
        words = self.decompose(self.convolve(phrases, phrases, batch.within), words, batch.outward)
        for layer in self.upper:
            words = layer(words, batch.running)
        matrices = self.bilinear(self.predicate(words[batch.predicates]).relu_())
        arguments = self.argument(words).relu_()[batch.padded]
        scores = torch.baddbmm(self.tag_bias, arguments, matrices.view(len(arguments), -1, self.crf.tags))
        return self.crf.decode(scores, batch)
