"""What a silhouette shows, by its shape alone: a walker who faces left or right, or one of the usual mistakes."""

from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import nn

from glimpse.arrays import Array, Pixels
from glimpse.files.weights import fill, load_tensors

WEIGHTS = Path(__file__).with_name("shapes.safetensors")  # made by tools/make_shapes.py, from synthetic walkers
BATCH = 256


class Shape(IntEnum):
    LEFT = 0
    RIGHT = 1
    FRONTAL = 2  # or from behind
    PART = 3  # of a person
    PAIR = 4  # of people, who overlap
    SHADOWED = 5  # someone with their shadow joined on
    OTHER = 6


def classifier() -> nn.Sequential:
    """(B, 1, 64, 64) -> a score for each `Shape`."""
    layers = nn.Sequential()
    for before, after, stride in [(1, 16, 2), (16, 24, 2), (24, 32, 2), (32, 32, 1), (32, 48, 2)]:
        layers.extend([nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU()])
    return layers.extend([nn.Flatten(), nn.Linear(48 * 4 * 4, len(Shape))])


def shape_chances(silhouettes: Pixels) -> Array:
    """(T, 64, 64) -> (T, len(Shape)). Each is also seen in a mirror, so that neither direction is favoured."""
    swapped = [Shape.RIGHT, Shape.LEFT, *list(Shape)[2:]]
    chances = []
    with torch.inference_mode():
        for start in range(0, len(silhouettes), BATCH):
            images = torch.from_numpy(silhouettes[start : start + BATCH, None] / np.float32(255))
            scores = _trained()(images) + _trained()(images.flip(-1))[:, swapped]
            chances.append((scores / 2).softmax(dim=1).numpy())
    return np.concatenate(chances)


@cache
def _trained() -> nn.Sequential:
    with torch.random.fork_rng(devices=[]):
        model = classifier()
    fill(model, load_tensors(WEIGHTS)[0], WEIGHTS)
    return model.eval()
