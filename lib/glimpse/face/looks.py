"""From a stream of pictures to a few good looks at the one face in them."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from glimpse.arrays import Pixels
from glimpse.errors import GlimpseError
from glimpse.face.finding import Box, confirmed, follow, has_moved, moving_parts, search

FRAMES = 5  # that are fused, as in the paper
MOST_LOOKS = 16
PART_PIXELS = 40_000  # at which something that moves is searched
WHOLE_PIXELS = 640 * 360  # and the whole picture, which takes a third of a second
LARGE = 32  # pixels across; such a face needs no other frame
SETTLED = 16  # windows, after which a face that is being tracked is searched past only now and then
WHOLE_EVERY = 8  # windows of a video
SAME_SCENE = 16  # grey levels, by which most pixels differ at most from one frame to the next
FAINTEST = 0.04  # contrast, of a crop that may be a face and not a stain
COMPANION = 0.6  # of the face's size, from which another one is a second person
MOST_COMPANY = 0.3  # of the looks

NO_FACE = "no face was found in it; it needs one that is turned to the camera"
TWO = "two faces are in the picture at once; it needs one person at a time"


@dataclass(frozen=True)
class Look:
    crops: Pixels  # (T, size, size), in the camera's own pixels
    reference: int
    moves: bool
    accompanied: bool


def best_looks(pictures: Iterable[Pixels], every: int) -> list[Look]:
    """Looking at every so-manyth picture, the largest faces. One that moves comes before any that may be a poster."""
    best: list[Look] = []
    alone, accompanied = 0, 0
    for look in _looks(_windows(pictures, every)):
        if best and look.moves > best[0].moves:
            best, alone, accompanied = [], 0, 0
        if not best or look.moves == best[0].moves:
            alone, accompanied = alone + (not look.accompanied), accompanied + look.accompanied
            best = sorted([*best, look], key=lambda it: (it.accompanied, -it.crops.shape[1]))[:MOST_LOOKS]
    if not best:
        raise GlimpseError(NO_FACE)
    if accompanied > MOST_COMPANY * (alone + accompanied):
        raise GlimpseError(TWO)
    return [look for look in best if not look.accompanied]


def _looks(windows: Iterable[tuple[Sequence[Pixels], int]]) -> Iterator[Look]:
    """In a film, a face that shows in one window and in neither of its neighbours is a trick of the light."""
    tracked = list[Box]()
    waiting = list[Look]()
    for number, (frames, reference) in enumerate(windows):
        picture = frames[reference]
        if crop := _as_a_crop(picture):
            faces, moves = [crop], True
        else:
            faces = _faces(frames, picture, tracked, number)
            moving = [face for face in faces if has_moved(face, frames[0], frames[-1])]
            faces = moving or faces
            moves = bool(moving)
        waiting = [*waiting, _look(frames, reference, faces, moves)] if faces else []
        if tracked or crop or len(frames) == 1:
            yield from waiting
            waiting = []
        tracked = faces


def _faces(frames: Sequence[Pixels], picture: Pixels, tracked: list[Box], number: int) -> list[Box]:
    """The cheapest search first: where they last were, then whatever moves, then everywhere."""
    faces = _distinct(picture, tracked)
    if not faces or number < SETTLED or number % 3 == 0:
        for rows, columns in moving_parts(frames[0], frames[-1]):
            faces = _distinct(picture, search(picture[rows, columns], PART_PIXELS, columns.start, rows.start), faces)
    if not faces and (number % WHOLE_EVERY == 0 or len(frames) == 1):  # a photograph stands alone
        faces = _distinct(picture, search(picture, WHOLE_PIXELS))
    return faces


def _look(frames: Sequence[Pixels], reference: int, faces: list[Box], moves: bool) -> Look:
    face, *others = faces
    crops = follow(frames, reference, face) if face.size < LARGE else (face.crop(frames[reference])[None], 0)
    return Look(*crops, moves, any(other.size > COMPANION * face.size for other in others))


def _as_a_crop(picture: Pixels) -> Box | None:
    """The whole picture, if it is a face and little else."""
    whole = Box(picture.shape[1] / 2, len(picture) / 2, picture.shape[1])
    if not 0.7 < len(picture) / whole.size < 1.5:
        return None
    face = confirmed(picture, whole)
    if not face and picture.std() > FAINTEST * picture.mean():
        face = confirmed(_stretched(picture), whole)
    return whole if face and len(picture) == whole.size and face.size > 0.85 * whole.size else face


def _stretched(picture: Pixels) -> Pixels:
    """From black to white, with less noise. A face in shade, or against the light, has few grey levels."""
    smooth = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), len(picture) / 100)
    return np.asarray(cv2.normalize(smooth, smooth, 0, 255, cv2.NORM_MINMAX), np.uint8)


def _distinct(picture: Pixels, candidates: Iterable[Box], known: Sequence[Box] = ()) -> list[Box]:
    """The known and the confirmed, largest first, and each only once."""
    faces = list(known)
    for box in sorted(candidates, key=lambda box: -box.size):
        if not any(map(box.overlaps, faces)) and (face := confirmed(picture, box)):
            faces.append(face)
    return sorted(faces, key=lambda face: -face.size)


def _windows(pictures: Iterable[Pixels], every: int) -> Iterator[tuple[Sequence[Pixels], int]]:
    """Every so-manyth picture with the neighbours that may be frames of the same film, and its place among them."""
    reach = FRAMES // 2
    recent: deque[Pixels | None] = deque([None] * reach, FRAMES)
    for index, latest in enumerate(itertools.chain(pictures, [None] * reach), -reach):
        recent.append(latest)
        if index >= 0 and index % every == 0 and (middle := recent[reach]) is not None:
            near = {n: it for n, it in enumerate(recent) if it is not None and _is_the_same_scene(it, middle)}
            yield list(near.values()), list(near).index(reach)


def _is_the_same_scene(picture: Pixels, other: Pixels) -> bool:
    some = np.s_[:: len(picture) // 50 + 1, :: len(picture) // 50 + 1]
    return picture.shape == other.shape and bool(np.median(abs(picture[some] - 1.0 * other[some])) < SAME_SCENE)
