"""What Go asks for. docs/training.md explains each setting."""

import json
from dataclasses import dataclass, fields
from pathlib import Path


@dataclass(frozen=True)
class Recipe:
    family: str
    architecture: str
    random: str
    encoder_layers: int
    decoder_layers: int
    width: int
    heads: int
    feed_forward: int
    positions: int
    crf: bool
    freeze: bool
    tune_cutoff: bool
    embedding: int
    max_phrases: int
    assign_steps: int
    null_present: float
    null_absent: float
    max_source_tokens: int
    max_target_tokens: int
    batch: int
    micro_batch: int
    dropout: float
    label_smoothing: float
    learning_rate: float
    warmup_steps: int
    schedule: str
    power: float
    weight_decay: float
    beta1: float
    beta2: float
    epsilon: float
    clip_norm: float
    precision: str
    compile: str
    patience: int
    checkpoint_minutes: float


@dataclass(frozen=True)
class Marks:
    start: list[int]
    end: list[int]
    pad: int
    mask: int
    decoder_start: int
    size: int
    unknown: int  # only a vocabulary of whole words has this and the next
    null: int


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    marks: Marks
    identity: str  # equal on all nodes of one training
    seed: int
    base: str  # a folder, or empty
    decoder_base: str
    steps: int
    eval_steps: int
    train_feed: list[str]  # a command, less the flags for the rank, the micro-batch and the first step
    valid_feed: list[str]  # empty if there are no validation rows
    device: str
    forced: bool  # the checkpoint is of other settings
    stop_at: int  # a step after which to stop as if asked to, or 0
    threads: int
    nodes: int
    node_rank: int
    rendezvous: str
    checkpoints: str
    logs: str
    export: str

    def weights(self, half: str = "encoder") -> str:
        """Returns the folder whose weights a half of the model starts from, or "" for random ones."""
        if self.recipe.random in ("all", half):
            return ""
        return self.decoder_base if half == "decoder" else self.base

    @staticmethod
    def read(path: Path) -> "Job":
        job = json.loads(path.read_bytes())
        job["recipe"] = Recipe(**{field.name: job["recipe"][field.name] for field in fields(Recipe)})
        job["marks"] = Marks(**job["marks"])
        return Job(**job)
