"""Where a network runs, and in which precision."""

import threading
from contextlib import AbstractContextManager, nullcontext

import torch

from napari_retina.errors import RetinaError

_gpu_in_use = threading.RLock()


def choose_device(name: str = "auto") -> torch.device:
    """Find the device of a name.

    "auto" is CUDA if there is any, else MPS, else the CPU. "cuda:1" names one of several GPUs.
    """
    available = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if torch.backends.mps.is_available():
        available.append("mps")
    available.append("cpu")
    aliases = {"auto": available[0], "cuda": "cuda:0"}
    wanted = aliases.get(name, name)
    if wanted not in available:
        raise RetinaError(f"device '{name}' is not available; choose auto, {', '.join(available)}")
    return torch.device(wanted)


def mixed_precision(device: torch.device) -> torch.autocast:
    """Compute in bfloat16 where the hardware has it. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def one_at_a_time(device: torch.device) -> AbstractContextManager[object]:
    """Let only one thread at a time use a GPU.

    MPS is not thread-safe, and on CUDA threads would compete for memory.
    """
    return nullcontext() if device.type == "cpu" else _gpu_in_use
