"""Trains Annif's lexical back end (MLLM) and suggests concepts. It prints the seconds of the latter.

VOCABULARY is Annif's TSV. TRAIN has a text and its URIs on each line, and TEXTS a text.
The labels for each text go to OUTPUT/labels.json.

Usage: mllm.py VOCABULARY TRAIN TEXTS OUTPUT
"""

import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

PROJECT = """[mesh]
name=mesh
language=en
backend=mllm
analyzer=snowball(english)
vocab=mesh
"""


def main(vocabulary: str, train: str, texts: str, output: str) -> None:
    # Annif would download NLTK's sentence model. The untrained splitter stands in for it.
    nltk: Any = import_module("nltk")
    nltk.download = lambda name: True
    nltk.tokenize.sent_tokenize = lambda text, language="": nltk.PunktSentenceTokenizer().tokenize(text)

    Path(output).mkdir()
    os.chdir(output)
    Path("projects.cfg").write_text(PROJECT)
    commands = import_module("annif.cli").cli
    for arguments in (["load-vocab", "mesh", vocabulary, "--language", "en"], ["train", "mesh", train]):
        commands(arguments, standalone_mode=False)

    document = import_module("annif.corpus").Document
    with import_module("annif").create_flask_app().app_context():
        project = import_module("annif.registry").get_project("mesh", min_access=1)
        project.initialize()
        start = time.perf_counter()
        suggested = project.suggest([document(text) for text in Path(texts).read_text().splitlines()])
        labels = [[project.subjects[s.subject_id].labels["en"] for s in one] for one in suggested.filter(10)]
        print(time.perf_counter() - start)
    Path("labels.json").write_text(json.dumps(labels))


if __name__ == "__main__":
    main(*sys.argv[1:])
