"""SetTrans (Ye et al. 2021), which learns a paper's phrases as a set."""

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from .copiers import Copier
from .feed import Tensors, labelled
from .pointer import Source
from .transformer import Transformer


class SetTrans(Copier):
    """Learns each phrase under the control code that is already nearest to writing it."""

    network: Transformer

    def forward(self, batch: Tensors) -> Tensor:
        r, source = self.job.recipe, self.encode(batch)
        codes = self.assign(batch, source).gather(1, batch["slot_ids"])
        steps = self.network.decode_set(source, batch["decoder_input_ids"], batch["position_ids"], codes)
        null_scales = torch.where(codes < r.max_phrases // 2, r.null_present, r.null_absent)
        scales = torch.where(batch["labels"] == self.job.marks.null, null_scales, 1.0)
        return (self.network.losses(steps, batch) * labelled(scales, batch)).sum()

    @torch.no_grad()
    def assign(self, batch: Tensors, source: Source) -> Tensor:
        """Returns the code of each slot of each row. A code stays in its half.

        The feed sorts the phrases, so a tie is broken the same way in whatever order they came.
        """
        count = self.job.recipe.max_phrases
        present = np.arange(count) < count // 2
        gains = np.where(present == present[:, None], self.gains(batch, source).cpu().numpy(), -np.inf)
        codes = np.stack([linear_sum_assignment(row, maximize=True)[1] for row in gains])
        return torch.from_numpy(codes).to(source.real.device, non_blocking=True)

    def gains(self, batch: Tensors, source: Source) -> Tensor:
        """Lets every code write its first steps, and sums the probabilities that it gives to each slot's.

        Returns [rows, slots, codes].
        """
        r, marks, device = self.job.recipe, self.job.marks, source.real.device
        rows, count, training = len(source.real), r.max_phrases, self.training
        self.eval()
        if training and r.dropout:
            source = self.encode(batch)
        tokens = torch.full((rows, count), marks.decoder_start, device=device)
        gains = torch.zeros(rows, count, count, device=device)
        for step in range(r.assign_steps):
            places = torch.arange(tokens.shape[1], device=device).expand_as(tokens)
            steps = self.network.decode_set(source, tokens, places // count, places % count)
            chances = self.network.probabilities(steps.last(count), batch["copy_ids"])
            labels = batch["labels"].where(batch["position_ids"] == step, 0).clamp(min=0)
            labels = labels.where(labels != marks.null, 0)
            # 0 past a phrase's end, and in an empty slot, which so gains nothing from any code.
            wanted = labels.new_zeros(rows, count).scatter_add_(1, batch["slot_ids"], labels)
            gains += (chances.take_along_dim(wanted[:, None], 2) * (wanted[:, None] > 0)).transpose(1, 2)
            written = chances.argmax(2)
            tokens = torch.cat([tokens, written.where(written < marks.size, marks.unknown)], 1)
        self.train(training)
        torch.clear_autocast_cache()  # weights that were cast here would pass on no gradient
        return gains.nan_to_num()  # the loop reports a loss that is not finite
