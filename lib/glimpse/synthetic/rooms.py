"""Where a walk is filmed: a camera, the wall behind the path, and the faults of its masks."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from glimpse.arrays import Array
from glimpse.synthetic.defects import Segmenter, random_learned, random_subtraction

IMAGE = (240, 384)  # rows and columns of the camera's picture, or a multiple for a large walker
USUAL_STATURE = (90, 160)  # pixels; beyond these, the picture and its faults are scaled with the walker
WALL = (60, 200)  # cells, from the floor up and either side of the camera
CELL = 0.04  # metres
ADULT = 1.75  # metres


@dataclass(frozen=True)
class Scene:
    """A kind of place and of walk. Each room draws its own value from every range."""

    frames: int
    fps: float
    distance: tuple[float, float]  # metres from the camera to the path
    camera_height: tuple[float, float]  # metres
    stature: tuple[float, ...]  # pixels, of someone 1.75 m tall: the least, any evenly spaced quantiles, the most
    off_centre: float  # how many metres from the camera's axis the middle of a walk may be
    severity: float  # of the masks' defects
    treadmill: bool = False
    askew: float = 0.0  # at 0 the camera is level, square to the path, and has square pixels; 1 is as people set one up
    exact: bool = False  # masks have no faults
    learned: float = 0.0  # the share of rooms whose masks come from a learned segmenter
    cluttered: float = 0.0  # the share with posts or trees behind the path, and a floor that shines
    variation: float = 1.0  # how much a person's walks differ from one another; 1 is about as in CASIA-B
    cadence: float = 1.0  # as a share of each person's own


@dataclass(frozen=True)
class Room:
    scene: Scene
    distance: float
    camera_height: float
    stature: float
    aim: float  # the height at which the camera's axis meets the path
    heading: float  # of the path, in radians off square
    roll: float
    aspect: float
    wall: Array  # tones
    segmenter: Segmenter

    @property
    def zoom(self) -> int:
        """How many times `IMAGE` the picture is."""
        return math.ceil(self.segmenter.scale)

    @property
    def image(self) -> tuple[int, int]:
        """The picture's columns and rows."""
        return self.zoom * IMAGE[1], self.zoom * IMAGE[0]

    def mirrored(self) -> "Room":
        """As someone who walks the other way finds it, once their picture is flipped to face left."""
        return replace(self, heading=-self.heading, roll=-self.roll, wall=self.wall[:, ::-1].copy())

    def project(self, vertices: Array, positions: Array, lane: float, veer: float) -> Array:
        """Perspective, from the walker's left: (T, 3, V) in metres -> (T, 3, V) of column, row and depth."""
        tilt = np.arctan2(self.camera_height - self.aim, self.distance)
        camera = np.array([[-1, 0, 0], [0, np.sin(tilt), -np.cos(tilt)], [0, -np.cos(tilt), -np.sin(tilt)]])
        camera = np.array([[self.aspect, self.roll, 0], [-self.roll, 1, 0], [0, 0, 1]]) @ camera
        cos, sin = np.cos(self.heading + veer), np.sin(self.heading + veer)
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        origins = np.outer(positions, turn[:, 0]) - [0, self.distance + lane, self.camera_height]
        seen: Array = (camera @ turn).astype(np.float32) @ vertices + (origins @ camera.T).astype(np.float32)[..., None]
        seen[:, :2] *= np.float32(self.stature * self.distance / ADULT) / seen[:, 2:]
        seen[:, :2] += np.array(self.image, np.float32)[:, None] / 2
        return seen

    def behind(self, position: float, shape: tuple[int, int]) -> Array:
        """The wall, in a window round someone who is `position` metres along the path."""
        (rows, columns), cells = shape, ADULT / self.stature / CELL  # a pixel
        corner = WALL[1] / 2 - position / CELL - cells * columns / 2, WALL[0] - cells * rows
        move = np.column_stack([cells * np.eye(2), corner])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self.wall, move, (columns, rows), flags=flags, borderMode=cv2.BORDER_REFLECT)


def random_room(scene: Scene, rng: np.random.Generator) -> Room:
    lowest, highest = scene.camera_height
    room = Room(
        scene,
        distance=float(np.exp(rng.uniform(*np.log(scene.distance)))),
        camera_height=lowest + (highest - lowest) * rng.triangular(0, 1 / 3, 1),
        stature=between(scene.stature, rng),
        aim=1 + scene.askew * rng.uniform(-0.2, 0.3),
        heading=scene.askew * np.clip(rng.laplace(0, 0.06), -0.4, 0.4),
        roll=scene.askew * rng.normal(0, 0.012),
        aspect=float(np.exp(scene.askew * rng.normal(0.01, 0.03))),
        wall=_random_wall(rng),
        segmenter=random_subtraction(scene.severity, rng),
    )
    if scene.cluttered and rng.random() < scene.cluttered:
        segmenter = replace(room.segmenter, gloss=rng.uniform(0, 0.8))
        room = replace(room, wall=_cluttered(room.wall, rng), segmenter=segmenter)
    if scene.learned and rng.random() < scene.learned:
        room = replace(room, segmenter=random_learned(rng))
    scale = room.stature / float(np.clip(room.stature, *USUAL_STATURE))
    return replace(room, segmenter=replace(room.segmenter, scale=scale))


def between(quantiles: tuple[float, ...], rng: np.random.Generator) -> float:
    """A random number that is as likely to fall between any two neighbours as between any other two."""
    return float(np.interp(rng.random(), np.linspace(0, 1, len(quantiles)), quantiles))


def _random_wall(rng: np.random.Generator) -> Array:
    """Pale, with doors and pictures on it, above a floor."""
    wall = np.full(WALL, rng.uniform(0.55, 0.95), np.float32)
    for _ in range(rng.poisson(9)):
        centre = rng.uniform((0, 10), WALL[::-1])
        half = np.exp(rng.uniform(0.5, 3.3, 2))
        cv2.rectangle(wall, (centre - half).astype(int), (centre + half).astype(int), rng.uniform(0.2, 1), -1)  # type: ignore[arg-type]
    wall[rng.integers(42, 58) :] = rng.uniform(0.45, 0.9)
    return wall


def _cluttered(wall: Array, rng: np.random.Generator) -> Array:
    """With posts, which bite into whoever passes; and perhaps dark trees, against which hair is lost."""
    wall = wall.copy()
    if rng.random() < 0.5:
        rows = rng.integers(18, 40)
        boughs = cv2.resize(rng.normal(0, 0.1, (8, 20)), WALL[::-1], interpolation=cv2.INTER_CUBIC)
        wall[:rows] = np.abs(rng.uniform(0.05, 0.35) + boughs + rng.normal(0, 0.04, WALL))[:rows]
    for column in rng.integers(WALL[1], size=rng.poisson(4)):
        bands = rng.uniform(0, 0.7, WALL[0] // 5).repeat(5)
        wall[:, column : column + rng.integers(2, 6)] = bands[:, None]
    return wall
