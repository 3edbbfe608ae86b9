"""Saves one model's weights with torch.save, in every way that checkpoints on the hub have them."""

import json
import os
from pathlib import Path
from typing import Any

import torch

NAME = "pytorch_model.bin"


class Call:
    """Unpickles as a call that leaves a trace."""

    def __reduce__(self) -> tuple[Any, ...]:
        return os.mkdir, ("pickle-was-run",)


def as_view(weight: torch.Tensor, turn: int) -> torch.Tensor:
    """Returns the same values, transposed in memory or as every other column of a larger tensor."""
    if weight.dim() == 2 and turn % 3:
        return weight.T.contiguous().T
    return torch.stack([weight + 1, weight], -1)[..., 1]


def make_pickled(model: Any, folder: Path) -> None:
    state = model.state_dict()
    flat = torch.cat([w.flatten() for w in state.values()]).split([w.numel() for w in state.values()])
    views = {name: as_view(w, i) for i, (name, w) in enumerate(state.items())}
    small = torch.arange(6.0).view(2, 3)
    variants = {
        "good-plain": state,
        "good-parameters": model.state_dict(keep_vars=True)
        | {"ids": torch.arange(9).expand(1, -1), "n": 0.5},
        "good-float16": {name: w.half() for name, w in state.items()},
        "good-bfloat16": {name: w.bfloat16() for name, w in state.items()},
        "good-views": views,
        "good-half-views": {name: as_view(w.half(), i + 1) for i, (name, w) in enumerate(state.items())},
        "good-one-storage": {
            name: part.view_as(w) for (name, w), part in zip(state.items(), flat, strict=True)
        },
        "callable": state | {"extra": Call()},
        "module": model.cls,
        "nested": {"model": state},
        "expanded": state | {"huge": torch.zeros(1).expand(1 << 20, 1 << 20)},
        "small": {"a": small, "b": small.T, "c": small[1:, ::2], "d": torch.zeros(0)},
    }
    for name, content in variants.items():
        for form, zipped in {"zip": True, "stream": False}.items():
            path = folder / f"{name}-{form}" / NAME
            path.parent.mkdir(parents=True)
            torch.save(content, path, _use_new_zipfile_serialization=zipped)

    shards = folder / "good-shards"
    shards.mkdir()
    files = {name: f"pytorch_model-{i % 2}.bin" for i, name in enumerate(state)}
    for i, file in enumerate(sorted(set(files.values()))):
        part = {name: w for name, w in state.items() if files[name] == file}
        torch.save(part, shards / file, pickle_protocol=4, _use_new_zipfile_serialization=bool(i))
    (shards / f"{NAME}.index.json").write_text(json.dumps({"weight_map": files}))
