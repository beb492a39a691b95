"""A video's masks, a few seconds at a time, so that the light may change and the memory stays the same."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.files.video import frame_rate, read_frames
from glimpse.gait.silhouettes.segmentation.background import Background
from glimpse.gait.silhouettes.segmentation.camera import displacement, with_poses

PIXELS = 640 * 360  # enough for a walker who fills a sixth of the picture's height
SPELL = 4.0  # seconds that share a background; in those a walker covers any one pixel only briefly
MOST_HELD = 240  # frames in a spell
BACKGROUND_FRAMES = 15
MOST_DRIFT = 0.08  # of the picture's diagonal, from where the camera points for most of a spell
MOST_SPEED = 0.035  # diagonals a second, for most of a spell; a hand that tries to hold still stays under half of it
MOVING = "the camera moves; it must stay still while the walker crosses the picture"


def masks(frames: Iterable[Pixels], rate: float) -> Iterator[Callable[[], Pixels]]:
    """For each frame, a function that gives its mask, or raises `GlimpseError` if the camera was moving."""
    posed = with_poses(frames)
    length = min(max(round(SPELL * rate), BACKGROUND_FRAMES), MOST_HELD)
    held: list[tuple[Pixels, Array]] = []
    while fresh := list(islice(posed, length)):
        held = (held + fresh)[-length:]  # a short last spell borrows from the one before
        pictures, poses = zip(*held, strict=True)
        motions = _small_motions(np.array(poses), pictures[0].shape, rate)
        if motions:
            spread = list(motions)[:: -(-len(motions) // BACKGROUND_FRAMES)]
            background = Background.of(np.stack([_put_back(pictures[n], motions[n]) for n in spread]))
        for n in range(len(held) - len(fresh), len(held)):
            yield partial(_mask, background, pictures[n], motions[n]) if n in motions else _moving


def _small_motions(poses: Array, shape: tuple[int, ...], rate: float) -> dict[int, Array]:
    """From the camera's usual pose to each frame that is near it. There are none if it pans or swings about."""
    diagonal = np.hypot(shape[0], shape[1])
    lag = min(round(rate), len(poses) // 2)
    moves = [displacement(move, shape) for move in poses[lag:] @ np.linalg.inv(poses[: len(poses) - lag])]
    if np.median(moves) > MOST_SPEED * diagonal * lag / rate:
        return {}
    motions = enumerate(poses @ np.linalg.inv(np.median(poses, axis=0)))
    return {n: motion for n, motion in motions if displacement(motion, shape) < MOST_DRIFT * diagonal}


def _mask(background: Background, frame: Pixels, motion: Array) -> Pixels:
    return (background if np.allclose(motion, np.eye(3)) else background.moved(motion)).segment(frame)


def _put_back(frame: Pixels, motion: Array) -> Pixels:
    size, flags = frame.shape[1::-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(frame, motion[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def _moving() -> Pixels:
    raise GlimpseError(MOVING)


def video_masks(path: Path) -> tuple[Pixels, list[Callable[[], Pixels]]]:
    """For looking at a short video: all of its frames, and for each a function that gives its mask."""
    frames = np.stack(list(read_frames(path, PIXELS)))
    return frames, list(masks(frames, frame_rate(path)))
