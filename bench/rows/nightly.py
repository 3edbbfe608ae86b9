"""A night of new papers into a folder of five million, against the same night into an empty one."""

import json
import resource
import sys
from itertools import count, islice
from pathlib import Path

import duckdb

import cache
import corpus
import process
from compare import Row, Run, Setting

STORED = 5_000_000
NEW = 10_000
FILES = 50
MODEL = "tfidf"  # the less the model costs, the more the stored papers show


def rows(setting: Setting) -> list[Row]:
    stored = setting.at_most(STORED)
    drops, full = setting.scratch / "drops", setting.scratch / "full"
    drops.mkdir()

    def keyphrase(what: str, papers: Path, output: Path) -> tuple[Run, str]:
        before = cpu_seconds()
        common = ["--input", papers, "--output", output, "--language", "any", "--workers", setting.workers]
        usage = process.run([setting.binary, "run", "keyphrase", *map(str, common), "--model", MODEL])
        cpu = cpu_seconds() - before
        cost = f"{what}: {usage.seconds:.2f} s, {cpu:.2f} s of CPU, {usage.peak_bytes / 1e6:.0f} MB"
        print(f"nightly: {cost}", file=sys.stderr)
        return Run(usage, usage.seconds), cost

    for n in range(FILES):
        write_short(
            drops / f"old-{n:02}.jsonl", range(n * stored // FILES, (n + 1) * stored // FILES), "lattice"
        )
    # The stored papers are one word each, and their rows are written without a model.
    process.run(["go", "-C", cache.HERE.parent, "run", "./bench/seed", full, stored])
    keyphrase("the first scan, and building the ledger", drops, full)
    if metrics(full)["skipped"] != stored:
        raise process.BenchError("the seeded rows are not those of the input")

    texts = list(islice(corpus.papers(setting.files), min(NEW, stored)))
    tonight = write_night(setting.scratch / "tonight.jsonl", texts, 0)
    nights = count()

    def ours(_: Path) -> Run:
        night = next(nights)  # each repeat is one more night, with the same texts under new ids
        write_night(drops / f"night-{night}.jsonl", texts, night)
        return keyphrase("the night", drops, full)[0]

    def agreement(_: Path, empty: Path) -> str:
        kept = f"kept {metrics(full)['kept']:,} / {metrics(empty)['kept']:,}"
        costs = [keyphrase("an empty night", drops, full)[1]]
        # With next to no work for the model, whatever the stored papers cost shows in full.
        short = drops / "short.jsonl"
        write_short(short, range(stored, stored + len(texts)), "lattice")
        costs.append(keyphrase("a night of one-word papers", drops, full)[1])
        costs.append(keyphrase("that into an empty folder", short, setting.scratch / "short")[1])
        return "; ".join([kept, *costs])

    return [
        Row(
            f"A night on {stored:,} stored papers",
            "itself into an empty folder",
            len(texts),
            0.5,  # at most twice as long
            ours,
            lambda output: keyphrase("into an empty folder", tonight, output)[0],
            agreement,
        )
    ]


def write_short(path: Path, ids: range, word: str) -> None:
    rows = f"""select 'p' || i as id, '' as title, '{word}' || i % 1000 as abstract
        from range({ids.start}, {ids.stop}, {ids.step}) t(i)"""
    duckdb.execute(f"copy ({rows}) to ? (format json)", [str(path)])


def write_night(path: Path, texts: list[tuple[str, str]], night: int) -> Path:
    with path.open("w") as file:
        for i, (title, abstract) in enumerate(texts):
            print(json.dumps({"id": f"n{night}-{i}", "title": title, "abstract": abstract}), file=file)
    return path


def metrics(folder: Path) -> dict[str, int]:
    return dict(json.loads((folder / "metrics.json").read_text())["records"])


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
