"""Fine-tunes for an epoch with transformers' Trainer, on the token ids of `pipeline run examples`.

Usage: finetune.py BASE EXAMPLES FOLDER [--tuned]

The batch and the rate are the recipe's, and all else is the Trainer's default unless --tuned is given.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import torch  # noqa: F401 - first, so that pyarrow does not load an older libstdc++

# isort: split
import pyarrow.parquet as pq
import transformers


def main(base: str, examples: str, folder: str, *flags: str) -> None:
    hf: Any = transformers
    table = pq.read_table(Path(examples, "examples/split=train"), columns=["source", "target"])
    rows = [{"input_ids": row["source"], "labels": row["target"]} for row in table.to_pylist()]
    model, tokenizer = hf.AutoModelForSeq2SeqLM.from_pretrained(base), hf.AutoTokenizer.from_pretrained(base)
    tuned = {"bf16": True, "train_sampling_strategy": "group_by_length"} if "--tuned" in flags else {}
    arguments = hf.TrainingArguments(
        folder,
        use_cpu=True,
        num_train_epochs=1,
        gradient_accumulation_steps=8,  # of the default 8 rows
        learning_rate=6e-5,
        warmup_steps=2000,
        logging_steps=1,
        save_strategy="no",
        **tuned,
    )
    collator = hf.DataCollatorForSeq2Seq(tokenizer, model)
    trainer = hf.Trainer(model, arguments, data_collator=collator, train_dataset=rows)
    began = time.process_time()
    trainer.train()
    seconds, losses = time.process_time() - began, [log for log in trainer.state.log_history if "loss" in log]
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "metrics.json").write_text(
        json.dumps({"learning": {"cpu_seconds": seconds, "train_loss": losses}})
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
