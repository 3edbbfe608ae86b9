"""Trains the two small models that the benchmark serves, and keeps them in the user's cache.

Usage: trained.py NAME [BINARY]

Each learns from ACM papers and then from a sample of KP20k's training set, both without the test sets.
An interrupted training resumes.
"""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from cache import CACHE, HERE
from corpus import DATA
from process import BenchError

VALID = DATA / "train/kp20k_small/valid_src.txt.gz"
TEST_SETS = [DATA / "benchmarks/*/test_src.txt*", DATA / "benchmarks/kp20k/first1000"]

Settings = dict[str, object]


@dataclass(frozen=True)
class Plan:
    recipe: str
    base: str
    common: Settings
    acm: Settings
    kp20k: Settings


PLANS = {
    "tagger": Plan(
        "tagger-bert",
        "sentence-transformers/all-MiniLM-L6-v2",
        {"max_source_tokens": 256, "tune_cutoff": "true"},
        {"steps": 1400, "warmup_steps": 60, "learning_rate": 2.5e-4, "valid_rows": 100},
        {"epochs": 1, "warmup_steps": 10, "learning_rate": 1e-4, "valid_rows": 600},
    ),
    "t5": Plan(
        "t5",
        "google-t5/t5-small",
        {"max_source_tokens": 192, "max_target_tokens": 48, "valid_rows": 64},
        {"steps": 700, "warmup_steps": 30, "learning_rate": 1e-3},
        {"epochs": 1, "warmup_steps": 10, "learning_rate": 4e-4},
    ),
}
SHORT: Settings = {"batch": 8, "dropout": 0, "score_papers": 0}


def model(name: str, binary: Path) -> Path:
    """Returns the folder of a trained model."""
    plan, first, second = PLANS[name], CACHE / f"trained/{name}-acm", CACHE / f"trained/{name}"
    if (second / "manifest.json").exists() and (second / "model.safetensors").exists():
        return second
    if not VALID.exists():
        raise BenchError(
            f"{name} is trained on {DATA}, which is missing; give a model of your own with --{name}"
        )
    print(f"Training {second} (once; up to an hour of two cores)", file=sys.stderr)

    def train(base: str | Path, output: Path, settings: Settings, *inputs: str) -> None:
        flags = [f"--recipe={plan.recipe}", f"--base={base}", f"--output={output}"]
        flags += [f"--decontaminate={path}" for path in TEST_SETS]
        flags += [f"--set={key}={value}" for key, value in (SHORT | plan.common | settings).items()]
        if subprocess.run(
            [binary, "run", "train", *flags, *inputs], stdout=sys.stderr, check=False
        ).returncode:
            raise BenchError(f"training {output} failed")

    train(
        plan.base,
        first,
        plan.acm,
        f"--input={DATA}/train/acm/part-0[0-1].jsonl.gz",
        f"--decontaminate={VALID}",
    )
    train(first, second, plan.kp20k, f"--input={DATA}/train/kp20k_small/train_src.txt.gz", f"--valid={VALID}")
    return second


if __name__ == "__main__":
    try:
        print(model(sys.argv[1], Path(sys.argv[2]) if sys.argv[2:] else HERE.parent / "bin/pipeline"))
    except BenchError as error:
        sys.exit(str(error))
