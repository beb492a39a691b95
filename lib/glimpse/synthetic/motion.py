"""How a person walks: each joint angle is a short Fourier series in the gait phase.

Phase 0 is the left heel striking the ground. Angles are in degrees.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from glimpse.arrays import Array
from glimpse.synthetic.body import PARENTS, SEGMENTS, Body, body_model
from glimpse.synthetic.clothes import FOLDS, Figure

STRIDE = 1.35  # metres a cycle, of an adult
HARMONICS = np.arange(5)
SPINE = ("pelvis", "waist", "chest", "neck", "head")
DRIFT_WAVES = (0.13, 0.31, 0.59)  # a cycle
CLOTH_WAVES = (1, 2, 0.1, 0.7, 1.6)  # a cycle; the first two are the same on every walk


@dataclass(frozen=True)
class Norms:
    """How an average adult walks. A curve is the left side's at each tenth of a cycle."""

    thigh: tuple[float, ...]  # forward of the vertical
    knee: tuple[float, ...]
    ankle: tuple[float, ...]
    shoulder: tuple[float, ...]  # forward of the vertical
    elbow: tuple[float, ...]
    stoop: tuple[float, ...]
    spread: float  # a factor on how far people's limbs depart from these
    step_width: float  # the legs' slope outwards, from the hip down
    hip_twist: float  # as a share of the shoulders'


PLAIN_NORMS = Norms(
    thigh=(25, 24, 16, 2, -9, -14, -5, 14, 25, 25),
    knee=(-2, 13, 16, 9, 4, 13, 40, 62, 50, 9),
    ankle=(-8, -10, 1, 9, 14, 13, -9, -9, -1, -3),
    shoulder=(-14, -13, -7, 1, 9, 12, 9, 1, -7, -12),
    elbow=(12, 10, 13, 20, 30, 35, 30, 22, 17, 13),
    stoop=(-1, -1, 4, 4, -5),
    spread=1.0,
    step_width=-0.05,
    hip_twist=-0.8,
)
DETAILED_NORMS = Norms(
    thigh=(26, 26, 15, 1, -11, -16, -6, 16, 27, 28),
    knee=(-2, 18, 18, 7, 3, 9, 39, 63, 50, 10),
    ankle=(-15, -16, 2, 10, 18, 16, -16, -12, -10, -12),
    shoulder=(-15, -17, -9, 2, 10, 12, 9, 0, -8, -15),
    elbow=(10, 11, 16, 26, 35, 38, 34, 24, 19, 15),
    stoop=(-2, -3, 6, -1, 1),
    spread=0.7,
    step_width=-0.07,
    hip_twist=-0.4,
)


@dataclass(frozen=True)
class Gait:
    limbs: Array  # (side, curve, harmonic), complex
    stoop: Array  # (5,): how far each part of the spine leans forward of the one below it
    twist: float  # the shoulders' turn about the vertical at heel strike
    nod: complex  # the spine's rocking, once a step
    arm_spread: float  # sideways, as a slope
    toe_out: float
    cycle_seconds: float
    cloth: Array  # (wave, fold), complex
    drift: Array  # (wave, 15), complex: slow wandering of the 10 limb angles and the spine, so that no two cycles agree
    norms: Norms
    glance: float = 0.0  # the head's turn to the left
    stride: float = STRIDE

    def with_variation(self, rng: np.random.Generator, amount: float = 1.0) -> "Gait":
        """The same person on another occasion. At an `amount` of 0 they would walk exactly as before."""
        limbs = self.limbs.copy()
        limbs[..., 1:] *= np.exp(amount * rng.normal(0, [0.045, 0.03, 0.08, 0.22, 0.24]))[:, None]
        limbs[..., 0] += amount * rng.normal(0, [0.6, 1, 1.2, 2, 4], (2, 5))
        unsteady = amount * self.norms.spread**2 * np.array([1.3, 2.1, 3.3])
        limbs[:, :3] += _complex_normal(rng, (2, 3, 5)) * np.outer(unsteady, 1 / np.maximum(HARMONICS, 1))
        if rng.random() < 0.02:  # a hand raised
            limbs[rng.integers(2), 4, 0] += amount * rng.uniform(20, 90)
        wander = amount * np.array([0.5, 0.75, 1, 1.5, 2.2] * 2 + [0.3, 0.3, 0.3, 1, 2.2])
        return replace(
            self,
            limbs=limbs,
            stoop=self.stoop + amount * rng.normal(0, [0.4, 0.5, 0.8, 2, 4.5]),
            cycle_seconds=self.cycle_seconds * float(np.exp(amount * rng.normal(0, 0.02))),
            cloth=np.concatenate([self.cloth[:2], 0.7 * amount * _complex_normal(rng, (3, FOLDS))]),
            drift=wander * _complex_normal(rng, self.drift.shape),
            glance=amount * rng.laplace(0, 8),
        )


