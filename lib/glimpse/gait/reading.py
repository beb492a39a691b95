"""From files to a walk's silhouettes."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from glimpse.archives import File
from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.direction import faces_left
from glimpse.gait.masks import read_pickled_walk, to_mask
from glimpse.gait.segmentation import Background
from glimpse.gait.silhouettes import SIZE, centre_of_gravity, isolate_walker, normalise
from glimpse.images import IMAGE_SUFFIXES, list_folder, read_image
from glimpse.video import MOST_FRAMES, VIDEO_SUFFIXES, read_frames, sample_evenly

VIDEO_ROWS = 360  # enough for a walker who fills a fifth of the picture
BACKGROUND_FRAMES = 16
LONGEST_GAP = 5  # frames without the walker, after which they may be going the other way

Frame = tuple[str, Callable[[], Array]]  # its name in messages, and how to get its image


@dataclass(frozen=True)
class Silhouettes:
    frames: Pixels  # (T, 64, 64), facing left
    times: Array  # (T,): each one's place in the recording, which has gaps where frames were skipped
    skipped: list[tuple[str, str]]  # what, and why


def read_silhouettes(path: str | os.PathLike[str]) -> Pixels:
    """A mask, a folder of masks or a fixed camera's video, as uint8 (T, 64, 64), facing left.

    Frames in which the walker is absent or cut off are dropped; files that cannot be read are too, with a warning.
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise GlimpseError(f"{path}: no such file or folder")
    files = [file for file in list_folder(path) if file.suffix.lower() in IMAGE_SUFFIXES] if path.is_dir() else [path]
    if not files:
        raise GlimpseError(f"{path}: no images in it ({', '.join(IMAGE_SUFFIXES)})")
    walk = read_walk([File(str(file), str(file)) for file in files])
    if not len(walk.frames):
        causes = [cause for _, cause in walk.skipped]
        raise GlimpseError(f"{path}: {max(causes, key=causes.count)}")
    if broken := [f"{name}: {cause}" for name, cause in walk.skipped if not cause.startswith(("no one", "the walker"))]:
        warnings.warn(f"skipped {len(broken)} of {len(files)} frames; the first is {broken[0]}", stacklevel=2)
    return walk.frames


def read_walk(files: Sequence[File]) -> Silhouettes:
    """One walk, from its masks in order, or from one video or pickle. Whatever is broken is skipped and listed."""
    try:
        return register(_frames(files))
    except GlimpseError as error:
        return Silhouettes(np.zeros((0, SIZE, SIZE), np.uint8), np.zeros(0, int), [(files[0].name, str(error))])


def register(frames: Iterator[Frame]) -> Silhouettes:
    """Normalise each frame that shows a whole walker, and turn each crossing of the picture to face left."""
    found, places, skipped = [], [], []
    for time, (name, load) in enumerate(frames):
        try:
            mask = isolate_walker(to_mask(load()))
        except GlimpseError as error:
            skipped.append((name, str(error)))
            continue
        found.append(normalise(mask))
        places.append((time, centre_of_gravity(mask), np.count_nonzero(mask.any(axis=1))))
    silhouettes = np.array(found, np.uint8).reshape(-1, SIZE, SIZE)
    times, centres, heights = np.array(places).reshape(-1, 3).T
    for crossing in np.split(np.arange(len(times)), np.flatnonzero(np.diff(times) > LONGEST_GAP) + 1):
        if len(crossing):
            travel = np.median(np.diff(centres[crossing]) if len(crossing) > 1 else 0) * (len(crossing) - 1)
            if not faces_left(silhouettes[crossing], float(travel / np.median(heights[crossing]))):
                silhouettes[crossing] = silhouettes[crossing, :, ::-1]
    return Silhouettes(silhouettes, times.astype(int), skipped)


def _frames(files: Sequence[File]) -> Iterator[Frame]:
    first, suffix = files[0], files[0].path.suffix.lower()
    if suffix in VIDEO_SUFFIXES:
        background = Background.of(sample_evenly(read_frames(first.path, VIDEO_ROWS), BACKGROUND_FRAMES))
        for index, frame in enumerate(read_frames(first.path, VIDEO_ROWS)):
            yield f"{first.name}, frame {index}", partial(background.segment, frame)
    elif suffix == ".pkl":
        for index, frame in enumerate(read_pickled_walk(first.path)):
            yield f"{first.name}, frame {index}", frame.copy
    elif len(files) > MOST_FRAMES:
        raise GlimpseError(f"too long: over {MOST_FRAMES:,} frames")
    else:
        yield from ((file.name, partial(read_image, file.path)) for file in files)
