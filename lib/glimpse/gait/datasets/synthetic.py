"""Three sets of synthetic walkers that stand in for the paper's three datasets."""

import zlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.gait.datasets.dataset import PreparedWalk, Role, write_dataset
from glimpse.gait.silhouettes import CYCLE_FRAMES, normalise
from glimpse.progress import parallel
from glimpse.synthetic.walkers import Person, Scene, Walk, random_person, random_walk

# Frames, frames a second; ranges of distance, camera height and stature; metres off centre; severity of the faults.
OPEN_HALL = Scene(30, 25, (4.0, 7.0), (0.9, 2.0), (90, 130), 1.6, 0.8)
CORRIDOR = Scene(60, 25, (4.5, 5.0), (2.2, 2.4), (90, 100), 0.2, 1.5)
TREADMILL = Scene(360, 60, (5.0, 5.1), (1.1, 1.2), (124, 128), 0.1, 0.4, treadmill=True)


@dataclass(frozen=True)
class Population:
    name: str
    scene: Scene
    train: int  # people
    test: int
    walks: int  # of each person; a test subject's first is their gallery entry
    seed: int = 0

    def film(self, index: int) -> list[Walk]:
        """One person's walks. Test subjects come first, so they stay the same when more training people are added."""
        rng = np.random.default_rng([self.seed, zlib.crc32(self.name.encode()), index])
        person = random_person(rng)
        return [random_walk(person, self.scene, rng) for _ in range(self.walks)]


@dataclass(frozen=True)
class Lookalikes(Population):
    """People who all have the first one's body and clothes, or all have the first one's way of walking."""

    shared: Literal["body", "gait"] = "body"

    def film(self, index: int) -> list[Walk]:
        rng = np.random.default_rng([self.seed, index])
        own, first = random_person(rng), random_person(np.random.default_rng([self.seed, 0]))
        person = Person(first.body, own.gait) if self.shared == "body" else Person(own.body, first.gait)
        return [random_walk(person, self.scene, rng) for _ in range(self.walks)]


def lookalikes(shared: Literal["body", "gait"], test: int) -> Population:
    """Filmed as the large set is."""
    return Lookalikes(f"synthetic-same-{shared}", OPEN_HALL, 0, test, walks=2, shared=shared)


def large(train: int, test: int) -> Population:
    """For OU-MVLP: many people, two short walks each."""
    return Population("synthetic-large", OPEN_HALL, train, test, walks=2)


def small(train: int, test: int) -> Population:
    """For CASIA-B: few people, six walks each, a higher camera and worse masks."""
    return Population("synthetic-small", CORRIDOR, train, test, walks=6)


def treadmill(train: int, test: int) -> Population:
    """For OUTD-D: two long walks on the spot, at 60 frames a second."""
    return Population("synthetic-treadmill", TREADMILL, train, test, walks=2)


def silhouettes_at(walk: Walk, times: Array, exact: bool = False) -> Pixels:
    return np.stack([normalise(mask) for mask in walk.windows(times, exact)[0]])


def write_population(folder: Path, population: Population) -> None:
    count = population.train + population.test
    people = parallel(partial(_prepare_person, population), range(count), population.name, count)
    write_dataset(folder, (walk for walks in people for walk in walks))


def _prepare_person(population: Population, index: int) -> list[PreparedWalk]:
    """The true phases are known here, so the cycle is drawn at them and needs no interpolation."""
    prepared, scene = [], population.scene
    for number, walk in enumerate(population.film(index)):
        role: Role = "train" if index >= population.test else "probe" if number else "gallery"
        times = np.arange(scene.frames)
        frames, cycle = np.split(silhouettes_at(walk, np.r_[times, walk.cycle_times(CYCLE_FRAMES)]), [len(times)])
        truth = walk.period, walk.phases(times) % (2 * np.pi), cycle
        prepared.append(PreparedWalk(f"{index + 1:05}", str(number + 1), role, scene.fps, frames, times, (), *truth))
    return prepared
