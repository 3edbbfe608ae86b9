"""Load prep folders as a training team does. The first argument is a folder for the cache."""

import json
import os
import sys
from pathlib import Path

os.environ.update(HF_HOME=sys.argv[1], HF_HUB_OFFLINE="1")

import datasets
import duckdb
import pandas as pd
from transformers import AutoTokenizer

SPLITS = {"train": "train", "valid": "validation", "test": "test"}


def check(folder: Path) -> None:
    documents = pd.read_parquet(folder / "documents")
    ids = {SPLITS[name]: sorted(rows["id"]) for name, rows in documents.groupby("split", observed=True)}
    sizes = json.loads((folder / "metrics.json").read_text())["splits"]
    assert {k: len(v) for k, v in ids.items()} == {
        SPLITS[name]: size["documents"] for name, size in sizes.items() if size["documents"]
    }
    glob = str(folder / "documents/*/*.parquet")
    assert duckdb.execute("select count(*) from read_parquet(?)", [glob]).fetchall() == [(len(documents),)]

    loaded = {name: datasets.load_dataset(str(folder / name)) for name in ["", "documents", "tokens"]}
    if any(folder.glob("tokens/*/*.parquet")):
        loaded["config"] = datasets.load_dataset(str(folder), "tokens")
        assert len(pd.read_parquet(folder / "tokens")) == len(documents)
    for name, splits in loaded.items():
        assert {split: sorted(rows["id"]) for split, rows in splits.items()} == ids, name

    tokenizer = AutoTokenizer.from_pretrained(folder / "tokenizer")
    special = [tokenizer.pad_token_id, tokenizer.bos_token_id, tokenizer.eos_token_id]
    assert [*special, tokenizer.mask_token_id] == [1, 2, 3, len(tokenizer) - 1]
    assert len(tokenizer) == tokenizer.vocab_size
    paper, tokens = loaded[""]["train"][0], loaded["tokens"]["train"][0]["ids"]
    batch = tokenizer([f"{paper['title']} {paper['abstract']}", "On"], padding=True)["input_ids"]
    assert batch[0] == [2, *tokens, 3] and batch[1][-1] == 1
    assert tokenizer.decode(batch[1], skip_special_tokens=True) == "On"
    assert tokenizer.mask_token_id in tokenizer("On <mask>")["input_ids"]
    plain = tokenizer("On <mask>", split_special_tokens=True)["input_ids"]
    assert tokenizer.mask_token_id not in plain


for argument in sys.argv[2:]:
    check(Path(argument))
