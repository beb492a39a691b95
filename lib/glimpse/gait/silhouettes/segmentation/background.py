"""Masks from a fixed camera's frames: background subtraction, then a graph cut (Section 3.1)."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.gait.silhouettes.normalising import LEAST_HEIGHT
from glimpse.gait.silhouettes.segmentation.graph_cut import graph_cut

SMOOTHNESS = 0.4  # the cost of a label change between two alike neighbours, against evidence of about ±1
LEAST_CHANGE = 8.0  # grey levels; compression alone moves a still pixel by nearly this much
NOISE_FACTOR = 3.0  # times a still pixel's median change
UNSEEN_CHANGE = 40.0  # where a drifting camera shows what the background does not
BLUR_SHARE = 0.5  # of a strong change nearby, which is only its blur
SHADOW_SHARE = 0.4  # of the legs' change, up to which a darkening round the feet is their shadow
CUT_ROWS = 128  # a taller walker is cut at this height, which is still twice what a silhouette keeps
MOST_CLUMPS = 3
RIM = 3  # columns that many cameras leave dark or smeared, so that someone who reaches them may go on beyond


@dataclass(frozen=True)
class Background:
    image: Pixels  # (H, W, 3), blurred a little
    threshold: Array  # (H, W): the change at which a pixel is as likely person as background

    @classmethod
    def of(cls, frames: Pixels) -> "Background":
        """From frames (T, H, W, 3) in most of which any one pixel shows the background."""
        blurred = [_blurred(frame) for frame in frames]
        image = _median(blurred)
        noise = _median([cv2.convertScaleAbs(_length(_difference(frame, image)), alpha=4) for frame in blurred]) / 4
        # Leaves and flickering edges get a higher threshold of their own.
        local = np.maximum(cv2.blur(noise, (3, 3)), np.median(noise[::4, ::4]))
        return cls(image, np.maximum(NOISE_FACTOR * local, LEAST_CHANGE).astype(np.float32))

    def moved(self, motion: Array) -> "Background":
        """As the camera sees it after a small `motion`, a 3×3 map of pixels."""
        size = self.threshold.shape[::-1]
        image = np.asarray(cv2.warpAffine(self.image, motion[:2], size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
        return Background(image, cv2.warpAffine(self.threshold, motion[:2], size, borderValue=(UNSEEN_CHANGE,)))

    def change(self, frame: Pixels) -> Array:
        """How many grey levels each pixel is from the background: (H, W)."""
        return _length(_difference(_blurred(frame), self.image))

    def segment(self, frame: Pixels) -> Pixels:
        """The mask of whoever is there. The cut is needed only round the pixels that changed in clumps."""
        difference = _difference(_blurred(frame), self.image)
        change = _length(difference)
        mask = np.zeros(change.shape, np.uint8)
        for box in _clumps(change > self.threshold):
            mask[box] |= _cut(change[box], self.threshold[box], darker=difference[box] @ np.ones(3, np.float32) < 0)
        mask[:, 0], mask[:, -1] = mask[:, :RIM].max(axis=1), mask[:, -RIM:].max(axis=1)
        return mask


def _cut(change: Array, threshold: Array, darker: Array) -> Pixels:
    """In a box round one walker, the labelling that best fits the changes while keeping its outline short."""
    rows, columns = change.shape
    threshold = np.maximum(threshold, BLUR_SHARE * cv2.dilate(change, np.ones((3, 3))))
    legs = change[rows * 11 // 20 : rows * 15 // 20].max(axis=1)
    feet = np.s_[rows * 15 // 20 :]
    threshold[feet] = np.maximum(threshold[feet], darker[feet] * SHADOW_SHARE * np.median(legs))
    ratio = change / threshold
    scale = min(CUT_ROWS / rows, 1)
    size = max(round(scale * columns), 1), round(scale * rows)
    evidence = cv2.resize(np.minimum(ratio - 1, 3), size, interpolation=cv2.INTER_AREA)
    near = cv2.dilate((cv2.blur(evidence, (3, 3)) > 0).astype(np.uint8), np.ones((5, 5)))
    steps = (np.diff(evidence, axis=axis) / 2 for axis in (0, 1))
    down, across = (SMOOTHNESS * np.exp(-(step**2) / 2) for step in steps)  # cheap to cut along an edge
    person = graph_cut(np.where(near, evidence, -4 * SMOOTHNESS), down, across)
    return np.uint8(255) * (cv2.resize(_whole_trunk(person), (columns, rows)) > 0.5)


def _whole_trunk(person: Array) -> Array:
    """From the side a trunk runs from head to hips, with no holes or deep notches, even if its shirt is the wall's."""
    rows = len(person)
    closed = person.astype(np.uint8)
    parts = [(top, person[top : top + rows // 8]) for top in (rows // 20, rows // 2)]
    if all(part.any() for _, part in parts):
        head, hips = ((round(np.median(np.nonzero(part)[1])), top + rows // 16) for top, part in parts)
        cv2.line(closed, head, hips, (1,), max(rows // 16, 1))
    closed = np.asarray(cv2.morphologyEx(closed, cv2.MORPH_CLOSE, np.ones((rows // 10 | 1, rows // 30 | 1))))
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    whole = person.astype(np.float32)
    trunk = np.s_[rows // 5 : rows // 2]  # from below the chin
    whole[trunk] = cv2.drawContours(closed, outlines, -1, (1,), cv2.FILLED)[trunk]
    return whole


def _clumps(changed: Array) -> list[tuple[slice, slice]]:
    """Boxes round the largest few. Pieces above one another are one clump, since a pale shirt may part a body."""
    solid = cv2.medianBlur(changed.astype(np.uint8), 5)
    brush = np.ones((len(solid) // 3 | 1, len(solid) // 20 | 1), np.uint8)
    padded = np.pad(solid, ((len(brush), len(brush)), (0, 0)))  # or closing would draw it up to the picture's top
    joined = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, brush)[len(brush) : -len(brush)]
    outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = sorted(outlines, key=cv2.contourArea)[-MOST_CLUMPS:]
    boxes = [cv2.boundingRect(it) for it in largest if cv2.contourArea(it) >= cv2.contourArea(largest[-1]) / 25]
    return [
        (slice(max(y - 3, 0), y + height + 3), slice(max(x - height // 8, 0), x + width + height // 8))
        for x, y, width, height in boxes
        if height >= LEAST_HEIGHT // 2
    ]


def _blurred(frame: Pixels) -> Pixels:
    return np.asarray(cv2.GaussianBlur(frame, (3, 3), 0))


def _difference(frame: Pixels, image: Pixels) -> Array:
    """The frame less the background, allowing for a change of exposure: (H, W, 3)."""
    step = max(len(frame) // 30, 1)
    gains = np.median((frame[::step, ::step] + 1.0) / (image[::step, ::step] + 1.0), axis=(0, 1))
    return np.asarray(cv2.subtract(frame, cv2.transform(image, np.diag(gains)), dtype=cv2.CV_32F))


def _length(difference: Array) -> Array:
    """The root mean square over the colour channels."""
    return np.asarray(cv2.sqrt(cv2.transform(np.square(difference), np.full((1, 3), 1 / 3))))


def _median(images: list[Any]) -> Pixels:
    """Of each pixel. Bubbling whole images past each other is many times faster than sorting each pixel's values."""
    images = list(images)
    for last in range(len(images) - 1, len(images) // 2 - 1, -1):
        for n in range(last):
            images[n], images[n + 1] = np.minimum(images[n], images[n + 1]), np.maximum(images[n], images[n + 1])
    return np.asarray(images[len(images) // 2])
