"""Chooses how readily a tagger marks a phrase.

Most words are outside any phrase, so a tagger that has seen little marks too
few. A constant added to the score of O corrects that, and goes into the bias.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import torch

from .feed import NO_LABEL, Tensors

TAGS = ("O", "B", "I")
OUTSIDE, BEGIN, INSIDE = range(3)
SHIFTS = sorted((quarter / 4 for quarter in range(-16, 5)), key=abs)  # a tie goes to the least change

Ids = tuple[int, ...]


@dataclass(frozen=True)
class Tagged:
    """A validation batch, with the tagger's scores."""

    words: list[list[Ids]]
    gold: list[set[Ids]]
    emissions: torch.Tensor
    real: torch.Tensor

    @staticmethod
    def of(batch: Tensors, emissions: torch.Tensor, tags: torch.Tensor, real: torch.Tensor) -> "Tagged":
        words = []
        for ids, labels, mask in zip(
            batch["input_ids"], batch["labels"], batch["attention_mask"], strict=True
        ):
            starts, tokens = (labels != NO_LABEL).nonzero()[:, 0].tolist(), ids.tolist()
            words.append([tuple(tokens[a:b]) for a, b in pairwise([*starts, int(mask.sum()) - 1])])
        return Tagged(words, list(map(phrases, words, tags.tolist())), emissions, real)


def phrases(words: list[Ids], tags: list[int]) -> set[Ids]:
    found: list[Ids] = []
    for word, tag, before in zip(words, tags, [OUTSIDE, *tags], strict=False):
        if tag == INSIDE and before != OUTSIDE:
            found[-1] += word
        elif tag != OUTSIDE:
            found.append(word)
    return set(found)


def best_shift(batches: list[Tagged], decode: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]) -> float:
    """Returns the constant that gives the best macro F1 of distinct phrases."""

    def f1(shift: float) -> float:
        precision = recall = 0.0
        for batch in batches:
            emissions = batch.emissions.clone()
            emissions[:, :, OUTSIDE] += shift
            tags = decode(emissions, batch.real).tolist()
            for predicted, gold in zip(map(phrases, batch.words, tags), batch.gold, strict=True):
                precision += len(predicted & gold) / max(1, len(predicted))
                recall += len(predicted & gold) / max(1, len(gold))
        return precision * recall / (precision + recall or 1)

    return max(SHIFTS, key=f1)
