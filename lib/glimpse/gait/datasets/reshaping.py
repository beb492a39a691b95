"""New people out of a few real ones: all the frames of each are bent and stretched in one way.

A network soon knows two dozen people by heart, and then learns no more from them. Reshaped, they are strangers every
time, and their frames still vary as real frames do.
"""

from dataclasses import replace

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.gait.datasets.sampling import Batch
from glimpse.gait.silhouettes.normalising import SIZE

FINE = 2 * SIZE  # the outline is redrawn this fine, so that its edge comes out as sharp as a real one
PLACES = np.linspace(-1, 1, 2 * FINE + 1)[1::2]  # of its pixels' centres, from one side of the picture to the other
PIXEL = 2 / SIZE


def reshaped(batch: Batch, rng: np.random.Generator) -> Batch:
    """Each subject's silhouettes and cycles, given another posture, girth and proportions."""
    silhouettes = batch.silhouettes.copy()
    cycles = batch.cycles.copy()
    for subject in np.unique(batch.subjects):
        columns, rows = _random_warp(rng)
        for sample in np.flatnonzero(batch.subjects == subject):
            for frame in silhouettes[sample]:
                shift = np.float32(rng.uniform(-0.5, 0.5))  # or where edges fall between pixels gives the subject away
                frame[:] = _redrawn(frame, columns + shift, rows)
            for frame in cycles[sample]:
                frame[:] = _redrawn(frame, columns, rows)
    return replace(batch, silhouettes=silhouettes, cycles=cycles)


def _random_warp(rng: np.random.Generator) -> tuple[Array, Array]:
    """The column and the row of the old silhouette that each fine pixel is taken from: two of (FINE, FINE)."""
    lean = 0.6 * PIXEL * _curve(5, rng)
    girth = np.exp(0.06 * _curve(6, rng))
    rise = 0.6 * PIXEL * _curve(4, rng) * (1 - PLACES**8)  # the crown and the soles stay where they are
    across = np.outer(girth, PLACES) + lean[:, None]
    down = np.outer(PLACES + rise, np.ones(FINE))
    columns, rows = ((np.stack([across, down]) + 1) / PIXEL - 0.5).astype(np.float32)
    return columns, rows


def _curve(knots: int, rng: np.random.Generator) -> Array:
    """A random value for each fine row, which changes slowly from the head down."""
    curve: Array = np.interp(PLACES, np.linspace(-1, 1, knots), rng.standard_normal(knots))
    return curve


def _redrawn(frame: Pixels, columns: Array, rows: Array) -> Array:
    fine = cv2.remap(frame, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(np.uint8(255) * (fine > 127), (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)
