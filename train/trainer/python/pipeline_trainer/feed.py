"""Reads the stream of `pipeline feed`."""

import queue
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import torch

from .parent import TrainingError

NO_LABEL = -100
Tensors = dict[str, torch.Tensor]


@dataclass(frozen=True)
class MicroBatch:
    part: int
    tensors: Tensors

    def on(self, device: torch.device) -> Tensors:
        return {name: tensor.to(device, non_blocking=True) for name, tensor in self.tensors.items()}

    def counts(self) -> list[int]:
        """Returns how many labels, rows with labels and input tokens it has."""
        labelled = self.tensors["labels"] != NO_LABEL
        real = self.tensors.get("attention_mask", self.tensors.get("visible"))
        assert real is not None
        return [int(labelled.sum()), int(labelled.any(1).sum()), int(real.count_nonzero())]


class Feed:
    """Yields a rank's micro-batches step by step, from a feed process that runs a little ahead."""

    def __init__(self, command: list[str]) -> None:
        self.waited = 0.0
        self._steps: queue.Queue[list[MicroBatch] | None] = queue.Queue(maxsize=2)
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        self._failure: Exception | None = None
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        try:
            step = []
            for batch in pa.ipc.open_stream(self._process.stdout):
                tensors = {
                    name: torch.tensor(column.flatten().to_numpy(), dtype=torch.long).view(len(column), -1)
                    for name, column in zip(batch.schema.names, batch.columns, strict=True)
                    if pa.types.is_list(column.type)
                }
                step.append(MicroBatch(batch["part"][0].as_py(), tensors))
                if batch["last"][0].as_py():
                    self._steps.put(step)
                    step = []
        except Exception as error:  # the consumer raises it, or the feed's own account of it
            self._failure = error
        self._steps.put(None)

    def __iter__(self) -> Iterator[list[MicroBatch]]:
        while True:
            asked = time.monotonic()
            step = self._steps.get()
            self.waited += time.monotonic() - asked
            if step is None:
                break
            yield step
        said = b""
        with suppress(subprocess.TimeoutExpired):
            _, said = self._process.communicate(timeout=60)
        if code := self._process.returncode:
            cause = said.decode(errors="replace").strip().removeprefix("pipeline: ")
            raise TrainingError(f"the feed stopped: {cause or f'exit status {code}'}")
        if self._failure:
            self._process.kill()
            raise self._failure
