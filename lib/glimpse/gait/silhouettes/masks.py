"""Mask files, however they were saved, as 0 for background and 255 for the person."""

import pickle
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError

MOST_GREY = 0.3  # the share of an image that may be neither background nor person
MOST_SOFT = 0.1  # the share of a mask's person that may be grey, besides their outline
FULL_CONTRAST = 200  # grey levels, of white on black
AVERAGE = "an average of silhouettes, such as a gait energy image; it needs the masks themselves"
MOST_PICKLE_BYTES = 2**30


def to_mask(image: Array) -> Pixels:
    """Raises `GlimpseError` if the image is far from two tones."""
    mask, _ = _unlike_the_background(image)
    if greys := np.count_nonzero(_is_grey(mask)):
        if _is_an_average(mask):
            raise GlimpseError(AVERAGE)
        if greys > MOST_GREY * mask.size:
            raise GlimpseError("a photograph, not a two-tone mask")
    return mask


def is_photograph(image: Array) -> bool:
    """Someone dark before a plain wall is nearly two tones. But a mask's background is flat, and only its edge grey."""
    mask, contrast = _unlike_the_background(image[:: len(image) // 1000 + 1, :: len(image) // 1000 + 1])
    if np.mean(_is_grey(mask)) > MOST_GREY or (contrast < FULL_CONTRAST and np.mean(mask > 0) > 0.5):
        return not _is_an_average(mask)
    return _soft_share(mask) > MOST_SOFT and not _is_an_average(mask)


def _unlike_the_background(image: Array) -> tuple[Pixels, float]:
    """From 0 to 255, and the contrast that 255 stands for. The background is what most of the border shows."""
    if image.shape[2:] == (4,) and image[..., 3].min() < image[..., 3].max():
        image = image * (image[..., 3:] / np.float32(255))  # whatever colour is transparent does not show
    border = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    background = np.sort(border, axis=0)[len(border) // 2]
    if image.dtype == np.uint8 and image.ndim == 2 and background == 0 and image.max() == 255:
        return image, 255
    unlike = np.abs(image.astype(np.float32) - np.float32(background))
    unlike = unlike.max(axis=2) if unlike.ndim == 3 else unlike
    return np.rint(unlike * (255 / (unlike.max() or 1))).astype(np.uint8), float(unlike.max())


def _is_grey(mask: Pixels) -> Array:
    return (mask > 25) & (mask < 230)


def _soft_share(mask: Pixels, rows: slice = slice(None)) -> float:
    """How much of the person, or of some of their rows, is grey in patches too broad to be an outline."""
    x, y, width, height = cv2.boundingRect((mask > 25).astype(np.uint8))
    person = mask[y : y + height, x : x + width][rows]
    if not person.size:
        return 0.0
    brush = np.ones([max(round(height / 20), 3)] * 2, np.uint8)
    soft = cv2.morphologyEx(_is_grey(person).astype(np.uint8), cv2.MORPH_OPEN, brush, borderValue=(0,))
    return int(soft.sum()) / max(int(np.sum(person > 25)), 1)


def _is_an_average(mask: Pixels) -> bool:
    """On a flat background, the trunk is in every frame and so white, and the legs are a grey fan."""
    height = cv2.boundingRect((mask > 25).astype(np.uint8))[3]
    if _soft_share(mask, slice(height * 7 // 10, None)) < 0.6:
        return False
    return bool(np.mean(mask <= 2) > 0.4 and _soft_share(mask, slice(height // 5, height // 2)) < 0.5)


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
