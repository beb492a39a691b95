"""A fixed camera's masks by graph cut, a few seconds at a time, since the light changes and memory is finite."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, tee
from pathlib import Path

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.files.clips import Frame
from glimpse.files.images import as_rgb
from glimpse.files.video import read_frames, stated_length_and_rate
from glimpse.gait.silhouettes.crossings import Crossing, Skipped, find_crossings
from glimpse.gait.silhouettes.screening import BRIEF, MOST_COMPANY, RAGGED, TWO
from glimpse.gait.silhouettes.segmentation.background import Background
from glimpse.gait.silhouettes.segmentation.camera import displacement, with_poses

PIXELS = 640 * 360  # enough for a walker who fills a sixth of the picture's height
SPELL = 4.0  # seconds that share a background; in those a walker covers any one pixel only briefly
MOST_HELD = 240  # frames in a spell
BACKGROUND_FRAMES = 15
MOST_DRIFT = 0.08  # of the picture's diagonal, from where the camera points for most of a spell
MOST_SPEED = 0.035  # diagonals a second, for most of a spell; a hand that tries to hold still stays under half of it
STEP = 0.5  # seconds; anything briefer is a flicker
LEAST_SPEED = 0.3  # body heights a second; someone slower becomes part of the background
FAINT = 0.35  # of the change that most of the walker makes
MOST_FAINT = 0.2  # of a mask

ADVICE = "which graph cut cannot segment; learned segmentation can"
MOVING = f"the camera moves, {ADVICE}"
IN_PLACE = f"what moves stays in place, as on a treadmill, towards the camera or in slow motion, {ADVICE}"
SHADOW = f"the walker has a shadow, or clothes like the wall, {ADVICE}"
STILLS = f"it has few frames, or frames of several sizes, {ADVICE}"


def crossings(frames: Iterable[Frame], rate: float, skipped: Skipped) -> Iterator[Crossing]:
    """Those that background subtraction can be trusted with, less their ragged frames."""
    named, loaded = tee(frames)
    cut = masks((as_rgb(load()) for _, load in loaded), rate)
    for crossing in find_crossings(zip((name for name, _ in named), cut, strict=True), skipped):
        causes = np.where(_is_ragged(crossing), RAGGED, "").astype(object)
        if len(crossing) < STEP * rate:
            causes[:] = BRIEF
        elif crossing.accompanied.mean() > MOST_COMPANY:
            causes[:] = TWO
        elif abs(crossing.travel) * rate / len(crossing) < LEAST_SPEED:
            causes[:] = IN_PLACE
        elif np.sum(causes == "") < max(STEP * rate, np.ptp(crossing.times) / 3):
            causes[:] = RAGGED
        if len(steady := crossing.without(causes, skipped)):
            yield steady


def masks(frames: Iterable[Pixels], rate: float) -> Iterator[Callable[[], Pixels]]:
    """For each frame, a function that gives its mask, or raises `GlimpseError` if the camera was moving."""
    posed = with_poses(_of_one_size(frames))
    length = min(max(round(SPELL * rate), BACKGROUND_FRAMES), MOST_HELD)
    held: list[tuple[Pixels, Array]] = []
    while fresh := list(islice(posed, length)):
        held = (held + fresh)[-length:]  # a short last spell borrows from the one before
        if len(held) < STEP * rate:
            raise GlimpseError(STILLS)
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
    """A soft shadow joins the mask, but changes the picture far less than the walker. A hard one is long."""
    background = background if np.allclose(motion, np.eye(3)) else background.moved(motion)
    mask = background.segment(frame)
    changes = background.change(frame)[cv2.erode(mask, np.ones((3, 3))) > 0]
    is_faint = len(changes) and np.mean(changes < FAINT * np.quantile(changes, 0.8)) > MOST_FAINT
    _, top, _, height = cv2.boundingRect(mask)
    trunk, floor = (np.count_nonzero(rows.any(axis=0)) for rows in np.split(mask[top:], [2 * height // 3]))
    if is_faint or floor > height > trunk:
        raise GlimpseError(SHADOW)
    return mask


def _of_one_size(frames: Iterable[Pixels]) -> Iterator[Pixels]:
    sizes = set()
    for frame in frames:
        sizes.add(frame.shape)
        if len(sizes) > 1:
            raise GlimpseError(STILLS)
        yield frame


def _put_back(frame: Pixels, motion: Array) -> Pixels:
    size, flags = frame.shape[1::-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(frame, motion[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def _moving() -> Pixels:
    raise GlimpseError(MOVING)


def _is_ragged(crossing: Crossing) -> Array:
    """A lost head, a joined shadow or a doorpost in the way shows as a height or a bulk that is off the trend."""
    if len(crossing) < 3:
        return np.zeros(len(crossing), bool)
    some = crossing[:: len(crossing) // 60 + 1]
    bulks = crossing.frames.mean(axis=(1, 2))
    distances = 1 / some.heights
    first, second = np.triu_indices(len(some), 1)
    slope = np.median((distances[second] - distances[first]) / (some.times[second] - some.times[first]))  # Theil–Sen
    off_trend = abs(crossing.heights * (np.median(distances - slope * some.times) + slope * crossing.times) - 1)
    return np.asarray((off_trend > 0.1) | (abs(bulks / np.median(bulks) - 1) > 0.3))


def video_masks(path: Path) -> tuple[Pixels, list[Callable[[], Pixels]]]:
    """For looking at a short video: all of its frames, and for each a function that gives its mask."""
    frames = np.stack(list(read_frames(path, PIXELS)))
    return frames, list(masks(frames, stated_length_and_rate(path)[1]))
