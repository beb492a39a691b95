"""What age does to the body model's adults: children are small, with large heads and short legs, and the old stoop."""

from dataclasses import replace

import numpy as np

from glimpse.arrays import Array
from glimpse.synthetic.body import Body, body_model
from glimpse.synthetic.clothes import Figure
from glimpse.synthetic.motion import Gait

# fmt: off
YEARS =   (   2,    5,    8,   11,   14,   18,   55,   70,   90)
SIZE =    (0.51, 0.64, 0.75, 0.84, 0.95, 1.00, 1.00, 0.98, 0.95)  # the stature, as a share of the adult's
HEAD =    (1.55, 1.33, 1.20, 1.11, 1.03, 1.00, 1.00, 1.00, 1.00)  # its size beside the trunk's, likewise
LEGS =    (0.80, 0.91, 0.98, 1.02, 1.03, 1.00, 1.00, 1.01, 1.03)  # their length beside the trunk's
GIRTH =   (1.30, 1.12, 1.02, 0.97, 0.96, 1.00, 1.05, 1.06, 1.03)  # of all but the head
FRAILTY = (0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.00, 0.35, 1.00)
# fmt: on
FRAIL_STOOP = np.array([2, 4, 8, 6, -12])  # degrees along the spine; the head is tipped back to look ahead
FRAIL_SWING = 0.72  # of every limb's


def proportioned(body: Body, years: float) -> Body:
    """Still about an adult's size, so that the same clothes fit. `resized` comes after dressing."""
    girth = _at(years, GIRTH)
    hip = body.joints["left thigh"][2]

    def stretched(points: Array) -> Array:
        below_the_hip = np.minimum(points[..., 2:] - hip, 0)
        moved: Array = points * [girth, girth, 1] + below_the_hip * [0, 0, _at(years, LEGS) - 1]
        return moved

    joints = {name: stretched(joint) for name, joint in body.joints.items()}
    head = joints["head"] + (body.vertices - body.joints["head"]) * _at(years, HEAD)
    is_head = body_model().share("head")[:, None]
    return Body((is_head * head + (1 - is_head) * stretched(body.vertices)).astype(np.float32), joints)


def resized(figure: Figure, years: float) -> Figure:
    """Legs that are short, or a head that is large, leave the stature as `SIZE` has it."""
    taller = 0.09 * (_at(years, HEAD) - 1) + 0.53 * (_at(years, LEGS) - 1)  # by their shares of an adult's height
    size = np.float32(_at(years, SIZE) / (1 + taller))
    joints = {name: size * joint for name, joint in figure.joints.items()}
    return replace(figure, vertices=size * figure.vertices, joints=joints, folds=size * figure.folds)


def aged(gait: Gait, years: float) -> Gait:
    """A leg swings as a pendulum does, in a time that grows with the root of its length."""
    frailty = _at(years, FRAILTY)
    swing = 1 - frailty * (1 - FRAIL_SWING)
    limbs = gait.limbs.copy()
    limbs[..., 1:] *= swing
    size = _at(years, SIZE)
    return replace(
        gait,
        limbs=limbs,
        stoop=gait.stoop + frailty * FRAIL_STOOP,
        cycle_seconds=gait.cycle_seconds * size**0.5 * (1 + 0.1 * frailty),
        stride=gait.stride * size * swing,
    )


def _at(years: float, values: tuple[float, ...]) -> float:
    return float(np.interp(years, YEARS, values))
