"""From a mask to the paper's input: height normalisation and registration by centre of gravity (Section 3.1)."""

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError

SIZE = 64
CYCLE_FRAMES = 25  # the paper's M
LEAST_HEIGHT = 16  # pixels; anything shorter is a speck, not a person
OVERSHOOT = 0.25  # of white; interpolation and noise go a little past black and white
FAINTEST = 0.25  # of white; a silhouette that is nowhere brighter is on some other scale
ABSENT = "no one in it: no walker was found"
AT_THE_SIDE = "the walker is cut off by the side of the picture"


def normalise(mask: Pixels) -> Pixels:
    """Scale the person to the full height of a 64×64 image, with their centre of gravity on its middle column."""
    rows = np.flatnonzero((mask > 127).any(axis=1))
    if len(mask) == SIZE and rows[-1] - rows[0] >= SIZE - 3:
        scaled = mask  # cropped already, and its grey edges say where the outline ran between pixels
    else:
        body = np.where(mask[rows[0] : rows[-1] + 1] > 127, np.float32(255), np.float32(0))
        columns = np.flatnonzero(body.any(axis=0))
        body = body[:, columns[0] : columns[-1] + 1]
        width = max(round(body.shape[1] * SIZE / len(body)), 1)
        # Cubic, as in the field's published crops, so that models pass between theirs and ours.
        scaled = np.rint(cv2.resize(body, (width, SIZE), interpolation=cv2.INTER_CUBIC)).clip(0, 255).astype(np.uint8)
    start = round(centre_of_gravity(scaled) - (SIZE - 1) / 2)
    left, right = max(start, 0), min(start + SIZE, scaled.shape[1])
    silhouette = np.zeros((SIZE, SIZE), np.uint8)
    silhouette[:, left - start : right - start] = scaled[:, left:right]
    return silhouette


def checked(silhouettes: Array, axes: int = 3) -> Pixels:
    """Silhouettes as uint8 from 0 to 255, whether they came so, as booleans, or from 0 to 1."""
    silhouettes = np.asarray(silhouettes)
    if silhouettes.ndim != axes or silhouettes.shape[-2:] != (SIZE, SIZE) or not silhouettes.size:
        shape = "(B, T, 64, 64)" if axes == 4 else "(T, 64, 64)"
        raise GlimpseError(f"expected silhouettes of shape {shape}, not {silhouettes.shape}; see read_silhouettes")
    brightest = silhouettes.max(axis=(-2, -1)).astype(float)  # of each
    least, most = float(silhouettes.min()), float(brightest.max())
    white = 1 if most <= 1 + OVERSHOOT else 255
    if not -OVERSHOOT <= least / white <= most / white <= 1 + OVERSHOOT:
        raise GlimpseError(f"expected silhouettes from 0 to 255 or from 0 to 1, not from {least:g} to {most:g}")
    if len(faint := brightest[(brightest > 0) & (brightest < FAINTEST * white)]):
        raise GlimpseError(f"expected silhouettes from 0 to 255 or from 0 to 1, but one reaches only {faint[0]:g}")
    if silhouettes.dtype == np.uint8 and white == 255:
        return silhouettes
    scaled: Pixels = np.rint(silhouettes * (255 / white)).clip(0, 255).astype(np.uint8)
    return scaled


def centre_of_gravity(mask: Pixels) -> float:
    """The mean column of the person's pixels."""
    mass = mask.sum(axis=0, dtype=np.int64)
    return float(mass @ np.arange(len(mass)) / max(int(mass.sum()), 1))


def isolate_walker(mask: Pixels) -> Pixels:
    """The mask without its stray specks. A body is often in pieces, so those near it stay.

    Raises `GlimpseError` if no one is there, or if the picture's side cuts them off.
    """
    x, y, width, height = cv2.boundingRect(mask)
    box = np.s_[y : y + max(height, 1), x : x + max(width, 1)]  # most of a picture is empty
    _, labels, stats, _ = cv2.connectedComponentsWithStats((mask[box] > 127).astype(np.uint8))
    starts, areas = stats[1:, :2] + [x, y], stats[1:, 4]
    ends = starts + stats[1:, 2:4]
    if not len(areas):
        raise GlimpseError(ABSENT)
    kept: Array = np.arange(len(areas)) == areas.argmax()
    while True:
        (left, top), (right, bottom) = start, end = starts[kept].min(axis=0), ends[kept].max(axis=0)
        gaps = np.maximum(starts - end, start - ends).max(axis=1) / (bottom - top)
        limbs = ~kept & (gaps <= 0.35) & (areas >= 0.02 * areas[kept].sum())
        if not limbs.any():
            break
        kept |= limbs
    kept |= gaps <= 0.04  # crumbs count only if they touch the body's box, and do not enlarge it
    if bottom - top < LEAST_HEIGHT:
        raise GlimpseError(ABSENT)
    tight_crop = bottom - top >= 0.9 * max(mask.shape)
    if (left == 0 or right == mask.shape[1]) and not tight_crop:
        raise GlimpseError(AT_THE_SIDE)
    body = np.concatenate([[False], kept]).astype(np.uint8)[np.asarray(labels, np.int32)]
    isolated = np.zeros(mask.shape, np.uint8)
    isolated[box] = mask[box] * cv2.dilate(body, np.ones((3, 3), np.uint8))
    return isolated
