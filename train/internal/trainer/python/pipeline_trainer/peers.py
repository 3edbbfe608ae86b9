"""What `pipeline check` compares with: PyTorch and transformers, as anyone would use them."""

import json
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.utils.flop_counter import FlopCounterMode

from .device import Device, choose_device
from .feed import Feed
from .job import Job
from .networks import configure

Fields = dict[str, object]  # of the event that answers a request


def describe(request: Path) -> Fields:
    device = choose_device(json.loads(request.read_bytes())["device"], 0, 1)
    name = torch.cuda.get_device_name() if device.is_gpu else torch.cpu.get_capabilities()["cpu_name"]
    return {"device": f"{name}, PyTorch {torch.__version__}, transformers {transformers.__version__}"}


def seconds(device: Device, work: Callable[[], object], times: int) -> float:
    """Returns the time of one call, after some to warm up."""
    for calls in max(1, times // 4), times:
        began = time.perf_counter()
        for _ in range(calls):
            work()
        if device.is_gpu:
            torch.cuda.synchronize()
    return (time.perf_counter() - began) / times


def plain_loop(request: Path) -> Fields:
    """Trains a job's network on one micro-batch that stays on the device, compiled whole if that is a GPU."""
    job = Job.read(request)
    device, recipe = choose_device(job.device, 0, 1), job.recipe
    rows = min(recipe.batch, 64 if (device.free_bytes() or 0) > 40e9 else 16)
    with closing(Feed([*job.train_feed, f"--micro-batch={rows}"], device.pin)) as feed:
        sample = next(iter(feed))[0]
    batch = {name: tensor.to(device.place) for name, tensor in sample.tensors.items()}
    auto_class: Any = transformers.AutoModelForSeq2SeqLM
    model = auto_class.from_config(configure(job, job.base)).to(device.place).train()
    optimizer = torch.optim.AdamW(model.parameters(), recipe.learning_rate, fused=True)
    bf16, passes = device.gains_from_bf16(model), recipe.batch // rows

    def step(model: Any) -> None:
        for _ in range(passes):
            with torch.autocast(device.place.type, torch.bfloat16, enabled=bf16):
                loss = model(**batch, use_cache=False).loss
            loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()

    with FlopCounterMode(display=False) as counter:
        step(model)
    torch.backends.cuda.enable_cudnn_sdp(True)  # PyTorch's default, which suits a single shape
    tokens, fastest = passes * sample.counts[2], torch.compile(model) if device.is_gpu else model
    side = 8192 if device.is_gpu else 512
    square = torch.randn(side, side, device=device.place, dtype=torch.bfloat16 if bf16 else torch.float32)
    return {
        "figures": {
            "tokens": tokens / seconds(device, partial(step, fastest), job.stop_at),
            "operations_per_token": counter.get_total_flops() / tokens,
            "peak": 2 * side**3 / seconds(device, lambda: square @ square, 20),
        }
    }


def generate(request: Path) -> Fields:
    """Decodes greedily, from text to text, in batches of like length."""
    asked = json.loads(request.read_bytes())
    device = choose_device(asked["device"], 0, 1)
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(asked["folder"])
    model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        asked["folder"], dtype=torch.float16 if device.is_gpu else torch.float32
    )
    model.to(device.place)
    texts = sorted((paper["abstract"] for paper in asked["papers"]), key=len)

    def decode(size: int) -> None:
        for at in range(0, len(texts), size):
            batch = tokenizer(texts[at : at + size], padding=True, truncation=True, return_tensors="pt")
            ids, mask = batch.input_ids.to(device.place), batch.attention_mask.to(device.place)
            tokenizer.batch_decode(model.generate(ids, attention_mask=mask))

    rates = {}
    for size in asked["batches"]:
        with suppress(torch.OutOfMemoryError):
            rates[size] = len(texts) / seconds(device, partial(decode, size), 1)
    return {"figures": {"papers": max(rates.values()), "batch": max(rates, key=rates.__getitem__)}}


TASKS = {task.__name__: task for task in (describe, plain_loop, generate)}