def random_gait(rng: np.random.Generator, norms: Norms) -> Gait:
    angles = [norms.thigh, norms.knee, norms.ankle, norms.shoulder, norms.elbow]
    average = np.fft.rfft(angles)[:, HARMONICS] / 10 * np.where(HARMONICS, 2, 1)
    stride, knee, ankle, swing, elbow = np.exp(norms.spread * rng.normal(0, [0.07, 0.05, 0.15, 0.32, 0.25]))
    curves = average * np.where(HARMONICS, np.array([stride, knee, ankle, swing, swing * elbow])[:, None], 1)
    curves[:, 0] += norms.spread * rng.normal(0, [1.3, 2, 2.2, 3.5, 5])
    curves[:, 1:] += _complex_normal(rng, (5, 4)) * np.array([0.7, 1.1, 1.1, 1, 1.3])[:, None] / HARMONICS[1:]
    limbs = np.stack([curves, curves])
    limbs[:, 3:, 1:] *= np.exp(rng.normal(0, 0.22, (2, 1, 1)))  # one arm swings more than the other
    limbs[:, :3, :3] += 0.4 * _complex_normal(rng, (2, 3, 3))  # and the legs differ a little
    steps_a_minute = np.clip(rng.normal(119, 7), 98, 140)
    return Gait(
        limbs,
        stoop=rng.normal(norms.stoop, [2, 2.5, 3, 5, 6]),
        twist=float(swing * rng.uniform(2, 8)),
        nod=rng.uniform(0, 1.5) * np.exp(1j * rng.normal(0, 0.8)),
        arm_spread=rng.uniform(0.08, 0.22),
        toe_out=rng.normal(3, 6),
        cycle_seconds=float(120 / steps_a_minute),
        cloth=0.6 * _complex_normal(rng, (len(CLOTH_WAVES), FOLDS)),
        drift=np.zeros((len(DRIFT_WAVES), 15), complex),
        norms=norms,
    )


def pose(body: Figure, gait: Gait, phases: Array) -> Array:
    """The body's vertices at each unwrapped phase, standing on the ground: (T, 3, V)."""
    turns = _segment_rotations(body, gait, phases)
    places = {"pelvis": np.zeros((len(phases), 3))}
    for name, parent in PARENTS.items():
        if parent:
            places[name] = places[parent] + turns[parent] @ (body.joints[name] - body.joints[parent])
    affine = [np.dstack([turns[name], places[name] - turns[name] @ body.joints[name]]) for name in SEGMENTS]
    # Linear blend skinning of every frame, as one product: (T, 3, segments × 4) @ (segments × 4, V).
    homogeneous = np.vstack([body.vertices.T, np.ones(len(body.vertices), np.float32)])
    weighted = (np.ascontiguousarray(body_model().skinning.T)[:, None] * homogeneous).reshape(-1, len(body.vertices))
    vertices: Array = np.concatenate(affine, axis=2, dtype=np.float32) @ weighted
    vertices[:, 0] += (np.exp(1j * np.outer(phases, CLOTH_WAVES)) @ gait.cloth).real.astype(np.float32) @ body.folds
    vertices[:, 2] = _grounded(vertices[:, 2], phases)
    return vertices


