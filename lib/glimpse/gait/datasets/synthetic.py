"""Synthetic walkers as datasets: three that stand in for the paper's, and a crowd to pre-train on."""

import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.gait.datasets.dataset import Described, PreparedWalk, Role, write_dataset
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES, normalise
from glimpse.runtime.progress import parallel
from glimpse.synthetic.rooms import Room, Scene, between, random_room
from glimpse.synthetic.walkers import Person, Walk, detailed_person, random_person, random_walk

# Frames, frames a second; ranges of distance, camera height and stature; metres off centre; severity of the faults.
OPEN_HALL = Scene(30, 25, (4.0, 7.0), (0.9, 2.0), (90, 140), 1.6, 0.4)
CORRIDOR = Scene(60, 25, (4.5, 5.0), (2.0, 2.2), (100, 110), 0.2, 1.0)
TREADMILL = Scene(360, 60, (5.0, 5.1), (1.1, 1.2), (124, 128), 0.1, 0.2, treadmill=True)
ANYWHERE = Scene(25, 25, (3.8, 8.8), (0.8, 2.6), (90, 155), 0.0, 1.0, askew=1.0)
STUDIO = Scene(25, 25, (8.0, 8.0), (5.0, 5.0), (280, 280), 0.1, 0.0, exact=True, variation=0.5)
STATURES = (40, 75, 90, 100, 108, 115, 122, 128, 134, 140, 148, 158, 180, 220, 320, 800)
EVERYWHERE = replace(ANYWHERE, stature=STATURES, askew=1.3, learned=0.25, cluttered=0.6)

ALL_AGES = (2, 8, 12, 18, 28, 38, 46, 58, 87)  # evenly spaced quantiles, in years
MOSTLY_ADULTS = (3, 15, 19, 21, 23, 25, 28, 31, 35, 40, 46, 54, 66, 90)
FIRST_TRAINED = 10**6  # the number of a studio's first training subject, beyond those of its test subjects
STILLS = 3  # frames of a walk


@dataclass(frozen=True)
class Population(Described):
    name: str  # it also seeds the people
    scene: Scene
    train: int  # people
    test: int
    walks: int  # of each person; a test subject's first is their gallery entry
    seed: int = 0
    one_room: bool = False  # or another for every walk
    ages: tuple[float, ...] = ()  # given their quantiles, people are drawn in detail; otherwise as plain adults
    has_cycles: bool = True  # only a reconstructor needs them, and they take much of the time
    is_synthetic: bool = field(default=True, kw_only=True)

    def film(self, index: int) -> list[Walk]:
        """One person's walks. Test subjects come first, so they stay the same when more training people are added."""
        rng = self.generator(index)
        person = self.person(rng)
        return [random_walk(person, self.room(index, rng), rng) for _ in range(self.walks)]

    def rendered(self) -> int:
        """How many people its dataset holds."""
        return self.test + self.train

    def generator(self, *place: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(self.name.encode()), *place])

    def person(self, rng: np.random.Generator) -> Person:
        return detailed_person(between(self.ages, rng), rng) if self.ages else random_person(rng)

    def room(self, index: int, rng: np.random.Generator) -> Room:
        return random_room(self.scene, self.generator(0, 1) if self.one_room else rng)

    def prepared(self, index: int) -> list[PreparedWalk]:
        """The true phases are known here, so the cycle is drawn at them and needs no interpolation."""
        prepared = []
        times = np.arange(self.scene.frames)
        cycle_frames = CYCLE_FRAMES if self.has_cycles else 0
        for number, walk in enumerate(self.film(index)):
            role: Role = "train" if index >= self.test else "probe" if number else "gallery"
            drawn = silhouettes_at(walk, np.concatenate([times, walk.cycle_times(cycle_frames)]))
            frames, cycle = np.split(drawn, [len(times)])
            phases = walk.phases(times) % (2 * np.pi)
            bare = PreparedWalk(f"{index + 1:05}", str(number + 1), role, self.scene.fps, frames, times)
            bare = replace(bare, phases=phases)
            prepared.append(replace(bare, period=walk.period, cycle=cycle) if self.has_cycles else bare)
        return prepared


@dataclass(frozen=True)
class Lookalikes(Population):
    """People who all have the first one's body and clothes, or all have the first one's way of walking."""

    shared: Literal["body", "gait"] = "body"

    def person(self, rng: np.random.Generator) -> Person:
        own = random_person(rng)
        first = random_person(self.generator(0))
        return Person(first.body, own.gait) if self.shared == "body" else Person(own.body, first.gait)


