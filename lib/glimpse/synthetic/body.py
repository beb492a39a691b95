"""A statistical model of the adult body: a mesh of 15 rigid segments whose shape varies along principal components.

Axes, in metres: x forward, y to the body's left, z up. `tools/make_body.py` makes the file.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from glimpse.arrays import Array

BODY_FILE = Path(__file__).with_name("body.npz")

# Each segment turns about the joint of the same name, and is listed after the segment that carries it.
PARENTS = {
    "pelvis": None,
    "waist": "pelvis",
    "chest": "waist",
    "neck": "chest",
    "head": "neck",
    "left thigh": "pelvis",
    "left shin": "left thigh",
    "left foot": "left shin",
    "right thigh": "pelvis",
    "right shin": "right thigh",
    "right foot": "right shin",
    "left arm": "chest",
    "left forearm": "left arm",
    "right arm": "chest",
    "right forearm": "right arm",
}
SEGMENTS = tuple(PARENTS)
JOINTS = (*SEGMENTS, "left hand", "right hand")


@dataclass(frozen=True)
class BodyModel:
    mean: Array  # (V + joints, 3)
    components: Array  # (C, V + joints, 3), each scaled to one standard deviation
    skinning: Array  # (V, segments): how much each vertex follows each segment
    triangles: Array  # (F, 3), anticlockwise seen from outside

    def share(self, *parts: str) -> Array:
        """How much each vertex belongs to the named parts, of either side: (V,), from 0 to 1."""
        weights: Array = self.skinning @ np.array([name.split()[-1] in parts for name in SEGMENTS], np.float32)
        return weights

    def normals(self, vertices: Array) -> Array:
        """The outward unit normal at each vertex."""
        a, b, c = vertices[self.triangles.T]
        normals = np.zeros_like(vertices)
        np.add.at(normals, self.triangles, np.cross(b - a, c - a)[:, None])
        unit: Array = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
        return unit


@dataclass(frozen=True)
class Body:
    """One person's shape, standing."""

    vertices: Array  # (V, 3)
    joints: dict[str, Array]


@cache
def body_model() -> BodyModel:
    with np.load(BODY_FILE) as stored:
        mean, components, skinning = (stored[name].astype(np.float32) for name in ("mean", "components", "skinning"))
        return BodyModel(mean, components, skinning, stored["triangles"].astype(np.int32))


def random_body(rng: np.random.Generator) -> Body:
    model = body_model()
    points = model.mean + np.tensordot(rng.standard_normal(len(model.components), np.float32), model.components, 1)
    return Body(points[: -len(JOINTS)], dict(zip(JOINTS, points[-len(JOINTS) :], strict=True)))
