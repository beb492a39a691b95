"""The kinds of NumPy array that pass between modules, and comparing arrays that were computed on two machines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Pixels = NDArray[np.uint8]  # 0 to 255; in a silhouette, 255 is the person


def sketch(values: Array, length: int = 8) -> list[float]:
    """A few random projections of an array. Two arrays' sketches differ by about the share by which they do."""
    flat = np.asarray(values, np.float32).ravel()
    rng = np.random.default_rng(0)
    projections = (flat @ (rng.random(len(flat), np.float32) - 0.5) for _ in range(length))
    return [float(f"{projection:.5g}") for projection in projections]


def differs(measured: Sequence[float], recorded: Sequence[float], tolerance: float) -> bool:
    """Whether two lists of numbers are further apart than a share of the recorded one's length."""
    if len(measured) != len(recorded):
        return True
    return not np.linalg.norm(np.subtract(measured, recorded)) <= tolerance * np.linalg.norm(recorded)
