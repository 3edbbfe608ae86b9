"""Quality beside speed, for choosing a model. It prints the table of docs/extractors.md.

Usage: quality.py [--model NAME]... [--limit N] [--precision P]
"""

import argparse
import gzip
import json
import resource
import sys
import tempfile
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import process
from corpus import DATA

ROOT = Path(__file__).resolve().parent.parent
SETS = {
    "KP20k": "kp20k/first1000",
    "Inspec": "inspec",
    "Krapivin": "krapivin",
    "NUS": "nus",
    "SemEval": "semeval",
}
RAW_SETS = {
    "All fields": DATA / "fields/test.jsonl.gz",
    "New topics": DATA / "fields/test-topics.jsonl.gz",
    "News": DATA / "fields/test-news.jsonl.gz",
}
PURE_GO = [
    "builtin",
    "tfidf",
    "yake",
    "kpminer",
    "textrank",
    "singlerank",
    "positionrank",
    "multipartiterank",
    "kea",
]
ON_AN_ENCODER = ["embedrank", "sifrank", "liang"]


@dataclass(frozen=True)
class Result:
    cpu_seconds: float
    papers: int
    scores: dict[str, Path]  # eval's output folder, by test set

    def f1(self, name: str, kind: str = "present", cut: str = "@5") -> float:
        return f1(self.scores[name], kind, cut)


def f1(folder: Path, kind: str = "present", cut: str = "@5") -> float:
    """Reads a score, times 100, from eval's output."""
    return 100 * float(json.loads((folder / "metrics.json").read_text())["scores"][kind][cut]["f1"])


def copy_sets(names: list[str], limit: int | None, scratch: Path) -> dict[str, Path]:
    """Returns the source file of each tokenised test set, cut to its first papers."""
    (scratch / "sets").mkdir()
    for name in names:
        for side in ("src", "trg"):
            found = next((DATA / "benchmarks" / SETS[name]).glob(f"test_{side}.txt*"), None)
            if found is None:
                raise process.BenchError(f"no {name} test set under {DATA}")
            data = gzip.decompress(found.read_bytes()) if found.suffix == ".gz" else found.read_bytes()
            lines = islice(data.splitlines(keepends=True), limit)
            (scratch / "sets" / f"{name}_{side}.txt").write_bytes(b"".join(lines))
    return {name: scratch / "sets" / f"{name}_src.txt" for name in names}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(binary: Path, model: str, sets: dict[str, Path], scratch: Path, flags: list[str]) -> Result:
    """Runs a model over all the sets in one process, and scores each."""
    output = Path(tempfile.mkdtemp(dir=scratch))
    inputs = [word for source in sets.values() for word in ("--input", str(source))]
    before = cpu_seconds()
    process.run(
        [binary, "run", "keyphrase", "--model", model, *inputs, "--output", output / "phrases", *flags]
    )
    seconds = cpu_seconds() - before
    for name, source in sets.items():
        paths: process.Command = [
            "--gold",
            source,
            "--predictions",
            output / "phrases",
            "--output",
            output / name,
        ]
        process.run([binary, "run", "eval", "--protocol", "paper", *paths])
    papers = json.loads((output / "phrases/metrics.json").read_text())["records"]["kept"]
    return Result(seconds, papers, {name: output / name for name in sets})


def enough_phrases(model: str) -> list[str]:
    """F1@5 counts a missing phrase as wrong, so no cut-off may leave fewer than five of a kind."""
    return ["--top-k", "10" if model in PURE_GO + ON_AN_ENCODER else "0"]


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", action="append", help="what --model takes; by default those in pure Go")
    parser.add_argument("--limit", type=int, help="the first papers of each tokenised set only")
    parser.add_argument("--precision", help="of neural models")
    parser.add_argument("--binary", type=Path, default=ROOT / "bin/pipeline")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sets = ({} if args.limit else RAW_SETS) | copy_sets(list(SETS), args.limit, Path(folder))
        row("Model", *sets, "KP20k, absent", "Papers per CPU second")
        print("|---" * (len(sets) + 3) + "|")
        for model in args.model or PURE_GO:
            flags = ["--workers", "1", *enough_phrases(model)]
            flags += ["--precision", args.precision] if args.precision else []
            result = measure(args.binary, model, sets, Path(folder), flags)
            # A neural model chooses how many phrases to give, so its F1@M means something too.
            cuts = ["@5"] if model in PURE_GO + ON_AN_ENCODER else ["@5", "@M"]
            cells = [*((name, "present") for name in sets), ("KP20k", "absent")]
            scores = [" / ".join(f"{result.f1(name, kind, cut):.1f}" for cut in cuts) for name, kind in cells]
            speed = float(f"{result.papers / result.cpu_seconds:.2g}")
            row(f"`{model}`", *scores, f"{speed:,g}")


if __name__ == "__main__":
    try:
        main()
    except process.BenchError as error:
        sys.exit(str(error))
