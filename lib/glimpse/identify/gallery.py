"""The people who are enrolled, and the ranking of a probe against them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.files.extracts import Extract, Method
from glimpse.files.images import list_folder
from glimpse.files.places import DEFAULT_FAR
from glimpse.files.recordings import person_folders, recordings_in
from glimpse.identify.thresholds import threshold_for
from glimpse.runtime.progress import progress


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
    def enrol(cls, folder: str | os.PathLike[str], method: Method) -> "Gallery":
        """From a folder for each person, which holds their videos, images, or folders of images."""
        root = Path(folder).expanduser()
        folders = person_folders(root)
        people = {folder.name: read(folder, method) for folder in progress(folders, "enrolling", len(folders))}
        if not any(person.extracts for person in people.values()):
            raise GlimpseError(f"no one could be enrolled; {people[folders[0].name].notes[0]}")
        return cls(method, people, [path for path in list_folder(root) if not path.is_dir()])

    @cached_property
    def fused(self) -> dict[str, tuple[Array, int]]:
        """Each enrolled person's keys, and the amount that they rest on."""
        return {name: self.method.fuse(person.extracts) for name, person in self.people.items() if person.extracts}

    def identify(
        self, probe: str | os.PathLike[str], far: float = DEFAULT_FAR, threshold: float | None = None
    ) -> list[Match]:
        """Everyone, nearest first. See `rank`."""
        reading = read(Path(probe).expanduser(), self.method)
        if not reading.extracts:
            raise GlimpseError(reading.notes[0])
        return self.rank(reading.extracts, far, threshold)

    def rank(self, probe: Sequence[Extract], far: float = DEFAULT_FAR, threshold: float | None = None) -> list[Match]:
        """Those within the `threshold` are accepted. By default, it passes `far` percent of pairs of two people."""
        keys, amount = self.method.fuse(probe)
        distances = self.method.distances(keys, [known for known, _ in self.fused.values()])
        if not np.isfinite(distances).all():
            raise GlimpseError("the model gives distances that are not numbers; its weights may be damaged")
        matches = []
        for (name, (_, enrolled)), distance in zip(self.fused.items(), distances, strict=True):
            limit = threshold_for(self.method, min(amount, enrolled), far) if threshold is None else threshold
            matches.append(Match(name, round(float(distance), 6), bool(distance <= limit)))
        ranked = [matches[place] for place in np.argsort(distances, kind="stable")]
        # Thresholds differ with what is enrolled. No one is accepted while someone nearer is not.
        count = next((rank for rank, match in enumerate(ranked) if not match.accepted), len(ranked))
        return [replace(match, accepted=rank < count) for rank, match in enumerate(ranked)]


def read(path: Path, method: Method) -> Reading:
    """One recording, or a folder of several of one person."""
    if not path.exists():
        return Reading([], [f"{path}: no such file or folder"])
    try:
        recordings = recordings_in(path) if path.is_dir() else [path]
    except GlimpseError as error:  # a folder that may not be opened
        return Reading([], [str(error)])
    return _read(path, recordings, method)


def read_all(folder: str | os.PathLike[str], method: Method) -> dict[str, Reading]:
    """Each recording in a folder by itself, as probes are read."""
    return {path.name: read(path, method) for path in list_folder(Path(folder).expanduser())}


def _read(path: Path, recordings: Sequence[Path], method: Method) -> Reading:
    extracts: list[Extract] = []
    notes: list[str] = []
    for recording in recordings:
        try:
            found, remarks = method.extract(recording)
        except GlimpseError as error:
            found = []
            remarks = [str(error)]
        source = "" if recording == path else f"{recording.relative_to(path).as_posix()}: "
        extracts += [replace(extract, caption=source + extract.caption) for extract in found]
        notes += [f"{recording}: {remark}" for remark in remarks]
    return Reading(extracts, notes if recordings else [f"{path}: no videos or images in it"])
