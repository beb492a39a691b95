"""NoTSR (Akae and others, CVPR 2012): no temporal super-resolution at all, only the mean of the frames."""

import numpy as np

from glimpse.arrays import Array
from glimpse.gait.models.recogniser import l2_distances
from glimpse.gait.protocols import Clips


def mean_images(clips: Clips) -> Array:
    """(N, 64, 64), from 0 to 1."""
    means: Array = clips.silhouettes.mean(axis=1, dtype=np.float32) / 255
    return means


def no_tsr(probes: Clips, gallery: Clips) -> Array:
    return l2_distances(*(mean_images(side).reshape(len(side.seconds), -1) for side in (probes, gallery)))
