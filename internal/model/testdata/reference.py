"""Prints, as JSON, what transformers' greedy decoding writes for some prompts.

reference.py MODEL PROMPTS.json [--max-new-tokens N] [--batch N]
"""

import argparse
import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MAX_INPUT_TOKENS = 1024


def load(name: str) -> Any:
    return AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32).eval()


def answers(model: Any, sources: list[list[int]], batch: int = 1, **limits: int) -> list[dict[str, Any]]:
    """Returns an answer for each source. Only sources of like length share a batch."""
    order = sorted(range(len(sources)), key=lambda i: len(sources[i]))
    found: dict[int, dict[str, Any]] = {}
    for start in range(0, len(order), batch):
        rows = order[start : start + batch]
        found.update(zip(rows, answer_batch(model, [sources[i] for i in rows], limits), strict=True))
    return [found[i] for i in range(len(sources))]


def answer_batch(model: Any, sources: list[list[int]], limits: dict[str, int]) -> list[dict[str, Any]]:
    width = max(map(len, sources))
    out = model.generate(
        input_ids=torch.tensor([s + [model.config.pad_token_id] * (width - len(s)) for s in sources]),
        attention_mask=torch.tensor([[1] * len(s) + [0] * (width - len(s)) for s in sources]),
        num_beams=1,
        do_sample=False,
        return_dict_in_generate=True,
        output_logits=True,
        output_scores=True,
        **limits,
    )
    ends = torch.tensor(model.generation_config.eos_token_id).flatten().tolist()
    results = []
    for row, source in enumerate(sources):
        tokens = out.sequences[row, 1:].tolist()
        tokens = tokens[: next((i + 1 for i, t in enumerate(tokens) if t in ends), len(tokens))]
        best = [out.scores[i][row].topk(2).values for i in range(len(tokens))]
        results.append(
            {
                "source": source,
                "tokens": tokens,
                "log_probs": [out.logits[i][row].log_softmax(-1)[t].item() for i, t in enumerate(tokens)],
                # How near the closest choice was; rounding may turn a very near one.
                "margin": min(1.0, *((first - second).item() for first, second in best)),
            }
        )
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--max-new-tokens", type=int)
    parser.add_argument("--batch", type=int, default=1)
    args = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(args.model)
    prompts = json.loads(args.prompts.read_text())
    sources = tokenizer(prompts, truncation=True, max_length=MAX_INPUT_TOKENS)["input_ids"]
    limits = {"max_new_tokens": args.max_new_tokens} if args.max_new_tokens else {}
    results = answers(load(args.model), sources, args.batch, **limits)
    for result in results:
        result["text"] = tokenizer.decode(
            result["tokens"], skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
    print(json.dumps(results))


if __name__ == "__main__":
    main()
