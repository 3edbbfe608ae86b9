"""Print each text of a JSON list as the news benchmark tokenises it."""

import json
import re
import sys
from pathlib import Path

from nltk.tokenize import WordPunctTokenizer

# The benchmark's NLTK ran this pattern with re. Later releases use the regex
# package, whose \w leaves out fractions and takes in combining marks.
PATTERN = re.compile(WordPunctTokenizer()._pattern)


def tokenise(text: str) -> str:
    tokens = PATTERN.findall(text.lower())
    return " ".join("[digit]" if token.isdecimal() else token for token in tokens)


texts = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
json.dump([tokenise(text) for text in texts], sys.stdout)
