"""The Transformer that copies, with control codes for SetTrans."""

import math

import torch
from torch import Tensor, nn

from .job import Recipe
from .pointer import Pointer, Source, Steps


class Attention(nn.Module):
    """Like the feed-forward block, it normalises its input and adds its result to it."""

    def __init__(self, r: Recipe) -> None:
        super().__init__()
        self.heads, self.norm, self.dropout = r.heads, nn.LayerNorm(r.width), nn.Dropout(r.dropout)
        self.query, self.key, self.value, self.out = (nn.Linear(r.width, r.width) for _ in range(4))

    def forward(self, x: Tensor, sees: Tensor, memory: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """Also returns the first head's queries and keys."""
        normal = self.norm(x)
        memory = normal if memory is None else memory
        q, k, v = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(normal), self.key(memory), self.value(memory))
        )
        rate = self.dropout.p * self.training
        mixed = nn.functional.scaled_dot_product_attention(q, k, v, sees[:, None], dropout_p=rate)
        return x + self.dropout(self.out(mixed.transpose(1, 2).flatten(2))), q[:, 0], k[:, 0]


class FeedForward(nn.Module):
    def __init__(self, r: Recipe) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(r.width), nn.Dropout(r.dropout)
        self.up, self.down = nn.Linear(r.width, r.feed_forward), nn.Linear(r.feed_forward, r.width)

    def forward(self, x: Tensor) -> Tensor:
        added: Tensor = self.dropout(self.down(self.dropout(self.up(self.norm(x)).relu())))
        return x + added


class Stack(nn.Module):
    """The encoder's layers or, with attention to a source, the decoder's."""

    def __init__(self, r: Recipe, layers: int, reads_source: bool) -> None:
        super().__init__()
        self.scale, self.enter = math.sqrt(r.width), nn.Linear(r.embedding, r.width)
        self.own = nn.ModuleList(Attention(r) for _ in range(layers))
        self.source = nn.ModuleList(Attention(r) for _ in range(layers * reads_source))
        self.feed_forward = nn.ModuleList(FeedForward(r) for _ in range(layers))
        self.norm = nn.LayerNorm(r.width)

    def place(self, words: Tensor, positions: Tensor) -> Tensor:
        """Returns the words' vectors plus the sines, and then the cosines, of their positions."""
        half = self.enter.out_features // 2
        angles = (
            positions[..., None] * (torch.arange(half, device=words.device) * (-math.log(1e4) / half)).exp()
        )
        entered: Tensor = self.enter(words * self.scale)
        return entered + torch.cat([angles.sin(), angles.cos()], -1)


class Transformer(Pointer):
    """It copies by the first head of its last attention to the source."""

    def __init__(self, r: Recipe, vocabulary: int, codes: int = 0) -> None:
        super().__init__(vocabulary, r.embedding, nn.Linear(r.embedding, vocabulary, bias=False))
        self.encoder = Stack(r, r.encoder_layers, reads_source=False)
        self.decoder = Stack(r, r.decoder_layers, reads_source=True)
        self.leave, self.gate = nn.Linear(r.width, r.embedding), nn.Linear(r.embedding, 1)
        self.dropout = nn.Dropout(r.dropout)
        if codes:
            self.codes = nn.Embedding(codes, r.width)
            nn.init.uniform_(self.codes.weight, -0.1, 0.1)

    def encode(self, ids: Tensor, real: Tensor) -> Source:
        stack = self.encoder
        x = self.dropout(stack.place(self.embedding(ids), torch.arange(ids.shape[1], device=ids.device)))
        for own, feed_forward in zip(stack.own, stack.feed_forward, strict=True):
            x = feed_forward(own(x, real[:, None])[0])
        return Source(stack.norm(x), real)

    def decode(self, source: Source, tokens: Tensor) -> Steps:
        positions = torch.arange(tokens.shape[1], device=tokens.device)[None]
        return self.run(
            source,
            self.decoder.place(self.embedding(tokens), positions),
            positions[:, None] <= positions[:, :, None],
        )

    def decode_set(self, source: Source, tokens: Tensor, positions: Tensor, codes: Tensor) -> Steps:
        """Each token is under a control code, and sees only those before it that are under the same."""
        order = torch.arange(tokens.shape[1], device=tokens.device)
        sees = (codes[:, None] == codes[:, :, None]) & (order <= order[:, None])
        return self.run(
            source, self.decoder.place(self.embedding(tokens), positions) + self.codes(codes), sees
        )

    def run(self, source: Source, x: Tensor, sees: Tensor) -> Steps:
        stack, x = self.decoder, self.dropout(x)
        for own, to_source, feed_forward in zip(stack.own, stack.source, stack.feed_forward, strict=True):
            x, q, k = to_source(own(x, sees)[0], source.real[:, None], source.memory)
            x = feed_forward(x)
        hidden = self.leave(stack.norm(x))
        return Steps(
            hidden, self.gate(hidden), source.attention(q @ k.transpose(1, 2) / math.sqrt(q.shape[2]))
        )