def _grounded(heights: Array, phases: Array) -> Array:
    """The lower foot on the floor, the other too while it bears weight, and the toes bent where they meet it."""
    soles, legs = _soles_and_legs()
    lowest = np.stack([heights[:, sole].min(axis=1) for sole in soles], axis=1)  # (T, side)
    floor = lowest.min(axis=1, keepdims=True)
    bears_weight = np.clip((np.cos(phases[:, None] + [0, np.pi] - 1.7) + 0.4) / 0.3, 0, 1)
    stretch = (bears_weight * (lowest - floor).clip(max=0.04)).astype(np.float32) @ legs
    grounded: Array = np.maximum(heights - floor - stretch, 0)
    return grounded


@cache
def _soles_and_legs() -> tuple[list[Array], Array]:
    """For each side, the foot's vertices behind its toes, and how far down the leg each vertex is."""
    model = body_model()
    forward, sideways, height = model.mean[: len(model.skinning)].T
    sides = np.stack([sideways > 0, sideways < 0])
    soles = [np.flatnonzero(side & (model.share("foot") > 0.5) & (forward < 0.15)) for side in sides]
    return soles, (sides * model.share("thigh", "shin", "foot") * np.clip(-height / 0.7, 0, 1)).astype(np.float32)


def _segment_rotations(body: Body, gait: Gait, phases: Array) -> dict[str, Array]:
    """Each segment's rotation from the standing pose, in the world's axes: (T, 3, 3)."""
    slow = np.exp(1j * np.outer(phases, DRIFT_WAVES))
    drift = (slow @ gait.drift).real.T  # (15, T)
    lean = np.cumsum(gait.stoop[:, None] + drift[10:], axis=0) + (gait.nod * np.exp(2j * phases)).real
    twist = gait.twist * np.cos(phases)
    twisting = (gait.norms.hip_twist, 0, 1, 0.5, 0)
    turns = {
        name: _about(2, twists * twist + glances * gait.glance) @ _about(1, angle)
        for name, angle, twists, glances in zip(SPINE, lean, twisting, (0, 0, 0.05, 0.3, 1), strict=True)
    }
    for index, (side, outward) in enumerate((("left", 1), ("right", -1))):
        waves = np.exp(1j * np.outer(HARMONICS, phases + index * np.pi))
        thigh, knee, ankle, shoulder, elbow = (gait.limbs[index] @ waves).real + drift[5 * index : 5 * index + 5]
        for part, tip, forward, sideways in (
            ("thigh", "shin", thigh + 1.5, gait.norms.step_width),
            ("shin", "foot", thigh - knee - 3, gait.norms.step_width),
            ("arm", "forearm", shoulder, gait.arm_spread),
            ("forearm", "hand", shoulder + elbow, gait.arm_spread / 2),
        ):
            bone = body.joints[f"{side} {tip}"] - body.joints[f"{side} {part}"]
            turns[f"{side} {part}"] = _about(1, -forward) @ _aligning(bone, np.array([0, outward * sideways, -1]))
        turns[f"{side} foot"] = _about(1, knee - thigh - ankle) @ _about(2, np.array([outward * gait.toe_out]))
    return turns


def _about(axis: int, degrees: Array) -> Array:
    """Right-handed rotations about one axis: (T, 3, 3)."""
    i, j = (axis + 1) % 3, (axis + 2) % 3
    turns = np.zeros((len(degrees), 3, 3))
    turns[:, axis, axis] = 1
    turns[:, i, i] = turns[:, j, j] = np.cos(np.radians(degrees))
    turns[:, j, i] = np.sin(np.radians(degrees))
    turns[:, i, j] = -turns[:, j, i]
    return turns


def _aligning(start: Array, end: Array) -> Array:
    """The least rotation from one direction to another: a half turn about the first, then about their bisector."""
    start, end = start / np.linalg.norm(start), end / np.linalg.norm(end)
    first, second = (2 * np.outer(v, v) / (v @ v) - np.eye(3) for v in (start, start + end))
    turn: Array = second @ first
    return turn


def _complex_normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)
