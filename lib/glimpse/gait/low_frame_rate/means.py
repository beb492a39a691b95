"""NoTSR (Akae and others, CVPR 2012): no temporal super-resolution at all, only the mean of the frames."""

import numpy as np

from glimpse.arrays import Array
from glimpse.gait.models import l2_distances
from glimpse.gait.protocols import Clips


def mean_images(clips: Clips) -> Array:
    """(N, 64, 64), from 0 to 1."""
    means: Array = clips.silhouettes.mean(axis=1, dtype=np.float32) / 255
    return means


def no_tsr(probes: Clips, gallery: Clips) -> Array:
    a = mean_images(probes)
    b = mean_images(gallery)
    return l2_distances(a.reshape(len(a), -1), b.reshape(len(b), -1))
