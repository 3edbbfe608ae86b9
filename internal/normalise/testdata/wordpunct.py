"""Print each text of a JSON list as the news benchmark tokenises it."""

import json
import sys
from pathlib import Path

from nltk.tokenize import wordpunct_tokenize


def tokenise(text: str) -> str:
    tokens = wordpunct_tokenize(text.lower())
    return " ".join("[digit]" if token.isdecimal() else token for token in tokens)


texts = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
json.dump([tokenise(text) for text in texts], sys.stdout)
