"""Reads PubMed XML with pubmed_parser. It prints the CPU seconds of the reading alone.

Each paper's id, title and abstract go to a line of OUTPUT/papers.tsv.

Usage: pubmed.py FILE OUTPUT
"""

import sys
import time
from pathlib import Path

from pubmed_parser import parse_medline_xml  # type: ignore[import-not-found]


def main(file: Path, output: Path) -> None:
    output.mkdir()
    start = time.process_time()
    with (output / "papers.tsv").open("w") as out:
        for paper in parse_medline_xml(str(file)):
            cells = (
                paper[key].replace("\n", " ").replace("\t", " ") for key in ("pmid", "title", "abstract")
            )
            print(*cells, sep="\t", file=out)
    print(time.process_time() - start)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
