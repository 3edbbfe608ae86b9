"""Finds and reads the documents: JSON Lines, plain or gzip."""

import gzip
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from process import BenchError

DATA = Path(__file__).resolve().parent.parent.parent / "shared/data"
SUFFIXES = (".jsonl", ".json", ".jsonl.gz", ".json.gz")


def find(path: Path) -> list[Path]:
    """Returns path, or the files directly in it."""
    files = [path] if path.is_file() else sorted(f for f in path.glob("*") if f.name.endswith(SUFFIXES))
    if not files:
        raise BenchError(f"no JSON Lines at {path}; give --input a file or folder of titles and abstracts")
    return [file.resolve() for file in files]


def lines(files: Iterable[Path]) -> Iterator[tuple[Path, int, bytes]]:
    """Yields each line that is not blank, with its file and its number from 1."""
    for file in files:
        with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as stream:
            yield from ((file, number, line) for number, line in enumerate(stream, 1) if line.strip())


def papers(files: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """Yields the title and abstract of each paper that has an abstract."""
    for file, number, line in lines(files):
        try:
            record = json.loads(line)
            title, abstract = record.get("title") or "", record.get("abstract")
        except (ValueError, AttributeError) as error:
            raise BenchError(
                f"{file}:{number}: not a JSON object; the peers need clean JSON Lines"
            ) from error
        if abstract:
            yield title, abstract


def write_papers(path: Path, texts: Iterable[tuple[str, str]]) -> Path:
    """Writes titles and abstracts, numbered from 0."""
    with gzip.open(path, "wt", compresslevel=4) if path.suffix == ".gz" else path.open("w") as out:
        for number, (title, abstract) in enumerate(texts):
            print(json.dumps({"id": str(number), "title": title, "abstract": abstract}), file=out)
    return path
