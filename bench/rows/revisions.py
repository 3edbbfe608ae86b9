"""Scattered revisions and new papers on a million stored ones, against a --baseline of format 1."""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable
from itertools import count, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import corpus
import process
from compare import Row, Run, Setting
from rows.nightly import MODEL, cpu_seconds, metrics, write_night

STORED = 1_000_000
PART = 100_000
NEW = 10_000
ONE_IN = 1_000  # papers is revised


def rows(setting: Setting) -> list[Row]:
    if setting.baseline is None:
        print("revisions: left out, for want of --baseline", file=sys.stderr)
        return []
    baseline, stored = setting.baseline, setting.at_most(STORED)
    old, new = setting.scratch / "old", setting.scratch / "new"
    texts = list(islice(corpus.papers(setting.files), min(NEW, stored)))

    def keyphrase(what: str, binary: Path, papers: Path, output: Path) -> Run:
        before = cpu_seconds()
        common = ["--input", papers, "--output", output, "--language", "any", "--workers", setting.workers]
        usage = process.run([binary, "run", "keyphrase", *map(str, common), "--model", MODEL])
        cost = (
            f"{usage.seconds:.2f} s, {cpu_seconds() - before:.2f} s of CPU, {usage.peak_bytes / 1e6:.0f} MB"
        )
        print(f"revisions: {what}, {output.name}: {cost}", file=sys.stderr)
        return Run(usage, usage.seconds)

    # The baseline keyphrases a sample, whose rows are repeated under other ids. This build migrates a copy.
    keyphrase("the sample", baseline, write_night(setting.scratch / "sample.jsonl", texts, 0), old)
    ids = multiply(old, stored)
    shutil.copytree(old, new)
    empty = setting.scratch / "empty"
    empty.mkdir()
    keyphrase("building the ledger", baseline, empty, old)
    keyphrase("migrating", setting.binary, empty, new)

    def write_revisions(path: Path, night: int) -> Path:
        with path.open("w") as file:
            for name in ids[night::ONE_IN]:
                title, abstract = texts[int(name.rsplit("-", 1)[1])]
                paper = {"id": name, "title": title, "abstract": abstract + " We have revised the figures."}
                print(json.dumps(paper), file=file)
        return path

    def row(work: str, papers: int, target: float, write: Callable[[Path, int], Path]) -> Row:
        done: dict[Path, str] = {}

        def side(binary: Path, output: Path) -> Callable[[Path], Run]:
            nights = count(1)

            def run(_: Path) -> Run:
                night = next(nights)
                result = keyphrase(
                    work, binary, write(setting.scratch / f"{papers}-{night}.jsonl", night), output
                )
                table = json.loads((output / "metrics.json").read_text())["table"]
                done[output] = f"{metrics(output)['kept']:,} kept, {table['papers']:,} stored"
                return result

            return run

        ours, theirs = side(setting.binary, new), side(baseline, old)
        title = f"{work} on {len(ids):,} stored papers"
        return Row(
            title,
            f"the baseline's {work}",
            papers,
            target,
            ours,
            theirs,
            lambda *_: f"{done[new]} / {done[old]}",
        )

    return [
        row("scattered revisions", len(ids) // ONE_IN, 5, write_revisions),
        row("new papers", len(texts), 1, lambda path, night: write_night(path, texts, night)),
    ]


def multiply(folder: Path, papers: int) -> list[str]:
    """Replaces an output's one part by copies of it under other ids, and returns all the ids."""
    manifest = json.loads((folder / "manifest.json").read_text())
    samples = {name: next(folder.glob(f"{name}/*/*.parquet")) for name in ("papers", "keyphrases")}
    size = pq.read_metadata(samples["papers"]).num_rows
    copies, in_part = max(1, papers // size), max(1, PART // size)
    files = [f for f in manifest["files"] if not f["path"].startswith((*samples, "ledger"))]
    ids: list[str] = []
    for name, path in samples.items():
        sample = pq.ParquetFile(path).read()
        path.unlink()
        for first in range(0, copies, in_part):
            table = pa.concat_tables(renamed(sample, n) for n in range(first, min(first + in_part, copies)))
            part = path.with_name(f"seed-{first:05}.parquet")
            pq.write_table(
                table, part, compression="zstd", use_dictionary=["model", "run_id"], row_group_size=size
            )
            digest = hashlib.sha256(part.read_bytes()).hexdigest()
            entry = {"rows": len(table), "bytes": part.stat().st_size, "sha256": digest}
            files.append({"path": part.relative_to(folder).as_posix(), **entry})
            if name == "papers":
                ids += table["id"].to_pylist()
    shutil.rmtree(folder / "ledger")
    (folder / "manifest.json").write_text(json.dumps({**manifest, "files": files}))
    return ids


def renamed(table: pa.Table, copy: int) -> pa.Table:
    for column in {"id", "source_id"} & set(table.column_names):
        values = pc.replace_substring(table[column], "n0-", f"copy{copy}-")
        table = table.set_column(table.column_names.index(column), table.field(column), values)
    return table
