"""Rows that show what more cores give us, and what they could give on this machine."""

import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import mean

from compare import Row, Run, Setting, Side
from process import Usage


def scaling(like: Row, setting: Setting, side: Callable[[Setting], Side]) -> list[Row]:
    """Compares like's own side with one core, and with copies that share nothing but the hardware."""
    if setting.workers == 1:
        return []
    alone = [side(replace(setting, workers=1, first_core=core)) for core in range(setting.workers)]
    plain = replace(like, target=None, most_memory=None)
    return [
        replace(plain, peer_name="itself on one core", peer=alone[0], target=0.9 * setting.workers),
        replace(plain, peer_name="a copy of itself on each core", peer=together(alone)),
    ]


def together(sides: list[Side]) -> Side:
    """Runs all at once. Each does the whole work, so that counts as many times."""

    def run(output: Path) -> Run:
        with tempfile.TemporaryDirectory(dir=output.parent) as others, ThreadPoolExecutor(len(sides)) as pool:
            folders = [output, *(Path(others, str(n)) for n in range(1, len(sides)))]
            runs = list(pool.map(lambda side, folder: side(folder), sides, folders))
        whole = mean(run.usage.seconds for run in runs) / len(runs)
        usage = Usage(whole, sum(run.usage.peak_bytes for run in runs), "")
        return Run(usage, mean(run.seconds for run in runs) / len(runs))

    return run
