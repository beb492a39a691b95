"""From distance matrices to rank-1, EER, their curves and their intervals.

A distance that is not finite means that the pair could not be scored. A genuine pair like that is a miss.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from glimpse.arrays import Array
from glimpse.errors import GlimpseError

RESAMPLES = 1000
MOST_RANKS = 100
THRESHOLDS = 100  # at which each subject's errors are counted, for the intervals
FAR_GRID = np.logspace(-4, 0, 81)


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def bars(self) -> list[list[float]]:
        """How far the interval reaches below and above the value, as matplotlib's `errorbar` takes it."""
        return [[max(self.value - self.low, 0)], [max(self.high - self.value, 0)]]

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


@dataclass(frozen=True)
class Scores:
    """How well one method recognises, in percent. Along the first axis: the measurement, then each resample of it.

    The resamples depend only on the numbers of subjects and draws, so two methods' are paired.
    """

    cmc: Array  # (1 + RESAMPLES, ranks)
    gar: Array  # (1 + RESAMPLES, len(FAR_GRID))
    eers: Array  # (1 + RESAMPLES,)

    @property
    def rank1(self) -> Estimate:
        return estimate(self.cmc[:, 0])

    @property
    def eer(self) -> Estimate:
        return estimate(self.eers)


def estimate(resampled: Array) -> Estimate:
    """From a measurement followed by its resamples."""
    low, high = np.percentile(resampled[1:], [2.5, 97.5])
    return Estimate(float(resampled[0]), float(low), float(high))


def mean_over_subjects(values: Array, subjects: Array) -> Estimate:
    """The mean of one value per sample, with an interval from resampling the subjects."""
    return estimate(resampled_mean(values, subjects))


def resampled_mean(values: Array, subjects: Array) -> Array:
    """The mean of one value per sample, and then that of each resample of the subjects."""
    _, owner = np.unique(subjects, return_inverse=True)
    weights = _resample(int(owner.max()) + 1, seed=0)
    return np.asarray(weights @ np.bincount(owner, values) / (weights @ np.bincount(owner)))


def hits_by_rank(distances: Array, genuine: Array, ranks: int) -> Array:
    """Whether each probe's person is among its 1, 2, … nearest: (P, G) -> (P, ranks).

    A tie counts as the chance that breaking it at random would succeed, so the gallery's order never matters.
    """
    own = np.where(genuine, distances, np.inf).min(axis=1, keepdims=True)
    nearer = (distances < own).sum(axis=1, keepdims=True)
    tied = distances == own
    mine = (tied & genuine).sum(axis=1, keepdims=True)
    others = (tied & ~genuine).sum(axis=1, keepdims=True)
    place = np.arange(ranks) - nearer  # within the tie
    stranger_next = np.where(place < 0, 1, (others - place).clip(0) / (others + mine - place).clip(1))
    return np.where(np.isfinite(own), 1 - stranger_next.cumprod(axis=1), 0)


def roc(genuine: Array, imposter: Array) -> tuple[Array, Array]:
    """The corners of the curve of genuine against false acceptance, as (FAR, GAR) from 0 to 1."""
    genuine, imposter = np.sort(genuine), np.sort(imposter)
    thresholds = np.unique(genuine[np.isfinite(genuine)])
    far, gar = (
        np.column_stack([scores.searchsorted(thresholds, "left"), scores.searchsorted(thresholds, "right")]).ravel()
        / len(scores)
        for scores in (imposter, genuine)
    )
    return np.r_[0, far, 1], np.r_[0, gar, np.isfinite(genuine).mean()]


def equal_error_rate(far: Array, gar: Array) -> float:
    """Where false acceptance meets false rejection, on the straight line between two corners."""
    return float(np.interp(1, far + gar, far))


