"""Which device computes, and in what precision."""

import importlib.util
import os
import platform
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

import torch
from torch import Tensor, nn

from glimpse.errors import GlimpseError
from glimpse.runtime.tuning import is_tuned, keep_freed_memory

Module = TypeVar("Module", bound=nn.Module)


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else CUDA, Apple's MPS or the CPU, whichever is there first."""
    available = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    available = ["cuda"] * bool(available) + available + ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    if name and name not in available:
        raise GlimpseError(f"no device {name!r} here; choose from {', '.join(available)}")
    return torch.device(name or available[0])


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{device.type}: {platform.machine()}, {torch.backends.cpu.get_cpu_capability()}, {os.cpu_count()} cores"


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type in which the device computes natively, if any. Emulated, either is slower than float32."""
    if not is_tuned():
        return None
    if device.type == "cuda":
        generation = torch.cuda.get_device_capability(device)[0]
        return torch.bfloat16 if generation >= 8 else torch.float16 if generation == 7 else None
    wide = device.type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"
    return torch.bfloat16 if wide and torch.cpu.get_capabilities().get("avx512_bf16") else None


def mixed_precision(device: torch.device, enabled: bool = True) -> AbstractContextManager[object]:
    half = half_precision(device) if enabled else None
    return torch.autocast(device.type, half) if half else nullcontext()


def full_precision(device: torch.device) -> AbstractContextManager[object]:
    """Float32, within a block of mixed precision."""
    return torch.autocast(device.type, enabled=False) if device.type in ("cpu", "cuda") else nullcontext()


def without_repacking(batch: Tensor) -> AbstractContextManager[object]:
    """oneDNN repacks every filter on every call. For one or two silhouettes' small maps, that is most of the work."""
    if len(batch) > 2 or not batch.is_cpu or torch.is_grad_enabled() or not is_tuned():
        return nullcontext()
    return torch.backends.mkldnn.flags(False, deterministic=None, allow_tf32=None, fp32_precision=None)


def placed(model: Module, device: torch.device | str) -> Module:
    """The model on a device, laid out channels-last, in which convolutions are fastest."""
    keep_freed_memory()
    layout = torch.channels_last if is_tuned() else torch.contiguous_format
    return model.to(device, memory_format=layout)  # type: ignore[call-overload, no-any-return]


def gains_from_compiling(device: torch.device) -> bool:
    """Only a GPU does, and PyTorch needs Triton for that, which needs a recent one."""
    return (
        device.type == "cuda" and half_precision(device) == torch.bfloat16 and bool(importlib.util.find_spec("triton"))
    )


def sent(tensor: Tensor, device: torch.device) -> Tensor:
    """The host's tensor on a device. The host does not wait for a GPU, so it prepares the next batch meanwhile."""
    pins = tensor.is_cpu and device.type == "cuda"
    return tensor.pin_memory().to(device, non_blocking=True) if pins else tensor.to(device)
