"""Reading PubMed XML on one core: by CPU time, against pubmed_parser and against itself on a tenth."""

import gzip
import os
import re
import resource
from dataclasses import replace
from pathlib import Path

import cache
import corpus
import process
from compare import Row, Run, Setting, Side
from rows.subwords import go_program

SAMPLES = corpus.DATA / "feeds/pubmed"
DOCUMENTS = 30_000  # as in one of PubMed's baseline files


def rows(setting: Setting) -> list[Row]:
    files = sorted(SAMPLES.glob("*.xml.gz"))
    if not files:
        raise process.BenchError(f"put some of PubMed's baseline or update files in {SAMPLES}")
    pattern = re.compile(rb"<PubmedArticle>.*?</PubmedArticle>", re.DOTALL)
    tenth = max(1, setting.at_most(DOCUMENTS) // 10)
    real = [article for file in files for article in pattern.findall(gzip.decompress(file.read_bytes()))]
    articles = gzip.compress(b"\n".join(real[n % len(real)] for n in range(tenth)), compresslevel=6)
    large, small = setting.scratch / "large.xml.gz", setting.scratch / "small.xml.gz"
    for file, times in ((large, 10), (small, 1)):
        file.write_bytes(
            gzip.compress(b"<PubmedArticleSet>") + times * articles + gzip.compress(b"</PubmedArticleSet>")
        )
    read = go_program(setting, "read")

    def ours(file: Path, times: int) -> Side:
        def run(output: Path) -> Run:
            before = children_seconds()
            usage = read(file, output)
            return Run(replace(usage, seconds=times * usage.seconds), times * (children_seconds() - before))

        return on_one_core(run)

    def peer(output: Path) -> Run:
        usage = cache.run_peer("pubmed", large, output)
        return Run(usage, float(usage.stdout))

    work, whole = "Reading PubMed XML, one core", ours(large, 1)
    return [
        Row(work, "pubmed_parser", 10 * tenth, 5, whole, on_one_core(peer), agreement),
        Row(
            work,
            "itself on a tenth, ten times",
            10 * tenth,
            None,
            whole,
            ours(small, 10),
            counts,
            most_memory=1.1,
        ),
    ]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def on_one_core(side: Side) -> Side:
    def run(output: Path) -> Run:
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, [min(cores)])
        try:
            return side(output)
        finally:
            os.sched_setaffinity(0, cores)

    return run


def papers(folder: Path) -> list[list[str]]:
    return [line.split("\t") for line in (folder / "papers.tsv").read_text().split("\n")[:-1]]


def counts(*folders: Path) -> str:
    return "read " + " / ".join(f"{len(papers(folder)):,}" for folder in folders)


def agreement(our_folder: Path, peer_folder: Path) -> str:
    """The two write section labels and superscripts differently, so abstracts are compared by their words."""
    ours, peer = papers(our_folder), papers(peer_folder)
    if [paper[0] for paper in ours] != [paper[0] for paper in peer]:
        raise process.BenchError("the two sides read different PMIDs")
    words = [
        [set(re.findall(r"[a-z]{3,}", " ".join(paper[1:]).lower())) for paper in side]
        for side in (ours, peer)
    ]
    found = sum(len(mine & theirs) for mine, theirs in zip(*words, strict=True))
    return f"the same PMIDs; ours have {found / sum(map(len, words[1])):.1%} of the peer's words"
