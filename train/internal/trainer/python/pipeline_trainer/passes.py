"""Runs the model on a step's micro-batches, cut to fit the device's memory."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from .device import Device, release_memory
from .feed import MicroBatch
from .learner import Learner
from .parent import TrainingError

CPU_ROWS = 8  # fixed, so that the losses are the same on any machine and with any number of processes
# These count a micro-batch's positions, padding included.
CPU_POSITIONS = 4096
GPU_POSITIONS = 65536
# The backward pass needs room beside what the forward pass keeps, above all for the logits.
MEMORY_SHARE = 0.5


class Passes:
    def __init__(self, learner: Learner, device: Device, warn: Callable[[str], None]) -> None:
        self.learner, self.device, self.warn = learner, device, warn
        recipe = learner.job.recipe
        self.bf16 = recipe.precision == "bf16" or (
            recipe.precision == "auto" and device.gains_from_bf16(learner)
        )
        # On a GPU the feed sends all of a rank's rows at once, unless the recipe says otherwise.
        self.feed_rows = recipe.micro_batch or (0 if device.is_gpu else CPU_ROWS)
        self.most_positions = float("inf") if recipe.micro_batch else CPU_POSITIONS

    def choose_size(self, sample: MicroBatch) -> None:
        """Sets the size of a micro-batch from the device's free memory, unless the recipe has one."""
        free = self.device.free_bytes()
        if free is None or self.learner.job.recipe.micro_batch:
            return
        free -= 2 * sum(p.nbytes for p in self.learner.parameters() if p.requires_grad)  # AdamW's moments
        one, two = (self.kept_bytes(sample.first_row(copies)) for copies in (1, 2))
        self.most_positions = min(GPU_POSITIONS, int(MEMORY_SHARE * free / max(1, two - one) * sample.width))

    def kept_bytes(self, batch: MicroBatch) -> int:
        """Returns the size of what a forward pass keeps for the backward pass."""
        kept: dict[int, int] = {}

        def keep(tensor: Tensor) -> Tensor:
            kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
            return tensor.detach()

        with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
            self.loss(batch)
        return sum(kept.values())

    def cut(self, batch: MicroBatch) -> Iterator[MicroBatch]:
        """Yields as few pieces as fit, of nearly equal size."""
        rows = max(1, int(min(self.most_positions, batch.rows * batch.width)) // batch.width)
        pieces = -(-batch.rows // rows)
        for piece in range(pieces):
            yield batch.between(batch.rows * piece // pieces, batch.rows * (piece + 1) // pieces)

    def loss(self, batch: MicroBatch) -> Tensor:
        with torch.autocast(self.device.place.type, torch.bfloat16, enabled=self.bf16):
            loss: Tensor = self.learner(batch.on(self.device.place))
        return loss

    def total(
        self, batches: list[MicroBatch], run: Callable[[MicroBatch], Tensor], reset: Callable[[], object]
    ) -> Tensor:
        """Calls reset, and sums run over the pieces. Out of memory, it halves them and starts again."""
        training = self.learner.training
        while True:
            reset()
            summed = torch.zeros(1, dtype=torch.float64, device=self.device.place)
            pieces = [piece for batch in batches for piece in self.cut(batch)]
            piece = pieces[0]
            try:
                for piece in pieces:
                    summed += run(piece)
                return summed
            except torch.OutOfMemoryError as error:
                if piece.rows == 1:
                    raise TrainingError(
                        "out of memory with one row at a time; free the GPU, or lower max_source_tokens"
                    ) from error
            self.learner.train(training)  # SetTrans may have been stopped while it had dropout off
            release_memory()  # only now that the error is gone can its tensors be freed
            self.most_positions = (piece.rows + 1) // 2 * piece.width
            self.warn(f"out of memory with {piece.rows} rows at a time; going on with half as many")
