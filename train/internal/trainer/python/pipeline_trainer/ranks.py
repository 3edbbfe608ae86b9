"""The processes that train one model together."""

import os
from datetime import timedelta
from typing import TypeVar, cast

import torch
import torch.distributed as dist
from torch.distributed import FileStore, Store, TCPStore  # type: ignore[attr-defined]

from .device import choose_device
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
            backend = "nccl" if self.device.is_gpu else "gloo"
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

    def add_up(self, tensor: torch.Tensor) -> None:
        """Replaces a tensor with its sum over the ranks. With GPUs, only they wait for that."""
        if self.count > 1:
            dist.all_reduce(tensor)

    def share_weights(self, model: torch.nn.Module) -> None:
        """Random weights of one seed can differ between two kinds of CPU."""
        for parameter in model.parameters() if self.count > 1 else ():
            dist.broadcast(parameter.detach(), src=0)

    def feed_flags(self) -> list[str]:
        return [f"--rank={self.rank}", f"--ranks={self.count}"]

    def close(self) -> None:
        if self.count > 1:
            dist.destroy_process_group()
