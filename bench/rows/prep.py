"""`pipeline run prep` against the paper's recipe and against datatrove, as whole processes."""

import gzip
import json
import random
from itertools import islice
from pathlib import Path

import duckdb

import cache
import corpus
import process
from compare import Row, Run, Setting

FOREIGN = corpus.DATA / "language/scientific_abstracts.jsonl.gz"

# By source file and line: the clean text, and its length in tokens.
Prepared = dict[str, tuple[str, int]]


def prep(setting: Setting, files: list[Path], output: Path, *flags: str | int | Path) -> Run:
    inputs = [f"--input={file}" for file in files]
    command = process.pinned(setting.workers, setting.first_core)
    command += [setting.binary, "run", "prep", *inputs, *flags]
    usage = process.run([*command, "--output", output, "--workers", setting.workers])
    return Run(usage, usage.seconds)


def chosen_files(setting: Setting) -> list[Path]:
    if not setting.limit:
        return setting.files
    first = islice(corpus.papers(setting.files), setting.limit)
    return [corpus.write_papers(setting.scratch / "in.jsonl", first)]


def count(files: list[Path]) -> int:
    """Counting also brings the files into the page cache."""
    return sum(1 for _ in corpus.lines(files))


def whole(setting: Setting) -> list[Row]:
    return [against_recipe(setting, chosen_files(setting), "Whole prep", 45)]


def foreign(setting: Setting) -> list[Row]:
    """Every fifth paper gives way to a real abstract in another language."""
    if not FOREIGN.exists():
        raise process.BenchError(f"the foreign abstracts come from {FOREIGN}, which is missing")
    records = [json.loads(line) for _, _, line in corpus.lines([FOREIGN])]
    abstracts = [record for record in records if record["lang"] != "en"]
    rng, files = random.Random(0), []
    for part, file in enumerate(chosen_files(setting)):
        files.append(setting.scratch / f"mixed-{part}.jsonl.gz")
        with gzip.open(files[-1], "wb", compresslevel=6) as out:
            for _, number, line in corpus.lines([file]):
                if number % 5 == 0:
                    other = rng.choice(abstracts)
                    paper = {
                        "id": f"foreign-{part}-{number}",
                        "title": other["title"],
                        "abstract": other["abstract"],
                    }
                    line = json.dumps(paper, ensure_ascii=False).encode() + b"\n"
                out.write(line)
    return [against_recipe(setting, files, "Whole prep, a fifth foreign", 40)]


def against_recipe(setting: Setting, files: list[Path], work: str, target: float) -> Row:
    def peer(output: Path) -> Run:
        usage = cache.run_peer("recipe", output, setting.workers, *files)
        return Run(usage, usage.seconds)

    return Row(
        work, "the paper's recipe", count(files), target, lambda to: prep(setting, files, to), peer, agreement
    )


def datatrove(setting: Setting) -> list[Row]:
    files = chosen_files(setting)
    if len(files) < setting.workers:  # a task of datatrove takes whole files
        papers = list(corpus.papers(files))
        files = [setting.scratch / f"share-{n}.jsonl.gz" for n in range(setting.workers)]
        for n, file in enumerate(files):
            corpus.write_papers(file, papers[n :: len(files)])
    prep(setting, files, setting.scratch / "first")
    tokenizer = setting.scratch / "first/tokenizer/tokenizer.json"

    def ours(output: Path) -> Run:
        return prep(setting, files, output, "--tokenizer", tokenizer, "--language=any", "--dedup=none")

    def peer(output: Path) -> Run:
        usage = cache.run_peer("trove", tokenizer, output, setting.workers, *files)
        return Run(usage, usage.seconds)

    def written(our_folder: Path, peer_folder: Path) -> str:
        mine = [tokens for _, tokens in read_ours(our_folder).values()]
        documents, tokens = (
            sum(file.stat().st_size for file in peer_folder.glob(f"tokens/*.{suffix}")) // size
            for suffix, size in (("index", 8), ("ds", 2))
        )
        ratio = sum(mine) / (tokens - 2 * documents)  # the peer writes the start and the end mark
        return f"wrote {len(mine):,} / {documents:,}; ours take {ratio:.3f} times the tokens"

    return [Row("Read, clean, tokenize, write", "datatrove", count(files), 10, ours, peer, written)]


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
