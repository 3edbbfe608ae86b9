"""Saves one of the benchmark's models into a new folder.

Usage: models.py NAME FOLDER
"""

import shutil
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download


def copy_from_hub(model: str, names: list[str], folder: Path) -> None:
    for name in names:
        shutil.copyfile(hf_hub_download(model, name), folder / name)


def flan_t5_small(folder: Path) -> None:
    names = ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"]
    copy_from_hub("google/flan-t5-small", [*names, "model.safetensors"], folder)


def bart_base(folder: Path) -> None:
    """SciBART-base's layers with BART's vocabulary. Random weights cost as much to run as trained ones."""
    import torch
    import transformers

    torch.manual_seed(0)
    shape = {"layers": 6, "attention_heads": 12, "ffn_dim": 3072}
    settings = {f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in shape.items()}
    # With the usual small weights every document gets the same output, and agreeing would prove nothing.
    config = transformers.BartConfig.from_dict({**settings, "d_model": 768, "init_std": 0.05})
    transformers.BartForConditionalGeneration(config).save_pretrained(folder)
    copy_from_hub("facebook/bart-large-cnn", ["tokenizer.json"], folder)


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir()
    {"flan-t5-small": flan_t5_small, "bart-base": bart_base}[sys.argv[1]](Path(sys.argv[2]))
