"""Colour pictures. The eye finds detail in brightness, so that is restored, and the colours are only interpolated."""

import numpy as np
import torch

from glimpse.arrays import Array
from glimpse.face.numerics.resampling import interpolated

LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # the shares of red, green and blue in brightness (ITU-R BT.601)


def looks_like_colour(images: Array) -> bool:
    """RGB or RGBA along the last axis. A stack of grey images three or four pixels wide would look the same."""
    return images.ndim > 2 and images.shape[-1] in (3, 4) and min(images.shape[-3:-1]) > 4


def brightness(images: Array) -> Array:
    """(..., H, W, C) -> (..., H, W)"""
    luma: Array = images[..., :3] @ LUMA
    return luma


def bicubic(images: Array, scale: int, offset: float = 0.0) -> Array:
    """Each channel interpolated, from 0 to 1: (..., h, w, C) -> (..., H, W, C)."""
    channels = np.moveaxis(images, -1, -3)
    planes = torch.from_numpy(channels.reshape(-1, *channels.shape[-2:]).copy())
    large = interpolated(planes, scale, offset / scale).clamp(0, 1).numpy()
    return np.moveaxis(large.reshape(*channels.shape[:-2], *large.shape[1:]), -3, -1)


def recoloured(sharp: Array, small: Array, offset: float = 0.0) -> Array:
    """A restored brightness (..., H, W), in the colours of the small picture (..., h, w, C) that it was made from."""
    large = bicubic(small, sharp.shape[-1] // small.shape[-2], offset)
    large[..., :3] += (sharp - brightness(large))[..., None]
    return np.ascontiguousarray(large.clip(0, 1))
