"""What a run needs to go on, kept whole through a crash."""

import math
import os
import pickle
import zipfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from .parent import TrainingError

VERSION = 1
CURVE_POINTS = 500
State = dict[str, Any]


@dataclass
class Progress:
    step: int = 0
    examples: int = 0
    tokens: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    wait_seconds: float = 0.0
    train_loss: list[float] = field(default_factory=list)  # of every step
    valid_loss: dict[int, float] = field(default_factory=dict)
    forgotten_setbacks: int = 0

    @property
    def best_step(self) -> int:
        return min(self.valid_loss, key=self.valid_loss.__getitem__, default=self.step)

    @property
    def evaluations_since_best(self) -> int:
        return sum(step > self.best_step for step in self.valid_loss)

    @property
    def setbacks(self) -> int:
        """Counts the validations that brought no new least loss."""
        least = accumulate(self.valid_loss.values(), min)
        return self.forgotten_setbacks + sum(now == before for before, now in pairwise(least))

    def forget_losses(self) -> None:
        """Keeps the setbacks, so that a halved learning rate does not leap back."""
        self.forgotten_setbacks, self.valid_loss = self.setbacks, {}

    def summary(self, planned_steps: int) -> dict[str, object]:
        every = math.ceil(self.step / CURVE_POINTS)
        sums = ("examples", "tokens", "seconds", "cpu_seconds", "wait_seconds")
        return {name: getattr(self, name) for name in sums} | {
            "steps": self.step,
            "best_step": self.best_step,
            "stopped_early": self.step < planned_steps,
            "train_loss": [
                {"step": min(at + every, self.step), "loss": fmean(self.train_loss[at : at + every])}
                for at in range(0, self.step, every)
            ],
            "valid_loss": [{"step": step, "loss": loss} for step, loss in self.valid_loss.items()],
        }


class Checkpoints:
    """Keeps last.pt, and the best weights in a file that last.pt's progress names.

    Each file gets its name only when it is on disk, and older best weights go only when last.pt has moved on.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def save(self, progress: Progress, model: State, optimizer: State, then: Callable[[], None]) -> None:
        """Returns once it has copied the state. Another thread writes the copy, and calls `then`."""
        self.wait()
        copies: dict[tuple[int, torch.Size], torch.Tensor] = {}

        def copy(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: copy(inner) for key, inner in value.items()}
            if not isinstance(value, torch.Tensor):
                return value
            if (key := (value.data_ptr(), value.shape)) not in copies:  # tied weights are written once
                copies[key] = value.to("cpu", copy=True)
            return copies[key]

        best = self.folder / f"best-{progress.best_step}.pt"
        is_best = progress.best_step == progress.step and bool(progress.valid_loss)
        state = {"progress": asdict(progress), "model": copy(model), "optimizer": copy(optimizer)}

        def write() -> None:
            if is_best:
                self._write(best, {"model": state["model"]})
            self._write(self.folder / "last.pt", state)
            for old in self.folder.glob("best-*.pt"):
                if old != best:
                    old.unlink()
            then()

        self._writing = self._writer.submit(write)

    def wait(self) -> None:
        """Returns when the last checkpoint is on disk, or raises what kept it from there."""
        writing, self._writing = self._writing, None
        if writing:
            writing.result()

    def poll(self) -> None:
        """Raises the error of a write that has failed."""
        if self._writing and self._writing.done():
            self.wait()

    def last(self) -> State | None:
        path = self.folder / "last.pt"
        return self._read(path) if path.exists() else None

    def best(self, progress: Progress) -> State:
        return self._read(self.folder / f"best-{progress.best_step}.pt")

    def _write(self, path: Path, state: State) -> None:
        partial = self.folder / "partial"
        try:
            with partial.open("wb") as file:
                torch.save({"format_version": VERSION, **state}, file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
            if os.name == "posix":
                folder = os.open(self.folder, os.O_RDONLY)
                os.fsync(folder)
                os.close(folder)
        except (OSError, RuntimeError) as error:
            partial.unlink(missing_ok=True)
            raise TrainingError(f"could not write {path} ({error.__context__ or error})") from error

    def _read(self, path: Path) -> State:
        try:
            with zipfile.ZipFile(path) as archive:
                if member := archive.testzip():  # torch.load does not look at the checksums
                    raise zipfile.BadZipFile(member)
            state: State = torch.load(path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError, zipfile.BadZipFile) as error:
            raise TrainingError(
                f"{path} is missing or damaged; restore it, or start over with --restart"
            ) from error
        if state["format_version"] > VERSION:
            raise TrainingError(f"{path} was written by a later version; upgrade pipeline")
        return state
