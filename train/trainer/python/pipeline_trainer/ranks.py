"""The processes that train one model together."""

import os
from datetime import timedelta
from typing import TypeVar, cast

import torch
import torch.distributed as dist
from torch.distributed import FileStore, Store, TCPStore  # type: ignore[attr-defined]

from .job import Job
from .parent import TrainingError

T = TypeVar("T")

ARRIVAL = timedelta(hours=12)  # a node may first have to index a large corpus
SILENCE = timedelta(minutes=30)


class Ranks:
    """Each node runs its own torchrun, so rank 0 is always on the node that holds the output."""

    def __init__(self, job: Job) -> None:
        local, here = int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        self.rank, self.count = job.node_rank * here + local, job.nodes * here
        self.leads, self.speaks = self.rank == 0, local == 0
        self.device = choose_device(job.device, local, here)
        torch.set_num_threads(max(1, job.threads // here))
        if self.count > 1:
            backend = "nccl" if self.device.type == "cuda" else "gloo"
            store = self.meet(job.rendezvous)
            dist.init_process_group(
                backend, store=store, world_size=self.count, rank=self.rank, timeout=SILENCE
            )
            if self.share(job.identity) != job.identity:
                raise TrainingError("this node's shards or settings differ from node 0's")

    def meet(self, place: str) -> Store:
        """Returns once every rank has come."""
        store: Store
        if place.startswith("file://"):
            store = FileStore(place.removeprefix("file://"), self.count)
        else:
            host, _, port = place.rpartition(":")
            store = TCPStore(host.strip("[]"), int(port), self.count, self.leads, ARRIVAL)
        store.set(f"came/{self.rank}", "yes")
        store.wait([f"came/{rank}" for rank in range(self.count)], ARRIVAL)
        return store

    def share(self, value: T) -> T:
        """Returns rank 0's value."""
        box: list[object] = [value]
        if self.count > 1:
            dist.broadcast_object_list(box, src=0)
        return cast(T, box[0])

    def total(self, *values: float) -> list[float]:
        """Returns the sum of each value over the ranks."""
        sums = torch.tensor(values, dtype=torch.float64)
        if self.count > 1:
            sums = sums.to(self.device)
            dist.all_reduce(sums)
        return sums.tolist()

    def feed_flags(self) -> list[str]:
        return [f"--rank={self.rank}", f"--ranks={self.count}"]

    def close(self) -> None:
        if self.count > 1:
            dist.destroy_process_group()


def choose_device(wanted: str, local_rank: int, processes: int) -> torch.device:
    if wanted == "cpu" or (wanted == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise TrainingError(f"--device cuda was asked for, but PyTorch {torch.__version__} {cause}")
    if processes > torch.cuda.device_count():
        raise TrainingError(f"--processes is {processes}, but there are {torch.cuda.device_count()} GPUs")
    torch.cuda.set_device(local_rank)
    return torch.device("cuda", local_rank)
