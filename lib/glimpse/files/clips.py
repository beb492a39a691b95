"""A few neighbouring frames of a video, an animation or a folder of pictures, in colour."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import cv2

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.files.images import MOST_PIXELS, is_animation, read_animation, read_image
from glimpse.files.recordings import files_of
from glimpse.files.video import Say, is_video, read_frames, true_frame_count


def length_of(clip: Path, say: Say) -> int:
    """A picture is a clip of one frame."""
    files = files_of(clip)
    with _named(clip):
        if is_video(files[0]):
            return true_frame_count(clip, say)
        return sum(1 for _ in read_animation(clip)) if is_animation(clip) else len(files)


def frames_of(clip: Path, first: int, count: int) -> Iterator[Array]:
    """Each is (H, W) if it is grey, and otherwise RGBA."""
    files = files_of(clip)
    if is_video(files[0]):
        with _named(clip):
            for frame in islice(read_frames(clip, MOST_PIXELS, first=first), count):
                yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGBA)
    elif is_animation(clip):
        with _named(clip):
            yield from islice(read_animation(clip), first, first + count)
    else:
        for file in files[first : first + count]:
            with _named(file):
                yield read_image(file)


@contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except GlimpseError as error:
        raise GlimpseError(f"{path}: {error}") from None
