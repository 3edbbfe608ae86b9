"""What the networks that copy have in common: each step mixes a vocabulary with the source's words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from .feed import Tensors, labelled

NEVER = -1e9  # a logarithm of nothing that leaves gradients finite


@dataclass(frozen=True)
class Source:
    memory: Tensor  # [rows, words, width]
    real: Tensor  # [rows, words], false for padding

    def attention(self, scores: Tensor) -> Tensor:
        """Returns the logarithms of attention, given scores of shape [rows, steps, words]."""
        return scores.float().masked_fill(~self.real[:, None], NEVER).log_softmax(-1)


@dataclass(frozen=True)
class Steps:
    hidden: Tensor  # [rows, steps, any], which the output layer reads
    gate: Tensor  # [rows, steps, 1], the logit of taking a word from the vocabulary
    attention: Tensor  # [rows, steps, words], in logarithms

    def last(self, count: int) -> "Steps":
        return Steps(self.hidden[:, -count:], self.gate[:, -count:], self.attention[:, -count:])


class Pointer(nn.Module, ABC):
    def __init__(self, vocabulary: int, embedding: int, output: nn.Linear) -> None:
        super().__init__()
        self.embedding, self.output = nn.Embedding(vocabulary, embedding), output
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)

    @abstractmethod
    def encode(self, ids: Tensor, real: Tensor) -> Source: ...

    @abstractmethod
    def decode(self, source: Source, tokens: Tensor) -> Steps: ...

    def losses(self, steps: Steps, batch: Tensors) -> Tensor:
        """Returns minus the log-probability of each label, as a vector."""
        labels, size = batch["labels"], self.output.out_features
        copied = steps.attention.masked_fill(batch["copy_ids"][:, None] != labels[:, :, None], NEVER)
        copied, wanted, gate = (labelled(t, batch) for t in (copied, labels, steps.gate[:, :, 0].float()))
        logits = self.output(labelled(steps.hidden, batch)).float()
        generated = -nn.functional.cross_entropy(logits, wanted.clamp(max=size - 1), reduction="none")
        return -torch.logaddexp(
            logsigmoid(gate) + generated.masked_fill(wanted >= size, NEVER),
            logsigmoid(-gate) + copied.logsumexp(-1),
        )

    def probabilities(self, steps: Steps, copy_ids: Tensor) -> Tensor:
        """Returns that of every id at every step, with room for as many own words as the source is long."""
        gate = steps.gate.float().sigmoid()
        generated = gate * self.output(steps.hidden).float().softmax(-1)
        copied = (1 - gate) * steps.attention.exp()
        widened = nn.functional.pad(generated, (0, copy_ids.shape[1]))
        return widened.scatter_add_(2, copy_ids[:, None].expand_as(copied), copied)
