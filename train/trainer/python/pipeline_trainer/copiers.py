"""The family that learns from scratch and copies words from the paper."""

from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from .feed import NO_LABEL, Tensors
from .hungarian import best_columns
from .job import Job
from .learner import Learner
from .parent import TrainingError
from .pointer import Pointer, Source
from .recurrent import CatSeq, ExHiRD
from .transformer import Transformer

WEIGHTS = "model.safetensors"


def make_copier(job: Job) -> "Copier":
    r, size = job.recipe, job.marks.size
    if r.architecture == "settrans":
        return SetTrans(job, Transformer(r, size, r.max_phrases))
    if r.architecture == "exhird":
        return Copier(job, ExHiRD(r, size, job.marks.decoder_start))
    return Copier(job, (CatSeq if r.architecture == "catseq" else Transformer)(r, size))


class Copier(Learner):
    """Learns its labels in the order that the feed gives them."""

    def __init__(self, job: Job, network: Pointer) -> None:
        super().__init__(job)
        self.network = network
        if base := job.weights():
            try:
                network.load_state_dict(load_file(Path(base) / WEIGHTS))
            except (OSError, RuntimeError, SafetensorError) as error:
                raise TrainingError(f"the weights of {base} are damaged or not its own: {error}") from error

    def encode(self, batch: Tensors) -> Source:
        return self.network.encode(batch["input_ids"], batch["attention_mask"].bool())

    def forward(self, batch: Tensors) -> Tensor:
        steps = self.network.decode(self.encode(batch), batch["decoder_input_ids"])
        return self.network.losses(steps, batch["copy_ids"], batch["labels"]).sum()

    def export(self, folder: Path, validation: Iterable[Tensors]) -> None:
        # The copies part the weights of a GRU, which share their memory on a GPU.
        save_file({k: v.cpu().clone() for k, v in self.network.state_dict().items()}, folder / WEIGHTS)


class SetTrans(Copier):
    """Learns each phrase under the control code that is already nearest to writing it."""

    network: Transformer

    def forward(self, batch: Tensors) -> Tensor:
        r, labels, source = self.job.recipe, batch["labels"], self.encode(batch)
        codes = self.assign(batch, source).gather(1, batch["slot_ids"])
        steps = self.network.decode_set(source, batch["decoder_input_ids"], batch["position_ids"], codes)
        null_scales = torch.where(codes < r.max_phrases // 2, r.null_present, r.null_absent)
        scales = torch.where(labels == self.job.marks.null, null_scales, 1.0)[labels != NO_LABEL]
        return (self.network.losses(steps, batch["copy_ids"], labels) * scales).sum()

    @torch.no_grad()
    def assign(self, batch: Tensors, source: Source) -> Tensor:
        """Returns the code of each slot of each row. A code stays in its half."""
        count, gains = self.job.recipe.max_phrases, self.gains(batch, source).tolist()
        assigned = []
        for row, (slots, labels) in enumerate(
            zip(batch["slot_ids"].tolist(), batch["labels"].tolist(), strict=True)
        ):
            phrases: list[list[int]] = [[] for _ in range(count)]
            for slot, label in zip(slots, labels, strict=True):
                if label not in (NO_LABEL, self.job.marks.null):
                    phrases[slot].append(label)
            codes: dict[int, int] = {}
            for half in range(count // 2), range(count // 2, count):
                # Sorted, so that a tie is broken the same way in whatever order the phrases came.
                filled = sorted((slot for slot in half if phrases[slot]), key=phrases.__getitem__)
                chosen = [
                    half[i]
                    for i in best_columns([gains[row][slot][half.start : half.stop] for slot in filled])
                ]
                empty, idle = (s for s in half if s not in filled), (c for c in half if c not in chosen)
                codes |= zip([*filled, *empty], [*chosen, *idle], strict=True)
            assigned.append([codes[slot] for slot in range(count)])
        return torch.tensor(assigned, device=source.real.device)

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
            wanted = labels.new_zeros(rows, count).scatter_add_(
                1, batch["slot_ids"], labels
            )  # 0 past a phrase's end
            gains += (chances.take_along_dim(wanted[:, None], 2) * (wanted[:, None] > 0)).transpose(1, 2)
            written = chances.argmax(2)
            tokens = torch.cat([tokens, written.where(written < marks.size, marks.unknown)], 1)
        self.train(training)
        torch.clear_autocast_cache()  # weights that were cast here would pass on no gradient
        return gains.nan_to_num()  # the loop reports a loss that is not finite
