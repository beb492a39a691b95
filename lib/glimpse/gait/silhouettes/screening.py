"""Whether a crossing shows what the models expect: one whole person, walking, seen from the side."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from glimpse.arrays import Array
from glimpse.gait.silhouettes.crossings import Crossing, Skipped
from glimpse.gait.silhouettes.normalising import ABSENT, AT_THE_SIDE, SIZE
from glimpse.gait.silhouettes.shapes import Shape, shape_chances

LEAST_CHANCE = 0.2  # that a silhouette is a walker's from the side
MOST_COMPANY = 0.15  # of a crossing's frames; in the others two people may overlap, or one be partly out of view
LEAST_STRIDE = 0.28  # body heights from heel to toe, at the widest, seen from the side
STEP = 12  # frames that were read, over which a stride must show

TWO = "two people are in the picture at once; it needs one walker at a time"
FRONTAL = "the view is frontal, or from behind; it needs a walk seen from the side"
NO_STRIDE = "no stride shows: the person stands still, or is not seen from the side"
CUT_OFF = "the walker is cut off by the top or bottom of the picture, or partly hidden"
SHADOWED = "a shadow has joined the walker's outline"
NO_WALKER = "no walker in it: nothing is shaped like one"
BRIEF = "no walker in it for long enough"
RAGGED = "no steady outline of a walker: is the floor shadowed, or are the clothes the colour of the wall?"
# Why frames are dropped from any good recording, from the least telling to the most.
ROUTINE = (ABSENT, BRIEF, NO_WALKER, AT_THE_SIDE, RAGGED, CUT_OFF)
MISTAKES = {
    Shape.FRONTAL: FRONTAL,
    Shape.PART: CUT_OFF,
    Shape.PAIR: TWO,
    Shape.SHADOWED: SHADOWED,
    Shape.OTHER: NO_WALKER,
}


def screened(crossings: Iterable[Crossing], skipped: Skipped) -> Iterator[Crossing]:
    """The good frames of the good crossings; the others are added to `skipped`."""
    for crossing in crossings:
        if len(good := crossing.without(faults(crossing), skipped)):
            yield good


def faults(crossing: Crossing) -> Array:
    """Why each frame is of no use, or an empty string."""
    chances = shape_chances(crossing.frames)
    is_walker = chances[:, [Shape.LEFT, Shape.RIGHT]].sum(axis=1) >= LEAST_CHANCE
    likeliest = np.array(list(MISTAKES.values()), object)[chances[:, list(MISTAKES)].argmax(axis=1)]
    causes = np.where(is_walker, "", likeliest)
    if crossing.touches.mean() <= 0.5:  # otherwise it may be a tight crop, and its shape must tell
        causes[crossing.touches] = CUT_OFF
    causes[crossing.accompanied] = TWO

    good = causes == ""
    if np.mean(causes == TWO) > MOST_COMPANY:
        causes[:] = TWO
    elif good.mean() < 0.5:  # the few that pass are luck
        causes[:] = Counter(causes[~good]).most_common(1)[0][0]
    elif _stands_still(crossing[good]):
        causes[:] = NO_STRIDE
    return causes


def chief_cause(skipped: Skipped) -> str:
    """What to tell someone whose recording gave nothing. Most of its frames may be empty, whatever was wrong."""
    counts = Counter(cause for _, cause in skipped)
    faults = [cause for cause, _ in counts.most_common() if cause not in ROUTINE]
    routine = sorted(ROUTINE, key=lambda cause: counts[cause] * 2 ** ROUTINE.index(cause))
    return (faults + routine[::-1])[0] if skipped else ABSENT


def strides(crossing: Crossing) -> Array:
    """The width of each silhouette's lowest quarter, in body heights."""
    columns = crossing.frames[:, -SIZE // 4 :].max(axis=1) > 127
    return np.asarray(1 - (columns.argmax(axis=1) + columns[:, ::-1].argmax(axis=1)) / SIZE)


def _stands_still(crossing: Crossing) -> bool:
    return bool(np.ptp(crossing.times) >= STEP and np.quantile(strides(crossing), 0.9) < LEAST_STRIDE)
