"""A model's gradients, in one buffer."""

import torch
from torch import Tensor, nn

ALIGNMENT = 64  # in numbers; a GPU's fused optimiser is slower on tensors that start anywhere


class Gradients:
    """The ranks add the buffer up once a step, after their last backward pass.

    Until then no rank waits for another, so one that runs out of memory can do its part again alone.
    """

    def __init__(self, model: nn.Module) -> None:
        learning = [p for p in model.parameters() if p.requires_grad]
        sizes = [p.numel() + -p.numel() % ALIGNMENT for p in learning]
        self.flat = learning[0].new_zeros(sum(sizes))
        self.parts = [
            part[: p.numel()].view_as(p)
            for p, part in zip(learning, torch.split(self.flat, sizes), strict=True)
        ]
        for parameter, part in zip(learning, self.parts, strict=True):
            parameter.grad = part

    def average_and_clip(self, labels: Tensor, most: float) -> Tensor:
        """Divides by the number of labels, cuts the norm down to `most`, and returns the norm before that."""
        norm = nn.utils.get_total_norm(self.parts) / labels
        self.flat.mul_(torch.clamp(most / (norm + 1e-6), max=1) / labels)
        return norm
