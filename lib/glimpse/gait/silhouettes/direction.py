"""Which way a walker faces. Every silhouette is mirrored, if need be, to face left."""

from functools import cache
from pathlib import Path

import numpy as np

from glimpse.arrays import Array, Pixels

FACING_FILE = Path(__file__).with_name("facing.npy")  # made by tools/make_facing.py
LEAST_TRAVEL = 0.5  # body heights


def asymmetry(silhouettes: Pixels) -> Array:
    """The left half less the mirrored right half, which changes sign with the direction: (T, 64, 64) -> (T, 2048)."""
    difference = silhouettes[..., :32].astype(np.float32) - silhouettes[..., :31:-1]
    return difference.reshape(len(silhouettes), -1) / 255


def faces_left(silhouettes: Pixels, travel: float = 0.0) -> bool:
    """Decided by `travel`, the body heights moved to the right, or by the body's shape if it hardly moved."""
    if abs(travel) >= LEAST_TRAVEL:
        return travel < 0
    return bool((asymmetry(silhouettes) @ _template()).sum() >= 0)


@cache
def _template() -> Array:
    template: Array = np.load(FACING_FILE)
    return template
