"""Synthetic people filmed from the side, with the true period and phase of every walk."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.synthetic.ages import aged, proportioned, resized
from glimpse.synthetic.body import random_body
from glimpse.synthetic.clothes import Figure, dress
from glimpse.synthetic.motion import DETAILED_NORMS, PLAIN_NORMS, Gait, pose, random_gait
from glimpse.synthetic.raster import EMPTY, paint_mesh
from glimpse.synthetic.rooms import Room, Scene

MARGIN = (12, 6)  # columns and rows round the walker


@dataclass(frozen=True)
class Person:
    body: Figure
    gait: Gait


@dataclass(frozen=True)
class Walk:
    """One person crossing the picture once, to the left. Times are in frames, and may be fractions."""

    person: Person
    room: Room
    first_phase: float
    middle: float  # metres along the path
    lane: float  # metres beyond it
    veer: float  # radians off it
    seed: int

    @property
    def scene(self) -> Scene:
        return self.room.scene

    @property
    def period(self) -> float:
        return self.person.gait.cycle_seconds * self.scene.fps / self.scene.cadence

    @property
    def speed(self) -> float:
        """Metres a frame, over the ground or a treadmill's belt."""
        return self.person.gait.stride / self.period

    def the_other_way(self) -> "Walk":
        """Going to the right, which shows the other side of the body; and then flipped, as a reader flips it."""
        gait = replace(self.person.gait, limbs=self.person.gait.limbs[::-1])
        return replace(self, person=Person(self.person.body, gait), room=self.room.mirrored())

    def phases(self, times: Array) -> Array:
        return self.first_phase + 2 * np.pi * times / self.period

    def cycle_times(self, frames: int) -> Array:
        """When, in the middle of the walk, the phase is 0, 1/frames of a cycle, 2/frames and so on."""
        start = (self.scene.frames - 1 - self.period) / 2
        ahead: Array = (np.arange(frames) / frames - self.phases(np.array(start)) / (2 * np.pi)) % 1
        return start + ahead * self.period

    def windows(self, times: Array, exact: bool = False) -> tuple[Pixels, Array]:
        """Masks of a window round the walker, (T, H, W), and its top left corner in the picture, (T, 2)."""
        body = self.person.body
        margin = self.room.zoom * np.array(MARGIN)
        speed = 0 if self.scene.treadmill else self.speed
        positions = self.middle + speed * (times - (self.scene.frames - 1) / 2)
        points = self.room.project(pose(body, self.person.gait, self.phases(times)), positions, self.lane, self.veer)
        corners = points[:, :2].min(axis=2).astype(int) - margin
        points[:, :2] -= corners[..., None]
        sizes = points[:, :2].max(axis=2).astype(int) + margin
        rng = np.random.default_rng(self.seed)
        masks = np.zeros((len(times), *sizes.max(axis=0)[::-1]), np.uint8)
        for mask, seen, position, (columns, rows) in zip(masks, points, positions, sizes, strict=True):
            tones = paint_mesh(seen, body.triangles, body.tones, (rows, columns))
            if exact or self.scene.exact:
                mask[:rows, :columns] = np.uint8(255) * (tones != EMPTY)
            else:
                mask[:rows, :columns] = self.room.segmenter.mask(tones, self.room.behind(position, tones.shape), rng)
        return masks, corners

    def masks(self, exact: bool = False, times: Array | None = None) -> Pixels:
        """The walk as a dataset ships it, or at other `times`: (T, H, W). With `exact`, it is free of faults."""
        windows, corners = self.windows(np.arange(self.scene.frames) if times is None else times, exact)
        moves = (np.array([[1, 0, x], [0, 1, y]], float) for x, y in corners)
        return np.stack([cv2.warpAffine(w, move, self.room.image) for w, move in zip(windows, moves, strict=True)])


def random_person(rng: np.random.Generator) -> Person:
    """A plain adult."""
    return Person(dress(random_body(rng), rng), random_gait(rng, PLAIN_NORMS))


def detailed_person(years: float, rng: np.random.Generator) -> Person:
    """Someone of that age, in clothes and hair that have a shape of their own."""
    figure = dress(proportioned(random_body(rng), years), rng, detailed=True)
    return Person(resized(figure, years), aged(random_gait(rng, DETAILED_NORMS), years))


def random_walk(person: Person, room: Room, rng: np.random.Generator) -> Walk:
    return Walk(
        Person(person.body, person.gait.with_variation(rng, room.scene.variation)),
        room,
        first_phase=rng.uniform(0, 2 * np.pi),
        middle=rng.uniform(-room.scene.off_centre, room.scene.off_centre),
        lane=rng.normal(0, 0.1),
        veer=rng.normal(0, 0.025),
        seed=int(rng.integers(2**31)),
    )
