"""Greedy decoding in fp32 with transformers' generate, in batches sorted by length.

It does the work once for each batch size, and prints a JSON object from size to seconds. Those
seconds run from reading the documents to having written the outputs; loading comes before.

Usage: generate.py MODEL INPUT OUTPUT THREADS PROMPT MAX_OUTPUT_TOKENS BATCH_SIZE...
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
import transformers

MAX_INPUT_TOKENS = 1024  # as in pipeline


class Generator:
    def __init__(self, folder: str, max_output_tokens: int) -> None:
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
        self.model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
        self.max_output_tokens = max_output_tokens

    def generate(self, prompts: list[str], batch_size: int) -> list[str]:
        ids = self.tokenizer(prompts, truncation=True, max_length=MAX_INPUT_TOKENS)["input_ids"]
        order = sorted(range(len(ids)), key=lambda i: len(ids[i]))
        outputs = {}
        for start in range(0, len(order), batch_size):
            rows = order[start : start + batch_size]
            batch = self.tokenizer.pad({"input_ids": [ids[i] for i in rows]}, return_tensors="pt")
            with torch.inference_mode():
                tokens = self.model.generate(
                    **batch, do_sample=False, num_beams=1, max_new_tokens=self.max_output_tokens
                )
            texts = self.tokenizer.batch_decode(
                tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
            )
            outputs.update(dict(zip(rows, texts, strict=True)))
        return [outputs[i] for i in range(len(ids))]


def main(model: str, source: str, output: str, threads: str, prompt: str, tokens: str, *sizes: str) -> None:
    torch.set_num_threads(int(threads))
    generator = Generator(model, int(tokens))
    generator.generate(["Weights are paged in on first use, which belongs to loading."], 1)
    Path(output).mkdir()
    seconds = {}
    for size in sizes:
        start = time.perf_counter()
        papers = [json.loads(line) for line in Path(source).read_text().splitlines()]
        texts = generator.generate([prompt.format(**paper) for paper in papers], int(size))
        by_id = {paper["id"]: text for paper, text in zip(papers, texts, strict=True)}
        (Path(output) / "outputs.json").write_text(json.dumps(by_id))
        seconds[size] = time.perf_counter() - start
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
