"""Training batches: S subjects, and K samples of each (Section 3.3)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch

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
        labels = walks.index.to_numpy()
        self.walks_of = [labels[places] for places in walks.groupby("subject").indices.values()]
        self.people = len(self.walks_of)
        self.roommates = min(dataset.roommates, self.people)
        self.spans = dataset.walks[["start", "length"]].to_numpy()
        self.has_cycles = bool(walks.period.notna().all())
        if self.people < 2:
            raise GlimpseError(f"{dataset.name}: too few training subjects with a whole gait cycle to train on")

    def draw(
        self, rng: np.random.Generator, subjects: int, samples: int, frames: int = 1, cycle: slice = NO_FRAMES
    ) -> Batch:
        """A subject's samples go round their walks, since telling two walks to be one person is the hard part."""
        if cycle != NO_FRAMES and not self.has_cycles:
            raise GlimpseError(f"{self.dataset.name}: has no true cycles to learn; make it with has_cycles=True")
        chosen = self.choose_lookalikes(rng, subjects) if self.alike > 1 else self.choose_subjects(rng, subjects)
        walks = self.choose_walks(rng, chosen, samples)
        starts, lengths = self.spans[walks].T
        rows = starts[:, None] + rng.integers(lengths[:, None], size=(len(walks), frames))
        data = self.dataset
        return Batch(data.frames[rows], data.phases[rows], data.cycles[walks, cycle], np.repeat(chosen, samples))

    def choose_subjects(self, rng: np.random.Generator, count: int) -> Array:
        """Room by room, so that the camera gives no one away. In most datasets a room has one person."""
        rooms = self.people // self.roommates
        wanted = min(math.ceil(count / self.roommates), rooms)
        firsts = self.roommates * rng.choice(rooms, wanted, replace=False)
        return np.add.outer(firsts, rng.permutation(self.roommates)).ravel()[:count]

    def choose_lookalikes(self, rng: np.random.Generator, count: int) -> Array:
        """Random strangers soon meet every triplet's margin, and then teach nothing. These are harder to tell apart."""
        firsts = rng.integers(self.people, size=math.ceil(count / self.alike))
        groups = rng.permuted(self.neighbours[firsts], axis=1)[:, : self.alike]
        spares = rng.permutation(self.people)  # for whoever is in two groups
        chosen: Array = pd.unique(np.concatenate([groups.ravel(), spares]))[:count]
        return chosen

    def choose_walks(self, rng: np.random.Generator, chosen: Array, samples: int) -> Array:
        """Each subject's walks in a random order, and round again if they are too few: (subjects × samples,)."""
        orders = [rng.permutation(self.walks_of[subject]) for subject in chosen]
        turns = np.arange(samples)
        return np.concatenate([order.take(turns, mode="wrap") for order in orders])

    @cached_property
    def neighbours(self) -> Array:
        """For each subject, those whose mean images are nearest, by every second pixel."""
        means = []
        for walks in self.walks_of:
            frames = [self.dataset.frames[start : start + length, ::2, ::2] for start, length in self.spans[walks]]
            means.append(np.concatenate(frames).mean(axis=0, dtype=np.float32).ravel())
        images = torch.from_numpy(np.stack(means))
        count = min(NEIGHBOURS * self.alike, self.people)
        nearest = [torch.cdist(some, images).topk(count, largest=False).indices for some in images.split(1024)]
        return torch.cat(nearest).numpy()
