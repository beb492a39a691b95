"""Unified TSR, after Akae, Mansur, Makihara and Yagi (CVPR 2012): TSR that also learns from other people.

When a camera's interval is nearly the period, every frame shows the same pose and TSR has nothing to join. So the
curve becomes y = ŷ + r, where ŷ is the mixture of training subjects' cycles that best fits the frames. TSR's curve is
then fitted to what the mixture leaves unexplained, as the correction r.

That pulls r towards its own mean, and not towards zero. This is our choice: what no mixture explains, such as a hat, is
there at every phase.
"""

from dataclasses import dataclass

import numpy as np

from glimpse.arrays import Array
from glimpse.gait.low_frame_rate.tsr import TSR


@dataclass(frozen=True)
class UnifiedTSR(TSR):
    pull: float = 30.0
    caution: float = 300.0  # how strongly the mixture is drawn to the mean cycle

    def fit_curves(self, points: Array, phases: Array) -> Array:
        """What the frames' residuals share corrects the whole estimate, and the rest corrects it near their phases."""
        estimates = self.estimate(points, phases)
        residuals = points - np.take_along_axis(estimates, phases[..., None], axis=1)
        curves: Array = estimates + super().fit_curves(residuals, phases)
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
