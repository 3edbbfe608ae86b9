"""Encodes a file's lines in a process on each core. It prints the seconds of the encoding alone.

The ids go to OUTPUT/ids as 32-bit integers, with -1 after each line.

Usage: encode.py sentencepiece|tiktoken TOKENIZER_FOLDER TEXT OUTPUT WORKERS
"""

import json
import sys
from pathlib import Path

import numpy

from peers.timing import Work, timed


def sentencepiece(folder: Path) -> Work:
    from sentencepiece import SentencePieceProcessor

    model = SentencePieceProcessor(model_file=str(folder / "sentencepiece.bpe.model"))
    return lambda lines: [model.encode_as_numpy(line) for line in lines]


def tiktoken(folder: Path) -> Work:
    from tiktoken import Encoding  # type: ignore[import-not-found]
    from tiktoken_ext.openai_public import r50k_pat_str  # type: ignore[import-not-found]

    # A byte-level vocabulary spells the bytes that do not print as the characters from U+0100 on.
    printable = [b for b in range(256) if chr(b).isprintable() and b != ord(" ")]
    byte = {chr(b): b for b in printable}
    byte |= {chr(256 + i): b for i, b in enumerate(b for b in range(256) if b not in printable)}
    vocabulary = json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"]
    ranks = {bytes(byte[c] for c in piece): i for piece, i in vocabulary.items()}
    model = Encoding("gpt2", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={})
    return lambda lines: [model.encode_to_numpy(line, disallowed_special=()) for line in lines]


def main(library: str, folder: Path, text: Path, output: Path, workers: int) -> None:
    load = {"sentencepiece": sentencepiece, "tiktoken": tiktoken}[library]
    rows, seconds = timed(lambda: load(folder), text.read_text().split("\n")[:-1], workers)
    shift = library == "sentencepiece"  # the network's ids leave room for <pad>
    output.mkdir()
    with (output / "ids").open("wb") as ids:
        for row in rows:
            ids.write(numpy.append(row.astype("<i4") + shift, -1).astype("<i4").tobytes())
    print(seconds)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4]), int(sys.argv[5]))
