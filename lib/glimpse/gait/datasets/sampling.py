"""Training batches: S subjects, and K samples of each (Section 3.3)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset

NO_FRAMES = slice(0)
NEIGHBOURS = 4  # a group is drawn from so many times as many of the nearest people


@dataclass(frozen=True)
class Batch:
    silhouettes: Pixels  # (S × K, frames a sample, 64, 64)
    phases: Array  # (S × K, frames a sample)
    cycles: Pixels  # (S × K, chosen frames, 64, 64)
    subjects: Array  # (S × K,)

    def __len__(self) -> int:
        return len(self.subjects)

    def __getitem__(self, some: slice) -> "Batch":
        return Batch(self.silhouettes[some], self.phases[some], self.cycles[some], self.subjects[some])

    def __add__(self, other: "Batch") -> "Batch":
        """Both batches, whose subjects are different people."""
        return Batch(
            np.concatenate([self.silhouettes, other.silhouettes]),
            np.concatenate([self.phases, other.phases]),
            np.concatenate([self.cycles, other.cycles]),
            np.concatenate([self.subjects, other.subjects + self.subjects.max() + 1]),
        )


class Sampler:
    """Draws from a dataset's training walks, or from the given `walks`; in groups of so many who look `alike`."""

    def __init__(self, dataset: Dataset, walks: pd.DataFrame | None = None, alike: int = 1) -> None:
        walks = dataset.with_phases("train") if walks is None else walks
        self.dataset = dataset
        self.alike = alike
        self.walks_of = [group.to_numpy() for group in walks.groupby("subject").groups.values()]
        self.roommates = min(dataset.roommates, len(self.walks_of))
        self.starts = dataset.walks.start.to_numpy()
        self.lengths = dataset.walks.length.to_numpy()
        self.has_cycles = bool(walks.period.notna().all())
        if len(self.walks_of) < 2:
            raise GlimpseError(f"{dataset.name}: too few training subjects with a whole gait cycle to train on")

    def draw(
        self, rng: np.random.Generator, subjects: int, samples: int, frames: int = 1, cycle: slice = NO_FRAMES
    ) -> Batch:
        """A subject's samples go round their walks, since telling two walks to be one person is the hard part."""
        if cycle != NO_FRAMES and not self.has_cycles:
            raise GlimpseError(f"{self.dataset.name}: has no true cycles to learn; make it with has_cycles=True")
        chosen = self.choose_lookalikes(rng, subjects) if self.alike > 1 else self.choose_subjects(rng, subjects)
        walks = np.concatenate([np.resize(rng.permutation(self.walks_of[subject]), samples) for subject in chosen])
        places = rng.integers(self.lengths[walks, None], size=(len(walks), frames))
        rows = self.starts[walks, None] + places
        data = self.dataset
        return Batch(data.frames[rows], data.phases[rows], data.cycles[walks, cycle], np.repeat(chosen, samples))

    def choose_subjects(self, rng: np.random.Generator, count: int) -> Array:
        """Room by room, so that the camera gives no one away. In most datasets a room has one person."""
        rooms = len(self.walks_of) // self.roommates
        wanted = min(math.ceil(count / self.roommates), rooms)
        firsts = self.roommates * rng.choice(rooms, wanted, replace=False)
        return np.add.outer(firsts, rng.permutation(self.roommates)).ravel()[:count]

    def choose_lookalikes(self, rng: np.random.Generator, count: int) -> Array:
        """Random strangers soon meet every triplet's margin, and then teach nothing. These are harder to tell apart."""
        people = len(self.walks_of)
        firsts = rng.integers(people, size=math.ceil(count / self.alike))
        nearness = cdist(self.mean_images[firsts], self.mean_images).argsort(axis=1, kind="stable")
        chosen = np.empty(0, int)
        for nearest in nearness:
            free = nearest[~np.isin(nearest, chosen)][: NEIGHBOURS * self.alike]
            chosen = np.concatenate([chosen, rng.permutation(free)[: self.alike]])
        return chosen[:count]

    @cached_property
    def mean_images(self) -> Array:
        """Each subject's, at a quarter of the size: (subjects, 16 × 16)."""
        rows = (np.r_[*map(self.dataset.rows, walks)] for walks in self.walks_of)
        means = np.stack([self.dataset.frames[mine].mean(axis=0, dtype=np.float32) for mine in rows])
        small: Array = means.reshape(-1, 16, 4, 16, 4).mean(axis=(2, 4))
        return small.reshape(len(means), -1)
