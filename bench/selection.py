"""What each source of --select adds on KP20k, with bootstrap intervals.

Usage: selection.py [--base MODEL]... [--work FOLDER]
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import numpy.typing as npt

import process
import quality
from corpus import DATA

RESAMPLES = 2000
TRAINING = [
    "fields/train",
    "train/acm",
    "train/kp20k_small/train_src.txt.gz",
    "train/kp20k_valid_taln_sample.jsonl.gz",
]
# The built-in ranker has not learned from these, and a --base must not have either.
VALIDATION = "train/kp20k_small/valid_src.txt.gz"
TESTS = ["benchmarks/*/test_src.txt*", "benchmarks/*/*.jsonl*", "benchmarks/kp20k/first1000"]

Samples = npt.NDArray[np.float64]


def train(binary: Path, base: str | None, work: Path) -> Path:
    """Every selector is trained in one folder, which keeps the bank, and then copied."""
    flags = [word for path in TRAINING for word in ("--input", str(DATA / path))]
    flags += [word for path in TESTS for word in ("--decontaminate", str(DATA / path))]
    flags += ["--valid", str(DATA / VALIDATION), "--ranker", "builtin", *(["--base", base] if base else [])]
    process.run([binary, "run", "train", "--recipe", "select", *flags, "--output", work / "training"])
    folder = work / (f"select-{Path(base).name}" if base else "select")
    return Path(
        shutil.copytree(work / "training", folder, ignore=shutil.ignore_patterns("_work"), dirs_exist_ok=True)
    )


def resample(scores: Path, kind: str) -> Samples:
    """F1@5 of papers drawn with replacement. The draws are the same for every system, so gains are paired."""
    query = f"SELECT {kind}_precision_at_5, {kind}_recall_at_5 FROM read_parquet(?) ORDER BY source_line"
    rows = np.array(duckdb.execute(query, [str(scores / "scores/*.parquet")]).fetchall())
    precision, recall = (
        rows[np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows)))].mean(axis=1).T
    )
    return np.asarray(200 * precision * recall / np.maximum(precision + recall, 1e-12))


def interval(value: float, samples: Samples, sign: str = "") -> str:
    low, high = np.percentile(samples, [2.5, 97.5])
    return f"{value:{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})"


def cells(result: quality.Result, before: quality.Result | None, kind: str) -> list[str]:
    f1, samples = result.f1("KP20k", kind), resample(result.scores["KP20k"], kind)
    if before is None:
        return [interval(f1, samples), ""]
    gain = interval(f1 - before.f1("KP20k", kind), samples - resample(before.scores["KP20k"], kind), "+")
    return [interval(f1, samples), gain]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", action="append", default=[], help="a generator or tagger; each gets a row")
    parser.add_argument(
        "--work", type=Path, help="keeps the selectors, and spares a second run their training"
    )
    parser.add_argument("--binary", type=Path, default=quality.ROOT / "bin/pipeline")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        sets = quality.copy_sets(["KP20k"], None, scratch)

        def add(label: str, model: str, before: quality.Result | None) -> quality.Result:
            result = quality.measure(args.binary, model, sets, scratch, quality.enough_phrases(model))
            quality.row(label, *cells(result, before, "present"), *cells(result, before, "absent"))
            return result

        quality.row("Sources", "Present F1@5", "Gain", "Absent F1@5", "Gain")
        print("|---" * 5 + "|")
        ranker = add("The ranker", "builtin", None)
        bank = add("and the bank", str(train(args.binary, None, args.work or scratch)), ranker)
        for base in args.base:
            add(
                f"and the bank and {Path(base).name}",
                str(train(args.binary, base, args.work or scratch)),
                bank,
            )


if __name__ == "__main__":
    try:
        main()
    except process.BenchError as error:
        sys.exit(str(error))
