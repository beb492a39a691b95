"""How a camera that is meant to be still has moved: a hand drifts, and a tripod shakes."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels

DIAGONAL = 200  # pixels, of the small copy on which motion is measured
GRID = 8  # points each way
LEAST_AGREEING = 0.3  # of the points; fewer may all be on the walker
TOLERANCE = 0.5  # pixels of the small copy, within which a point agrees
UNNOTICED = 0.1  # the same pixels; less motion than this is noise
FAR = 4.0  # the same pixels; from here on, frames are compared with a newer one


def with_poses(frames: Iterable[Pixels]) -> Iterator[tuple[Pixels, Array]]:
    """Each frame, and the 3×3 map from the first frame's pixels to its own.

    Frames are compared with a key frame, not each with the last, so that small errors do not add up.
    """
    key = None
    key_pose = np.eye(3)
    pose = np.eye(3)
    for frame in frames:
        scale = DIAGONAL / np.hypot(*frame.shape[:2])
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        small = np.asarray(cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
        motion = None if key is None else _motion(key, small)
        if motion is not None:
            pose = np.diag([1 / scale, 1 / scale, 1]) @ motion @ np.diag([scale, scale, 1]) @ key_pose
        if motion is None or displacement(motion, small.shape) > FAR:
            key, key_pose = small, pose
        yield frame, pose


def displacement(motion: Array, shape: tuple[int, ...]) -> float:
    """How many pixels the picture's corners move, at most."""
    corners = np.array([[0, 0, shape[1], shape[1]], [0, shape[0], 0, shape[0]], [1, 1, 1, 1]])
    return float(np.linalg.norm(motion @ corners - corners, axis=0).max())


def _motion(before: Pixels, after: Pixels) -> Array | None:
    """The shift, turn and zoom on which points all across the picture agree. A blank wall gives none."""
    across, down = (np.linspace(8, length - 9, GRID, dtype=np.float32) for length in before.shape[::-1])
    points = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
    after = np.asarray(cv2.add(after, float(np.median(before.astype(np.int16) - after))))
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), winSize=(15, 15), maxLevel=2)
    points = points[found.ravel() > 0]
    moved = moved[found.ravel() > 0]
    if len(points) < LEAST_AGREEING * GRID**2:
        return None
    motion, agreeing = cv2.estimateAffinePartial2D(points, moved, ransacReprojThreshold=TOLERANCE)
    points = points[agreeing.ravel() > 0]
    if len(points) < LEAST_AGREEING * GRID**2 or np.ptp(points[:, 0]) < 0.6 * before.shape[1]:
        return None
    motion = np.vstack([motion, [0, 0, 1]])
    return motion if displacement(motion, before.shape) > UNNOTICED else np.eye(3)
