"""All that differs between the CPU and a GPU."""

import gc
import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import torch
from torch import Tensor, nn

from .parent import TrainingError

# Narrower layers lose more in conversions on a CPU than they gain in products.
LEAST_BF16_WIDTH = 384


class Device:
    def __init__(self, place: torch.device) -> None:
        self.place, self.is_gpu = place, place.type == "cuda"
        # How many steps may still be running while the next is queued.
        self.steps_ahead = int(self.is_gpu)
        # Attention with dropout on a CPU would otherwise convert its bf16 inputs to fp32.
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(not self.is_gpu)
        # cuDNN plans its attention anew for each shape, and a batch is as wide as its longest row.
        torch.backends.cuda.enable_cudnn_sdp(False)

    def gains_from_bf16(self, model: nn.Module) -> bool:
        """Goes by the hardware's features and never by a timing, so that a resumed run chooses the same."""
        if self.is_gpu:
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
        width = max(min(layer.weight.shape) for layer in model.modules() if isinstance(layer, nn.Linear))
        # Every CPU with AMX has this too.
        return width >= LEAST_BF16_WIDTH and bool(torch.cpu.get_capabilities().get("avx512_bf16"))

    def free_bytes(self) -> int | None:
        """Returns None for the CPU, where the losses must not depend on what else is running."""
        return torch.cuda.mem_get_info(self.place)[0] if self.is_gpu else None

    def seed(self, seed: int) -> None:
        torch.default_generator.manual_seed(seed)
        if self.is_gpu:
            torch.cuda.manual_seed(seed)

    def pin(self, tensor: Tensor) -> Tensor:
        """Returns the tensor in memory from which the device can copy while the host goes on."""
        if not self.is_gpu:
            return tensor
        with torch.cuda.device(self.place):  # a new thread would start on GPU 0
            return tensor.pin_memory()

    def send(self, values: list[float]) -> Tensor:
        return self.pin(torch.tensor(values, dtype=torch.float64)).to(self.place, non_blocking=True)

    def fetch(self, tensor: Tensor) -> Callable[[], list[float]]:
        """Starts a copy to the host. The result waits for that, and not for any work queued after it."""
        copy = tensor.to("cpu", non_blocking=True)
        copied = torch.cuda.current_stream().record_event() if self.is_gpu else None

        def values() -> list[float]:
            if copied is not None:
                copied.synchronize()
            return copy.tolist()

        return values


def release_memory() -> None:
    if torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
        gc.collect()
        torch.cuda.empty_cache()


def choose_device(wanted: str, local_rank: int, processes: int) -> Device:
    if wanted == "cpu" or (wanted == "auto" and not torch.cuda.is_available() and not machine_has_gpu()):
        return Device(torch.device("cpu"))
    problem = "--device cuda was asked for" if wanted == "cuda" else "this machine has a GPU"
    problem += f", but PyTorch {torch.__version__}"
    if not torch.version.cuda:
        raise TrainingError(
            f"{problem} was built without CUDA; give --device cuda and no --python to have "
            "a build with CUDA installed, or --device cpu"
        )
    try:
        torch.cuda.init()  # type: ignore[no-untyped-call]
        if processes > torch.cuda.device_count():
            raise TrainingError(f"--processes is {processes}, but there are {torch.cuda.device_count()} GPUs")
        torch.cuda.set_device(local_rank)
        place = torch.device("cuda", local_rank)
        torch.ones(1, device=place).item()  # fails if the build has no kernels for this GPU
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        raise TrainingError(
            f"{problem} for CUDA {torch.version.cuda} cannot use it ({cause}); update the driver, "
            "give --python an environment that suits the GPU, or use --device cpu"
        ) from error
    return Device(place)


def machine_has_gpu() -> bool:
    """A GPU that the user or a scheduler keeps from this process does not count."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    with suppress(OSError, subprocess.TimeoutExpired):
        if subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=60).stdout.startswith(b"GPU "):
            return True
    for path in Path("/dev").glob("nvidia[0-9]*"):  # nvidia-smi may be missing, or broken by an update
        with suppress(OSError), path.open("rb"):
            return True
    return False
