"""Finding a face in a picture with scikit-image's frontal cascade, and following it through nearby frames."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from skimage import data, feature

from glimpse.arrays import Pixels

WINDOW = 24  # pixels; the cascade sees no smaller face, so a small picture is enlarged for it
MOST_ZOOM = 2.5
MARGIN = 1.08  # ChokePoint's crops are this much wider than the cascade's boxes
CLOSE_UP = 48  # pixels, at which a candidate is looked at again
LEAST_CONTRAST = 0.07  # of the eyes, nose and mouth; the cascade is blind to contrast, and sees faces in a plain wall
CHANGE = 12  # grey levels between two frames, where something has moved
MOTION_ROWS = 120
LEAST_LIKENESS = 0.8  # of a face to itself a frame or two later, as a correlation


class Box(NamedTuple):
    """A square, by its centre."""

    x: float
    y: float
    size: float

    def overlaps(self, other: "Box") -> bool:
        return max(abs(self.x - other.x), abs(self.y - other.y)) < (self.size + other.size) / 2

    def crop(self, picture: Pixels, context: float = 1) -> Pixels:
        """Whole pixels, so that nothing is interpolated. Beyond the picture its edge repeats."""
        size = round(context * self.size)
        rows, columns = (
            (np.arange(size) + round(centre - size / 2)).clip(0, length - 1)
            for centre, length in zip((self.y, self.x), picture.shape, strict=True)
        )
        return np.asarray(picture[np.ix_(rows, columns)])


def search(picture: Pixels, pixels: int, left: int = 0, top: int = 0) -> list[Box]:
    """Candidates, from a copy of about so many `pixels`. `left` and `top` say where the picture was cut from."""
    zoom = min(np.sqrt(pixels / picture.size), MOST_ZOOM)
    if zoom * min(picture.shape) < WINDOW:
        return []
    copy = _resized(picture, zoom)
    return [
        Box(left + x / zoom, top + y / zoom, size / zoom) for x, y, size in _detect(copy, WINDOW, len(copy), 1.2, 3)
    ]


def confirmed(picture: Pixels, box: Box) -> Box | None:
    """The box made exact, if a closer look finds a face there both as it is and mirrored. Few bricks pass that."""
    around = box.crop(picture, 1.5)
    zoom = 1.5 * CLOSE_UP / len(around)
    close = _resized(around, zoom)
    found = []
    for side in (1, -1):
        faces = _detect(np.ascontiguousarray(close[:, ::side]), round(0.7 * CLOSE_UP), round(1.3 * CLOSE_UP), 1.06, 6)
        if not faces:
            return None
        x, y, size = max(faces, key=lambda face: face.size)
        found.append([side * (x - len(close) / 2), y - len(close) / 2, size])
    x, y, size = np.mean(found, axis=0) / zoom
    face = Box(box.x + x, box.y + y, size)
    features = face.crop(picture, 0.6)
    return face if features.std() > LEAST_CONTRAST * features.mean() else None


def has_moved(face: Box, before: Pixels, after: Pixels) -> bool:
    return bool(np.mean(cv2.absdiff(face.crop(before), face.crop(after)) > CHANGE) > 0.05)


def moving_parts(before: Pixels, after: Pixels) -> Iterator[tuple[slice, slice]]:
    """Generous boxes round the two largest things that moved."""
    zoom = min(MOTION_ROWS / len(before), 1)
    changed = _resized(np.asarray(cv2.absdiff(before, after)), zoom) > CHANGE
    joined = cv2.dilate(cv2.medianBlur(changed.astype(np.uint8), 3), np.ones((15, 15)))
    outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for outline in sorted(outlines, key=cv2.contourArea)[-2:]:
        x, y, width, height = (round(length / zoom) for length in cv2.boundingRect(outline))
        yield slice(y, y + height), slice(x, x + width)


def follow(frames: Sequence[Pixels], reference: int, box: Box) -> tuple[Pixels, int]:
    """The face's crop from each frame in which it can be found again, and the reference's place among them."""
    face = box.crop(frames[reference])
    crops = {}
    for index, frame in enumerate(frames):
        around = box.crop(frame, 2)
        _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(around, face, cv2.TM_CCOEFF_NORMED))
        if likeness >= LEAST_LIKENESS or index == reference:
            crops[index] = face if index == reference else around[y : y + len(face), x : x + len(face)]
    return np.stack(list(crops.values())), list(crops).index(reference)


def _detect(picture: Pixels, least: int, most: int, step: float, votes: int) -> list[Box]:
    most = min(most, *picture.shape)
    found = _cascade().detect_multi_scale(picture, step, 1, (least, least), (most, most), min_neighbor_number=votes)
    return [Box(it["c"] + it["width"] / 2, it["r"] + it["height"] / 2, MARGIN * it["width"]) for it in found]


def _resized(picture: Pixels, zoom: float) -> Pixels:
    kind = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=kind))


@cache
def _cascade() -> Any:
    return feature.Cascade(data.lbp_frontal_face_cascade_filename())  # type: ignore[no-untyped-call]
