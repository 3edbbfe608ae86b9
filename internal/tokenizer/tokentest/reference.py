"""Answers from the real libraries. Usage: reference.py FUNCTION ARGUMENTS.json"""

import json
import os
import sys
from pathlib import Path
from typing import Any

os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

Answer = dict[str, Any]


def fetch(names: list[str]) -> list[str]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def path(name: str) -> str:
        model, file = name.rsplit("/", 1)
        cached = try_to_load_from_cache(model, file)
        return cached if isinstance(cached, str) else str(hf_hub_download(model, file))

    return [path(name) for name in names]


def train(texts: list[str], options: dict[str, Any], folder: str) -> str:
    import sentencepiece

    prefix = f"{folder}/sentencepiece.bpe"
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_prefix=prefix, model_type="bpe", minloglevel=2, **options
    )
    return f"{prefix}.model"


def encode(texts: list[str], sources: list[dict[str, Any]], limit: int) -> list[Answer]:
    return [
        by_sentencepiece(source["path"], texts)
        if source["library"] == "sentencepiece"
        else by_hugging_face(source, texts, limit)
        for source in sources
    ]


def by_sentencepiece(path: str, texts: list[str]) -> Answer:
    import sentencepiece

    model = sentencepiece.SentencePieceProcessor(model_file=path)
    ids = [[i + 1 if i else 0 for i in row] for row in model.encode(texts, num_threads=1)]
    return {"ids": ids, "size": model.get_piece_size() + 2}


def by_hugging_face(source: dict[str, Any], texts: list[str], limit: int) -> Answer:
    if source["library"] == "transformers":
        from transformers import AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(source["path"]).backend_tokenizer
    else:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(source["path"])
    if source["plain"]:
        tokenizer.encode_special_tokens = True
    ids = [row.ids for row in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
    answer = {"ids": ids, "size": tokenizer.get_vocab_size()}
    if source["decode"]:
        answer["decoded"] = tokenizer.decode_batch(ids, skip_special_tokens=False)
        answer["skipped"] = tokenizer.decode_batch(ids, skip_special_tokens=True)
    tokenizer.enable_truncation(limit)
    answer["wrapped"] = tokenizer.encode(texts[-1]).ids
    return answer


if __name__ == "__main__":
    functions: dict[str, Any] = {"fetch": fetch, "train": train, "encode": encode}
    arguments = json.loads(Path(sys.argv[2]).read_bytes())
    print(json.dumps(functions[sys.argv[1]](**arguments)))
