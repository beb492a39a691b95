"""Whether a crossing shows what the models expect: one whole person, walking, seen from the side."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from glimpse.arrays import Array
from glimpse.gait.silhouettes.crossings import Crossing, Skipped
from glimpse.gait.silhouettes.direction import LEAST_TRAVEL
from glimpse.gait.silhouettes.normalising import ABSENT, AT_THE_SIDE, SIZE

MOST_COMPANY = 0.15  # of a crossing's frames; in the others two people may overlap, or one be partly out of view
BULK = (0.06, 0.36)  # the share of a silhouette that one person fills; most fill 0.14 to 0.25
MOST_BULK_AT_EDGE = 0.28  # someone who seems stouter, and is at the picture's top or bottom, goes on beyond it
LEAST_STRIDE = 0.28  # body heights from heel to toe, at the widest, seen from the side
MOST_GROWTH = 1.25  # of the height, in a walk that is not across the picture
WIDEST_HEAD = 0.22  # body heights; a hat or a hood is narrower
STEP = 0.5  # seconds; in a video, anything briefer is a flicker

TWO = "two people are in the picture at once; it needs one walker at a time"
FRONTAL = "the walk is frontal, towards or away from the camera; it must be seen from the side"
NO_STRIDE = "no stride shows: the view is frontal, or the person stands still; it needs a walk seen from the side"
IN_PLACE = "no walker crosses the picture: the walk is frontal, or what moves stays in one place"
CUT_OFF = "the walker is cut off by the top or bottom of the picture"
NO_WALKER = "no walker in it: what moves is not shaped like one person"
BRIEF = "no walker in it for long enough"
RAGGED = "no steady outline of a walker: is the floor shadowed, or are the clothes the colour of the wall?"
# Why frames are dropped from any good recording, from the least telling to the most.
ROUTINE = (ABSENT, BRIEF, NO_WALKER, AT_THE_SIDE, RAGGED, IN_PLACE, CUT_OFF)


def screened(crossings: Iterable[Crossing], rate: float, skipped: Skipped, filmed: bool) -> Iterator[Crossing]:
    """The good frames of the good crossings; the others are added to `skipped`. Masks that were `filmed` are ours."""
    for crossing in crossings:
        causes = _causes(crossing, rate, filmed)
        skipped += [(name, cause) for name, cause in zip(crossing.names, causes, strict=True) if cause]
        if (causes == "").any():
            yield crossing[causes == ""]


def _causes(crossing: Crossing, rate: float, filmed: bool) -> Array:
    """Why each frame is of no use, or an empty string."""
    if filmed and len(crossing) < STEP * rate:
        return np.full(len(crossing), BRIEF, object)
    causes = np.full(len(crossing), "", object)
    if crossing.touches.mean() <= 0.5:  # otherwise it is a tight crop, or is judged as a whole
        causes[crossing.touches] = CUT_OFF
    if filmed:
        causes[_is_ragged(crossing)] = RAGGED
    good = causes == ""
    if np.mean(good & (crossing.accompanied | _has_two_heads(crossing))) > MOST_COMPANY:
        causes[:] = TWO
    else:
        causes[good] = RAGGED if filmed and good.sum() < STEP * rate else fault(crossing[good], rate, filmed)
    if filmed and {*causes} <= {RAGGED, NO_WALKER, CUT_OFF} and _stays(crossing):
        causes[:] = IN_PLACE
    return causes


def fault(crossing: Crossing, rate: float, filmed: bool) -> str:
    """Why someone cannot be recognised by this crossing, if there is a reason."""
    bulk = np.median(_bulk(crossing))
    head = crossing.frames[:, : SIZE // 8].mean() / 255
    across, near, far = _path(crossing)
    has_a_step = len(crossing) >= STEP * rate
    strideless = has_a_step and np.quantile(_strides(crossing), 0.9) < LEAST_STRIDE
    if has_a_step and far > MOST_GROWTH * near and far - near > 1.5 * across:
        return FRONTAL
    if filmed and crossing.touches.mean() > 0.5 and (bulk > MOST_BULK_AT_EDGE or strideless):
        return CUT_OFF
    if not BULK[0] < bulk < BULK[1] or head > WIDEST_HEAD:
        return NO_WALKER
    return NO_STRIDE if strideless and across < LEAST_TRAVEL else ""


def chief_cause(skipped: Skipped) -> str:
    """What to tell someone whose recording gave nothing. Most of its frames may be empty, whatever was wrong."""
    counts = Counter(cause for _, cause in skipped)
    faults = [cause for cause, _ in counts.most_common() if cause not in ROUTINE]
    routine = sorted(ROUTINE, key=lambda cause: counts[cause] * 2 ** ROUTINE.index(cause))
    return (faults + routine[::-1])[0]


def _path(crossing: Crossing) -> tuple[float, float, float]:
    """In body heights: how far the walker goes across, and how near and how far from the camera the two ends are.

    The lens is taken to see as wide as it is distant, which is about what a phone's does.
    """
    count = len(crossing) // 8 + 1
    ends = crossing[:count], crossing[-count:]
    near, far = sorted(1 / float(np.median(end.heights)) for end in ends)
    return float(np.ptp([np.median(end.centres / end.heights) for end in ends])), near, far


def _stays(crossing: Crossing) -> bool:
    """Someone who walks at the camera becomes part of the background, and only their outline shows."""
    spread = np.ptp(np.quantile(crossing.centres, [0.2, 0.8]))
    return bool(spread < LEAST_TRAVEL * crossing.heights.max())


def _has_two_heads(crossing: Crossing) -> Array:
    """Two people who walk close together make one stout shape. A tattered mask is parted too, but is thin."""
    tops = crossing.frames[:, : SIZE // 4] > 127
    parted = np.count_nonzero(tops[..., 1:] > tops[..., :-1], axis=2) > 1
    rows = np.count_nonzero(parted & (_spans(tops) > WIDEST_HEAD), axis=1)
    return np.asarray((rows > 2) & (_bulk(crossing) > 0.22))


def _bulk(crossing: Crossing) -> Array:
    return np.asarray(crossing.frames.mean(axis=(1, 2)) / 255)


def _strides(crossing: Crossing) -> Array:
    """The width of each silhouette's lowest quarter, in body heights."""
    return _spans(crossing.frames[:, -SIZE // 4 :].max(axis=1) > 127)


def _spans(rows: Array) -> Array:
    return np.asarray(1 - (rows.argmax(axis=-1) + rows[..., ::-1].argmax(axis=-1)) / SIZE)


def _is_ragged(crossing: Crossing) -> Array:
    """A lost head, a joined shadow or a doorpost in the way shows as a height or a bulk that is off the trend."""
    if len(crossing) < 3:
        return np.zeros(len(crossing), bool)
    some = crossing[:: len(crossing) // 60 + 1]
    bulks = _bulk(crossing)
    distances = 1 / some.heights
    first, second = np.triu_indices(len(some), 1)
    slope = np.median((distances[second] - distances[first]) / (some.times[second] - some.times[first]))  # Theil–Sen
    off_trend = abs(crossing.heights * (np.median(distances - slope * some.times) + slope * crossing.times) - 1)
    return np.asarray((off_trend > 0.1) | (abs(bulks / np.median(bulks) - 1) > 0.3))
