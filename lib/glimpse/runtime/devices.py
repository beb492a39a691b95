"""Which device computes, and in what precision."""

import os
import platform
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache, partial

import torch
from torch import Tensor, nn

from glimpse.errors import GlimpseError
from glimpse.runtime.tuning import is_tuned, keep_freed_memory

WIDEST_REGISTER = 16  # floats


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else a CUDA card that works, or else the CPU. Apple's MPS is taken only by name."""
    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())] if name != "cpu" else []
    if not name:
        working = next((card for card in cards if not fault_of(card)), "cpu")
        return torch.device("cuda" if working == "cuda:0" else working)
    available = ["cuda", *cards] if cards else []
    available += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if name not in available:
        raise GlimpseError(f"no device {name!r} here; choose from {', '.join(available)}")
    if name.startswith("cuda") and (fault := fault_of(name)):
        raise GlimpseError(f"this PyTorch cannot use {name} ({fault}); choose the device cpu")
    return torch.device(name)


@cache
def fault_of(card: str) -> str:
    """Why a card cannot run a convolution, if it cannot. PyTorch also counts those that are too old for its build."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(1, 1, 3, 3, device=card)
            nn.functional.conv2d(ones, ones).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().splitlines()[0]
    return ""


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
    return torch.bfloat16 if wide and torch.cpu._is_avx512_bf16_supported() else None


def mixed_precision(device: torch.device, enabled: bool = True) -> AbstractContextManager[object]:
    half = half_precision(device) if enabled else None
    return torch.autocast(device.type, half) if half else nullcontext()


def full_precision(device: torch.device) -> AbstractContextManager[object]:
    """Float32, within a block of mixed precision."""
    return torch.autocast(device.type, enabled=False) if device.type in ("cpu", "cuda") else nullcontext()


@contextmanager
def without_repacking(part: nn.Module | None) -> Iterator[None]:
    """oneDNN repacks every filter on every call. For one or two silhouettes' small maps, that is most of the work."""
    was_enabled = bool(torch.backends.mkldnn.enabled)

    def switch(enabled: bool, *_: object) -> None:
        torch.backends.mkldnn.enabled = enabled  # type: ignore[assignment]

    with ExitStack() as undo:
        if part is not None and is_tuned():
            undo.callback(switch, was_enabled)
            undo.enter_context(part.register_forward_pre_hook(partial(switch, False)))
            undo.enter_context(part.register_forward_hook(partial(switch, was_enabled)))
        yield


def placed[Module: nn.Module](model: Module, device: torch.device | str) -> Module:
    """The model on a device, laid out channels-last if it can be, since convolutions are fastest so."""
    keep_freed_memory()
    model.to(device)
    if is_tuned() and _can_be_channels_last(model, torch.device(device)):
        model.to(memory_format=torch.channels_last)
    return model


def _can_be_channels_last(model: nn.Module, device: torch.device) -> bool:
    """In that layout two backward passes crash: batch norm's on MPS, and a narrow, strided 1×1 convolution's."""
    convolutions = [layer for layer in model.modules() if isinstance(layer, nn.Conv2d)]
    shortcuts = [layer for layer in convolutions if layer.kernel_size == (1, 1) and layer.stride != (1, 1)]
    is_narrow = any(layer.in_channels < WIDEST_REGISTER for layer in shortcuts)
    return getattr(model, "channels_last", True) and device.type != "mps" and not is_narrow


@cache
def gains_from_compiling(device: torch.device) -> bool:
    """Only a recent GPU does, and only with Triton and a C compiler. A trial shows at once if they are there."""
    if device.type != "cuda" or half_precision(device) != torch.bfloat16:
        return False
    try:
        torch.compile(lambda x: x.sin() + 1)(torch.ones(8, device=device))
    except Exception:  # each part that may be missing raises an error of its own
        return False
    return True


def sent(tensor: Tensor, device: torch.device) -> Tensor:
    """The host's tensor on a device. The host does not wait for a GPU, so it prepares the next batch meanwhile."""
    pins = tensor.is_cpu and device.type == "cuda"
    return tensor.pin_memory().to(device, non_blocking=True) if pins else tensor.to(device)
