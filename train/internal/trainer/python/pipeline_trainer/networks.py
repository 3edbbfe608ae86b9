"""Makes transformers models: from a base checkpoint, or from nothing."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, AutoConfig
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import causal_mask_function

from .job import Job
from .parent import TrainingError

# transformers' classes are chosen at run time, and configs take any attribute.
Config = Any
Network = Any

DROPOUTS = (
    "dropout",
    "attention_dropout",
    "activation_dropout",
    "dropout_rate",
    "hidden_dropout_prob",
    "attention_probs_dropout_prob",
    "classifier_dropout",
)


def padding_mask(
    mask_function: object, attention_mask: torch.Tensor | None = None, **_: object
) -> torch.Tensor | None:
    """Stands in for transformers' mask, which waits for the device to learn whether any row is padded.

    Padding comes last, so causal attention needs no mask, which lets a GPU use its fastest kernel.
    """
    if attention_mask is None or mask_function is causal_mask_function:
        return None
    return attention_mask[:, None, None]


ATTENTION = "sdpa_padded_last"
AttentionInterface.register(ATTENTION, sdpa_attention_forward)
AttentionMaskInterface.register(ATTENTION, padding_mask)


def configure(job: Job, base: str) -> Config:
    """Returns the base's config, or with no base one of the recipe's sizes."""
    settings = json.loads(Path(base, "config.json").read_bytes()) if base else sized(job)
    kind = settings.pop("model_type", "unilm")
    config = AutoConfig.for_model("bert" if kind == "unilm" else kind, **settings)  # UniLM has BERT's layers
    for half in (config.encoder, config.decoder) if kind == "encoder-decoder" else (config,):
        for name in DROPOUTS:
            if hasattr(half, name):
                setattr(half, name, float(job.recipe.dropout))
    return config


def sized(job: Job) -> dict[str, Any]:
    r, marks = job.recipe, job.marks
    common = {"model_type": r.architecture, "vocab_size": marks.size, "pad_token_id": marks.pad}
    common |= {"bos_token_id": marks.start[0] if marks.start else None, "eos_token_id": marks.end[-1]}
    if r.architecture == "t5":
        return common | {
            "d_model": r.width,
            "d_kv": r.width // r.heads,
            "d_ff": r.feed_forward,
            "num_heads": r.heads,
            "num_layers": r.encoder_layers,
            "num_decoder_layers": r.decoder_layers,
        }
    spread = 0.02 * (768 / r.width) ** 0.5  # the usual 0.02 leaves a narrow network deaf to its input
    if r.architecture == "bart":
        return common | {
            "init_std": spread,
            "d_model": r.width,
            "max_position_embeddings": r.positions,
            "forced_eos_token_id": None,
            **{f"{half}_ffn_dim": r.feed_forward for half in ("encoder", "decoder")},
            **{f"{half}_attention_heads": r.heads for half in ("encoder", "decoder")},
            "encoder_layers": r.encoder_layers,
            "decoder_layers": r.decoder_layers,
        }
    return common | {
        "initializer_range": spread,
        "hidden_size": r.width,
        "intermediate_size": r.feed_forward,
        "num_attention_heads": r.heads,
        "num_hidden_layers": r.encoder_layers,
        "max_position_embeddings": r.positions + (marks.pad + 1 if r.architecture == "roberta" else 0),
    }


def first_position(config: Config) -> int:
    """RoBERTa numbers its positions from just past the padding token's id."""
    return int(config.pad_token_id) + 1 if config.model_type == "roberta" else 0


def check_length(config: Config, tokens: int, settings: str) -> None:
    if positions := getattr(config, "max_position_embeddings", None):
        positions -= first_position(config)
        if tokens > positions:
            raise TrainingError(
                f"the model has {positions} positions, not {tokens}; lower {settings} with --set"
            )


def make(auto_class: Any, config: Config, base: str) -> Network:
    """Returns a network with the base's weights, or with random ones if there is no base."""
    settings = {"dtype": torch.float32, "attn_implementation": ATTENTION}
    if not base:
        return auto_class.from_config(config, **settings)
    network, found = auto_class.from_pretrained(
        base, config=config, weights_only=True, output_loading_info=True, **settings
    )
    if any("rel_pos" in key for key in found["unexpected_keys"]):
        raise TrainingError(
            f"{base} has relative position biases; take the UniLM that has none, as the paper did"
        )
    # Heads, poolers and cross-attention may be new. The rest must not start from noise unnoticed.
    may_be_new = ("classifier", "cls.", "lm_head", "pooler", "crossattention", "final_logits_bias")
    if lost := sorted(key for key in found["missing_keys"] if not any(part in key for part in may_be_new)):
        raise TrainingError(
            f"{base} lacks {len(lost)} of the weights that its config needs, such as {lost[0]}"
        )
    return network
