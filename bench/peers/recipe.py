"""The SciBART paper's corpus preparation, on every core.

It drops title-only and non-English papers (guess_language), cleans the rest (clean-text), holds some
out, trains a cased BPE vocabulary and encodes (SentencePiece).

Usage: recipe.py OUTPUT WORKERS FILE...
"""

import json
import sys
from array import array
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import sentencepiece
from cleantext import clean  # type: ignore[import-not-found]
from guess_language import guess_language, use_enchant  # type: ignore[import-not-found]

import corpus

VOCABULARY = 30_000
SAMPLE = 400_000  # the most papers that the vocabulary learns from, as in pipeline


def prepare(numbered: tuple[Path, int, bytes]) -> tuple[str, str] | None:
    """Returns where a paper came from and its clean text, or None to drop it."""
    file, number, line = numbered
    record = json.loads(line)
    text = f"{record.get('title') or ''} {record.get('abstract')}"
    if not record.get("abstract") or guess_language(text) != "en":
        return None
    return f"{file.name}:{number}", clean(
        text,
        lower=False,
        no_line_breaks=True,
        no_urls=True,
        no_emails=True,
        replace_with_url="",
        replace_with_email="",
    )


def write_clean(files: list[Path], output: Path, workers: int) -> int:
    use_enchant(False)  # its spelling check is slower than its trigrams
    kept = 0
    with (
        get_context("fork").Pool(workers) as pool,
        (output / "sources.txt").open("w") as sources,
        (output / "clean.txt").open("w") as texts,
    ):
        for source, text in filter(None, pool.imap(prepare, corpus.lines(files), chunksize=100)):
            print(source, file=sources)
            print(text, file=texts)
            kept += 1
    return kept


def train(output: Path, held_out: int, workers: int) -> None:
    with (output / "clean.txt").open() as texts:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(line.rstrip("\n") for line in islice(texts, held_out, None)),
            model_prefix=str(output / "sentencepiece.bpe"),
            model_type="bpe",
            vocab_size=VOCABULARY,
            hard_vocab_limit=False,
            input_sentence_size=SAMPLE,
            normalization_rule_name="identity",  # the text is clean already
            character_coverage=1.0,
            num_threads=workers,
            minloglevel=2,
        )


def encode(output: Path, workers: int) -> None:
    model = sentencepiece.SentencePieceProcessor(model_file=str(output / "sentencepiece.bpe.model"))
    with (
        (output / "clean.txt").open() as texts,
        (output / "ids.uint16").open("wb") as ids,
        (output / "lengths.txt").open("w") as lengths,
    ):
        while batch := [line.rstrip("\n") for line in islice(texts, 2000)]:
            for row in model.encode(batch, num_threads=workers):
                array("H", row).tofile(ids)
                print(len(row), file=lengths)


def main(output: Path, workers: int, files: list[Path]) -> None:
    output.mkdir()
    kept = write_clean(files, output, workers)
    train(output, 2 * min(10_000, kept // 100), workers)
    encode(output, workers)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
