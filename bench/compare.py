"""What a row of the benchmark is, and how its two sides take turns."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from process import Usage


@dataclass(frozen=True)
class Setting:
    """What every row is given."""

    binary: Path
    files: list[Path]
    limit: int | None
    workers: int
    scratch: Path  # an empty folder of the row's own


@dataclass(frozen=True)
class Run:
    usage: Usage
    seconds: float  # the part of usage.seconds that the row compares


@dataclass(frozen=True)
class Row:
    """One piece of work, done twice. Each side writes into the folder it is given, which is new."""

    work: str
    peer_name: str
    documents: int
    target: float
    ours: Callable[[Path], Run]
    peer: Callable[[Path], Run]
    agreement: Callable[[Path, Path], str]  # of our folder and the peer's
    unit: str = "documents"  # what `documents` counts
    least_rate: float | None = None  # a target for our own rate, in place of that for the ratio


@dataclass(frozen=True)
class Result:
    row: Row
    ours: list[Run]
    peer: list[Run]
    agreement: str


def compare(name: str, row: Row, setting: Setting, repeats: int) -> Result:
    """Runs the sides in pairs, swapping who goes first, so that a drifting machine favours neither."""
    ours: list[Run] = []
    peer: list[Run] = []
    sides = [("ours", row.ours, ours), ("peer", row.peer, peer)]
    for repeat in range(repeats):
        for side, work, runs in sides:
            output = setting.scratch / side
            shutil.rmtree(output, ignore_errors=True)  # or pipeline would find its work done
            runs.append(work(output))
            print(f"{name}: {side} {repeat + 1}/{repeats}: {runs[-1].seconds:.2f} s", file=sys.stderr)
        sides.reverse()
    return Result(row, ours, peer, row.agreement(setting.scratch / "ours", setting.scratch / "peer"))
