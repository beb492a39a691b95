"""Periodic temporal super-resolution, TSR, after Akae, Makihara and Yagi (IJCB 2011).

Frames from different cycles fall at different phases, so together they outline one cycle: a closed curve y in the
eigenspace. The curve, each frame's phase s and the period P should make this small:

    Σ ‖y(sᵢ) − yᵢ‖²  +  smoothness × ∫ ‖y″‖²  +  steadiness × Σ (sᵢ₊₁ − sᵢ − Δtᵢ / P)²
"""

from dataclasses import dataclass

import numpy as np

from glimpse.arrays import Array
from glimpse.gait.low_frame_rate.eigenspace import PHASES, Eigenspace
from glimpse.gait.low_frame_rate.matching import cycle_distances, periodic_spline
from glimpse.gait.protocols import Clips
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES

PERIODS = np.linspace(0.8, 1.3, 101)  # seconds
USUAL_PERIOD, PERIOD_SPREAD = 1.01, 0.06  # people take 119 ± 7 steps a minute
PERIOD_COST = 10.0  # of one such spread, in the units of the first term
ROUNDS = 2


@dataclass(frozen=True)
class TSR:
    space: Eigenspace
    smoothness: float = 1e-4
    steadiness: float = 1e4

    def __call__(self, probes: Clips, gallery: Clips) -> Array:
        return cycle_distances(self.cycles(probes), self.cycles(gallery))

    def cycles(self, clips: Clips) -> Array:
        """Each walk's curve at 25 phases: (N, 25, D)."""
        points = self.space.points(clips.silhouettes)
        seconds = clips.seconds - clips.seconds[:, :1]
        misfit = misfits(points, self.space.exemplars.mean(axis=0))
        advances = np.diff(seconds) / best_periods(misfit, seconds)[:, None]
        curves = self.fit_curves(points, best_phases(misfit, advances, self.steadiness))
        for _ in range(ROUNDS - 1):
            phases = best_phases(misfits(points, curves), advances, self.steadiness)
            curves = self.fit_curves(points, phases)
        return curves[:, :: PHASES // CYCLE_FRAMES]

    def fit_curves(self, points: Array, phases: Array) -> Array:
        """(N, T, D), (N, T) -> (N, PHASES, D)"""
        curves: Array = spline_weights(phases, self.smoothness) @ points
        return curves


def misfits(points: Array, curves: Array) -> Array:
    """The first term, for each frame at each phase: (N, T, D), (..., PHASES, D) -> (N, T, PHASES)."""
    lengths = np.square(points).sum(axis=-1)[..., None] + np.square(curves).sum(axis=-1)[..., None, :]
    squares: Array = lengths - 2 * points @ curves.mT
    return squares


def best_periods(misfit: Array, seconds: Array) -> Array:
    """The period at which a perfectly steady walk, from any first phase, fits best: (N,)."""
    walks, frames = np.ogrid[: len(misfit), : misfit.shape[1]]
    from_each = np.lib.stride_tricks.sliding_window_view(np.tile(misfit, 2), PHASES, axis=2)
    steady = (np.rint(seconds / period * PHASES).astype(int) % PHASES for period in PERIODS)
    costs = np.stack([from_each[walks, frames, phases].sum(axis=1).min(axis=1) for phases in steady], axis=1)
    periods: Array = PERIODS[(costs + PERIOD_COST * ((PERIODS - USUAL_PERIOD) / PERIOD_SPREAD) ** 2).argmin(axis=1)]
    return periods


def best_phases(misfit: Array, advances: Array, steadiness: float) -> Array:
    """With the curve fixed, by dynamic programming. `advances` (N, T − 1) are Δt / P. Returns indices (N, T)."""
    grid = np.arange(PHASES)
    costs, came_from = misfit[:, 0], []
    for frame, advance in enumerate(advances.T, 1):
        slips = (grid / PHASES - advance[:, None] + 0.5) % 1 - 0.5  # (N, each size of step)
        ways = costs[:, None] + (steadiness * slips**2).astype(np.float32)[:, grid[:, None] - grid]  # (N, to, from)
        came_from.append(ways.argmin(axis=2))
        costs = ways.min(axis=2) + misfit[:, frame]
    path = [costs.argmin(axis=1)]
    for choices in reversed(came_from):
        path.append(choices[np.arange(len(costs)), path[-1]])
    return np.stack(path[::-1], axis=1)


def spline_weights(phases: Array, smoothness: float, pull: float = 0.0) -> Array:
    """With the phases fixed, the best periodic cubic spline is a weighted sum of the frames: (N, PHASES, T).

    `pull` adds that times ∫ ‖y‖² to the energy.
    """
    spline = periodic_spline(knots=CYCLE_FRAMES)
    grid = np.arange(PHASES) / PHASES
    basis = spline(grid)  # (PHASES, knots)
    bends = spline(grid, 2)  # its second derivative
    penalty = (smoothness * bends.T @ bends + pull * basis.T @ basis) / PHASES
    seen = basis[phases]
    weights: Array = (basis @ np.linalg.solve(seen.mT @ seen + penalty, seen.mT)).astype(np.float32)
    return weights
