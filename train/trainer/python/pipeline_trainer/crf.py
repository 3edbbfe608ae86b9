"""A linear-chain conditional random field (Lafferty et al. 2001)."""

import torch
from torch import nn


class CRF(nn.Module):
    """Tensors are rows by words (by tags), and `real` is true up to each row's length."""

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.start = nn.Parameter(torch.zeros(tags))
        self.end = nn.Parameter(torch.zeros(tags))
        self.transitions = nn.Parameter(torch.zeros(tags, tags))  # from, to

    def forward(self, emissions: torch.Tensor, tags: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        """Returns the negative log-likelihood of the tags, summed over the rows that have words."""
        last = tags.gather(1, (real.sum(1, keepdim=True) - 1).clamp(min=0))[:, 0]
        gold = self.start[tags[:, 0]] + self.end[last]
        gold = gold + (emissions.gather(2, tags[:, :, None])[:, :, 0] * real).sum(1)
        gold = gold + (self.transitions[tags[:, :-1], tags[:, 1:]] * real[:, 1:]).sum(1)

        paths = self.start + emissions[:, 0]
        for emission, goes_on in zip(emissions.unbind(1)[1:], real.unbind(1)[1:], strict=True):
            longer = (paths[:, :, None] + self.transitions).logsumexp(1) + emission
            paths = torch.where(goes_on[:, None], longer, paths)
        return (((paths + self.end).logsumexp(1) - gold) * real[:, 0]).sum()

    def best(self, emissions: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        """Returns the likeliest tags, by Viterbi's algorithm."""
        scores, back = self.start + emissions[:, 0], []
        stay = torch.arange(len(self.start), device=emissions.device)
        for emission, goes_on in zip(emissions.unbind(1)[1:], real.unbind(1)[1:], strict=True):
            longer, came_from = (scores[:, :, None] + self.transitions).max(1)
            scores = torch.where(goes_on[:, None], longer + emission, scores)
            back.append(torch.where(goes_on[:, None], came_from, stay))
        path = [(scores + self.end).argmax(1, keepdim=True)]
        for came_from in reversed(back):
            path.append(came_from.gather(1, path[-1]))
        return torch.cat(path[::-1], 1)
