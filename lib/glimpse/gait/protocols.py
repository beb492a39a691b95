"""What a method is shown of each test walk: one random frame in the paper's test, and more in the others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES

Setting: TypeAlias = Literal["any-frame", "central-cycle"]
SETTINGS: tuple[Setting, ...] = get_args(Setting)
Protocol: TypeAlias = Callable[[Dataset, Array, Setting, int], Any]  # given the walks' indices, and the draw's number


def draw_frames(dataset: Dataset, setting: Setting, draw: int) -> Array:
    """A row of `dataset.frames` for each walk, the same for every method. Central-cycle keeps to the middle second."""
    return draw_sets(dataset, setting, draw, 1)[:, 0]


def draw_sets(dataset: Dataset, setting: Setting, draw: int, count: int) -> Array:
    """`count` evenly spaced rows for each walk, from a random first. Of a walk of six seconds, six are at 1 fps."""
    if setting not in SETTINGS:
        raise GlimpseError(f"no setting {setting!r}; choose from {', '.join(SETTINGS)}")
    starts, lengths = dataset.walks.start.to_numpy(), dataset.walks.length.to_numpy()
    spans = lengths if setting == "any-frame" else np.minimum(lengths, dataset.walks.fps.round().to_numpy(int))
    places = (np.random.default_rng(draw).random((len(spans), 1)) + np.arange(count)) / count
    rows: Array = (starts + (lengths - spans) // 2)[:, None] + (places * spans[:, None]).astype(int)
    return rows


def one_frame(dataset: Dataset, walks: Array, setting: Setting, draw: int) -> Pixels:
    """The paper's test: (N, 64, 64)."""
    frames: Pixels = dataset.frames[draw_frames(dataset, setting, draw)[walks]]
    return frames


@dataclass(frozen=True)
class Clips:
    """A few frames of each of N walks, in order."""

    silhouettes: Pixels  # (N, T, 64, 64)
    seconds: Array  # (N, T)


@dataclass(frozen=True)
class Frames:
    """A camera of low frame rate, which takes `count` frames of each walk."""

    count: int

    def __post_init__(self) -> None:
        if self.count < 1:
            raise GlimpseError(f"a method needs at least one frame of each walk, not {self.count}")

    def __call__(self, dataset: Dataset, walks: Array, setting: Setting, draw: int) -> Clips:
        rows = draw_sets(dataset, setting, draw, self.count)[walks]
        return Clips(dataset.frames[rows], dataset.times[rows] / dataset.walks.fps.to_numpy()[walks, None])


def energy_image(dataset: Dataset, walks: Array, setting: Setting, draw: int) -> Pixels:
    """The mean of all of a walk's frames, its gait energy image (GEI): (N, 64, 64)."""
    return np.stack([dataset.frames[dataset.rows(walk)].mean(axis=0).round().astype(np.uint8) for walk in walks])


def frame_and_phase(dataset: Dataset, walks: Array, setting: Setting, draw: int) -> tuple[Pixels, Array]:
    """The frame of the paper's test, and its ground-truth θ."""
    rows = draw_frames(dataset, setting, draw)[walks]
    return dataset.frames[rows], dataset.phases[rows]


def true_cycle(dataset: Dataset, walks: Array, setting: Setting, draw: int) -> Clips:
    """What a perfect reconstructor would draw: 25 frames."""
    seconds = (dataset.walks.period / dataset.walks.fps).to_numpy()[walks]
    return Clips(dataset.cycles[walks], np.outer(seconds, np.arange(CYCLE_FRAMES) / CYCLE_FRAMES))


NEED_GROUND_TRUTH = (frame_and_phase, true_cycle)
SAME_IN_EVERY_DRAW = (energy_image, true_cycle)
