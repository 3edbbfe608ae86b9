"""Print NLTK's stem for each word of a JSON list, as a JSON list."""

import json
import sys
from pathlib import Path

from nltk.stem.porter import PorterStemmer

stemmer = PorterStemmer()
words = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
json.dump([stemmer.stem(word) for word in words], sys.stdout)
