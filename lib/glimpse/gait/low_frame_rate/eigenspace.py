"""A silhouette as a point in a space of few dimensions, and the training subjects' cycles as closed curves in it."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.signal import resample

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES, SIZE

PHASES = 2 * CYCLE_FRAMES  # at which a curve is held
MOST_WALKS = 200


@dataclass(frozen=True)
class Eigenspace:
    mean: Array  # (4096,)
    axes: Array  # (4096, D), orthonormal
    exemplars: Array  # (K, PHASES, D): the cycles of K training walks, all starting at the same phase

    @classmethod
    def of(cls, dataset: Dataset, dimensions: int = 200) -> "Eigenspace":
        """The principal components of the training walks' cycles."""
        walks = dataset.with_cycles("train").index
        if len(walks) < 2:
            raise GlimpseError(f"{dataset.name}: too few training walks with a whole gait cycle to learn from")
        chosen = walks[:: -(-len(walks) // MOST_WALKS)]
        images = torch.from_numpy(dataset.cycles[chosen].reshape(-1, SIZE**2) / np.float32(255))
        mean = images.mean(dim=0)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            axes = torch.pca_lowrank(images, min(dimensions, len(images) - 1), niter=4)[2]
        cycles = ((images - mean) @ axes).view(len(chosen), CYCLE_FRAMES, -1).numpy()
        return cls(mean.numpy(), axes.numpy(), resample(cycles, PHASES, axis=1).astype(np.float32))

    def points(self, silhouettes: Pixels) -> Array:
        """(..., 64, 64) -> (..., D)"""
        points: Array = (silhouettes.reshape(-1, SIZE**2) / np.float32(255) - self.mean) @ self.axes
        return points.reshape(*silhouettes.shape[:-2], -1)

    def images(self, points: Array) -> Array:
        """(..., D) -> (..., 64, 64), from 0 to 1."""
        images: Array = (points @ self.axes.T + self.mean).clip(0, 1)
        return images.reshape(*points.shape[:-1], SIZE, SIZE)
