"""transformers' pipeline for token classification, in fp32, on papers that are sorted by length."""

from argparse import Namespace
from typing import Any

import torch
import transformers

from peers.inference import serve
from peers.timing import Work


def load(args: Namespace) -> Work:
    torch.set_num_threads(args.cores // args.processes)
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
        args.model, model_max_length=args.input_tokens
    )
    model: Any = transformers.AutoModelForTokenClassification.from_pretrained(args.model, dtype=torch.float32)
    # It joins B and I only when they have a suffix.
    model.config.id2label = {
        i: "O" if tag == "O" else f"{tag[0]}-KEY" for i, tag in model.config.id2label.items()
    }
    tagger = transformers.pipeline(
        "token-classification",
        model=model,
        tokenizer=tokenizer,
        device="cpu",
        aggregation_strategy="first",
        stride=args.input_tokens // 4,  # the overlap of pipeline's own windows
        batch_size=args.batch,
    )

    def tag(texts: list[str]) -> list[str]:
        found: Any = tagger(texts)
        return [
            ";".join(text[span["start"] : span["end"]] for span in spans)
            for text, spans in zip(texts, found, strict=True)
        ]

    return tag


if __name__ == "__main__":
    serve(load)
