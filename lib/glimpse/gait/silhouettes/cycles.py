"""Ground truth for training (Section 3.2): one cycle of each walk, at a common length and from a common phase."""

from dataclasses import dataclass

import numpy as np
import torch

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.silhouettes.ffd import fit_lattices, in_between
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES
from glimpse.gait.silhouettes.period import find_period
from glimpse.runtime.tuning import batches

COMMON_FRAMES = 100  # for synchronising
PAIRS_AT_ONCE = 32


@dataclass(frozen=True)
class Cycle:
    frames: Pixels  # (COMMON_FRAMES, 64, 64)
    period: float  # in frames of the recording
    start: float  # the time in the recording that frames[0] shows

    def synchronised(self, standard: Pixels) -> "Cycle":
        """The same cycle, starting at the frame that makes it differ least from the standard subject's."""
        shift = int(shift_differences(self.frames, standard).argmin())
        return Cycle(
            np.roll(self.frames, -shift, axis=0), self.period, self.start + self.period * shift / COMMON_FRAMES
        )

    def phases(self, times: Array) -> Array:
        """θ of Eq. 1 at any times of the recording, in [0, 2π)."""
        return 2 * np.pi * ((times - self.start) / self.period % 1)

    @property
    def ground_truth(self) -> Pixels:
        return self.frames[:: COMMON_FRAMES // CYCLE_FRAMES]


def central_cycle(frames: Pixels, times: Array, fps: float) -> Cycle:
    """The cycle in the middle of a walk, where the view is most nearly from the side, stretched to 100 frames.

    Raises `GlimpseError` if the walk is too short or has no rhythm.
    """
    if not len(frames):
        raise GlimpseError("no usable frame")
    every_time = np.arange(times[0], times[-1] + 1)
    filled = frames[np.rint(np.interp(every_time, times, np.arange(len(times)))).astype(int)]  # gaps: the nearest frame
    period = find_period(filled, fps)
    count = int(np.ceil(period))
    first = max(len(filled) - count, 0) // 2
    rows = np.arange(first, first + count)
    rows[rows >= len(filled)] -= round(period / 2)  # a pose that was not filmed is much like that of a step before
    earlier = torch.from_numpy(filled[rows] / np.float32(255))
    later = earlier.roll(-1, dims=0)  # the last frame leads back to the first
    wanted = np.arange(COMMON_FRAMES) * period / COMMON_FRAMES  # times within the cycle
    position = np.interp(wanted, [*range(count), period], range(count + 1))
    pair = torch.from_numpy(position.astype(int))
    fraction = torch.from_numpy(position % 1).float()
    lattices = torch.cat([fit_lattices(earlier[some], later[some]) for some in batches(count, PAIRS_AT_ONCE)])
    between = in_between(earlier[pair], later[pair], lattices[pair], fraction)
    return Cycle((255 * between).round().byte().numpy(), period, float(every_time[first]))


def shift_differences(cycle: Array, standard: Array) -> Array:
    """The mean squared difference of two cycles of equal length, for each frame that the first might start at."""
    a, b = (torch.from_numpy(np.asarray(frames, np.float32) / 255).flatten(1) for frames in (cycle, standard))
    overlaps = (a @ b.T).numpy()  # of every frame with every frame, which all the shifts share
    frame = np.arange(len(a))
    shifted = overlaps[(frame[:, None] + frame) % len(a), frame].sum(axis=1)
    differences: Array = (float(a.square().sum() + b.square().sum()) - 2 * shifted) / a.numel()
    return differences
