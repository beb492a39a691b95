"""How near a stranger comes to someone in a gallery, and so how near a probe must be to get a name.

The nearest person's distance is set against those of the runners-up, since a camera before which everyone looks alike
brings them all nearer. How low that falls for strangers was measured by tools/calibrate.py, for galleries of several
sizes and with several amounts on either side. Its tail is exponential, as it is wherever distances have a dimension.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.interpolate import interpn

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.files.extracts import Extract, Method, fused

THRESHOLDS_FILE = Path(__file__).with_name("thresholds.json")
FAR_RANGE = (0.1, 10.0)  # percent
RUNNERS_UP = 4
LEAST_DISTANCE = 1e-3  # a recording is no distance from itself, which has no logarithm
MOST_JOINS = 16  # between a probe's recordings, at which it is cut to see whether it is all of one person
UNEVEN = 1.25  # the parts of a walk differ so much more than frames from all over it, which is how owners were measured

People = Mapping[str, Sequence[Extract]]


def standing(distances: Array, reliance: float) -> float:
    """The logarithm of the nearest distance, less `reliance` times the mean of the runners-up's. Lower is nearer."""
    nearest, *others = np.log(np.sort(distances)[: 1 + RUNNERS_UP].clip(LEAST_DISTANCE))
    return float(nearest - reliance * sum(others) / RUNNERS_UP)


def threshold_for(method: Method, distances: Array, probe: Extract, nearest: Extract, far: float) -> float:
    """The distance within which the nearest person is named, so that `far` percent of strangers get any name."""
    if not method.is_calibrated:
        raise GlimpseError("this model needs a threshold of its own; notebook 08 shows how to measure one")
    table = _measured()[method.name]
    knots = np.log(table["sizes"]), table["scarcities"], table["scarcities"]
    place = np.log(len(distances)), method.scarcity(probe), method.scarcity(nearest)
    level, slope = (_between(knots, table[name], place) for name in ("levels", "slopes"))
    # In a gallery larger than those measured, the runners-up allow for their share of the further chances.
    chances = max(len(distances) / table["sizes"][-1], 1) ** (1 - table["reliance"])
    limit = level + slope * np.log(checked_far(far) / chances)
    return float(max(distances.min(), LEAST_DISTANCE) * np.exp(limit - standing(distances, table["reliance"])))


def is_mixed(method: Method, extracts: Sequence[Extract]) -> bool:
    """Whether the frames before some point are further from those after it than one person's walks come."""
    table = _measured()[method.name]
    if not method.is_calibrated or "owners" not in table:
        return False
    whole = fused(extracts)
    count = len(whole.keys)
    joins = np.cumsum([len(extract.keys) for extract in extracts])[:: len(extracts) // MOST_JOINS + 1]
    for cut in {*joins, count // 4, count // 2, 3 * count // 4} - {0, count}:
        before, after = (replace(whole, keys=keys) for keys in np.split(whole.keys, [cut]))
        limit = _between([table["scarcities"]] * 2, table["owners"], [method.scarcity(before), method.scarcity(after)])
        if method.against([before.keys])(after.keys).item() > UNEVEN * limit:
            return True
    return False


def checked_far(far: float) -> float:
    least, most = FAR_RANGE
    if not least <= far <= most:
        raise GlimpseError(f"the false-accept rate is {far:g}%, and must be from {least:g} to {most:g} percent")
    return far


def pair_distances(method: Method, probes: People, gallery: People) -> tuple[Array, Array]:
    """From each of the probes' extracts to each person of the gallery: the genuine distances, and the imposters'."""
    distances_from = method.against([fused(extracts).keys for extracts in gallery.values()])
    each = [(name, extract) for name, extracts in probes.items() for extract in extracts]
    distances = np.stack([distances_from(extract.keys) for _, extract in each])
    genuine = np.array([[name == other for other in gallery] for name, _ in each])
    return distances[genuine], distances[~genuine]


def _between(knots: Sequence[Any], values: Any, place: Sequence[float]) -> float:
    """Linear between the knots, and level beyond them."""
    inside = [np.clip(at, along[0], along[-1]) for at, along in zip(place, knots, strict=True)]
    return float(interpn(knots, np.array(values), inside).item())


@cache
def _measured() -> dict[str, Any]:
    return dict(json.loads(THRESHOLDS_FILE.read_bytes()))
