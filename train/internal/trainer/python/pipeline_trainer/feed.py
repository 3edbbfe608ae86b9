"""Reads the stream of `pipeline feed`."""

import queue
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray

from .parent import TrainingError

NO_LABEL = -100
Tensors = dict[str, torch.Tensor]
Pin = Callable[[torch.Tensor], torch.Tensor]


def labelled(values: torch.Tensor, batch: Tensors) -> torch.Tensor:
    """Picks the positions that have labels. Unlike a mask, their list does not make the host wait."""
    return values.flatten(end_dim=1).index_select(0, batch["labelled"])


@dataclass(frozen=True)
class MicroBatch:
    """Some rows of a record batch, in the host's memory."""

    part: int
    tensors: Tensors
    labelled: torch.Tensor  # places in the flattened labels
    labels_before: list[int]  # of each row, and of the end
    counts: tuple[int, int, int]  # the labels, rows with labels and input tokens of the whole record batch
    start: int
    rows: int

    @staticmethod
    def of(part: int, columns: dict[str, NDArray[np.int64]], pin: Pin = lambda t: t) -> "MicroBatch":
        has_label = columns["labels"] != NO_LABEL
        real = columns["attention_mask" if "attention_mask" in columns else "visible"]
        return MicroBatch(
            part,
            {name: pin(torch.from_numpy(column)) for name, column in columns.items()},
            pin(torch.from_numpy(np.flatnonzero(has_label))),
            [0, *accumulate(has_label.sum(1).tolist())],
            (int(has_label.sum()), int(has_label.any(1).sum()), int(np.count_nonzero(real))),
            0,
            len(has_label),
        )

    @property
    def width(self) -> int:
        """Counts a row's positions, in the encoder and in any decoder."""
        return sum(t.shape[1] for name, t in self.tensors.items() if name.endswith("input_ids"))

    def between(self, start: int, end: int) -> "MicroBatch":
        return replace(self, start=self.start + start, rows=end - start)

    def first_row(self, copies: int) -> "MicroBatch":
        return MicroBatch.of(self.part, {name: t.numpy()[[0] * copies] for name, t in self.tensors.items()})

    def on(self, device: torch.device) -> Tensors:
        start, end = self.start, self.start + self.rows
        batch = {name: t[start:end].to(device, non_blocking=True) for name, t in self.tensors.items()}
        places = self.labelled[self.labels_before[start] : self.labels_before[end]]
        return batch | {"labelled": places.to(device, non_blocking=True) - start * batch["labels"].shape[1]}


class Feed:
    """Yields a rank's micro-batches step by step, from a feed process that runs a little ahead."""

    def __init__(self, command: list[str], pin: Pin) -> None:
        self.waited, self._pin = 0.0, pin
        self._steps: queue.Queue[list[MicroBatch] | None] = queue.Queue(maxsize=2)
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        self._failure: Exception | None = None
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        try:
            step = []
            for batch in pa.ipc.open_stream(self._process.stdout):
                columns = {
                    name: column.flatten().to_numpy().astype(np.int64).reshape(len(column), -1)
                    for name, column in zip(batch.schema.names, batch.columns, strict=True)
                    if pa.types.is_list(column.type)
                }
                step.append(MicroBatch.of(batch["part"][0].as_py(), columns, self._pin))
                if batch["last"][0].as_py():
                    self._steps.put(step)
                    step = []
        except Exception as error:  # the consumer raises it, or the feed's own account of it
            self._failure = error
        self._steps.put(None)

    def close(self) -> None:
        """Ends a feed that has steps left."""
        self._process.kill()
        while self._reader.is_alive():
            with suppress(queue.Empty):
                self._steps.get(timeout=0.01)
        self._process.wait()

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
