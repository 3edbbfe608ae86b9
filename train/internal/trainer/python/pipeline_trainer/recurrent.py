"""CatSeq and ExHiRD, which are made of GRUs."""

import torch
from torch import Tensor, nn

from .job import Recipe
from .pointer import Pointer, Source, Steps


class BothWays(nn.Module):
    """A bidirectional GRU that skips padding without packed sequences, which are slow on a CPU."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.ahead = nn.GRU(inputs, width // 2, batch_first=True)
        self.back = nn.GRU(inputs, width // 2, batch_first=True)

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        places = torch.arange(x.shape[1], device=x.device)
        mirror = torch.where(real, real.sum(1, keepdim=True) - 1 - places, places)[:, :, None]
        back = self.back(x.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        return torch.cat([self.ahead(x)[0], back], -1)


class Recurrent(Pointer):
    def __init__(self, r: Recipe, vocabulary: int) -> None:
        super().__init__(vocabulary, r.embedding, nn.Linear(r.width, vocabulary))
        sizes = [r.embedding] + [r.width] * (r.encoder_layers - 1)
        self.encoder = nn.ModuleList(BothWays(size, r.width) for size in sizes)
        self.dropout = nn.Dropout(r.dropout)

    def encode(self, ids: Tensor, real: Tensor) -> Source:
        x = self.embedding(ids)
        for i, layer in enumerate(self.encoder):
            x = layer(self.dropout(x) if i else x, real)
        return Source(x, real)

    @staticmethod
    def first_state(source: Source) -> Tensor:
        """Returns the last state of each of the encoder's directions."""
        ahead, back = source.memory.chunk(2, -1)
        ends = source.real.sum(1)[:, None, None] - 1
        return torch.cat([ahead.take_along_dim(ends, 1)[:, 0], back[:, 0]], -1)


class CatSeq(Recurrent):
    """One GRU with additive attention."""

    def __init__(self, r: Recipe, vocabulary: int) -> None:
        super().__init__(r, vocabulary)
        width = r.width
        self.decoder = nn.GRU(r.embedding, width, batch_first=True)
        self.key, self.query = nn.Linear(width, width, bias=False), nn.Linear(width, width)
        self.score = nn.Linear(width, 1, bias=False)
        self.merge, self.gate = nn.Linear(2 * width, width), nn.Linear(2 * width + r.embedding, 1)

    def decode(self, source: Source, tokens: Tensor) -> Steps:
        read = self.embedding(tokens)
        states = self.decoder(read, self.first_state(source)[None].to(read.dtype))[0]
        pairs = self.key(source.memory)[:, None] + self.query(states)[:, :, None]
        attention = source.attention(self.score(pairs.tanh_())[..., 0])
        both = torch.cat([attention.exp() @ source.memory, states], -1)
        return Steps(self.dropout(self.merge(both)), self.gate(torch.cat([both, read], -1)), attention)


class ExHiRD(Recurrent):
    """A GRU that steps at each start mark, and sets off a second one that writes the phrase.

    The phrase's attention rescales that of each of its words. Both are softmaxes of products with
    the memory, so their renormalised product is the attention of the sum of their queries.
    """

    def __init__(self, r: Recipe, vocabulary: int, start: int) -> None:
        super().__init__(r, vocabulary)
        width, self.start = r.width, start
        self.phrase_cell, self.word_cell = nn.GRUCell(width, width), nn.GRUCell(r.embedding + width, width)
        self.phrase_query = nn.Linear(width, width, bias=False)
        self.word_query = nn.Linear(width, width, bias=False)
        self.merge, self.gate = nn.Linear(2 * width, width, bias=False), nn.Linear(width, 1)

    def decode(self, source: Source, tokens: Tensor) -> Steps:
        phrase = word = self.first_state(source)
        fed, hidden, attention = torch.zeros_like(word), [], []
        starts, across = (tokens == self.start)[:, :, None].unbind(1), source.memory.transpose(1, 2)
        for read, opens in zip(self.embedding(tokens).unbind(1), starts, strict=True):
            phrase = torch.where(opens, self.phrase_cell(fed, phrase), phrase)
            word = self.word_cell(torch.cat([read, fed * ~opens], -1), torch.where(opens, phrase, word))
            query = self.phrase_query(phrase) + self.word_query(word)
            attention.append(source.attention(query[:, None] @ across))
            context = (attention[-1].exp() @ source.memory)[:, 0]
            fed = self.dropout(self.merge(torch.cat([context, word], -1)).tanh())
            hidden.append(fed)
        stacked = torch.stack(hidden, 1)
        return Steps(stacked, self.gate(stacked), torch.cat(attention, 1))
