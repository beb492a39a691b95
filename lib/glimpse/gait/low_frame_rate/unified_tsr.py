"""Unified TSR, after Akae, Mansur, Makihara and Yagi (CVPR 2012): TSR that also learns from other people.

When a camera's interval is nearly the period, every frame shows the same pose and TSR has nothing to join. So the
energy gains a term, pull × ∫ ‖y − ŷ‖², where ŷ is the mixture of training subjects' cycles that best fits the frames.
"""

from dataclasses import dataclass

import numpy as np

from glimpse.arrays import Array
from glimpse.gait.low_frame_rate.tsr import TSR, spline_weights


@dataclass(frozen=True)
class UnifiedTSR(TSR):
    pull: float = 3.0
    caution: float = 300.0  # how strongly the mixture is drawn to the mean cycle

    def fit_curves(self, points: Array, phases: Array) -> Array:
        """The frames correct the estimate near their own phases; far from them, it stands."""
        estimates = self.estimate(points, phases)
        residuals = points - np.take_along_axis(estimates, phases[..., None], axis=1)
        curves: Array = estimates + spline_weights(phases, self.smoothness, self.pull) @ residuals
        return curves

    def estimate(self, points: Array, phases: Array) -> Array:
        """ŷ, by ridge regression of the frames on the exemplars at the same phases: (N, PHASES, D)."""
        mean = self.space.exemplars.mean(axis=0)
        traits = (self.space.exemplars - mean).swapaxes(0, 1)  # (PHASES, K, D)
        alike, count = traits @ traits.mT, traits.shape[1]
        visits = (phases[..., None] == np.arange(len(mean))).astype(np.float32)  # (N, T, PHASES)
        normal = np.tensordot(visits.sum(axis=1), alike, 1) + np.float32(self.caution) * np.eye(count, dtype=np.float32)
        target = np.tensordot(visits.mT @ (points - mean[phases]), traits, ((1, 2), (0, 2)))
        estimates: Array = mean + np.tensordot(np.linalg.solve(normal, target[..., None])[..., 0], traits, (1, 1))
        return estimates
