"""The frames of one recording, whether it is a video, an animation, some pictures or an array."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path

import cv2

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.files import images, video
from glimpse.files.recordings import files_of, recordings_in
from glimpse.files.search import File
from glimpse.files.video import USUAL_RATE, Say

# Its name in messages, and how to get its image: (H, W) if that is grey, and otherwise RGB or RGBA.
type Frame = tuple[str, Callable[[], Array]]


class Clip(ABC):
    length: int  # a video's is only what it states
    rate: float = USUAL_RATE

    @abstractmethod
    def frames(self, first: int = 0, step: int = 1, pixels: int | None = None, say: Say = None) -> Iterator[Frame]:
        """A video is shrunk to about so many `pixels`, and tells `say` if it is cut short."""

    def counted(self, say: Say = None) -> int:
        return self.length


class Video(Clip):
    def __init__(self, file: File) -> None:
        self.file = file
        self.length, self.rate = video.stated_length_and_rate(file.path)

    def frames(self, first: int = 0, step: int = 1, pixels: int | None = None, say: Say = None) -> Iterator[Frame]:
        pictures = video.read_frames(self.file.path, pixels or images.MOST_PIXELS, step, say, first)
        for number, picture in zip(count(first, step), pictures):
            yield f"{self.file.name}, frame {number}", partial(cv2.cvtColor, picture, cv2.COLOR_BGR2RGB)

    def counted(self, say: Say = None) -> int:
        return video.true_frame_count(self.file.path, say)


class Animation(Clip):
    def __init__(self, file: File) -> None:
        self.file = file
        self.length = _within_the_limit(images.count_frames(file.path))

    def frames(self, first: int = 0, step: int = 1, pixels: int | None = None, say: Say = None) -> Iterator[Frame]:
        for number, picture in islice(enumerate(images.read_animation(self.file.path)), first, None, step):
            yield f"{self.file.name}, frame {number}", picture.copy


class Pictures(Clip):
    def __init__(self, files: Sequence[File]) -> None:
        self.files = files
        self.length = _within_the_limit(len(files))

    def frames(self, first: int = 0, step: int = 1, pixels: int | None = None, say: Say = None) -> Iterator[Frame]:
        return ((file.name, partial(images.read_image, file.path)) for file in self.files[first::step])


class Stack(Clip):
    def __init__(self, name: str, pictures: Array) -> None:
        self.name = name
        self.pictures = pictures
        self.length = _within_the_limit(len(pictures))

    def frames(self, first: int = 0, step: int = 1, pixels: int | None = None, say: Say = None) -> Iterator[Frame]:
        return ((f"{self.name}, frame {n}", self.pictures[n].copy) for n in range(first, self.length, step))


def open_clip(files: Sequence[File]) -> Clip:
    if video.is_video(files[0].path):
        return Video(files[0])
    if len(files) == 1 and images.count_frames(files[0].path) > 1:
        return Animation(files[0])
    return Pictures(files)


def files_at(path: Path, say: Say = None) -> list[File]:
    """Those of one recording. `say` is told of any other recording that lies among a folder's pictures."""
    files = [File.at(file) for file in files_of(path)]
    if say and path.is_dir():
        for other in recordings_in(path, depth=1)[1:]:
            say(f"{other} is left out, since it is a recording of its own")
    return files


def _within_the_limit(length: int) -> int:
    if length > images.MOST_FRAMES:
        raise GlimpseError(f"too long: over {images.MOST_FRAMES:,} frames")
    return length
