"""Morph, after Al-Huseiny, Mahmoodi and Nixon (ICPR 2010): in-between shapes from level sets.

It takes its frames to be evenly spaced, in order, round one cycle. Nothing checks that they are.
"""

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.gait.low_frame_rate.matching import cycle_distances, periodic_spline
from glimpse.gait.protocols import Clips
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES, SIZE


def signed_distance(silhouette: Pixels) -> Array:
    """How far inside the outline each pixel is. Outside, it is negative."""
    inside = (silhouette > 127).astype(np.uint8)
    depth, gap = (cv2.distanceTransform(side, cv2.DIST_L2, 3) for side in (inside, 1 - inside))
    return np.asarray((depth - gap).clip(-SIZE, SIZE))


def morphed_cycles(clips: Clips) -> Array:
    """A periodic cubic spline through each walk's signed distances, cut at zero: (N, 25, 64, 64), 0 or 1.

    The authors run the spline through principal components. With all of them kept, that is the same curve.
    """
    spline = periodic_spline(knots=clips.silhouettes.shape[1])
    weights = spline(np.arange(CYCLE_FRAMES) / CYCLE_FRAMES).astype(np.float32)  # (25, T): each frame's part in each
    cycles = []
    for frames in clips.silhouettes:
        distances = np.stack([signed_distance(frame) for frame in frames])
        cycles.append(np.tensordot(weights, distances, 1) > 0)
    return np.stack(cycles)


def morph(probes: Clips, gallery: Clips) -> Array:
    return cycle_distances(morphed_cycles(probes), morphed_cycles(gallery))
