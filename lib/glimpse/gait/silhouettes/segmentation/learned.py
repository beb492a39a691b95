"""Learned segmentation of a recording: find when the walker is best seen, and cut them out of a dozen frames."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched

import numpy as np
import torch

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.files.clips import Frame
from glimpse.files.images import as_rgb
from glimpse.files.video import Say
from glimpse.gait.silhouettes.crossings import Crossing, Skipped
from glimpse.gait.silhouettes.normalising import ABSENT
from glimpse.gait.silhouettes.screening import TWO
from glimpse.gait.silhouettes.segmentation.stills import Sighting, sighting, silhouettes_of
from glimpse.gait.silhouettes.shapes import Shape, shape_chances

PIXELS = 960 * 540  # at which a video is held
SPELL = 160  # frames that are held at once; of a video, 11 to 16 seconds
DOZEN = 12
ENOUGH = 2 * DOZEN  # silhouettes, after which no more of a long recording is read
FEWEST_SCOUTS = 7  # frames of a spell that are searched whole; there is also at least one a second
CYCLE = 1.5  # seconds, which hold a slow walker's two steps
CENTRAL = 0.25  # picture widths from the middle, within which the view is well from the side
MOST_COMPANY = 1 / 3  # of the scouts that show anyone
BYSTANDER = 0.6  # of the walker's height, below which someone is only in the distance
GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Spell:
    """Frames that follow one another, so many a second."""

    frames: Sequence[Frame]
    rate: float
    device: torch.device
    skipped: Skipped

    def picture(self, time: int) -> Pixels:
        return as_rgb(self.frames[time][1]())

    def look(self, time: int, near: Array | None = None) -> Sighting | None:
        """If the frame shows no one whole and alone, its cause is added to `skipped`."""
        try:
            return sighting(self.picture(time), self.device, near, closely=len(self.frames) == 1)
        except GlimpseError as error:
            self.skipped.append((self.frames[time][0], str(error)))
            return None


def crossings(
    frames: Iterable[Frame], rate: float, whole_cycles: bool, device: torch.device, skipped: Skipped, say: Say
) -> Iterator[Crossing]:
    """One for each spell that shows a walker. It may hold several passes, since each frame is turned by its shape."""
    taken = 0
    for number, some in enumerate(batched(frames, SPELL)):
        if taken >= ENOUGH - DOZEN / 2:
            if say:
                say(f"only its first {number * SPELL / rate:.0f} seconds were read, which gave enough")
            return
        spell = Spell(some, rate, device, skipped)
        crossing = _cut(spell, _chosen(spell, whole_cycles))
        if crossing:
            taken += len(crossing)
            yield replace(crossing, times=crossing.times + number * SPELL)


def _chosen(spell: Spell, whole_cycles: bool) -> dict[int, Sighting]:
    """Scouts say when and where the walker is. Frames near the good ones are then searched only there."""
    length = len(spell.frames)
    count = length if length <= DOZEN else max(FEWEST_SCOUTS, round(length / spell.rate))
    scouts = _scouted(spell, ((np.arange(count) + 0.5) * length / count).astype(int))
    if count == length or not scouts:
        return scouts

    times = np.arange(length)
    seen = np.array(list(scouts))
    gaps = abs(times[:, None] - seen).min(axis=1)
    boxes = np.column_stack([np.interp(times, seen, side) for side in np.transpose([it.box for it in scouts.values()])])
    off_centre = abs(np.interp(times, seen, [it.off_centre for it in scouts.values()]))
    near = times[gaps <= 0.6 * length / count]
    near = near[np.lexsort([gaps[near], off_centre[near]])]  # the most central first
    if whole_cycles:
        wanted = near[np.argsort(abs(near - near[0]), kind="stable")][: round(CYCLE * spell.rate)]
    else:
        central = max(np.sum(off_centre[near] < CENTRAL), CYCLE * spell.rate, 1.5 * DOZEN)
        wanted = _unevenly(np.sort(near[: int(central)]))[: 2 * DOZEN]

    chosen: dict[int, Sighting] = {}
    for time in wanted:
        if found := scouts.get(time) or spell.look(time, boxes[time]):
            chosen[time] = found
        if len(chosen) == DOZEN and not whole_cycles:
            break
    return dict(sorted(chosen.items()))


def _scouted(spell: Spell, times: Array) -> dict[int, Sighting]:
    before = len(spell.skipped)
    looks = {time: spell.look(time) for time in times}
    causes = [cause for _, cause in spell.skipped[before:]]
    if causes.count(TWO) > MOST_COMPANY * (len(times) - causes.count(ABSENT)):
        return {}
    found = {time: look for time, look in looks.items() if look}
    tallest = max((look.height for look in found.values()), default=0)
    return {time: look for time, look in found.items() if look.height >= BYSTANDER * tallest}


def _unevenly(times: Array) -> Array:
    """In an order whose every beginning is spread over them all. Even steps could keep time with the walker's."""
    places = (np.arange(3 * len(times)) * GOLDEN + 0.5) % 1 * len(times)
    return times[list(dict.fromkeys(places.astype(int)))]


def _cut(spell: Spell, chosen: dict[int, Sighting]) -> Crossing | None:
    rows = []
    for pair in batched(chosen, 2):
        cut = silhouettes_of([spell.picture(time) for time in pair], [chosen[time] for time in pair], spell.device)
        for time, silhouette in zip(pair, cut, strict=True):
            name = spell.frames[time][0]
            if isinstance(silhouette, str):
                spell.skipped.append((name, silhouette))
            else:
                rows.append((name, time, silhouette, chosen[time].off_centre, chosen[time].height, False, False))
    if not rows:
        return None
    crossing = Crossing(*map(np.array, zip(*rows, strict=True)))
    chances = shape_chances(crossing.frames)
    faces_right = chances[:, Shape.RIGHT] > chances[:, Shape.LEFT]
    return replace(crossing, frames=np.where(faces_right[:, None, None], crossing.frames[..., ::-1], crossing.frames))
