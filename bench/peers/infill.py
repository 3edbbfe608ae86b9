"""Text infilling in NumPy, on rows packed in memory: infill.py CORPUS TOKENS

Prints the seconds that it takes to make padded batches of that many tokens, loading aside.
"""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pyarrow.parquet as pq

Ids = npt.NDArray[np.int32]
PAD, START, END, FIRST_ORDINARY = 1, 2, 3, 4
LENGTH, BATCH = 512, 32


def infill(row: Ids, mask: int, rng: np.random.Generator) -> Ids:
    hidden = round(0.3 * (LENGTH - 2))
    ends = rng.poisson(3.5, hidden).cumsum()
    ends = np.minimum(ends[: ends.searchsorted(hidden) + 1], hidden)
    gaps = 1 + np.sort(rng.choice(LENGTH - 1 - hidden, len(ends), replace=False))
    kept = np.delete(row, np.repeat(gaps, np.diff(ends, prepend=0)) + np.arange(hidden))
    stand_ins = np.where(rng.random(len(gaps)) < 0.1, rng.integers(FIRST_ORDINARY, mask, len(gaps)), mask)
    return np.insert(kept, gaps, stand_ins)


def batches(rows: Ids, mask: int) -> Iterator[tuple[Ids, ...]]:
    rng = np.random.default_rng(0)
    while True:
        labels = rows[rng.integers(len(rows), size=BATCH)]
        inputs = np.full_like(labels, PAD)
        for padded, row in zip(inputs, labels, strict=True):
            noised = infill(row, mask, rng)
            padded[: len(noised)] = noised
        yield inputs, (inputs != PAD).astype(np.int32), np.roll(labels, 1, axis=1), labels


def main(corpus: Path, tokens: int) -> None:
    ids = pq.read_table(corpus / "tokens/split=train", columns=["ids"])["ids"].combine_chunks().flatten()
    text = ids.to_numpy()[: len(ids) - len(ids) % (LENGTH - 2)].reshape(-1, LENGTH - 2)
    rows = np.pad(text, ((0, 0), (1, 1)), constant_values=((0, 0), (START, END)))
    stream = batches(rows, json.loads((corpus / "metrics.json").read_text())["vocab_size"] - 1)
    start = time.perf_counter()
    while tokens > 0:
        tokens -= next(stream)[-1].size
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
