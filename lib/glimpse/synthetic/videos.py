"""Synthetic people as a phone on a shelf would film them: entering, crossing, leaving, and coming back."""

from collections.abc import Iterable, Iterator
from typing import Literal

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.synthetic.heads import MAP, Head, approach
from glimpse.synthetic.rooms import ADULT
from glimpse.synthetic.walkers import Walk

NOISE = 4  # grey levels
SHADOW = 0.85  # of the floor's brightness
DOOR = (120, 160)  # rows and columns of the camera that films faces
FINE = 4  # times finer than it, at which they are drawn

type Shadow = Literal["wall", "floor", "sun"]


def crossing(walk: Walk) -> Pixels:
    """True masks of the walk from beyond the picture's right side to beyond its left: (T, H, W)."""
    metres = walk.room.image[0] / 2 * ADULT / walk.room.stature + 1
    reach = round(metres / walk.speed)
    return walk.masks(exact=True, times=np.arange(-reach, reach) + walk.scene.frames // 2)


def to_and_fro(walks: Iterable[Walk]) -> Pixels:
    """The walks one after another, every second one going to the right."""
    return np.concatenate([crossing(walk)[..., :: (-1) ** n] for n, walk in enumerate(walks)])


def filmed(masks: Pixels, seed: int = 0, drift: float = 0.0) -> Iterator[Pixels]:
    """BGR frames with a textured wall, shadows and noise. The camera pans by `drift` pixels a frame."""
    rng = np.random.default_rng(seed)
    rows, columns = masks.shape[1:]
    wall = 160 + _mottle(rng, (rows, columns), 40, 14) + _mottle(rng, (rows, columns), 6, 9)
    cloth = rng.uniform(30, 110, 3).astype(np.float32) + _mottle(rng, (rows, columns), 30, 8)
    grain = rng.normal(0, NOISE, (2 * rows, columns, 3)).astype(np.float32)
    for time, still in enumerate(masks):
        pan = np.array([[1, 0, drift * time], [0, 1, 0]], float)
        mask = cv2.warpAffine(still, pan, (columns, rows), flags=cv2.INTER_NEAREST)
        seen = cv2.warpAffine(wall, pan, (columns, rows), borderMode=cv2.BORDER_REFLECT)
        _, top, _, height = cv2.boundingRect(mask)
        flattened = np.array([[1, 0.5, -0.5 * (top + height)], [0, 0.06, 0.94 * (top + height)]])
        light = 1 - np.float32((1 - SHADOW) / 255) * cv2.warpAffine(mask, flattened, (columns, rows))
        frame = np.where(mask[..., None] > 0, cloth, seen * light[..., None]) + grain[rng.integers(rows) :][:rows]
        yield frame.clip(0, 255).astype(np.uint8)


def in_a_lab(masks: Pixels, shadow: Shadow | None = None, seed: int = 0) -> Iterator[Pixels]:
    """BGR frames of someone in dark grey before a pale, plain wall."""
    rng = np.random.default_rng(seed)
    wall = 200 + _mottle(rng, masks.shape[1:], 20, 4)[..., 0]
    for mask in masks:
        light = 1 - _shade(mask, shadow) if shadow and mask.any() else 1
        frame = np.where(mask > 0, 50, wall * light) + rng.normal(0, 1.5, mask.shape)
        yield np.dstack([frame.clip(0, 255).astype(np.uint8)] * 3)


def _shade(mask: Pixels, shadow: Shadow) -> Array:
    """The share of the light that is lost at each pixel."""
    left, top, width, height = cv2.boundingRect(mask)
    feet = left + width // 2, top + height
    shade = np.zeros(mask.shape, np.float32)
    if shadow == "floor":
        cv2.ellipse(shade, (feet, (0.8 * height, 0.24 * height), 0), (0.4,), -1)
    elif shadow == "sun":
        cv2.line(shade, feet, (feet[0] + 3 * height, feet[1] + height // 8), (0.6,), height // 20 + 1)
    else:
        wider = cv2.dilate(mask, np.ones([round(0.16 * height) + 1] * 2))
        shade += np.roll(wider, height // 20, axis=1) * np.float32(0.08 / 255)
    return cv2.GaussianBlur(shade, (0, 0), (0.005 if shadow == "sun" else 0.03) * height)


def at_the_door(head: Head, seed: int, size: int, frames: int = 30) -> Iterator[Pixels]:
    """BGR frames of a face that is `size` pixels wide, on its way across a doorway."""
    rng = np.random.default_rng(seed)
    rows, columns = FINE * np.array(DOOR)
    faces, _ = approach(head, frames, min(FINE * size, MAP), rng, np.array([rng.uniform(-0.3, 0.3), -0.6, 1]))
    wall = (80 + _mottle(rng, (rows, columns), 30 * FINE, 8)).mean(axis=2)
    start = rng.uniform(0.15, 0.3, 2) * [columns, rows]
    step = FINE * rng.uniform([0.6, 0], [1.4, 0.4])
    for time, face in enumerate(faces):
        x, y = (start + time * step).astype(int)
        picture = wall.copy()
        picture[y : y + FINE * size, x : x + FINE * size] = cv2.resize(face, (FINE * size, FINE * size))
        seen = cv2.resize(picture, DOOR[::-1], interpolation=cv2.INTER_AREA) + rng.normal(0, 1.5, DOOR)
        yield np.dstack([seen.clip(0, 255).astype(np.uint8)] * 3)


def _mottle(rng: np.random.Generator, shape: tuple[int, int], cell: int, spread: float) -> Array:
    cells = (shape[0] // cell + 2, shape[1] // cell + 2)
    colours = rng.normal(0, spread, (*cells, 1)) + rng.normal(0, spread / 3, (*cells, 3))
    return cv2.resize(colours.astype(np.float32), shape[::-1], interpolation=cv2.INTER_CUBIC)
