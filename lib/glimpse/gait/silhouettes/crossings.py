"""From a stream of masks to crossings: stretches in which someone goes one way across the picture."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.files.clips import Frame
from glimpse.gait.silhouettes.masks import to_mask
from glimpse.gait.silhouettes.normalising import centre_of_gravity, isolate_walker, normalise
from glimpse.gait.silhouettes.shapes import Shape, shape_chances

LEAST_TRAVEL = 0.5  # body heights
JUDGED = 8  # frames, by whose shape someone who hardly travels is turned
LONGEST_GAP = 5  # frames without the walker, after which they may be going the other way
LONGEST_RUN = 3000  # frames held at once, of someone who never leaves
COMPANION = 0.6  # of the walker's height, from which another upright shape is a second person

Skipped = list[tuple[str, str]]  # what, and why


@dataclass(frozen=True)
class Crossing:
    """Each field has one entry for each frame. Lengths are in picture widths."""

    names: Array
    times: Array  # places in the recording, which have gaps where frames were skipped
    frames: Pixels  # (T, 64, 64)
    centres: Array  # from the middle of the picture, to the right
    heights: Array
    touches: Array  # whether the walker reaches the top or bottom of the picture
    accompanied: Array  # whether someone else is in it

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, some: slice | Array) -> "Crossing":
        return Crossing(*(getattr(self, field.name)[some] for field in fields(self)))

    @property
    def travel(self) -> float:
        """Body heights, to the right."""
        each = np.median(np.diff(self.centres)) if len(self) > 1 else 0
        return float(each * (len(self) - 1) / np.median(self.heights))

    def facing_left(self) -> "Crossing":
        """Decided by the way that they travel, or by their shape if they hardly do."""
        faces_left = self.travel < 0
        if abs(self.travel) < LEAST_TRAVEL:
            chances = shape_chances(self.frames[:: len(self) // JUDGED + 1]).sum(axis=0)
            faces_left = chances[Shape.LEFT] >= chances[Shape.RIGHT]
        return self if faces_left else replace(self, frames=self.frames[:, :, ::-1])

    def without(self, causes: Array, skipped: Skipped) -> "Crossing":
        """Less the frames that have a cause against them, which are added to `skipped`."""
        skipped += [(str(name), cause) for name, cause in zip(self.names, causes, strict=True) if cause]
        return self[causes == ""]


def find_crossings(frames: Iterable[Frame], skipped: Skipped) -> Iterator[Crossing]:
    """Each crossing as soon as it ends, facing left. Frames that show no whole walker are added to `skipped`."""
    run: list[tuple[str, int, Pixels, float, float, bool, bool]] = []
    for time, (name, load) in enumerate(frames):
        try:
            mask = to_mask(load())
            body = isolate_walker(mask)
        except GlimpseError as error:
            skipped.append((name, str(error)))
            continue
        if run and (time - run[-1][1] > LONGEST_GAP or len(run) == LONGEST_RUN):
            yield from _between_turns(Crossing(*map(np.array, zip(*run, strict=True))))
            run = []
        rows = np.flatnonzero(body.any(axis=1))
        width = mask.shape[1]
        height = rows[-1] + 1 - rows[0]
        touches = rows[0] < 2 or rows[-1] >= len(mask) - 2
        place = centre_of_gravity(body) / width - 0.5, height / width
        run.append((name, time, normalise(body), *place, touches, _has_company(mask, height)))
    if run:
        yield from _between_turns(Crossing(*map(np.array, zip(*run, strict=True))))


def _between_turns(run: Crossing) -> Iterator[Crossing]:
    for some in np.split(np.arange(len(run)), turns(run.centres, LEAST_TRAVEL * float(np.median(run.heights)))):
        yield run[some].facing_left()


def turns(places: Array, reach: float) -> list[int]:
    """Where a path turns back, with at least `reach` of travel both before and after."""
    found = list[int]()
    way = 0
    furthest = {-1: 0, 1: 0}
    for index, place in enumerate(places):
        for side in (-1, 1):
            if side * (place - places[furthest[side]]) > 0:
                furthest[side] = index
            if way != side and side * (place - places[furthest[-side]]) >= reach:
                found += [furthest[-side]] if way else []
                way, furthest[side] = side, index
    return found


def _has_company(mask: Pixels, height: int) -> bool:
    """Whether two upright shapes of about a walker's height stand side by side."""
    x, y, width, rows = cv2.boundingRect(mask)
    _, _, stats, _ = cv2.connectedComponentsWithStats((mask[y : y + rows, x : x + width] > 127).astype(np.uint8))
    lefts, _, widths, heights, areas = np.asarray(stats)[1:].T
    upright = (heights > COMPANION * height) & (heights > widths) & (areas > heights**2 / 12)
    return bool(upright.any() and np.ptp((lefts + widths / 2)[upright]) > 0.4 * height)  # not two parts of one body
