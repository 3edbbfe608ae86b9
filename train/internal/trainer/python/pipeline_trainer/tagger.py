"""The family that tags the words of the text."""

from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn
from transformers import AutoModelForSeq2SeqLM, AutoModelForTokenClassification

from .crf import CRF
from .cutoff import OUTSIDE, TAGS, Tagged, best_shift
from .feed import NO_LABEL, Tensors
from .job import Job
from .learner import Learner
from .networks import Config, Network, check_length, configure, make


class BartTagger(nn.Module):
    """BART's encoder under a classifier, for which transformers has no class."""

    def __init__(self, generator: Network) -> None:
        super().__init__()
        self.config: Config = generator.config
        self.model = nn.ModuleDict({"encoder": generator.get_encoder()})
        self.classifier = nn.Linear(self.config.d_model, len(TAGS))

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> tuple[torch.Tensor]:
        hidden = self.model["encoder"](input_ids=input_ids, attention_mask=attention_mask)[0]
        return (self.classifier(nn.functional.dropout(hidden, self.config.dropout, self.training)),)

    def save_pretrained(self, folder: Path) -> None:
        self.config.architectures = ["BartForTokenClassification"]
        self.config.save_pretrained(folder)
        save_file(self.state_dict(), folder / "model.safetensors", {"format": "pt"})


def with_tags(config: Config) -> Config:
    config.id2label, config.label2id = dict(enumerate(TAGS)), {tag: i for i, tag in enumerate(TAGS)}
    return config


def tagging_network(job: Job) -> Network:
    """Puts a classifier on an encoder, which may be a generator's."""
    config, weights = configure(job, job.base), job.weights()
    if config.model_type == "bart":
        return BartTagger(make(AutoModelForSeq2SeqLM, with_tags(config), weights))
    if config.model_type != "encoder-decoder":
        return make(AutoModelForTokenClassification, with_tags(config), weights)
    encoder = make(AutoModelForSeq2SeqLM, config, weights).encoder
    network = make(AutoModelForTokenClassification, with_tags(encoder.config), "")
    network.base_model.load_state_dict({k: v for k, v in encoder.state_dict().items() if "pooler" not in k})
    return network


class Tagger(Learner):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.network = tagging_network(job)
        check_length(self.network.config, job.recipe.max_source_tokens, "max_source_tokens")
        self.crf = CRF(len(TAGS)) if job.recipe.crf else None
        if job.recipe.freeze:
            self.network.requires_grad_(False).classifier.requires_grad_(True)

    def by_word(self, batch: Tensors) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Returns the scores and the tag of each word's first subword, and which of them are not padding."""
        logits = self.network(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"])[0].float()
        places = (batch["labels"] == NO_LABEL).int().argsort(dim=1, stable=True)
        tags = batch["labels"].gather(1, places)
        return logits.take_along_dim(places[:, :, None], 1), tags, tags != NO_LABEL

    def forward(self, batch: Tensors) -> torch.Tensor:
        emissions, tags, real = self.by_word(batch)
        if self.crf is None:
            return self.cross_entropy(emissions, tags)
        loss: torch.Tensor = self.crf(emissions, tags.clamp(min=0), real)
        return loss

    def decode(self, emissions: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        return emissions.argmax(2) if self.crf is None else self.crf.best(emissions, real)

    def export(self, folder: Path, validation: Iterable[Tensors]) -> None:
        if self.job.recipe.tune_cutoff:
            tagged = [Tagged.of(batch, *self.by_word(batch)) for batch in validation]
            self.network.classifier.bias[OUTSIDE] += best_shift(tagged, self.decode)
        self.network.save_pretrained(folder)
        if self.crf is not None:
            save_file(self.crf.state_dict(), folder / "crf.safetensors", {"format": "pt"})
