"""The families that write their keyphrases."""

from collections.abc import Iterable
from pathlib import Path

import torch
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    EncoderDecoderModel,
    GenerationConfig,
)

from .feed import Tensors, labelled
from .job import Job
from .learner import Learner
from .networks import Network, check_length, configure, first_position, make
from .parent import TrainingError


class Seq2Seq(Learner):
    """An encoder and a decoder: BART, T5 or BERT2BERT, in pre-training too."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        r = job.recipe
        if r.family == "bert2bert":
            self.network = bert2bert(job)
        else:
            self.network = make(AutoModelForSeq2SeqLM, configure(job, job.base), job.weights())
        config = self.network.config
        check_length(getattr(config, "encoder", config), r.max_source_tokens, "max_source_tokens")
        check_length(getattr(config, "decoder", config), r.max_target_tokens, "max_target_tokens")
        config.decoder_start_token_id, config.pad_token_id = job.marks.decoder_start, job.marks.pad
        for name, parameter in self.network.named_parameters():
            if ".pooler." in name:  # it takes no part
                parameter.requires_grad = False

    def forward(self, batch: Tensors) -> torch.Tensor:
        inputs = {name: batch[name] for name in ("input_ids", "attention_mask", "decoder_input_ids")}
        head = self.network.get_output_embeddings()  # the costliest layer, which so is spared the padding
        with head.register_forward_pre_hook(lambda _, hidden: labelled(hidden[0], batch)):
            logits = self.network(**inputs, use_cache=False).logits
        return self.cross_entropy(logits, labelled(batch["labels"], batch))

    def export(self, folder: Path, validation: Iterable[Tensors]) -> None:
        # The base's own rules, such as beams or a least length, were for another task.
        self.network.generation_config = GenerationConfig(  # type: ignore[no-untyped-call]
            decoder_start_token_id=self.job.marks.decoder_start,
            eos_token_id=self.job.marks.end[-1],
            pad_token_id=self.job.marks.pad,
            max_new_tokens=self.job.recipe.max_target_tokens,
        )
        self.network.save_pretrained(folder)


def bert2bert(job: Job) -> Network:
    """Joins two encoders, each cut to its first layers. The decoder gets new cross-attention."""
    r, halves = job.recipe, {}
    for half, auto_class, base, layers in (
        ("encoder", AutoModel, job.base, r.encoder_layers),
        ("decoder", AutoModelForCausalLM, job.decoder_base, r.decoder_layers),
    ):
        config = configure(job, base)
        weights = job.weights(half)
        if weights and config.num_hidden_layers < layers:
            raise TrainingError(f"{half}_layers is {layers}, but {base} has {config.num_hidden_layers}")
        config.num_hidden_layers = layers
        config.is_decoder = config.add_cross_attention = half == "decoder"
        halves[half] = make(auto_class, config, weights)
    return EncoderDecoderModel(**halves)


class Masked(Learner):
    """One encoder that learns to write through its attention mask, as UniLM does."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        r = job.recipe
        self.network = make(AutoModelForMaskedLM, configure(job, job.base), job.weights())
        tokens = r.max_source_tokens + r.max_target_tokens
        check_length(self.network.config, tokens, "max_source_tokens or max_target_tokens")

    def forward(self, batch: Tensors) -> torch.Tensor:
        config, labels = self.network.config, batch["labels"]
        place = torch.arange(labels.shape[1], device=labels.device)
        may_see = (place < batch["visible"][:, :, None]) | (place == place[:, None])
        hidden = self.network.base_model(
            input_ids=batch["input_ids"],
            token_type_ids=batch["token_type_ids"].clamp(max=config.type_vocab_size - 1),
            position_ids=batch["position_ids"] + first_position(config),
            attention_mask=may_see[:, None],
        ).last_hidden_state
        head = self.network.lm_head if config.model_type == "roberta" else self.network.cls
        return self.cross_entropy(head(labelled(hidden, batch)), labelled(labels, batch))

    def export(self, folder: Path, validation: Iterable[Tensors]) -> None:
        self.network.save_pretrained(folder)
