"""Checking the arrays that the face methods are given, and feeding them to a device in batches."""

import os
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.face.colour import brightness, looks_like_colour
from glimpse.runtime import tuning
from glimpse.runtime.devices import choose_device

MOST_SCALE = 8
MOST_OUTPUT_PIXELS = 2**24  # of one image; 4096 × 4096
BATCH_PIXELS = 2**17  # few enough that a batch's working arrays stay in a processor's cache

type Device = torch.device | str | None


def grey_and_colour(images: Array, shapes: dict[int, str]) -> tuple[Array, Array | None]:
    """Their brightness; and if they are in colour, the images themselves. Both are float32 from 0 to 1.

    `shapes` names the numbers of axes that are allowed, besides that of colour.
    """
    if isinstance(images, str | os.PathLike):
        raise GlimpseError(f"{images}: expected an array of pixels, not a path; `glimpse upscale` takes files")
    try:
        images = np.asarray(images)
    except ValueError:
        raise GlimpseError("the images differ in size; crop or resize them to one size") from None
    in_colour = looks_like_colour(images)
    if images.ndim - in_colour not in shapes or not images.size or images.dtype.kind not in "buif":
        wanted = " or ".join(shapes.values())
        raise GlimpseError(f"expected grey images of shape {wanted}, or colour along one more axis, not {images.shape}")
    images = _from_0_to_1(images)
    return (brightness(images), images) if in_colour else (images, None)


def _from_0_to_1(images: Array) -> Array:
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
