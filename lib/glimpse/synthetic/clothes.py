"""Clothes, shoes and hair, as far as a mask shows them: the skin pushed outwards, how it hangs, and how dark it is."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from glimpse.arrays import Array
from glimpse.synthetic.body import Body, body_model
from glimpse.synthetic.trousers import trousered

SWINGS, BILLOWS = 12, 4  # ways in which all loose cloth moves, and in which trousers fill and empty
FOLDS = SWINGS + BILLOWS


@dataclass(frozen=True)
class Figure(Body):
    """A dressed body."""

    triangles: Array  # (F, 3): the body's, then those of the cloth that hangs across its hollows
    tones: Array  # (F,), from black at 0 to white at about 1
    folds: Array  # (FOLDS, V): how far forward each moves the vertices, in metres


@dataclass(frozen=True)
class _Cut:
    """Which vertices each part of an outfit covers: (V,), from 0 to 1."""

    top: Array  # a shirt, jacket, coat or dress
    sleeves: Array
    scalp: Array
    nape: Array  # long hair
    hem: float  # the height of the top's lower edge
    baggy: float  # the trousers, from 0 to 1
    detailed: bool


def dress(body: Body, rng: np.random.Generator, detailed: bool = False) -> Figure:
    """Plain clothes follow the skin. `detailed` ones have a shape of their own, and so do the hair and the shoes."""
    model = body_model()
    normals = model.normals(body.vertices)
    cut = _random_cut(body, normals, detailed, rng)
    height = body.vertices[:, 2]
    points = body.vertices + normals * np.maximum(_cloth(body, normals, cut, rng), -0.003)[:, None]
    points += normals * _hair(body, normals, cut, rng)[:, None]
    if detailed:
        points = _tailored(points, body, normals, cut, rng)
    hanging = cut.top * model.share("pelvis", "waist", "chest")
    for side in (1, -1):  # front, back
        points[:, 0] += side * rng.uniform(0.1, 0.9) * _hollow(points, hanging, side) * (side * normals[:, 0]).clip(0)
    points[(cut.top > 0.5) & (height < cut.hem + 0.04), 2] = cut.hem
    points = _shod(_hands_relaxed(points, body, normals, rng), body, rng).astype(np.float32)

    triangles = np.concatenate([model.triangles, *_drapes(points, body, cut, rng)])
    tones = _tones(body, cut, rng) * (1 + 0.35 * normals[:, 2])  # lit from above
    return Figure(
        points, body.joints, triangles, tones[triangles].mean(axis=1, dtype=np.float32), _folds(body, normals, cut, rng)
    )


def _random_cut(body: Body, normals: Array, detailed: bool, rng: np.random.Generator) -> _Cut:
    share = body_model().share
    joints = body.joints
    _, sideways, height = body.vertices.T
    hem = joints["pelvis"][2] + (rng.normal(-0.05, 0.05) if rng.random() < 0.88 else rng.uniform(-0.45, -0.12))
    # The standing pose holds the hands out sideways.
    cuff = joints["left forearm"][1] - 0.05 if rng.random() < 0.25 else joints["left hand"][1]
    nape = _band(height, joints["head"][2] + rng.normal(-0.01, 0.06), rng.uniform(0.04, 0.12)) * (rng.random() < 0.3)
    return _Cut(
        top=share("pelvis", "waist", "chest", "thigh", "shin") * (height > hem),
        sleeves=share("arm", "forearm") * (np.abs(sideways) < cuff),
        scalp=share("head") * np.clip(normals[:, 2] - normals[:, 0] + 0.6, 0, 1),
        nape=nape * (-normals[:, 0]).clip(0) * (share("head", "neck") + share("chest") / 2),
        hem=hem,
        baggy=rng.random(),
        detailed=detailed,
    )


def _cloth(body: Body, normals: Array, cut: _Cut, rng: np.random.Generator) -> Array:
    """How thick it is at each vertex."""
    share = body_model().share
    joints = body.joints
    points = body.vertices
    uniform = rng.uniform
    height = points[:, 2]
    front = normals[:, 0].clip(0)
    back = (-normals[:, 0]).clip(0)
    trunk = share("pelvis", "waist", "chest")
    coat = uniform(0.005, 0.025) * (rng.random() < 0.3)
    seat = (trunk + share("thigh")) * np.clip((joints["pelvis"][2] + 0.1 - height) / 0.15, 0, 1)
    padded = 0 if cut.detailed else 1  # plain trousers are the legs, made thicker
    cloth: Array = (
        cut.top * (uniform(0, 0.015) + coat)
        + cut.sleeves * (uniform(0.003, 0.017) + coat / 2)
        + seat * (0.004 + (0.012 + 0.008 * padded) * cut.baggy)
        + padded * share("shin") * (0.009 + 0.02 * cut.baggy + _down_the_shin(body) * uniform(0, 0.028))
        + share("foot") * uniform(0.004, 0.016)
        + share("neck") * (0.4 + back) * uniform(0, 0.025) * (rng.random() < 0.6)  # a collar
    )
    cloth *= 1 + 0.3 * _ripples(points, 0.7, rng)
    cloth += 0.003 * _ripples(points, 0.35, rng) * (trunk + share("thigh", "shin") + cut.sleeves)
    cloth += _band(height, joints["chest"][2] + rng.normal(0, 0.08), 0.16) * trunk * back * uniform(0, 0.025)
    cloth += _band(height, cut.hem, 0.12) * cut.top * (uniform(-0.005, 0.022) * front + uniform(-0.005, 0.022) * back)
    if rng.random() < 0.1:  # a hood
        cloth += _band(height, joints["neck"][2] - 0.04, 0.07) * back * (trunk + share("neck")) * uniform(0.015, 0.06)
    return cloth


def _hair(body: Body, normals: Array, cut: _Cut, rng: np.random.Generator) -> Array:
    height = body.vertices[:, 2]
    fringe = body_model().share("head") * _band(height, height.max() - 0.05, 0.035) * normals[:, 0].clip(0)
    cap = cut.scalp * (rng.uniform(0.007, 0.025) + 0.005 * _ripples(body.vertices, 0.25, rng))
    hair: Array = cap + fringe * rng.uniform(0, 0.02) + cut.nape * rng.uniform(0.02, 0.07)
    return hair


def _tailored(points: Array, body: Body, normals: Array, cut: _Cut, rng: np.random.Generator) -> Array:
    share = body_model().share
    back = (-normals[:, 0]).clip(0)
    shoulders = share("waist", "chest") * back * _band(body.vertices[:, 2], body.joints["chest"][2], 0.2)
    padding = np.column_stack([cut.sleeves, shoulders, share("foot")]) @ rng.uniform(0, [0.014, 0.025, 0.016])
    points = points + normals * (padding + _haircut(body, normals, cut, rng))[:, None]
    if not cut.nape.any() and rng.random() < 0.2:
        points += _tied_hair(body, normals, rng)
    is_tight = cut.baggy < 0.1  # leggings, or bare legs
    return points if is_tight else trousered(points, body, cut.baggy, rng)


def _haircut(body: Body, normals: Array, cut: _Cut, rng: np.random.Generator) -> Array:
    """How much further out the outline lies: on the crown, and in lumps of hair, face and collar."""
    share = body_model().share
    crown = cut.scalp * normals[:, 2].clip(0) * rng.uniform(0, 0.02)
    lumpy = 0.004 * share("head", "chest") + 0.002 * cut.scalp + 0.006 * share("neck")
    haircut: Array = crown + lumpy * _ripples(body.vertices, 0.3, rng)
    return haircut


def _tied_hair(body: Body, normals: Array, rng: np.random.Generator) -> Array:
    """How far a bun or a ponytail draws each vertex out: (V, 3)."""
    height = body.vertices[:, 2]
    knot = _band(height, height.max() - rng.uniform(0.05, 0.17), rng.uniform(0.035, 0.055))
    behind = body_model().share("head") * (-normals[:, 0]).clip(0) ** 2
    length = rng.uniform(0.03, 0.08)
    return np.outer(length * knot * behind, [-1, 0, -rng.uniform(0, 1.5)])


def _hands_relaxed(points: Array, body: Body, normals: Array, rng: np.random.Generator) -> Array:
    """The body model spreads its fingers, and a walker lets them curl."""
    points = points.copy()
    length = rng.uniform(0.65, 1)
    for side, outward in (("left", 1), ("right", -1)):
        wrist = body.joints[f"{side} hand"]
        axis = (wrist - body.joints[f"{side} forearm"]) / np.linalg.norm(wrist - body.joints[f"{side} forearm"])
        hand = ((points - wrist) @ axis > 0) & (body_model().share("forearm") > 0.5) & (outward * points[:, 1] > 0)
        along = (points[hand] - wrist) @ axis[:, None]
        across = (points[hand] - wrist - along * axis) * np.clip(1 - 4 * along, 0.6, 1)
        points[hand] = wrist + length * along * axis + across + 0.004 * normals[hand]
    return points


def _shod(points: Array, body: Body, rng: np.random.Generator) -> Array:
    forward, _, up = (body.vertices - body.joints["left foot"]).T
    toes = np.clip(forward / 0.18, 0, 1)
    sole = np.clip(-up / 0.06, 0, 1)
    heel = rng.uniform(0, 0.04) * (rng.random() < 0.3) * (toes < 0.3)
    change = np.column_stack([toes * rng.uniform(-0.027, 0.013), 0 * toes, -sole * (rng.uniform(0, 0.015) + heel)])
    shod: Array = points + body_model().share("foot")[:, None] * change
    return shod


def _drapes(points: Array, body: Body, cut: _Cut, rng: np.random.Generator) -> list[Array]:
    """Stiff cloth spans hollows as a convex hull does. Walking twists it, so each triangle is given both faces."""
    _, sideways, height = body.vertices.T
    length = max(body.joints["pelvis"][2] - cut.hem, 0)
    parts = []
    if length > 0.12 or rng.random() < 0.6:
        parts.append((cut.top > 0.5) & (height < cut.hem + length + rng.uniform(0.2, 0.45)))
    if cut.baggy > 0.3:
        knees = np.abs(height - body.joints["left shin"][2]) < 0.04 + 0.12 * cut.baggy
        legs = knees * body_model().share("thigh", "shin") if cut.detailed else body_model().share("shin")
        parts += [(legs > 0.8) & (side * sideways > 0) for side in (1, -1)]
    hulls = [np.flatnonzero(part)[ConvexHull(points[part], qhull_options="QJ").simplices] for part in parts]
    return [hull[:, ::turn].astype(np.int32) for hull in hulls for turn in (1, -1)]


def _tones(body: Body, cut: _Cut, rng: np.random.Generator) -> Array:
    share = body_model().share
    height = body.vertices[:, 2]
    hip = body.joints["pelvis"][2]
    trousers, shoes, top, stripe, hair = np.where(rng.random(5) < 0.65, rng.uniform(0, 0.3, 5), rng.uniform(0.3, 1, 5))
    striped = cut.top * (np.abs(height - hip - rng.uniform(0, 0.5)) < rng.uniform(0.03, 0.1)) * (rng.random() < 0.2)
    skin = abs(rng.normal(0.4, 0.15 if cut.detailed else 0.08))
    layers = [  # the first that covers a vertex shows
        ((cut.scalp > 0.35) | (cut.nape > 0.3), 0.4 * hair),
        (striped > 0.5, stripe),
        (cut.top + cut.sleeves > 0.5, top),
        (share("head", "neck", "arm", "forearm") > 0.5, skin),
        (share("foot") > 0.5, shoes),
    ]
    return np.select([covers for covers, _ in layers], [tone for _, tone in layers], 0.8 * trousers)


def _folds(body: Body, normals: Array, cut: _Cut, rng: np.random.Generator) -> Array:
    share = body_model().share
    clothed = share("pelvis", "waist", "chest", "thigh", "shin") + cut.sleeves
    edges = share("shin") * cut.baggy * _down_the_shin(body) + _band(body.vertices[:, 2], cut.hem, 0.15) * cut.top
    hair = (5 if cut.detailed else 2) * cut.nape
    looseness = (clothed * (0.5 + 1.5 * edges) + hair) * 0.0022 * np.exp(rng.normal(0, 0.3))
    swings = np.cos(body.vertices @ rng.normal(0, 2 * np.pi / 0.6, (3, SWINGS)) + rng.uniform(0, 2 * np.pi, SWINGS))
    billows = np.cos(np.arange(BILLOWS) * (3 * body.vertices[:, 2:] + rng.uniform(0, 2 * np.pi, BILLOWS)))
    legs = (share("shin", "foot") + 0.6 * share("thigh")) * normals[:, 0] * 0.0035
    return np.concatenate([swings.T * looseness, billows.T * legs], dtype=np.float32)


def _down_the_shin(body: Body) -> Array:
    share: Array = np.clip((body.joints["left shin"][2] + 0.1 - body.vertices[:, 2]) / 0.45, 0, 1)
    return share


def _hollow(points: Array, trunk: Array, side: int) -> Array:
    """How far each point of the trunk lies inside a top that hangs straight down from whatever juts out above it."""
    downwards = np.argsort(-points[:, 2])
    reach = np.where(trunk > 0.5, side * points[:, 0], -1.0)[downwards]
    hollow = np.empty(len(points))
    hollow[downwards] = np.maximum.accumulate(reach) - reach
    return np.where(trunk > 0.5, hollow.clip(max=0.07), 0)


def _band(height: Array, centre: float, width: float) -> Array:
    band: Array = np.exp(-(((height - centre) / width) ** 2))
    return band


def _ripples(points: Array, wavelength: float, rng: np.random.Generator, waves: int = 6) -> Array:
    """A smooth random field of unit variance, the same on the left and the right."""
    directions = rng.normal(0, 2 * np.pi / wavelength, (2, waves))
    field: Array = np.cos(points[:, [0, 2]] @ directions + rng.uniform(0, 2 * np.pi, waves)).sum(1) / np.sqrt(waves / 2)
    return field
