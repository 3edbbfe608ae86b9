"""Greedy decoding in fp32 with transformers' generate, in batches sorted by length."""

from argparse import Namespace
from typing import Any

import torch
import transformers

from peers.inference import serve
from peers.timing import Work


def load(args: Namespace) -> Work:
    torch.set_num_threads(args.cores // args.processes)
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(args.model)
    model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(args.model, dtype=torch.float32)

    def generate(prompts: list[str]) -> list[str]:
        ids = tokenizer(prompts, truncation=True, max_length=args.input_tokens)["input_ids"]
        order = sorted(range(len(ids)), key=lambda i: len(ids[i]))
        outputs = {}
        for start in range(0, len(order), args.batch):
            rows = order[start : start + args.batch]
            batch = tokenizer.pad({"input_ids": [ids[i] for i in rows]}, return_tensors="pt")
            with torch.inference_mode():
                tokens = model.generate(
                    **batch, do_sample=False, num_beams=1, max_new_tokens=args.output_tokens
                )
            texts = tokenizer.batch_decode(
                tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
            )
            outputs.update(dict(zip(rows, texts, strict=True)))
        return [outputs[i] for i in range(len(ids))]

    return generate


if __name__ == "__main__":
    serve(load)
