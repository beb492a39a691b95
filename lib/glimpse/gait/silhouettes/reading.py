"""From files to a walk's silhouettes."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.files.images import MOST_FRAMES, is_animation, read_animation, read_image
from glimpse.files.recordings import files_of
from glimpse.files.search import File
from glimpse.files.video import USUAL_RATE, frame_rate, is_video, read_frames
from glimpse.gait.silhouettes.crossings import Crossing, Frame, Skipped, find_crossings
from glimpse.gait.silhouettes.masks import read_pickled_walk
from glimpse.gait.silhouettes.normalising import SIZE
from glimpse.gait.silhouettes.screening import ROUTINE, chief_cause, screened
from glimpse.gait.silhouettes.segmentation import footage


@dataclass(frozen=True)
class Silhouettes:
    frames: Pixels  # (T, 64, 64), facing left
    times: Array  # (T,): each one's place in the recording, which has gaps where frames were skipped
    skipped: Skipped


def read_silhouettes(path: str | os.PathLike[str]) -> Pixels:
    """A mask, a folder of masks or a fixed camera's video, as uint8 (T, 64, 64), facing left.

    Frames in which the walker is absent or cut off are dropped. Any that are dropped for another cause, such as a
    file that cannot be read or a second walker, get a warning.
    """
    path = Path(path).expanduser()
    walk = read_walk([File(str(file), str(file)) for file in files_of(path)])
    if not len(walk.frames):
        raise GlimpseError(f"{path}: {chief_cause(walk.skipped)}")
    if broken := [f"{name}: {cause}" for name, cause in walk.skipped if cause not in ROUTINE]:
        total = len(walk.frames) + len(walk.skipped)
        warnings.warn(f"skipped {len(broken)} of {total} frames; the first is {broken[0]}", stacklevel=2)
    return walk.frames


def read_walk(files: Sequence[File]) -> Silhouettes:
    """One walk, from its masks in order, or from one video or pickle. Whatever is broken is skipped and listed."""
    skipped: Skipped = []
    if not files:
        return _joined([], skipped)
    try:
        return _joined(read_crossings(files, skipped, trusted=not is_video(files[0].path)), skipped)
    except GlimpseError as error:
        return _joined([], [(files[0].name, str(error))])


def register(frames: Iterable[Frame]) -> Silhouettes:
    """Normalise each frame that shows a whole walker, and turn each crossing of the picture to face left."""
    skipped: Skipped = []
    return _joined(find_crossings(frames, skipped), skipped)


def read_crossings(
    files: Sequence[File], skipped: Skipped, trusted: bool = False, step: int = 1, fps: float | None = None
) -> Iterator[Crossing]:
    """One at a time, from every `step`th frame of a video. Unless they are `trusted`, they are screened.

    `fps` saves opening a video again, if its rate is known.
    """
    first, rate = files[0], USUAL_RATE
    frames: Iterable[Frame]
    if filmed := is_video(first.path):
        rate = (fps or frame_rate(first.path)) / step
        pictures = read_frames(first.path, footage.PIXELS, step, lambda cause: skipped.append((first.name, cause)))
        masks = footage.masks(pictures, rate)
        frames = ((f"{first.name}, frame {index * step}", mask) for index, mask in enumerate(masks))
    elif first.path.suffix.lower() == ".pkl":
        frames = ((f"{first.name}, frame {n}", frame.copy) for n, frame in enumerate(read_pickled_walk(first.path)))
    elif len(files) == 1 and is_animation(first.path):
        frames = ((f"{first.name}, frame {n}", frame.copy) for n, frame in enumerate(read_animation(first.path)))
    elif len(files) > MOST_FRAMES:
        raise GlimpseError(f"too long: over {MOST_FRAMES:,} frames")
    else:
        frames = ((file.name, partial(read_image, file.path)) for file in files)
    crossings = find_crossings(frames, skipped)
    return crossings if trusted else screened(crossings, rate, skipped, filmed)


def _joined(crossings: Iterable[Crossing], skipped: Skipped) -> Silhouettes:
    parts = [(np.zeros((0, SIZE, SIZE), np.uint8), np.zeros(0, int)), *((it.frames, it.times) for it in crossings)]
    frames, times = map(np.concatenate, zip(*parts, strict=True))
    return Silhouettes(frames, times, skipped)
