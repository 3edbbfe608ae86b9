"""Prep with near-dedup under a memory budget, against itself on a tenth of the documents."""

import json
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import corpus
import process
from compare import Row, Run, Setting

DOCUMENTS = 760_000
BUDGET = "512MB"


def row(setting: Setting) -> Row:
    tenth = max(1, min(DOCUMENTS, setting.limit or DOCUMENTS) // 10)
    real = list(islice(corpus.papers(setting.files), tenth))
    large = corpus.write_papers(setting.scratch / "large.jsonl", islice(shuffled(real), 10 * tenth))
    small = corpus.write_papers(setting.scratch / "small.jsonl", islice(shuffled(real), tenth))

    def prep(file: Path, output: Path, times: int) -> Run:
        flags = ["--dedup", "near", "--memory", BUDGET, "--workers", str(setting.workers)]
        usage = process.run([setting.binary, "run", "prep", "--input", file, "--output", output, *flags])
        return Run(replace(usage, seconds=times * usage.seconds), times * usage.seconds)

    return Row(
        f"Prep, near-dedup, {BUDGET}",
        "itself on a tenth, ten times",
        10 * tenth,
        round(10 / 11, 2),  # at most eleven times as long
        lambda output: prep(large, output, 1),
        lambda output: prep(small, output, 10),
        lambda ours, peer: f"kept {kept(ours):,} / {kept(peer):,}",
    )


def shuffled(papers: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yields endless distinct papers, each with a real title and sentences drawn from all the real ones."""
    rng = random.Random(0)
    sentences = [sentence for _, abstract in papers for sentence in abstract.split(". ")]
    while True:
        yield rng.choice(papers)[0], ". ".join(rng.choices(sentences, k=round(len(sentences) / len(papers))))


def kept(folder: Path) -> int:
    return int(json.loads((folder / "metrics.json").read_text())["records"]["kept"])
