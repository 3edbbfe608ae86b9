"""Read, clean, tokenize and write with datatrove's own steps, in a task on each core.

Usage: trove.py TOKENIZER_JSON OUTPUT WORKERS FILE...
"""

import os
import sys
from pathlib import Path
from typing import Any

from datatrove.executor import LocalPipelineExecutor  # type: ignore[import-not-found]
from datatrove.pipeline.formatters import FTFYFormatter, PIIFormatter  # type: ignore[import-not-found]
from datatrove.pipeline.readers import JsonlReader  # type: ignore[import-not-found]
from datatrove.pipeline.tokens import DocumentTokenizer  # type: ignore[import-not-found]
from datatrove.pipeline.writers import ParquetWriter  # type: ignore[import-not-found]


def document(_reader: object, record: dict[str, Any], path: str, line: int) -> dict[str, str]:
    """A record without text is dropped by the reader."""
    abstract = record.get("abstract")
    text = f"{record.get('title') or ''} {abstract}" if abstract else ""
    return {"text": text, "id": str(record.get("id") or f"{path}:{line}")}


def main(tokenizer: str, output: Path, workers: int, files: list[Path]) -> None:
    (output / "input").mkdir(parents=True)
    for file in files:
        (output / "input" / file.name).symlink_to(file)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # the tasks fill the cores
    steps = [
        JsonlReader(str(output / "input"), adapter=document, add_file_path=False),
        FTFYFormatter(
            fix_latin_ligatures=True, fix_character_width=True, uncurl_quotes=True, normalization="NFC"
        ),
        PIIFormatter(remove_ips=False, email_replacement=""),
        ParquetWriter(str(output / "documents")),
        DocumentTokenizer(str(output / "tokens"), tokenizer, shuffle_documents=False, batch_size=1000),
    ]
    LocalPipelineExecutor(steps, tasks=workers, logging_dir=str(output / "logs"), start_method="fork").run()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), [Path(name) for name in sys.argv[4:]])