@dataclass(frozen=True)
class Crowd(Population):
    """Many people in many rooms, only to train on. Neighbours share a room, so that it does not give anyone away."""

    glimpses: int = 6  # frames of each walk, from anywhere in the camera's view
    to_and_fro: float = 0.0  # the share of rooms in which every second walk goes the other way
    two_rooms: float = 0.0  # the share whose people take their last walk in another room

    def room(self, index: int, rng: np.random.Generator) -> Room:
        return random_room(self.scene, self.generator(index // self.roommates, 1))

    def film(self, index: int) -> list[Walk]:
        walks = super().film(index)
        group = index // self.roommates
        turning, moving = self.generator(group, 3).random(2)
        if moving < self.two_rooms:
            walks[-1] = replace(walks[-1], room=random_room(self.scene, self.generator(group, 4)))
        if turning < self.to_and_fro:
            walks[1::2] = [walk.the_other_way() for walk in walks[1::2]]
        return walks

    def views(self, index: int) -> Array:
        """How far off the side each glimpse of each walk is seen, as a tangent: (walks, glimpses)."""
        rng = self.generator(index, 2)
        return np.array([rng.uniform(-1, 1, self.glimpses) * rng.uniform(0.3, 0.55) for _ in range(self.walks)])

    def prepared(self, index: int) -> list[PreparedWalk]:
        """All of a person's frames are stored as one walk, with one cycle that is free of faults."""
        walks = self.film(index)
        frames, phases = [], []
        for walk, views in zip(walks, self.views(index), strict=True):
            times = (self.scene.frames - 1) / 2 + views * walk.room.distance / walk.speed
            frames.append(silhouettes_at(walk, times))
            phases.append(walk.phases(times) % (2 * np.pi))
        seen = np.concatenate(frames)
        bare = PreparedWalk(f"{index + 1:05}", "1", "train", self.scene.fps, seen, np.arange(len(seen)))
        bare = replace(bare, phases=np.concatenate(phases))
        if not self.has_cycles:
            return [bare]
        cycle = silhouettes_at(walks[0], walks[0].cycle_times(CYCLE_FRAMES), exact=True)
        return [replace(bare, period=walks[0].period, cycle=cycle)]


@dataclass(frozen=True)
class Studio(Population):
    """So many people that each use renders only those it needs. Who trains does not depend on how many are tested."""

    ready: int | None = None  # its dataset holds only so many of the training people; a training renders them all

    def film(self, index: int) -> list[Walk]:
        return super().film(index if index < self.test else FIRST_TRAINED + index - self.test)

    def to_train_on(self) -> "Studio":
        return replace(self, test=0, ready=None)

    def rendered(self) -> int:
        return self.test + (self.train if self.ready is None else min(self.train, self.ready))

    def stills(self, test: int) -> "Studio":
        """The same test subjects, and many more, by a slower camera and with no cycles."""
        slower = replace(self.scene, frames=STILLS, fps=self.scene.fps * STILLS / self.scene.frames)
        return replace(self, scene=slower, train=0, test=test, has_cycles=False)


def lookalikes(shared: Literal["body", "gait"], test: int) -> Population:
    """Filmed as the large set is."""
    return Lookalikes(f"synthetic-same-{shared}", OPEN_HALL, 0, test, walks=2, shared=shared)


def large(train: int, test: int) -> Population:
    """For OU-MVLP: many people, two short walks each."""
    return Population("synthetic-large", OPEN_HALL, train, test, walks=2, is_large=True, stands_for="ou-mvlp")


def small(train: int, test: int) -> Population:
    """For CASIA-B: few people, six walks each, a higher camera and worse masks."""
    return Population("synthetic-small", CORRIDOR, train, test, walks=6, one_room=True, stands_for="casia-b")


def treadmill(train: int, test: int) -> Population:
    """For OUTD-D: two long walks on the spot, at 60 frames a second."""
    return Population("synthetic-treadmill", TREADMILL, train, test, walks=2, one_room=True, stands_for="outd-d")


def crowd(people: int) -> Population:
    return Crowd("synthetic-crowd", ANYWHERE, people, 0, walks=4, roommates=16)


def varied_crowd(people: int) -> Population:
    """Of any age, drawn in detail, before cameras and segmenters of every kind."""
    crowd = Crowd("synthetic-varied-crowd", EVERYWHERE, people, 0, walks=4, roommates=32, ages=MOSTLY_ADULTS)
    return replace(crowd, glimpses=4, to_and_fro=0.5, two_rooms=0.15, has_cycles=False)


def studio(train: int, test: int) -> Studio:
    """Filmed as OU-MVLP was: people of all ages before one high camera, with clean masks."""
    people = Studio("synthetic-large", STUDIO, train, test, walks=2, one_room=True, ages=ALL_AGES)
    return replace(people, is_large=True, stands_for="ou-mvlp")


def silhouettes_at(walk: Walk, times: Array, exact: bool = False) -> Pixels:
    return np.stack([normalise(mask) for mask in walk.windows(times, exact)[0]])


def write_population(folder: Path, population: Population) -> None:
    count = population.rendered()
    people = parallel(population.prepared, range(count), population.name, count)
    write_dataset(folder, (walk for walks in people for walk in walks))
