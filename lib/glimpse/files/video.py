"""Video files, a frame at a time."""

import itertools
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.files.images import MOST_FRAMES, MOST_PIXELS
from glimpse.runtime.progress import progress

VIDEO_SUFFIXES = (".mp4", ".mov", ".avi", ".mkv", ".m4v", ".webm", ".mts", ".mpg", ".wmv", ".3gp")
WHOLE = 0.9  # of the length that a file states, which is only an estimate in some formats
ONLY_ERRORS = 2  # OpenCV's level of logging
USUAL_RATE = 25.0  # frames a second, of a recording that does not say

type Say = Callable[[str], None] | None


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def read_frames(path: Path, pixels: int, step: int = 1, say: Say = None, first: int = 0) -> Iterator[Pixels]:
    """Every `step`th frame as a player shows it, in BGR, shrunk by a whole factor to roughly so many `pixels`.

    If the video ends well before it should, `say` is told so.
    """
    capture = _open(path)
    area = capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
    if area > MOST_PIXELS:
        raise GlimpseError(f"too large: over {MOST_PIXELS:,} pixels a frame")
    across, down = _pixel_shape(capture) / max(round(math.sqrt(max(area, 0) / pixels)), 1)
    for _ in itertools.islice(_grabbed(capture, path.name, say), first, None, step):
        if (frame := capture.retrieve()[1]) is not None:
            yield np.asarray(cv2.resize(frame, None, fx=across, fy=down, interpolation=cv2.INTER_AREA))


def true_frame_count(path: Path, say: Say = None) -> int:
    """By going through the file. What it states is only an estimate."""
    return sum(1 for _ in _grabbed(_open(path), path.name, say))


def _grabbed(capture: cv2.VideoCapture, label: str, say: Say) -> Iterator[None]:
    """Stops at each frame, so that it can be retrieved; and at the end closes the file."""
    try:
        stated = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        count = 0
        reached = 0.0  # seconds
        for _ in progress(iter(capture.grab, False), label, stated):
            count += 1
            if max(stated, count) > MOST_FRAMES:
                raise GlimpseError(f"too long: over {MOST_FRAMES:,} frames")
            reached = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            yield
        if not count:
            raise GlimpseError("not a readable video")
        seconds = stated / (capture.get(cv2.CAP_PROP_FPS) or USUAL_RATE)
        if say and count < WHOLE * stated and reached < WHOLE * seconds:  # a phone's rate varies, so both are tried
            say(f"the file is cut short, after {reached:.1f} of its {seconds:.1f} seconds")
    finally:
        capture.release()


def stated_length_and_rate(path: Path) -> tuple[int, float]:
    """Frames, and frames a second, as far as the file says."""
    capture = _open(path)
    rate = capture.get(cv2.CAP_PROP_FPS)
    return max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0), rate if 0 < rate <= 1000 else USUAL_RATE


def write_video(path: Path, frames: Iterator[Pixels] | Pixels, rate: float = USUAL_RATE) -> Path:
    """BGR frames as Motion JPEG, which every build of OpenCV can write."""
    path.parent.mkdir(parents=True, exist_ok=True)
    rest = iter(frames)
    first = next(rest)
    writer = cv2.VideoWriter(_name(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, first.shape[1::-1])
    for frame in itertools.chain([first], rest):
        writer.write(np.ascontiguousarray(frame))
    writer.release()
    return path


def _open(path: Path) -> cv2.VideoCapture:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # quiet, or it prints its own account of a broken file
    getattr(cv2.utils, "logging", cv2).setLogLevel(ONLY_ERRORS)  # OpenCV 4.13 moved it
    return cv2.VideoCapture(_name(path), cv2.CAP_FFMPEG)


def _name(path: Path) -> Any:
    """As bytes, since OpenCV crashes on a name from an old disk that is not UTF-8."""
    return os.fsencode(path.resolve())


def _pixel_shape(capture: cv2.VideoCapture) -> Array:
    """How to scale across and down so that pixels are square; a camcorder's are not."""
    shape = np.array([capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)])
    shape = shape[::-1] if capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90 else shape
    return shape / shape.max() if shape.min() > 0 else np.ones(2)
