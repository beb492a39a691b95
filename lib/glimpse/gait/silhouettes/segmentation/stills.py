"""Learned segmentation of one picture: where the walker is, and then their silhouette."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.silhouettes.normalising import ABSENT, AT_THE_SIDE, isolate_walker, normalise
from glimpse.gait.silhouettes.screening import CUT_OFF, TWO
from glimpse.gait.silhouettes.segmentation.networks import SIDE, cut_out, find_objects

SEARCHED = 400 * 224  # pixels, at which a whole picture is searched
CLOSELY = 600 * 336  # and a photograph, for which there is more time
NEARBY = 224 * 160  # and the part of a frame where the walker is expected
REACH = np.array([-0.85, -0.2, 0.85, 0.2])  # body heights round their expected box
LIKELY = 0.7  # the detector's chance, from which a box counts
SURE = 0.9  # and from which it counts as a second person
COMPANION = 0.6  # of the walker's height, from which that person is not in the distance
LEAST_HEIGHT = 32  # pixels
CONTEXT = 1.5  # body heights that the cutter sees
SLACK = 0.05  # body heights, by which the detector's box may fall short
SMALL = f"the person is too small in the picture; they must be {LEAST_HEIGHT} pixels tall"


@dataclass(frozen=True)
class Sighting:
    box: Array  # left, top, right and bottom, in pixels
    height: float  # in picture widths
    off_centre: float  # the same, to the right


def sighting(picture: Pixels, device: torch.device, near: Array | None = None, closely: bool = False) -> Sighting:
    """The tallest person in an RGB picture, or `near` a box. Raises `GlimpseError` unless they are whole and alone."""
    rows, columns = picture.shape[:2]
    bounds = np.array([columns, rows, columns, rows])
    window = bounds * [0, 0, 1, 1] if near is None else (near + REACH * (near[3] - near[1])).clip(0, bounds)
    left, top, right, bottom = window.astype(int)
    part = picture[top:bottom, left:right]
    if min(part.shape[:2]) < LEAST_HEIGHT / 2:
        raise GlimpseError(ABSENT if near is not None else SMALL)
    if near is not None:
        boxes, chances = _people(part, [NEARBY], device)
    else:
        is_large = closely and rows * columns > CLOSELY
        boxes, chances = _people(part, [CLOSELY, SEARCHED] if is_large else [SEARCHED], device)
    boxes = boxes + np.array([left, top, left, top])
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    walker = np.argmax(chances * (heights > 0.8 * heights.max()))  # the detector may give one person two boxes
    box, height = boxes[walker], heights[walker]
    shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1)
    is_apart = shared < 0.6 * np.minimum(widths * heights, widths[walker] * height)
    if ((chances > SURE) & is_apart & (heights > COMPANION * height)).any():
        raise GlimpseError(TWO)
    if height < LEAST_HEIGHT:
        raise GlimpseError(SMALL)
    if _is_at_the_side(box, columns):
        raise GlimpseError(AT_THE_SIDE)
    return Sighting(box, height / columns, (box[0] + box[2]) / 2 / columns - 0.5)


def _people(picture: Pixels, sizes: Sequence[int], device: torch.device) -> tuple[Array, Array]:
    """Their boxes and chances, at the first size that shows any.

    A plain figure, such as someone against the light, may be taken for a bird. So failing a person, anything upright
    will do, and its shape is judged afterwards.
    """
    for pixels in sizes:
        zoom = (pixels / picture[..., 0].size) ** 0.5
        boxes, people, objects = find_objects(_resized(picture, zoom, zoom), device)
        widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
        chances = people if people.max() > LIKELY else objects * (heights > 1.3 * widths)
        if chances.max() > LIKELY:
            return boxes[chances > LIKELY] / zoom, chances[chances > LIKELY]
    raise GlimpseError(ABSENT)


def silhouettes_of(pictures: Sequence[Pixels], seen: Sequence[Sighting], device: torch.device) -> list[Pixels | str]:
    """For one or two pictures, each one's silhouette or why it has none. The cutter sees the two side by side."""
    crops = [_Crop(picture, it.box) for picture, it in zip(pictures, seen, strict=True)]
    both = crops[0], crops[-1]
    boxes = np.array([both[0].box, both[1].box + np.array([SIDE / 2, 0, SIDE / 2, 0])])
    masks = cut_out(np.hstack([crop.image for crop in both]), boxes, device)
    halves = masks[0, :, : SIDE // 2], masks[1, :, SIDE // 2 :]
    return [crop.silhouette(mask) for crop, mask in zip(crops, halves, strict=False)]


class _Crop:
    """Half a square round a box, squeezed sideways if a long stride needs it."""

    def __init__(self, picture: Pixels, box: Array) -> None:
        width, height = box[2:] - box[:2]
        size = SIDE // 2, SIDE
        self.bounds = picture.shape[1::-1]
        self.zoom = size / np.array([max(CONTEXT * height / 2, width + 4 * SLACK * height), CONTEXT * height])
        self.shift = np.divide(size, 2) - self.zoom * (box[:2] + box[2:]) / 2
        self.box = (box + SLACK * height * np.array([-1, -1, 1, 1])) * np.tile(self.zoom, 2) + np.tile(self.shift, 2)
        smaller = _resized(picture, *self.zoom.clip(max=1))  # by pixel means, which a warp cannot take
        rest = self.zoom * self.bounds / smaller.shape[1::-1]
        move = np.column_stack([np.diag(rest), self.shift + (rest - 1) / 2])
        self.image = cv2.warpAffine(smaller, move, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def silhouette(self, mask: Pixels) -> Pixels | str:
        try:
            body = isolate_walker(np.pad(mask, 1))[1:-1, 1:-1]
        except GlimpseError as error:
            return str(error)
        x, y, width, height = cv2.boundingRect(body)
        box = (np.array([[x, y], [x + width, y + height]]) - self.shift) / self.zoom
        columns, rows = self.bounds
        if _is_at_the_side(box.ravel(), columns):
            return AT_THE_SIDE
        if (box[0, 1] < 0.5) != (box[1, 1] > rows - 0.5):  # at both, it may be a tight crop, and its shape must tell
            return CUT_OFF
        return normalise(_resized(body, self.zoom[1] / self.zoom[0], 1))


def _is_at_the_side(box: Array, columns: int) -> bool:
    """At both sides, it may be a tight crop."""
    margin = 0.01 * (box[3] - box[1])
    return bool((box[0] < margin) != (box[2] > columns - margin))


def _resized(picture: Pixels, across: float, down: float) -> Pixels:
    size = max(round(across * picture.shape[1]), 1), max(round(down * len(picture)), 1)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA if down < 1 else cv2.INTER_LINEAR))
