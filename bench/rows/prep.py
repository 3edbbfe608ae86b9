"""The whole of `pipeline run prep`, with its defaults, against the paper's recipe."""

from itertools import islice
from pathlib import Path

import duckdb

import cache
import corpus
import process
from compare import Row, Run, Setting

# By source file and line: the clean text, and its length in tokens.
Prepared = dict[str, tuple[str, int]]


def row(setting: Setting) -> Row:
    files = setting.files
    if setting.limit:
        files = [
            corpus.write_papers(setting.scratch / "in.jsonl", islice(corpus.papers(files), setting.limit))
        ]
    documents = sum(1 for _ in corpus.lines(files))  # which also brings the files into the page cache

    def ours(output: Path) -> Run:
        inputs = [f"--input={file}" for file in files]
        usage = process.run(
            [setting.binary, "run", "prep", *inputs, "--output", output, "--workers", setting.workers]
        )
        return Run(usage, usage.seconds)

    def peer(output: Path) -> Run:
        usage = cache.run_peer("recipe", output, setting.workers, *files)
        return Run(usage, usage.seconds)

    return Row("Whole prep", "the paper's recipe", documents, 20, ours, peer, agreement)


def agreement(our_folder: Path, peer_folder: Path) -> str:
    ours, peer = read_ours(our_folder), read_peer(peer_folder)
    both = ours.keys() & peer.keys()
    if not both:
        raise process.BenchError("the two sides kept no document in common")
    same = sum(ours[key][0] == peer[key][0] for key in both)
    tokens = sum(ours[key][1] for key in both) / sum(peer[key][1] for key in both)
    return (
        f"kept {len(ours):,} / {len(peer):,}; of the {len(both):,} in common, "
        f"{same / len(both):.1%} have equal text, and ours take {tokens:.3f} times the tokens"
    )


def read_ours(folder: Path) -> Prepared:
    query = """
        select parse_filename(source_file) || ':' || source_line,
               trim(concat_ws(' ', title, abstract)), len(ids)
        from read_parquet(?) join read_parquet(?) using (id)
    """
    paths = [f"{folder}/{table}/*/*.parquet" for table in ("documents", "tokens")]
    return {source: (text, tokens) for source, text, tokens in duckdb.execute(query, paths).fetchall()}


def read_peer(folder: Path) -> Prepared:
    columns = (
        (folder / f"{name}.txt").read_text().split("\n")[:-1] for name in ("sources", "clean", "lengths")
    )
    return {source: (text, int(tokens)) for source, text, tokens in zip(*columns, strict=True)}
