"""What the loop needs of any family of models."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import nn

from .feed import NO_LABEL, Tensors
from .job import Job


class Learner(nn.Module, ABC):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job

    @abstractmethod
    def forward(self, batch: Tensors) -> torch.Tensor:
        """Returns the loss, summed over the batch's labels."""

    @abstractmethod
    def export(self, folder: Path, validation: Iterable[Tensors]) -> None:
        """Writes the config and the weights. It may tune them on the validation batches first."""

    def compile_layers(self) -> None:
        """Compiles transformers' layers and the loss, for inputs of any shape.

        Layers of one kind share their code, so that takes far less time than the whole network would.
        """
        for stack in self.modules():
            for layer in stack if isinstance(stack, nn.ModuleList) else ():
                if hasattr(layer, "gradient_checkpointing"):  # which marks a whole layer there
                    layer.compile(dynamic=True)
        self.cross_entropy = torch.compile(self.cross_entropy, dynamic=True)  # type: ignore[method-assign]

    def cross_entropy(self, logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(
            logits.flatten(end_dim=-2).float(),
            labels.flatten(),
            ignore_index=NO_LABEL,
            reduction="sum",
            label_smoothing=self.job.recipe.label_smoothing,
        )
