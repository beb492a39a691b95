"""What a dataset's reader returns: which files hold which walk, and each walk's role in the protocol."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from glimpse.errors import GlimpseError
from glimpse.files.images import IMAGE_SUFFIXES
from glimpse.files.places import SEGMENTERS
from glimpse.files.search import File
from glimpse.gait.datasets.dataset import Described, Role
from glimpse.gait.datasets.id_list import read_id_list
from glimpse.gait.silhouettes.masks import read_pickled_walk

# A mask, one of OpenGait's pickles, or the nothing that an empty folder holds.
FRAME = rf"([^/]+({'|'.join(map(re.escape, [*IMAGE_SUFFIXES, '.pkl']))}))?$"
ID_LIST = r"/ID_list\.csv$"


@dataclass(frozen=True)
class Recording:
    subject: str
    walk: str
    role: Role
    fps: float
    files: Sequence[File]  # masks or frames in order, or one video or pickle
    segmenter: str = SEGMENTERS[0]  # unless they are masks


@dataclass(frozen=True)
class Source(Described):
    recordings: Sequence[Recording] = field(repr=False)
    skipped: Sequence[tuple[str, str]] = field(default=(), repr=False)  # what, and why


@dataclass(frozen=True)
class Layout:
    """How a published dataset is recognised, and its protocol."""

    name: str
    fps: float
    subjects: int
    walks: int  # of each subject
    patterns: Sequence[str]  # of a frame's path, with the groups `subject` and `walk`
    is_gallery: Callable[[str], bool]  # given the walk
    trains: Callable[[list[str]], Iterable[str]]  # given every subject, when there is no ID list
    id_list_above: int = 0  # how many folders above the subjects' an ID list may be, counting their own as one
    is_large: bool = False

    def read(self, files: Sequence[File]) -> Source | None:
        """This dataset's walks among `files`, which are in order. Of two copies of a walk, the longer is taken."""
        copies, homes = self._copies(files)
        if not any(frames for places in copies.values() for frames in places.values()):
            return None
        walk_counts = Counter(subject for subject, _ in copies)
        train, test = self._split(sorted(walk_counts, key=int), homes, files)
        recordings = []
        skipped = self._gaps(walk_counts)
        for (subject, walk), places in sorted(copies.items()):
            best = max(places, key=lambda place: _length(places[place])) if len(places) > 1 else next(iter(places))
            skipped += [(other, "another copy of this walk was read") for other in places if other != best]
            if not places[best]:
                skipped.append((best, "the folder is empty, or cannot be read"))
            if int(subject) in train or int(subject) in test:
                role: Role = "train" if int(subject) in train else "gallery" if self.is_gallery(walk) else "probe"
                recordings.append(Recording(subject, walk, role, self.fps, places[best]))
            else:
                skipped.append((best, "the subject is not in ID_list.csv"))
        return Source(self.name, recordings, skipped, is_large=self.is_large, stands_for=self.name)

    def _copies(self, files: Sequence[File]) -> tuple[dict[tuple[str, str], dict[str, list[File]]], list[str]]:
        """By subject and walk, the frames in each place that has it; and the folders that hold the subjects'."""
        copies: dict[tuple[str, str], dict[str, list[File]]] = {}
        homes: dict[str, None] = {}
        for pattern in (re.compile(pattern, re.IGNORECASE) for pattern in self.patterns):
            for file in files:
                if found := pattern.search(file.name):
                    homes[file.name[: found.start("subject")]] = None
                    place = file.name if file.name.lower().endswith(".pkl") else file.name.rpartition("/")[0]
                    places = copies.setdefault((found["subject"], found["walk"].lower()), {})
                    frames = places.setdefault(place if file.stamp else f"{place} (packed)", [])
                    frames += [] if file.name.endswith("/") else [file]
        return copies, list(homes)

    def _gaps(self, walk_counts: Counter[str]) -> list[tuple[str, str]]:
        """A folder that was renamed, or never copied, shows only by its absence."""
        gaps = []
        if len(walk_counts) < self.subjects:
            gaps.append((self.name, f"only {len(walk_counts):,} of its {self.subjects:,} subjects were found"))
        for subject, count in sorted(walk_counts.items()):
            if count < self.walks:
                gaps.append((f"subject {subject}", f"only {count} of {self.walks} walks were found"))
        return gaps

    def _split(self, subjects: list[str], homes: list[str], files: Sequence[File]) -> tuple[set[int], set[int]]:
        lists = {PurePosixPath(file.name).parent: file for file in files if file.name.lower().endswith("/id_list.csv")}
        for home in map(PurePosixPath, homes):
            for folder in [home, *home.parents][: self.id_list_above]:
                if folder in lists:
                    return read_id_list(lists[folder])
        train = set(map(int, self.trains(subjects)))
        return train, set(map(int, subjects)) - train


def _length(files: Sequence[File]) -> int:
    if files and files[0].name.lower().endswith(".pkl"):
        with suppress(GlimpseError):
            return len(read_pickled_walk(files[0].path))
    return len(files)
