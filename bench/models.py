"""Saves one of the benchmark's models into a new folder.

Usage: models.py NAME FOLDER
"""

import shutil
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download


def copy_from_hub(model: str, names: list[str], folder: Path) -> None:
    for name in names:
        shutil.copyfile(hf_hub_download(model, name), folder / name)


def gpt2_tokenizer(folder: Path) -> None:
    copy_from_hub("openai-community/gpt2", ["tokenizer.json"], folder)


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


def splits(folder: Path) -> None:
    """A folder for each split of BERT-base's twelve layers, with random weights."""
    import torch
    from transformers import BertConfig, BertLMHeadModel, BertModel, EncoderDecoderModel

    torch.manual_seed(0)
    for layers in range(2, 12, 2):
        reading = {"num_hidden_layers": layers, "initializer_range": 0.05}
        writing = reading | {
            "num_hidden_layers": 12 - layers,
            "is_decoder": True,
            "add_cross_attention": True,
        }
        halves: dict[str, Any] = {
            "encoder": BertModel(BertConfig.from_dict(reading)),
            "decoder": BertLMHeadModel(BertConfig.from_dict(writing)),
        }
        model: Any = EncoderDecoderModel(**halves)
        model.generation_config.update(decoder_start_token_id=101, eos_token_id=102, pad_token_id=0)
        model.save_pretrained(folder / f"{layers}+{12 - layers}")
        copy_from_hub("google-bert/bert-base-uncased", ["tokenizer.json"], folder / f"{layers}+{12 - layers}")


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir()
    {"gpt2-tokenizer": gpt2_tokenizer, "bart-base": bart_base, "splits": splits}[sys.argv[1]](
        Path(sys.argv[2])
    )
