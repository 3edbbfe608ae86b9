"""Prep against itself, on a tenth of the documents and on one core."""

import json
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cores
import corpus
from compare import Row, Run, Setting, Side
from rows.prep import prep

DOCUMENTS = 760_000
BUDGET = "512MB"
TENTH = "itself on a tenth, ten times"


def with_tokenizer(setting: Setting) -> list[Row]:
    large, small, documents = inputs(setting, ".jsonl.gz")
    prep(setting, [small], setting.scratch / "first")
    flags = f"--tokenizer={setting.scratch / 'first/tokenizer'}"
    work, ours = "Prep with `--tokenizer`, one gzip file", side(setting, large, flags)
    tenth = side(setting, small, flags, times=10)
    row = Row(work, TENTH, documents, round(10 / 10.5, 3), ours, tenth, kept, most_memory=1.1)
    return [row, *cores.scaling(row, setting, lambda alone: side(alone, large, flags))]


def near_dedup(setting: Setting) -> list[Row]:
    large, small, documents = inputs(setting, ".jsonl")
    flags = "--dedup=near", f"--memory={BUDGET}"
    ours, tenth = side(setting, large, *flags), side(setting, small, *flags, times=10)
    return [Row(f"Prep, near-dedup, {BUDGET}", TENTH, documents, round(10 / 11, 2), ours, tenth, kept)]


def inputs(setting: Setting, suffix: str) -> tuple[Path, Path, int]:
    """Returns a large file, one with its first tenth, and the papers in the large one."""
    tenth = max(1, setting.at_most(DOCUMENTS) // 10)
    real = list(islice(corpus.papers(setting.files), tenth))
    large = corpus.write_papers(setting.scratch / f"large{suffix}", islice(shuffled(real), 10 * tenth))
    small = corpus.write_papers(setting.scratch / f"small{suffix}", islice(shuffled(real), tenth))
    return large, small, 10 * tenth


def side(setting: Setting, file: Path, *flags: str, times: int = 1) -> Side:
    def run(output: Path) -> Run:
        usage = prep(setting, [file], output, *flags).usage
        return Run(replace(usage, seconds=times * usage.seconds), times * usage.seconds)

    return run


def shuffled(papers: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yields endless distinct papers, each with a real title and sentences drawn from all the real ones."""
    rng = random.Random(0)
    sentences = [sentence for _, abstract in papers for sentence in abstract.split(". ")]
    while True:
        yield rng.choice(papers)[0], ". ".join(rng.choices(sentences, k=round(len(sentences) / len(papers))))


def kept(*folders: Path) -> str:
    counts = (json.loads((folder / "metrics.json").read_text())["records"]["kept"] for folder in folders)
    return "kept " + " / ".join(f"{count:,}" for count in counts)
