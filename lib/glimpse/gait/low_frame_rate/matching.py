"""Closed curves: interpolating round them, and comparing two that may start at different phases."""

import numpy as np
from scipy.interpolate import CubicSpline

from glimpse.arrays import Array
from glimpse.gait.models import l2_distances
from glimpse.gait.silhouettes.cycles import shift_differences


def periodic_spline(knots: int) -> CubicSpline:
    """At any phases from 0 to 1, the part that each of some evenly spaced knots has in the curve: (phases, knots)."""
    closed = np.eye(knots)[[*range(knots), 0]]
    return CubicSpline(np.linspace(0, 1, knots + 1), closed, bc_type="periodic")


def energy_distances(probes: Array, gallery: Array) -> Array:
    """The distance between the cycles' means, their energy images: (P, M, ...), (G, M, ...) -> (P, G).

    A frame that is rebuilt at a slightly wrong phase is far from the true one, but the mean hardly changes.
    """
    a = probes.mean(axis=1, dtype=np.float32)
    b = gallery.mean(axis=1, dtype=np.float32)
    return l2_distances(a.reshape(len(a), -1), b.reshape(len(b), -1))


def aligned(cycle: Array, truth: Array) -> Array:
    """The cycle, started at the frame that makes it differ least from the truth. Both run from 0 to 1."""
    return np.roll(cycle, -int(shift_differences(255 * cycle, 255 * truth).argmin()), axis=0)
