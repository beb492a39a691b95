"""A few neighbouring frames of a video, an animation or a folder of pictures, in colour."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import cv2

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.files.images import MOST_PIXELS, is_animation, read_animation, read_image
from glimpse.files.recordings import files_of
from glimpse.files.video import is_video, read_frames


class Clip:
    """A picture is a clip of one frame. A frame is (H, W) if it is grey, and otherwise RGBA."""

    def __init__(self, path: Path, say: Callable[[str], None]) -> None:
        self.files = files_of(path)
        self.path = path
        self.is_one_file = is_video(path) or is_animation(path)
        # What a video states of its length is only an estimate.
        self.length = sum(1 for _ in self._decoded(say)) if self.is_one_file else len(self.files)

    def frames(self, first: int, count: int) -> Iterable[Array]:
        if self.is_one_file:
            return islice(self._decoded(None), first, first + count)
        return map(_picture, self.files[first : first + count])

    def _decoded(self, say: Callable[[str], None] | None) -> Iterator[Array]:
        try:
            if is_video(self.path):
                frames = read_frames(self.path, MOST_PIXELS, say=say)
                yield from (cv2.cvtColor(frame, cv2.COLOR_BGR2RGBA) for frame in frames)
            else:
                yield from read_animation(self.path)
        except GlimpseError as error:
            raise GlimpseError(f"{self.path}: {error}") from None


def _picture(path: Path) -> Array:
    try:
        return read_image(path)
    except GlimpseError as error:
        raise GlimpseError(f"{path}: {error}") from None
