"""Prints, as JSON, the last layer that transformers gives for some texts.

vectors.py MODEL TEXTS.json
"""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer


@torch.no_grad()
def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(sys.argv[1], add_prefix_space=True)
    model = AutoModel.from_pretrained(sys.argv[1], dtype=torch.float32).eval()
    results = []
    for text in json.loads(Path(sys.argv[2]).read_text()):
        encoded = tokenizer(text.split(), is_split_into_words=True, return_tensors="pt")
        rows = model(**encoded).last_hidden_state[0]
        results.append({"text": text, "rows": rows.tolist(), "words": encoded.word_ids()})
    print(json.dumps(results))


if __name__ == "__main__":
    main()
