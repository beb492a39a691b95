"""What a method is shown of each test walk: one random frame in the paper's test, and more in the others."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES, checked

type Setting = Literal["any-frame", "central-cycle", "same-place"]
SETTINGS: tuple[Setting, ...] = ("any-frame", "central-cycle", "same-place")
TABLED_SETTINGS = SETTINGS[:2]
type Shown = Callable[[Dataset, Array, Setting, int], Any]  # given the walks' indices, and the draw's number


@dataclass(frozen=True)
class Protocol:
    """A function that says what is shown, and what the scoring must know of it. A bare function has these defaults."""

    show: Shown
    frames: int | None = 1  # of each walk, for the tables; None is all of them
    needs_ground_truth: bool = False  # if so, a walk that has no cycle is a miss
    is_random: bool = True  # if not, one draw is enough

    def __call__(self, dataset: Dataset, walks: Array, setting: Setting, draw: int) -> Any:
        return self.show(dataset, walks, setting, draw)


def as_protocol(sees: Shown) -> Protocol:
    return sees if isinstance(sees, Protocol) else Protocol(sees)


def draw_frames(dataset: Dataset, setting: Setting, draw: int) -> Array:
    """A row of `dataset.frames` for each walk, the same for every method.

    Central-cycle keeps to the middle second. Same-place takes every walk's frame equally far along it.
    """
    return draw_sets(dataset, setting, draw, 1)[:, 0]


def draw_sets(dataset: Dataset, setting: Setting, draw: int, count: int) -> Array:
    """`count` evenly spaced rows for each walk, from a random first. Of a walk of six seconds, six are at 1 fps."""
    if setting not in SETTINGS:
        raise GlimpseError(f"no setting {setting!r}; choose from {', '.join(SETTINGS)}")
    lengths = dataset.walks.length.to_numpy()
    one_second = dataset.walks.fps.round().to_numpy(int)
    spans = np.minimum(lengths, one_second) if setting == "central-cycle" else lengths
    firsts = dataset.walks.start.to_numpy() + (lengths - spans) // 2
    offsets = np.random.default_rng(draw).random((1 if setting == "same-place" else len(spans), 1))
    places = (offsets + np.arange(count)) / count  # from 0 to 1
    rows: Array = firsts[:, None] + (places * spans[:, None]).astype(int)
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

    def __post_init__(self) -> None:
        object.__setattr__(self, "silhouettes", checked(self.silhouettes, axes=4))


def several_frames(count: int) -> Protocol:
    """A camera of low frame rate, which takes `count` frames of each walk."""
    if count < 1:
        raise GlimpseError(f"a method needs at least one frame of each walk, not {count}")
    return Protocol(partial(_clips, count), frames=count)


def _clips(count: int, dataset: Dataset, walks: Array, setting: Setting, draw: int) -> Clips:
    rows = draw_sets(dataset, setting, draw, count)[walks]
    return Clips(dataset.frames[rows], dataset.times[rows] / dataset.walks.fps.to_numpy()[walks, None])


def _energy_image(dataset: Dataset, walks: Array, setting: Setting, draw: int) -> Pixels:
    """The mean of all of a walk's frames, its gait energy image (GEI): (N, 64, 64)."""
    return np.stack([dataset.frames[dataset.rows(walk)].mean(axis=0).round().astype(np.uint8) for walk in walks])


def _frame_and_phase(dataset: Dataset, walks: Array, setting: Setting, draw: int) -> tuple[Pixels, Array]:
    """The frame of the paper's test, and its ground-truth θ."""
    rows = draw_frames(dataset, setting, draw)[walks]
    return dataset.frames[rows], dataset.phases[rows]


def _true_cycle(dataset: Dataset, walks: Array, setting: Setting, draw: int) -> Clips:
    """What a perfect reconstructor would draw: 25 frames."""
    seconds = (dataset.walks.period / dataset.walks.fps).to_numpy()[walks]
    return Clips(dataset.cycles[walks], np.outer(seconds, np.arange(CYCLE_FRAMES) / CYCLE_FRAMES))


energy_image = Protocol(_energy_image, frames=None, is_random=False)
frame_and_phase = Protocol(_frame_and_phase, needs_ground_truth=True)
true_cycle = Protocol(_true_cycle, frames=CYCLE_FRAMES, needs_ground_truth=True, is_random=False)
