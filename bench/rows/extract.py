"""`pipeline run keyphrase` with the built-in model against the `yake` package, as whole processes."""

from functools import partial
from itertools import islice
from pathlib import Path

import cache
import corpus
import process
import quality
from compare import Row, Run, Setting

DOCUMENTS = 4000
# Quality needs papers that the built-in model has not learned from, so it is not taken from --input.
TEST_SET = corpus.DATA / "benchmarks/krapivin/test.jsonl.gz"


def rows(setting: Setting) -> list[Row]:
    texts = list(islice(corpus.papers(setting.files), setting.at_most(DOCUMENTS)))
    papers = corpus.write_papers(setting.scratch / "in.jsonl", texts)

    def ours(output: Path, file: Path = papers, binary: Path = setting.binary) -> Run:
        flags = ["--top-k", "10", "--language", "any", "--workers", str(setting.workers)]
        usage = process.run([binary, "run", "keyphrase", "--input", file, "--output", output, *flags])
        return Run(usage, usage.seconds)

    def peer(output: Path, file: Path = papers) -> Run:
        usage = cache.run_peer("extract", file, output, setting.workers)
        return Run(usage, usage.seconds)

    def f1(predictions: Path) -> float:
        output = setting.scratch / f"scores-{predictions.name}"
        flags: process.Command = ["--gold", TEST_SET, "--predictions", predictions, "--output", output]
        process.run([setting.binary, "run", "eval", *flags])
        return quality.f1(output)

    def scores(_ours: Path, _peer: Path) -> str:
        if not TEST_SET.exists():
            return "not scored: no test set in ../shared"
        mine, theirs = setting.scratch / "test-ours", setting.scratch / "test-peer"
        ours(mine, TEST_SET)
        peer(theirs, TEST_SET)
        return f"present F1@5 on raw Krapivin: {f1(mine):.1f} / {f1(theirs / 'phrases.jsonl'):.1f}"

    found = [Row("Built-in model", "the yake package", len(texts), 12, ours, peer, scores)]
    if baseline := setting.baseline:
        older = partial(ours, binary=baseline)
        found.append(Row("Built-in model", "the older pipeline", len(texts), 1, ours, older, lambda *_: ""))
    return found
