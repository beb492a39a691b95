"""The people who are enrolled, and the ranking of a probe against them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from glimpse.arrays import Array
from glimpse.cache.stages import Stages
from glimpse.errors import GlimpseError
from glimpse.files.extracts import Extract, Method, fused
from glimpse.files.images import list_folder
from glimpse.files.places import DEFAULT_FAR
from glimpse.files.recordings import person_folders, recordings_in, strays_in
from glimpse.identify.thresholds import is_mixed, threshold_for
from glimpse.runtime.progress import progress

MIXED = "it seems to show two different people in turn, or one in two outfits; give each recording by itself"


@dataclass(frozen=True)
class Match:
    name: str
    distance: float
    accepted: bool


@dataclass(frozen=True)
class Reading:
    """All that one person's recordings gave."""

    extracts: Sequence[Extract]
    notes: Sequence[str]  # a line for each file that was of no use, or of only some


@dataclass(frozen=True)
class Gallery:
    method: Method
    people: Mapping[str, Reading]  # someone with no extracts is listed, and can never be matched
    strays: Sequence[Path] = ()  # files that are in no one's folder

    @classmethod
    def enrol(cls, folder: str | os.PathLike[str], method: Method, stages: Stages | None = None) -> "Gallery":
        """From a folder for each person, which holds their recordings. What is kept in `stages` is not read again."""
        root = Path(folder).expanduser()
        folders = person_folders(root)
        people = {}
        for person in progress(folders, "enrolling", len(folders)):
            reading = read(person, method, stages)
            doubts = [f"{person}: {MIXED}"] if reading.extracts and is_mixed(method, reading.extracts) else []
            people[person.name] = Reading(reading.extracts, [*reading.notes, *doubts])
        if not any(person.extracts for person in people.values()):
            raise GlimpseError(f"no one could be enrolled; {people[folders[0].name].notes[0]}")
        return cls(method, people, strays_in(root))

    @cached_property
    def enrolled(self) -> dict[str, Extract]:
        return {name: fused(person.extracts) for name, person in self.people.items() if person.extracts}

    @cached_property
    def distances_from(self) -> Callable[[Array], Array]:
        return self.method.against([person.keys for person in self.enrolled.values()])

    def identify(
        self, probe: str | os.PathLike[str], far: float = DEFAULT_FAR, threshold: float | None = None
    ) -> list[Match]:
        """Everyone, nearest first. See `rank`."""
        reading = read_probe(Path(probe).expanduser(), self.method)
        if not reading.extracts:
            raise GlimpseError(reading.notes[0])
        return self.rank(reading.extracts, far, threshold)

    def rank(self, probe: Sequence[Extract], far: float = DEFAULT_FAR, threshold: float | None = None) -> list[Match]:
        """The nearest is accepted if only `far` percent of strangers come so near; or all within a `threshold` are."""
        asked = fused(probe)
        distances = self.distances_from(asked.keys)
        names = list(self.enrolled)
        order = np.argsort(distances, kind="stable")
        if threshold is None:
            limit = threshold_for(self.method, distances, asked, self.enrolled[names[order[0]]], far)
            accepted = (np.arange(len(names)) == order[0]) & (distances <= limit)
        else:
            accepted = distances <= threshold
        return [Match(names[place], round(float(distances[place]), 6), bool(accepted[place])) for place in order]


def read(path: Path, method: Method, stages: Stages | None = None) -> Reading:
    """One recording, or a folder of several of one person."""
    if not path.exists():
        return Reading([], [f"{path}: no such file or folder"])
    try:
        recordings = recordings_in(path) if path.is_dir() else [path]
    except GlimpseError as error:  # a folder that may not be opened
        return Reading([], [str(error)])
    extracts: list[Extract] = []
    notes: list[str] = []
    for recording in recordings:
        try:
            found, remarks = method.extract(recording, stages)
        except GlimpseError as error:
            found = []
            remarks = [str(error)]
        source = "" if recording == path else f"{recording.relative_to(path).as_posix()}: "
        extracts += [replace(extract, caption=source + extract.caption) for extract in found]
        notes += [f"{recording}: {remark}" for remark in remarks]
    return Reading(extracts, notes if recordings else [f"{path}: no videos or images in it"])


def read_probe(path: Path, method: Method) -> Reading:
    """The mean of two people may be like a third, so it is refused."""
    reading = read(path, method)
    return Reading([], [f"{path}: {MIXED}"]) if reading.extracts and is_mixed(method, reading.extracts) else reading


def read_all(folder: str | os.PathLike[str], method: Method) -> dict[str, Reading]:
    """Each recording in a folder by itself, as probes are read."""
    return {path.name: read_probe(path, method) for path in list_folder(Path(folder).expanduser())}
