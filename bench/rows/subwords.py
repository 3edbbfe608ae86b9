"""Training a vocabulary and encoding with one, alone, on the text that prep has cleaned."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

import duckdb
import numpy
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

import cache
import process
from compare import Row, Run, Setting, Side
from rows import prep

SAMPLE = 2000  # documents to count tokens on, and all that sugarme/tokenizer is given


def clean_text(setting: Setting) -> tuple[Path, Path, list[str]]:
    """Returns a file with a document on each line, the tokenizer that prep trained, and the lines."""
    corpus = setting.scratch / "corpus"
    prep.prep(setting, prep.chosen_files(setting), corpus)
    query = (
        "select trim(concat_ws(' ', title, abstract)) from read_parquet(?) order by source_file, source_line"
    )
    lines = [line for (line,) in duckdb.execute(query, [f"{corpus}/documents/*/*.parquet"]).fetchall()]
    return write_lines(setting.scratch / "clean.txt", lines), corpus / "tokenizer", lines


def write_lines(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def side(setting: Setting, start: Callable[..., process.Usage], *arguments: str | Path) -> Side:
    """Runs a program that takes an output and a number of workers last, and prints its seconds."""

    def run(output: Path) -> Run:
        usage = start(*arguments, output, setting.workers)
        return Run(usage, float(usage.stdout))

    return run


def go_program(setting: Setting, folder: str) -> Callable[..., process.Usage]:
    binary = setting.scratch / Path(folder).name
    process.run(["go", "-C", cache.HERE / folder, "build", "-o", binary, "."])
    return lambda *arguments: process.run([binary, *arguments])


def training(setting: Setting) -> list[Row]:
    text, _, lines = clean_text(setting)
    ours = side(setting, go_program(setting, "parts"), "train", text)

    def tokens(folder: Path) -> int:
        if (folder / "tokenizer.json").exists():
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            return sum(map(len, tokenizer.encode_batch(lines[:SAMPLE], add_special_tokens=False)))
        model = SentencePieceProcessor(model_file=str(folder / "sentencepiece.bpe.model"))
        return sum(map(len, model.encode(lines[:SAMPLE])))

    def compactness(our_folder: Path, peer_folder: Path) -> str:
        return f"ours take {tokens(our_folder) / tokens(peer_folder):.3f} times the tokens"

    return [
        Row(
            "30K BPE training",
            name,
            len(lines),
            5,
            ours,
            side(setting, cache.run_peer, "vocabulary", library, text),
            compactness,
            most_memory=1,
        )
        for name, library in (("SentencePiece", "sentencepiece"), ("Hugging Face tokenizers", "tokenizers"))
    ]


def encoding(setting: Setting) -> list[Row]:
    text, own, lines = clean_text(setting)
    few = write_lines(setting.scratch / "few.txt", list(islice(lines, SAMPLE)))
    gpt2, parts = cache.model("gpt2-tokenizer"), go_program(setting, "parts")

    def row(work: str, name: str, target: float | None, folder: Path, file: Path, peer: Side) -> Row:
        ours = side(setting, parts, "encode", folder / "tokenizer.json", file)
        return Row(work, name, len(lines[:SAMPLE] if file == few else lines), target, ours, peer, equal_ids)

    sentencepiece = side(setting, cache.run_peer, "encode", "sentencepiece", own, text)
    tiktoken = side(setting, cache.run_peer, "encode", "tiktoken", gpt2, text)
    sugarme = side(setting, go_program(setting, "peers/sugarme"), gpt2 / "tokenizer.json", few)
    return [
        row("Encoding, our vocabulary", "SentencePiece", 15, own, text, sentencepiece),
        row("Encoding, GPT-2's vocabulary", "tiktoken", 3, gpt2, text, tiktoken),
        row("Encoding, GPT-2's vocabulary", "sugarme/tokenizer", None, gpt2, few, sugarme),
    ]


def equal_ids(*folders: Path) -> str:
    streams = (numpy.fromfile(folder / "ids", "<i4") for folder in folders)
    ours, peer = (numpy.split(ids, numpy.flatnonzero(ids == -1) + 1)[:-1] for ids in streams)
    same = sum(numpy.array_equal(a, b) for a, b in zip(ours, peer, strict=True))
    return f"{same:,} of {len(peer):,} have equal ids"
