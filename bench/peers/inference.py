"""What the peers that run a model share: their arguments, their input and their output.

A peer reads JSON Lines of papers, writes `outputs.json` with a text for each id, and prints its seconds.
They run from the papers' text to the decoded text; loading and warming up come before.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

from peers.timing import Work, timed

WARM_UP = "Weights are paged in on first use, which belongs to loading."


def serve(load: Callable[[argparse.Namespace], Work]) -> None:
    parser = argparse.ArgumentParser()
    for name in ("model", "input", "output", "prompt"):
        parser.add_argument(f"--{name}", required=True)
    for name in ("cores", "input-tokens", "output-tokens", "batch"):
        parser.add_argument(f"--{name}", type=int, required=True)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--replicas", type=int, default=1)
    args = parser.parse_args()

    def warm() -> Work:
        work = load(args)
        work([WARM_UP])
        return work

    papers = [json.loads(line) for line in Path(args.input).read_text().splitlines()]
    papers.sort(key=lambda paper: len(paper["title"]) + len(paper["abstract"]))  # an even share for each
    texts, seconds = timed(warm, [args.prompt.format(**paper) for paper in papers], args.processes)
    Path(args.output).mkdir()
    by_id = {paper["id"]: text for paper, text in zip(papers, texts, strict=True)}
    (Path(args.output) / "outputs.json").write_text(json.dumps(by_id))
    print(seconds)
