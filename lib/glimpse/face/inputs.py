"""Checking the arrays that the face methods are given, and feeding them to a device in batches."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.runtime import tuning
from glimpse.runtime.devices import choose_device

MOST_SCALE = 8
MOST_OUTPUT_PIXELS = 2**24  # of one image; 4096 × 4096
BATCH_PIXELS = 2**17  # few enough that a batch's working arrays stay in a processor's cache

type Device = torch.device | str | None


def grey(images: Array, shapes: dict[int, str]) -> Array:
    """float32 from 0 to 1, from that or from 8- or 16-bit pixels. `shapes` names the numbers of axes allowed."""
    try:
        images = np.asarray(images)
    except ValueError:
        raise GlimpseError("the images differ in size; crop or resize them to one size") from None
    if images.ndim not in shapes or not images.size or images.dtype.kind not in "buif":
        raise GlimpseError(f"expected grey images of shape {' or '.join(shapes.values())}, not {images.shape}")
    if images.ndim > 2 and images.shape[-1] in (3, 4) and min(images.shape[-3:-1]) > 4:
        raise GlimpseError(f"the shape {images.shape} looks like colour; pass grey images, or one channel at a time")
    if images.dtype in (np.uint8, np.uint16):
        return np.asarray(images / np.float32(np.iinfo(images.dtype).max))
    if not -0.5 <= images.min() <= images.max() <= 1.5:  # noise and interpolation overshoot a little
        raise GlimpseError(f"expected values from 0 to 1, or uint8, not from {images.min()} to {images.max()}")
    return np.array(images, np.float32, order="C")


def checked_scale(scale: float, images: Array) -> int:
    if scale not in range(1, MOST_SCALE + 1):
        raise GlimpseError(f"the scale is {scale}, and must be a whole number from 1 to {MOST_SCALE}")
    if images.shape[-2] * images.shape[-1] * scale**2 > MOST_OUTPUT_PIXELS:
        raise GlimpseError(f"too large: the result would be over {MOST_OUTPUT_PIXELS:,} pixels")
    return int(scale)


def on_device(images: Array, device: Device) -> Tensor:
    """Apple's MPS is passed over, since these methods have not been checked against its samplers."""
    chosen = choose_device(str(device) if device else None)
    tuning.keep_freed_memory()
    return torch.from_numpy(images).to("cpu" if chosen.type == "mps" else chosen)


def batches(images: Tensor, pixels_each: int) -> Iterator[slice]:
    return tuning.batches(len(images), BATCH_PIXELS * (64 if images.is_cuda else 1) // pixels_each)
