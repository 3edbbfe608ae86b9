"""AdamW and its schedule."""

import torch

from .job import Recipe


def make_optimizer(model: torch.nn.Module, recipe: Recipe) -> torch.optim.AdamW:
    """Weight decay spares biases and normalisation gains."""
    learning = [p for p in model.parameters() if p.requires_grad]
    groups = [
        {"params": [p for p in learning if p.ndim > 1], "weight_decay": recipe.weight_decay},
        {"params": [p for p in learning if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(
        groups, betas=(float(recipe.beta1), float(recipe.beta2)), eps=recipe.epsilon, fused=True
    )


def learning_rate(recipe: Recipe, done: int, steps: int, setbacks: int = 0) -> float:
    """Returns the rate of the step after `done`: a linear rise, and then the schedule's fall."""
    if done < recipe.warmup_steps:
        return recipe.learning_rate * (done + 1) / recipe.warmup_steps
    if recipe.schedule == "halving":
        return recipe.learning_rate * 0.5**setbacks
    power = {"constant": 0.0, "linear": 1.0, "polynomial": recipe.power}[recipe.schedule]
    return recipe.learning_rate * float(((steps - done) / (steps - recipe.warmup_steps)) ** power)
