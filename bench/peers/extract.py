"""The `yake` package on every core: ten phrases of up to three words, a JSON list for each paper.

Usage: extract.py PAPERS OUTPUT WORKERS
"""

import json
import sys
from multiprocessing import get_context
from pathlib import Path

from yake import KeywordExtractor  # type: ignore[import-not-found]

import corpus

EXTRACTOR = KeywordExtractor(lan="en", n=3, top=10)


def phrases(paper: tuple[str, str]) -> str:
    return json.dumps([phrase for phrase, _ in EXTRACTOR.extract_keywords(". ".join(paper))])


def main(papers: Path, output: Path, workers: int) -> None:
    output.mkdir()
    with get_context("fork").Pool(workers) as pool, (output / "phrases.jsonl").open("w") as out:
        for line in pool.imap(phrases, corpus.papers([papers]), chunksize=20):
            print(line, file=out)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
