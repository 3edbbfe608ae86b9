"""The family that learns from scratch and copies words from the paper."""

from collections.abc import Iterable
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from .feed import Tensors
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
        from .settrans import SetTrans  # only this needs SciPy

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
        return self.network.losses(steps, batch).sum()

    def export(self, folder: Path, validation: Iterable[Tensors]) -> None:
        # The copies part the weights of a GRU, which share their memory on a GPU.
        save_file({k: v.cpu().clone() for k, v in self.network.state_dict().items()}, folder / WEIGHTS)
