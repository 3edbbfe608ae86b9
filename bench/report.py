"""Prints results as Markdown."""

import os
import platform
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from statistics import median

from compare import Result, Run

COLUMNS = [
    "Work",
    "Peer",
    "Per second, ours / peer",
    "Ratio (least to most)",
    "Target",
    "Ratio with start-up",
    "Peak MB, ours / peer",
    "Agreement",
]


def machine(cores: int, repeats: int) -> str:
    """Describes the machine. Call it before the runs, so that the load is other people's."""
    found = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers", "sentencepiece"))
    return (
        f"{found[1] if found else platform.machine()}; cores: {cores}; runs of each side: {repeats}; "
        f"load average beforehand: {os.getloadavg()[0]:.1f}. Python {platform.python_version()}, {libraries}."
    )


def header() -> str:
    return f"{line(COLUMNS)}\n{line(['---'] * len(COLUMNS))}"


def line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def cells(result: Result) -> list[str]:
    row, sides = result.row, (result.ours, result.peer)
    timed = ratios(result, lambda run: run.seconds)
    whole = ratios(result, lambda run: run.usage.seconds)
    rates = [row.documents / median(run.seconds for run in runs) for runs in sides]
    peaks = [max(run.usage.peak_bytes for run in runs) / 1e6 for runs in sides]
    targets = []
    if row.target:
        targets.append((f"{row.target:g}", median(timed) >= row.target))
    if row.least_rate:
        targets.append((f"{row.least_rate:,.0f}/s", rates[0] >= row.least_rate))
    if row.most_memory:
        targets.append((f"{row.most_memory:g} times the memory", 0 < peaks[0] <= row.most_memory * peaks[1]))
    return [
        f"{row.work}, {row.documents:,} {row.unit}",
        row.peer_name,
        " / ".join(f"{rate:,.0f}" if rate >= 100 else f"{rate:.2f}" for rate in rates),
        f"**{median(timed):.2f}** ({min(timed):.2f} to {max(timed):.2f})",
        "; ".join(f"{target}: {'met' if met else 'missed'}" for target, met in targets),
        f"{median(whole):.2f}",
        " / ".join(f"{peak:,.0f}" for peak in peaks),
        result.agreement,
    ]


def ratios(result: Result, seconds: Callable[[Run], float]) -> list[float]:
    """Returns the peer's time over ours, for each round."""
    return [seconds(peer) / seconds(ours) for ours, peer in zip(result.ours, result.peer, strict=True)]