def score(
    draws: Iterable[Array], probe_subjects: Array, gallery_subjects: Array, shares: Array | None = None
) -> Scores:
    """Score one (P, G) distance matrix for each draw of frames, and average.

    Intervals come from resampling the draws and the probes' subjects; the gallery stays as it is. Draws that are
    not independent need their own `shares` of each resample: (1 + RESAMPLES, draws).
    """
    genuine = probe_subjects[:, None] == gallery_subjects
    if genuine.all() or not genuine.any():
        raise GlimpseError("scoring needs both genuine and imposter pairs: at least two people, in probes and gallery")
    _, owner = np.unique(probe_subjects, return_inverse=True)
    weights = _resample(int(owner.max()) + 1, seed=0)[:, owner]  # (1 + RESAMPLES, P)
    each = [_score_draw(np.where(np.isfinite(distances), distances, np.inf), genuine, weights) for distances in draws]
    share = _resample(len(each), seed=1) / len(each) if shares is None else shares
    return Scores(*(100 * np.einsum("rd,dr...->r...", share, np.stack(part)) for part in zip(*each, strict=True)))


def shares_of_pairs(count: int) -> Array:
    """For every ordered pair of so many things, its share when the things are resampled: (1 + RESAMPLES, pairs)."""
    drawn = np.random.default_rng(1).multinomial(count, np.full(count, 1 / count), 4 * RESAMPLES)
    taken = np.vstack([np.ones(count), drawn[drawn.max(axis=1) < count][:RESAMPLES]])  # one thing makes no pair
    pairs = (taken[:, :, None] * taken[:, None])[:, ~np.eye(count, dtype=bool)]
    return np.asarray(pairs / pairs.sum(axis=1, keepdims=True))


def rank1_resamples(draws: Iterable[Array], probe_subjects: Array, gallery_subjects: Array, shares: Array) -> Array:
    """The first column of `score`'s CMC, which is far quicker alone."""
    genuine = probe_subjects[:, None] == gallery_subjects
    _, owner = np.unique(probe_subjects, return_inverse=True)
    weights = _resample(int(owner.max()) + 1, seed=0)[:, owner]
    hits = np.hstack([hits_by_rank(distances, genuine, 1) for distances in draws])
    return np.asarray(100 * (shares * (weights @ hits)).sum(axis=1) / weights.sum(axis=1))


def _score_draw(distances: Array, genuine: Array, weights: Array) -> tuple[Array, Array, Array]:
    hits = hits_by_rank(distances, genuine, min(distances.shape[1], MOST_RANKS))
    cmc = weights @ hits / weights.sum(axis=1, keepdims=True)

    unenrolled = ~genuine.any(axis=1)  # such a probe has one genuine attempt, which fails
    imposter = ~genuine & np.isfinite(distances)
    if not imposter.any():
        raise GlimpseError("no pair of different people could be scored")
    genuine_scores = np.r_[distances[genuine], np.full(unenrolled.sum(), np.inf)]
    curves = [roc(genuine_scores, distances[imposter])]

    # Each resample's curve, from each probe's counts just below and at some of the genuine distances.
    levels = np.unique(np.quantile(genuine_scores, np.linspace(0, 1, THRESHOLDS), method="nearest"))
    levels = levels[np.isfinite(levels)].astype(distances.dtype)
    levels = np.r_[-np.inf, np.column_stack([np.nextafter(levels, -np.inf), levels]).ravel(), np.finfo(float).max]
    rates = []
    for pairs, attempts in ((imposter, imposter.sum(axis=1)), (genuine, genuine.sum(axis=1) + unenrolled)):
        counts = [np.sort(row[mine]).searchsorted(levels, "right") for row, mine in zip(distances, pairs, strict=True)]
        rates.append(weights[1:] @ np.array(counts, float) / (weights[1:] @ attempts).clip(1)[:, None])
    curves += zip(*rates, strict=True)
    gars = [np.interp(FAR_GRID, far, gar) for far, gar in curves]
    return cmc, np.array(gars), np.array([equal_error_rate(far, gar) for far, gar in curves])


def _resample(count: int, seed: int) -> Array:
    """How often each of `count` things is taken: once each, then in each bootstrap resample. (1 + RESAMPLES, count)"""
    drawn = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.vstack([np.ones(count), drawn])
