"""How many frames a gait cycle lasts, by normalised autocorrelation."""

import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError

CADENCE = (80, 160)  # steps a minute, slowest and fastest; people take 119 ± 7
LEAST_OVERLAP = 3  # frames that a lag must compare
LEAST_SECONDS = 0.7  # of a walk, which shows a whole step; OU-MVLP's shortest have 18 frames, at 25 a second


def autocorrelation(frames: Pixels, lags: int) -> Array:
    """How alike the walk's moving parts are to themselves 0, 1, … frames later, from −1 to 1."""
    moving = frames.reshape(len(frames), -1).astype(np.float32)
    moving -= moving.mean(axis=0)
    energy = np.einsum("tp,tp->t", moving, moving)
    return np.array(
        [
            np.vdot(moving[lag:], moving[: len(moving) - lag])
            / max(np.sqrt(energy[lag:].sum()) * np.sqrt(energy[: len(moving) - lag].sum()), 1e-6)
            for lag in range(min(lags, len(frames) - LEAST_OVERLAP + 1))
        ]
    )


def find_period(frames: Pixels, fps: float) -> float:
    """The length of a cycle (two steps), to a fraction of a frame.

    From the side both steps look alike, so the highest peak may be at any whole number of steps. Only one step
    fits the range of human cadence; its double is then refined on the cycle's own peak, if the walk is that long.
    """
    slowest, fastest = CADENCE
    longest, shortest = 60 * fps / slowest, 60 * fps / fastest  # frames in a step
    scores = autocorrelation(frames, int(2.3 * longest) + 2)
    step = _peak(scores, shortest, longest)
    if step:
        period = _peak(scores, 1.8 * step, 2.2 * step) or 2 * step
    else:  # a limp, or a hole in the mask, can make the two steps unlike
        period = _peak(scores, 2 * shortest, 2 * longest) or 0.0
    if not period and len(scores) > longest:
        raise GlimpseError(f"no rhythm of {slowest} to {fastest} steps a minute at {fps:g} frames a second")
    if not period or len(frames) < LEAST_SECONDS * fps:
        raise GlimpseError("shorter than one gait cycle")
    return period


def _peak(scores: Array, low: float, high: float) -> float | None:
    """The highest positive local maximum between two lags, placed by a parabola through its neighbours."""
    lags = range(max(round(low), 1), min(round(high) + 1, len(scores) - 1))
    peaks = [lag for lag in lags if scores[lag] > max(scores[lag - 1], 0) and scores[lag] >= scores[lag + 1]]
    if not peaks:
        return None
    lag = max(peaks, key=lambda lag: scores[lag])
    before, top, after = scores[lag - 1 : lag + 2]
    return float(lag + (before - after) / (2 * (before - 2 * top + after)))
