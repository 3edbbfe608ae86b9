"""A linear-chain conditional random field (Lafferty et al. 2001)."""

import torch
from torch import nn

NEVER = -1e9  # the score of a move that no path takes, which leaves gradients finite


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

        # A word's matrix scores each move to it. Their product is taken in pairs, so in log2(words) rounds.
        rows, words, count = emissions.shape
        stay = NEVER * (1 - torch.eye(count, device=emissions.device))
        moves = torch.where(real[:, 1:, None, None], self.transitions + emissions[:, 1:, None], stay)
        spare = (1 << (words - 1).bit_length()) - (words - 1)
        moves = torch.cat([moves, stay.expand(rows, spare, count, count)], 1)
        while moves.shape[1] > 1:
            first, second = torch.unflatten(moves, 1, (-1, 2)).unbind(2)
            moves = (first[..., None] + second[:, :, None]).logsumexp(3)
        paths = (self.start + emissions[:, 0])[:, :, None] + moves[:, 0] + self.end
        return ((paths.logsumexp((1, 2)) - gold) * real[:, 0]).sum()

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
