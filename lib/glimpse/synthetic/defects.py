"""What a segmenter does to a walker.

Background subtraction loses whatever matches the wall, and adds noise and shadows. A learned one only rounds the
outline. Lengths are in pixels of a walker who is about 125 tall, and `Segmenter.scale` fits them to any other.
"""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.synthetic.raster import EMPTY

NOISE_SIZE = 640
LEAST_KEPT = 0.4  # of the body; a dataset would not keep a frame with less


@dataclass(frozen=True)
class Segmenter:
    """One room's faults."""

    contrast: float  # the least difference of tone between walker and wall that it sees; at 0 the wall is no matter
    roughness: float
    threshold: float  # a low one fattens the mask
    shadow: float  # the chance of one, in each frame
    holes: float  # how many a frame has on average, besides those that the wall explains
    brush: int  # pixels; datasets clean their masks with square ones, which leaves them blocky
    blur: float = 1.0  # pixels
    gloss: float = 0.0  # the chance, in each frame, that the floor joins a foot that is just above it
    scale: float = 1.0

    def mask(self, tones: Array, wall: Array, rng: np.random.Generator) -> Pixels:
        """From the walker's picture and what is behind them, both (H, W)."""
        body = tones != EMPTY
        grain, blotches = self._noises(tones.shape, rng)
        evidence = body.astype(np.float32)
        if self.contrast:
            change = np.abs(tones - wall) + 0.03 * blotches
            evidence *= np.clip(change * (0.5 / self.contrast), 0, 1) * (0.8 + 0.4 * change)
        blur = self.blur * self.scale
        soft = cv2.GaussianBlur(evidence, (2 * math.ceil(2 * blur) + 1,) * 2, blur)
        mask: Pixels = ((soft + self.roughness * grain > self.threshold) & (soft > 0.03)).astype(np.uint8)

        left, top, width, height = cv2.boundingRect(body.view(np.uint8))
        if rng.random() < self.shadow:
            sole = top + height - 1
            foot = rng.choice(np.flatnonzero(body[sole - 4 :].any(axis=0)))
            inwards = np.sign(left + width / 2 - foot) * rng.uniform(-2, 8)
            centre = int(foot + inwards * self.scale), sole - round(rng.integers(3) * self.scale)
            axes = round(rng.integers(3, 12) * self.scale), round(rng.integers(1, 3) * self.scale)
            cv2.ellipse(mask, centre, axes, 0, 0, 360, 1, -1)
        if self.gloss and rng.random() < self.gloss:
            floor = top + round(height * rng.normal(1, 0.005))
            low = slice(floor - math.ceil(height * rng.uniform(0.01, 0.07)), floor)
            mask[low] |= np.maximum.accumulate(body[low]) & (blotches[low] > rng.normal(-0.5, 1))
        for _ in range(rng.poisson(self.holes)):
            middle = top + rng.uniform(0, 0.8) * height, left + width / 2 + rng.normal(0, 8) * self.scale
            hole = tuple(_span(at, rng.uniform(2, 10) * self.scale) for at in middle)
            mask[hole] &= blotches[hole] > 0.5
        brush = np.ones((max(round(self.brush * self.scale), 1),) * 2, np.uint8)
        mask = np.asarray(cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, brush), cv2.MORPH_CLOSE, brush))
        return np.uint8(255) * (mask if np.count_nonzero(mask) >= LEAST_KEPT * np.count_nonzero(body) else body)

    def _noises(self, shape: tuple[int, ...], rng: np.random.Generator) -> list[Array]:
        rows, columns = (math.ceil(size / self.scale) for size in shape)
        y = rng.integers(NOISE_SIZE - rows)
        x = rng.integers(NOISE_SIZE - columns)
        return [cv2.resize(field[y : y + rows, x : x + columns], shape[::-1]) for field in _noise()]


def random_subtraction(severity: float, rng: np.random.Generator) -> Segmenter:
    """Severity 0 loses nothing of the walker, and 1 is about CASIA-B's."""
    severity *= float(np.exp(rng.normal(0, 0.45)))
    return Segmenter(
        contrast=0.06 * severity,
        roughness=rng.uniform(0.02, 0.08),
        threshold=rng.uniform(0.3, 0.5),
        shadow=rng.uniform(0, 0.7),
        holes=0.15 * severity,
        brush=int(rng.choice([1, 2, 3, 3])),
    )


def random_learned(rng: np.random.Generator) -> Segmenter:
    """It loses fingers and fills narrow gaps, and is not misled by the wall or by shadows."""
    return Segmenter(
        contrast=0,
        roughness=rng.uniform(0.005, 0.03),
        threshold=rng.uniform(0.4, 0.52),
        shadow=0,
        holes=0.02,
        brush=1,
        blur=rng.uniform(0.5, 1.4),
    )


def _span(centre: float, half: float) -> slice:
    return slice(max(int(centre - half), 0), max(int(centre + half), 0))


@cache
def _noise() -> Array:
    """Two fixed fields of unit variance, fine and coarse, of which each frame takes a random window."""
    white = np.random.default_rng(0).standard_normal((3, NOISE_SIZE, NOISE_SIZE), np.float32)
    fine, medium, coarse = (cv2.GaussianBlur(field, (0, 0), s) * s for field, s in zip(white, (1, 2.5, 6), strict=True))
    fields = np.stack([fine + 0.7 * medium + 0.3 * coarse, medium + 0.5 * (fine + coarse)])
    unit: Array = fields / fields.std(axis=(1, 2), keepdims=True)
    return unit
