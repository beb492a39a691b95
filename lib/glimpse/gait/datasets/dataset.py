"""A prepared dataset: every walk's silhouettes, their phases and one ground-truth cycle, memory-mapped."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from glimpse.arrays import Array, Pixels
from glimpse.cache import NOT_HASHED
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES, SIZE

type Role = Literal["train", "gallery", "probe"]


@dataclass(frozen=True)
class PreparedWalk:
    subject: str
    walk: str
    role: Role
    fps: float
    frames: Pixels  # (T, 64, 64)
    times: Array  # (T,)
    skipped: Sequence[tuple[str, str]] = ()  # what, and why
    period: float = np.nan
    phases: Array | None = None  # (T,)
    cycle: Pixels | None = None  # (25, 64, 64); a walk that is too short has none


@dataclass(frozen=True)
class Described:
    """What a dataset says of itself, whether it is prepared yet or not."""

    name: str = field(metadata=NOT_HASHED)
    _: KW_ONLY
    is_synthetic: bool = False  # only then may pictures of its people be published
    is_large: bool = False  # like OU-MVLP: it gets the longer trainings, and Table 1 in place of Table 2
    stands_for: str = ""  # the paper's dataset that it is, or stands in for
    roommates: int = 1  # how many neighbouring subjects share a camera, and so are drawn into a batch together


@dataclass(frozen=True)
class Dataset(Described):
    walks: pd.DataFrame  # subject, walk, role, fps, period, and the start and length of its rows in `frames`
    frames: Pixels  # (N, 64, 64)
    times: Array  # (N,)
    phases: Array  # (N,); NaN in a walk that is too short to tell
    cycles: Pixels  # (walks, 25, 64, 64), by the index of `walks`; blank where its period is NaN
    skipped: pd.DataFrame  # what, why
    origin: object = field(default=None, init=False, metadata=NOT_HASHED)  # its source; a changed copy has none

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}: {self.describe()})"

    def describe(self) -> str:
        trains = self.walks.role == "train"
        train = self.walks.subject[trains].nunique()
        test = self.walks.subject[~trains].nunique()
        return f"{train} training and {test} test subjects"

    def with_phases(self, *roles: Role) -> pd.DataFrame:
        """The walks in these roles that can be trained on, which leaves out those shorter than a cycle."""
        walks = self.walks[self.walks.role.isin(roles) & (self.walks.length > 0)]
        return walks[~np.isnan(self.phases[walks.start])]

    def with_cycles(self, *roles: Role) -> pd.DataFrame:
        """The walks in these roles that have a ground-truth cycle."""
        return self.walks[self.walks.role.isin(roles) & self.walks.period.notna()]

    def rows(self, walk: int) -> slice:
        """Where a walk is in `frames`, `times` and `phases`."""
        start = int(self.walks.start[walk])
        return slice(start, start + int(self.walks.length[walk]))

    def prepared(self, walk: int) -> PreparedWalk:
        row = self.walks.loc[walk]
        rows = self.rows(walk)
        bare = PreparedWalk(row.subject, row.walk, row.role, row.fps, np.array(self.frames[rows]), self.times[rows])
        if np.isnan(row.period):
            return bare
        return replace(bare, period=row.period, phases=self.phases[rows], cycle=np.array(self.cycles[walk]))


def write_dataset(folder: Path, walks: Iterable[PreparedWalk], skipped: Sequence[tuple[str, str]] = ()) -> None:
    """Store walks as they arrive, so that a dataset never has to fit in memory."""
    table = []
    times = []
    phases = []
    report = list(skipped)
    with (folder / "frames.u8").open("wb") as frames, (folder / "cycles.u8").open("wb") as cycles:
        for index, walk in enumerate(walks):
            frames.write(walk.frames.tobytes())
            if walk.cycle is not None:
                cycles.seek(index * walk.cycle.size)
                cycles.write(walk.cycle.tobytes())
            times.append(walk.times)
            phases.append(np.full(len(walk.frames), np.nan) if walk.phases is None else walk.phases)
            table.append((walk.subject, walk.walk, walk.role, float(walk.fps), float(walk.period), len(walk.frames)))
            report += walk.skipped
        cycles.truncate(len(table) * CYCLE_FRAMES * SIZE**2)
        frames.write(bytes(SIZE**2))  # an empty file cannot be mapped
    np.savez(folder / "labels.npz", times=np.concatenate(times), phases=np.concatenate(phases, dtype=np.float32))
    (folder / "walks.json").write_text(json.dumps({"walks": table, "skipped": report}))


def open_dataset(folder: Path, origin: Described) -> Dataset:
    stored = json.loads((folder / "walks.json").read_text())
    walks = pd.DataFrame(stored["walks"], columns=["subject", "walk", "role", "fps", "period", "length"])
    walks["start"] = walks.length.cumsum() - walks.length
    frames = np.memmap(folder / "frames.u8", np.uint8, "r", shape=(int(walks.length.sum()), SIZE, SIZE))
    cycles = np.memmap(folder / "cycles.u8", np.uint8, "r", shape=(len(walks), CYCLE_FRAMES, SIZE, SIZE))
    skipped = pd.DataFrame(stored["skipped"], columns=["what", "why"])
    about = {it.name: getattr(origin, it.name) for it in fields(Described)}
    with np.load(folder / "labels.npz") as labels:
        times, phases = labels["times"], labels["phases"]
    dataset = Dataset(walks=walks, frames=frames, times=times, phases=phases, cycles=cycles, skipped=skipped, **about)
    object.__setattr__(dataset, "origin", origin)
    return dataset
