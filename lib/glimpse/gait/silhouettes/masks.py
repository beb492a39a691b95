"""Mask files, however they were saved, as 0 for background and 255 for the person."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError

MOST_GREY = 0.3  # the share of an image that may be neither background nor person
MOST_PICKLE_BYTES = 2**30


def to_mask(image: Array) -> Pixels:
    """How unlike the background each pixel is. The background is what most of the border shows, in any colour."""
    if image.ndim == 3 and image[..., 3].min() < image[..., 3].max():
        image = image * (image[..., 3:] / np.float32(255))  # whatever colour is transparent does not show
    border = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    background = np.sort(border, axis=0)[len(border) // 2]
    if image.dtype == np.uint8 and image.ndim == 2 and background == 0 and image.max() == 255:
        mask = image
    else:
        unlike = np.abs(image.astype(np.float32) - np.float32(background))
        unlike = unlike.max(axis=2) if unlike.ndim == 3 else unlike
        mask = np.rint(unlike * (255 / (unlike.max() or 1))).astype(np.uint8)
    if np.count_nonzero((mask > 25) & (mask < 230)) > MOST_GREY * mask.size:
        raise GlimpseError("a photograph, not a two-tone mask")
    return mask


def read_pickled_walk(path: Path) -> Array:
    """One of OpenGait's pickles: an array of (T, H, W). Nothing but an array can come out of it."""
    if path.stat().st_size > MOST_PICKLE_BYTES:
        raise GlimpseError(f"too large: over {MOST_PICKLE_BYTES:,} bytes")
    try:
        with path.open("rb") as file:
            frames = _ArrayUnpickler(file).load()
    except Exception as error:  # unpickling damaged bytes can raise anything
        raise GlimpseError(f"not a pickled array: {error}") from None
    if not isinstance(frames, np.ndarray) or frames.ndim != 3 or frames.dtype.kind not in "buif" or not frames.size:
        raise GlimpseError("not a pickled array of frames × rows × columns")
    return frames


class _ArrayUnpickler(pickle.Unpickler):
    ALLOWED = frozenset(
        {
            ("numpy", "dtype"),
            ("numpy", "ndarray"),
            ("numpy._core.multiarray", "_reconstruct"),
            ("numpy._core.numeric", "_frombuffer"),
            ("_codecs", "encode"),
        }
    )

    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy.core", "numpy._core")  # its name before NumPy 2
        if (module, name) not in self.ALLOWED:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}")
        return super().find_class(module, name)
