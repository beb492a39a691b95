"""Trousers as two tubes, which hide the calf and the ankle."""

import numpy as np

from glimpse.arrays import Array
from glimpse.synthetic.body import Body, body_model

AHEAD_OF_THE_JOINTS = (0.015, -0.008, 0.018)  # metres; a tube's middle at the ankle, the knee and the hip
FLATNESS = 1.1  # its depth over its width


def trousered(points: Array, body: Body, baggy: float, rng: np.random.Generator) -> Array:
    """The points of the legs, moved out to the tubes wherever they lie inside them. `baggy` is from 0 to 1."""
    _, sideways, height = body.vertices.T
    forwards, outwards, heights = np.array([body.joints[f"left {part}"] for part in ("foot", "shin", "thigh")]).T
    knee = 0.062 + 0.04 * baggy
    radius = np.interp(height, heights, [knee + rng.uniform(-0.015, 0.015), knee, knee + 0.01])
    middle = np.column_stack(
        [
            np.interp(height, heights, forwards + AHEAD_OF_THE_JOINTS),
            np.interp(height, heights, outwards) * np.sign(sideways),
        ]
    )
    spokes = points[:, :2] - middle
    slack = (radius / np.linalg.norm(spokes * [1, FLATNESS], axis=1) - 1).clip(0)
    below_the_seat = np.clip((heights[2] - 0.1 - height) / 0.1, 0, 1)
    above_the_shoe = np.clip((height - heights[0]) / 0.02, 0, 1)
    covered = body_model().share("thigh", "shin", "foot") * below_the_seat * above_the_shoe
    moved: Array = points + np.pad(spokes * (covered * slack)[:, None], ((0, 0), (0, 1)))
    return moved
