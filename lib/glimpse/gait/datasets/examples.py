"""Picking test subjects' walks, and frames of a given phase."""

import numpy as np
import pandas as pd

from glimpse.arrays import Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset, Role

DOUBLE_SUPPORT, SINGLE_SUPPORT = 0.0, np.pi / 2  # a cycle starts as a heel strikes
ROLES: tuple[Role, Role] = ("gallery", "probe")


def example_pairs(dataset: Dataset, count: int = 1, most: int = 0) -> list[tuple[int, int]]:
    """The gallery walk and a probe walk of the first `count` test subjects with ground truth, or of up to `most`."""
    gallery, probes = (dataset.with_cycles(role).reset_index().groupby("subject")["index"].first() for role in ROLES)
    pairs = pd.concat([gallery, probes], axis=1, join="inner")[: max(count, most)]
    if len(pairs) < count:
        raise GlimpseError(f"{dataset.name}: fewer than {count} test subjects have two walks of a whole gait cycle")
    return list(pairs.itertuples(index=False, name=None))


def frames_at(dataset: Dataset, walk: int, *phases: float) -> Pixels:
    """The frames nearest to these phases, from the middle of a walk."""
    rows = dataset.rows(walk)
    times = dataset.times[rows]
    is_outside = abs(times - times.mean()) > dataset.walks.period[walk] / 2 + 1
    closeness = np.cos(dataset.phases[rows] - np.array(phases)[:, None]) - 2 * is_outside
    frames: Pixels = np.array(dataset.frames[rows][closeness.argmax(axis=1)])
    return frames
