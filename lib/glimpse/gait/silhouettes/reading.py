"""From files to a walk's silhouettes."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError, naming
from glimpse.files.clips import Clip, Frame, Stack, Video, files_at, open_clip
from glimpse.files.places import SEGMENTERS
from glimpse.files.search import File
from glimpse.files.video import Say
from glimpse.gait.silhouettes.crossings import Crossing, Skipped, find_crossings
from glimpse.gait.silhouettes.masks import is_photograph, read_pickled_walk
from glimpse.gait.silhouettes.normalising import SIZE
from glimpse.gait.silhouettes.screening import ROUTINE, chief_cause, screened
from glimpse.gait.silhouettes.segmentation import footage, learned
from glimpse.runtime.devices import choose_device

ENOUGH_RATE = 10  # frames a second; more are so alike that they add nothing
WHOLE_RATE = 24  # the same, for following a cycle


@dataclass(frozen=True)
class Silhouettes:
    frames: Pixels  # (T, 64, 64), facing left
    times: Array  # (T,): each one's place in the recording, which has gaps where frames were skipped
    skipped: Skipped


@dataclass(frozen=True)
class Segmentation:
    """How the walker is cut out of photographs and videos."""

    segmenter: str = SEGMENTERS[0]
    whole_cycles: bool = False  # frames that follow one another, in place of a few that are spread over the walk
    device: str | None = "cpu"

    def __post_init__(self) -> None:
        if self.segmenter not in SEGMENTERS:
            raise GlimpseError(f"no segmenter {self.segmenter!r}; choose from {', '.join(SEGMENTERS)}")

    def crossings(self, clip: Clip, skipped: Skipped, say: Say) -> Iterator[Crossing]:
        step = max(int(clip.rate // (WHOLE_RATE if self.whole_cycles else ENOUGH_RATE)), 1)
        step = step if isinstance(clip, Video) else 1
        rate = clip.rate / step
        if self.segmenter == "learned":
            frames = clip.frames(step=step, pixels=learned.PIXELS, say=say)
            found = learned.crossings(frames, rate, self.whole_cycles, choose_device(self.device), skipped, say)
            good = screened(found, skipped)
        else:
            frames = clip.frames(step=step, pixels=footage.PIXELS, say=say)
            good = screened(footage.crossings(frames, rate, skipped), skipped)
        return (replace(crossing, times=step * crossing.times) for crossing in good)


def read_silhouettes(
    source: str | os.PathLike[str] | Array,
    segmenter: str = SEGMENTERS[0],
    whole_cycles: bool = False,
    device: str | None = None,
) -> Pixels:
    """A video, a photograph, a mask, or a folder or an array of those, as uint8 (T, 64, 64), facing left.

    Of a video, learned segmentation takes a dozen frames from across the stride; with `whole_cycles`, all those of the
    best second and a half. Frames in which the walker is absent or cut off are dropped. Any that are dropped for
    another cause, such as a file that cannot be read or a second walker, get a warning.
    """
    how = Segmentation(segmenter, whole_cycles, device)
    notes: list[str] = []
    skipped: Skipped = []
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    files = files_at(path, notes.append) if path else []
    with naming(path or "the array"):
        clip = open_walk(files) if path else _as_clip(np.asarray(source))
        walk = joined(read_crossings(clip, skipped, how, notes.append, trusted=True), skipped)
        if not len(walk.frames):
            raise GlimpseError(chief_cause(skipped))
    if broken := [f"{name}: {cause}" for name, cause in skipped if cause not in ROUTINE]:
        notes.append(f"skipped {len(broken)} of {len(walk.frames) + len(skipped)} frames; the first is {broken[0]}")
    for note in notes:
        warnings.warn(f"{path or 'the array'}: {note}", stacklevel=2)
    return walk.frames


def read_walk(files: Sequence[File], how: Segmentation) -> Silhouettes:
    """One walk of a dataset. Whatever is broken is skipped and listed."""
    skipped: Skipped = []
    if not files:
        return joined([], skipped)

    def note(cause: str) -> None:
        skipped.append((files[0].name, cause))

    try:
        return joined(read_crossings(open_walk(files), skipped, how, note, trusted=True), skipped)
    except GlimpseError as error:
        return joined([], [(files[0].name, str(error))])


def register(frames: Iterable[Frame]) -> Silhouettes:
    """Normalise each frame that shows a whole walker, and turn each crossing of the picture to face left."""
    skipped: Skipped = []
    return joined(find_crossings(frames, skipped), skipped)


def open_walk(files: Sequence[File]) -> Clip:
    if files[0].path.suffix.lower() == ".pkl":
        return Stack(files[0].name, read_pickled_walk(files[0].path))
    return open_clip(files)


def read_crossings(
    clip: Clip, skipped: Skipped, how: Segmentation, say: Say, trusted: bool = False
) -> Iterator[Crossing]:
    """One at a time, and screened, unless they are masks that are `trusted`."""
    if needs_segmenting(clip):
        return how.crossings(clip, skipped, say)
    crossings = find_crossings(clip.frames(), skipped)
    return crossings if trusted else screened(crossings, skipped)


def needs_segmenting(clip: Clip) -> bool:
    """Pictures are taken for masks if any of three, from across the recording, is one."""
    if isinstance(clip, Video):
        return True
    photographs = 0
    for _, load in clip.frames(first=clip.length // 6, step=clip.length // 3 + 1):
        with suppress(GlimpseError):  # it is reported when its turn comes
            if not is_photograph(load()):
                return False
            photographs += 1
    return photographs > 0


def joined(crossings: Iterable[Crossing], skipped: Skipped) -> Silhouettes:
    parts = [(np.zeros((0, SIZE, SIZE), np.uint8), np.zeros(0, int)), *((it.frames, it.times) for it in crossings)]
    frames, times = map(np.concatenate, zip(*parts, strict=True))
    return Silhouettes(frames, times, skipped)


def _as_clip(pictures: Array) -> Clip:
    in_colour = pictures.ndim > 2 and pictures.shape[-1] in (3, 4)
    if pictures.ndim - in_colour not in (2, 3) or not pictures.size or pictures.dtype.kind not in "buif":
        raise GlimpseError(f"expected (H, W) or (T, H, W), or RGB along one more axis, not {pictures.shape}")
    if not np.isfinite(pictures).all():
        raise GlimpseError("some of its values are not numbers")
    return Stack("the array", pictures if pictures.ndim - in_colour == 3 else pictures[None])
