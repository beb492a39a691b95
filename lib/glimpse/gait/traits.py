"""Stride, stoop and arm swing, read off a cycle of silhouettes. The paper holds that one image foretells them.

A cycle is (T, 64, 64), of uint8 or from 0 to 1, and faces left. Lengths are in pixels, of a walker who is 64 tall.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from glimpse.arrays import Array
from glimpse.gait.silhouettes.normalising import SIZE
from glimpse.metrics import RESAMPLES, Estimate, estimate

HEAD = slice(0, 10)  # rows
HIPS = slice(26, 34)
HANDS = slice(20, 36)
FEET = slice(52, 64)
EXTREMES = 5  # of the widest or narrowest frames are averaged, which is finer than a pixel


def as_body(cycle: Array) -> Array:
    """Which pixels are the walker. Of a drawing, they are those that are nearer to white than to black."""
    body: Array = cycle > (127 if cycle.dtype == np.uint8 else 0.5)
    return body


def edges(cycle: Array, rows: slice) -> tuple[Array, Array]:
    """Each frame's first column of the walker within these rows, and the column after their last: two of (T,)."""
    filled = as_body(cycle[:, rows]).any(axis=1)  # (T, 64)
    front = filled.argmax(axis=1)
    back = SIZE - filled[:, ::-1].argmax(axis=1)
    return front, np.where(filled.any(axis=1), back, front)


def widths(cycle: Array, rows: slice) -> Array:
    """How wide the walker is within these rows, in each frame, from the narrowest to the widest: (T,)."""
    front, back = edges(cycle, rows)
    return np.sort(back - front)


def centre(cycle: Array, rows: slice) -> tuple[float, float]:
    """The walker's mean column and row within these rows, over all frames; their middle if no one is there."""
    _, row, column = np.nonzero(as_body(cycle[:, rows]))
    if not len(row):
        return (SIZE - 1) / 2, (rows.start + rows.stop - 1) / 2
    return float(column.mean()), rows.start + float(row.mean())


def stride(cycle: Array) -> float:
    """From the front toe to the back heel, when the feet are furthest apart."""
    return float(widths(cycle, FEET)[-EXTREMES:].mean())


def stoop(cycle: Array) -> float:
    """How far the line from the hips to the head leans forward, in degrees."""
    head_column, head_row = centre(cycle, HEAD)
    hip_column, hip_row = centre(cycle, HIPS)
    return float(np.degrees(np.arctan2(hip_column - head_column, hip_row - head_row)))


def arm_swing(cycle: Array) -> float:
    """How much wider the walker is with their hands out than with them at their sides.

    It is only the swing that shows beyond the body, so a stoop moves it too: by about a pixel for six degrees.
    """
    across = widths(cycle, HANDS)
    return float(across[-EXTREMES:].mean() - across[:EXTREMES].mean())


TRAITS = {"stride": stride, "stoop": stoop, "arm swing": arm_swing}
UNITS = {"stride": "pixels", "stoop": "degrees", "arm swing": "pixels"}


def measure(cycles: Iterable[Array]) -> pd.DataFrame:
    """A row for each cycle, and a column for each trait."""
    return pd.DataFrame([{name: trait(cycle) for name, trait in TRAITS.items()} for cycle in cycles])


def correlation(drawn: Array, true: Array) -> Estimate:
    """Pearson's r of one trait, given a value of each for each subject, with an interval from resampling them.

    What is the same for everyone, as the mean cycle is, follows nothing: its correlation is 0.
    """
    count = len(true)
    resamples = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    chosen = np.vstack([np.arange(count), resamples])
    return estimate((_standardised(drawn, chosen) * _standardised(true, chosen)).mean(axis=1))


def _standardised(values: Array, chosen: Array) -> Array:
    """Each row of chosen values, at mean 0 and standard deviation 1; all 0 where they do not vary."""
    rows = np.asarray(values, float)[chosen]
    varies = np.ptp(rows, axis=1, keepdims=True) > 0
    spread = np.where(varies, rows.std(axis=1, keepdims=True), np.inf)
    standardised: Array = (rows - rows.mean(axis=1, keepdims=True)) / spread
    return standardised
