"""`pipeline run keyphrase` with the built-in model against the `yake` package, as whole processes."""

import json
from itertools import islice
from pathlib import Path

import cache
import corpus
import process
from compare import Row, Run, Setting

DOCUMENTS = 4000
# Quality needs papers that the built-in model has not learned from, so it is not taken from --input.
TEST_SET = cache.HERE.parent.parent / "shared/data/benchmarks/krapivin/test.jsonl.gz"


def row(setting: Setting) -> Row:
    texts = list(islice(corpus.papers(setting.files), min(DOCUMENTS, setting.limit or DOCUMENTS)))
    papers = corpus.write_papers(setting.scratch / "in.jsonl", texts)

    def ours(output: Path, file: Path = papers) -> Run:
        flags = ["--top-k", "10", "--language", "any", "--workers", str(setting.workers)]
        usage = process.run([setting.binary, "run", "keyphrase", "--input", file, "--output", output, *flags])
        return Run(usage, usage.seconds)

    def peer(output: Path, file: Path = papers) -> Run:
        usage = cache.run_peer("extract", file, output, setting.workers)
        return Run(usage, usage.seconds)

    def f1(predictions: Path) -> float:
        output = setting.scratch / f"scores-{predictions.name}"
        flags: process.Command = ["--gold", TEST_SET, "--predictions", predictions, "--output", output]
        process.run([setting.binary, "run", "eval", *flags])
        return 100 * float(json.loads((output / "metrics.json").read_text())["scores"]["present"]["@5"]["f1"])

    def quality(_ours: Path, _peer: Path) -> str:
        if not TEST_SET.exists():
            return "not scored: no test set in ../shared"
        mine, theirs = setting.scratch / "test-ours", setting.scratch / "test-peer"
        ours(mine, TEST_SET)
        peer(theirs, TEST_SET)
        return f"present F1@5 on raw Krapivin: {f1(mine):.1f} / {f1(theirs / 'phrases.jsonl'):.1f}"

    return Row("Built-in model", "the yake package", len(texts), 10, ours, peer, quality)
