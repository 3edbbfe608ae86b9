"""What a row of the benchmark is, and how the sides of a group of rows take turns."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from process import Usage


@dataclass(frozen=True)
class Setting:
    """What every group of rows is given."""

    binary: Path
    files: list[Path]
    limit: int | None
    workers: int
    scratch: Path  # an empty folder of the group's own
    own_input: bool = False  # whether the user chose the files
    models: dict[str, Path] = field(default_factory=dict)  # the user's, in place of the trained ones
    first_core: int = 0
    baseline: Path | None = None  # an older pipeline, for the rows that compare with one

    def at_most(self, documents: int) -> int:
        return min(documents, self.limit or documents)


@dataclass(frozen=True)
class Run:
    usage: Usage
    seconds: float  # the part of usage.seconds that the row compares


Side = Callable[[Path], Run]  # writes into the folder that it is given, which is new


@dataclass(frozen=True)
class Row:
    """One piece of work, done twice. Rows that name the same side share its runs."""

    work: str
    peer_name: str
    documents: int
    target: float | None
    ours: Side
    peer: Side
    agreement: Callable[[Path, Path], str]  # of our folder and the peer's
    unit: str = "documents"  # what `documents` counts
    least_rate: float | None = None  # a target for our own rate
    most_memory: float | None = None  # a target, for our peak over the peer's


@dataclass(frozen=True)
class Result:
    row: Row
    ours: list[Run]
    peer: list[Run]
    agreement: str


def compare(name: str, rows: list[Row], setting: Setting, repeats: int) -> list[Result]:
    """Runs every side once a round, in an order that reverses, so that a drifting machine favours none."""
    labels: dict[Side, str] = {}
    for row in rows:
        labels.setdefault(row.ours, row.work)
        labels.setdefault(row.peer, row.peer_name)
    folders = {side: setting.scratch / f"side-{number}" for number, side in enumerate(labels)}
    runs: dict[Side, list[Run]] = {side: [] for side in labels}
    order = list(labels)
    for repeat in range(repeats):
        for side in order:
            shutil.rmtree(folders[side], ignore_errors=True)  # or pipeline would find its work done
            runs[side].append(side(folders[side]))
            seconds = runs[side][-1].seconds
            print(f"{name}: {repeat + 1}/{repeats}: {labels[side]}: {seconds:.2f} s", file=sys.stderr)
        order.reverse()
    return [
        Result(r, runs[r.ours], runs[r.peer], r.agreement(folders[r.ours], folders[r.peer])) for r in rows
    ]
