"""How near two different people come, and so how near a probe must be to be accepted."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.files.extracts import Extract, Method

THRESHOLDS_FILE = Path(__file__).with_name("thresholds.json")  # made by tools/calibrate.py
FARS = (0.1, 0.3, 1.0, 3.0, 10.0)  # percent

People = Mapping[str, Sequence[Extract]]


def threshold_for(method: Method, amount: int, far: float) -> float:
    """The distance within which `far` percent of pairs of two people fall, if the poorer side has this `amount`."""
    if not method.is_calibrated:
        raise GlimpseError("this model needs a threshold of its own; notebook 08 shows how to measure one")
    distances = _measured()[method.name]["scant" if amount <= method.scant else "ample"]
    return float(np.interp(np.log(checked_far(far)), np.log(FARS), distances))


def checked_far(far: float) -> float:
    if not FARS[0] <= far <= FARS[-1]:
        raise GlimpseError(f"the false-accept rate is {far:g}%, and must be from {FARS[0]:g} to {FARS[-1]:g} percent")
    return far


def pair_distances(method: Method, probes: People, gallery: People) -> tuple[Array, Array]:
    """From each of the probes' extracts to each person of the gallery: the genuine distances, and the imposters'."""
    known = [method.fuse(extracts)[0] for extracts in gallery.values()]
    each = [(name, method.fuse([extract])[0]) for name, extracts in probes.items() for extract in extracts]
    distances = np.stack([method.distances(keys, known) for _, keys in each])
    genuine = np.array([[name == other for other in gallery] for name, _ in each])
    return distances[genuine], distances[~genuine]


@cache
def _measured() -> dict[str, Any]:
    return dict(json.loads(THRESHOLDS_FILE.read_bytes()))
