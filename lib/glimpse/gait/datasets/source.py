"""What a dataset's reader returns: which files hold which walk, and each walk's role in the protocol."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import pandas as pd

from glimpse.errors import GlimpseError
from glimpse.files.archives import File
from glimpse.files.images import IMAGE_SUFFIXES
from glimpse.gait.datasets.dataset import Role

FRAME = rf"[^/]+({'|'.join(map(re.escape, [*IMAGE_SUFFIXES, '.pkl']))})$"  # a mask, or one of OpenGait's pickles
ID_LIST = r"/ID_list\.csv$"


@dataclass(frozen=True)
class Recording:
    subject: str
    walk: str
    role: Role
    fps: float
    files: Sequence[File]  # masks in order, or one video or pickle


@dataclass(frozen=True)
class Source:
    name: str
    recordings: Sequence[Recording]
    skipped: Sequence[tuple[str, str]] = ()  # what, and why


@dataclass(frozen=True)
class Layout:
    """How a published dataset is recognised, and its protocol."""

    name: str
    fps: float
    patterns: Sequence[str]  # of a frame's path, with the groups `subject` and `walk`
    is_gallery: Callable[[str], bool]  # given the walk
    trains: Callable[[list[str]], Iterable[str]]  # given every subject, when there is no ID list
    id_list_above: int = 0  # how many folders above the subjects' an ID list may be, counting their own as one

    def read(self, files: Sequence[File]) -> Source | None:
        """This dataset's walks among `files`, which are in order. Of two copies of a walk, the first is taken."""
        copies: dict[tuple[str, str], dict[str, list[File]]] = {}
        home = PurePosixPath()
        for pattern in (re.compile(pattern, re.IGNORECASE) for pattern in self.patterns):
            for file in files:
                if found := pattern.search(file.name):
                    copy = file.name if file.name.lower().endswith(".pkl") else file.name.rpartition("/")[0]
                    home = home if copies else PurePosixPath(file.name[: found.start("subject")])
                    copy += " (packed)" * (not file.stamp)
                    copies.setdefault((found["subject"], found["walk"].lower()), {}).setdefault(copy, []).append(file)
        if not copies:
            return None
        train, test = self._split(sorted({subject for subject, _ in copies}, key=int), home, files)
        recordings, skipped = [], []
        for (subject, walk), places in sorted(copies.items()):
            first, *others = places
            skipped += [(other, "another copy of this walk was read") for other in others]
            if int(subject) in train | test:
                role: Role = "train" if int(subject) in train else "gallery" if self.is_gallery(walk) else "probe"
                recordings.append(Recording(subject, walk, role, self.fps, places[first]))
            else:
                skipped.append((first, "the subject is not in ID_list.csv"))
        return Source(self.name, recordings, skipped)

    def _split(self, subjects: list[str], home: PurePosixPath, files: Sequence[File]) -> tuple[set[int], set[int]]:
        lists = {PurePosixPath(file.name).parent: file for file in files if file.name.lower().endswith("/id_list.csv")}
        for folder in [home, *home.parents][: self.id_list_above]:
            if folder in lists:
                return read_id_list(lists[folder])
        train = set(map(int, self.trains(subjects)))
        return train, set(map(int, subjects)) - train


def read_id_list(file: File) -> tuple[set[int], set[int]]:
    """Training IDs from the first column and test IDs from the second. A header is optional."""
    try:
        table = pd.read_csv(
            file.path,
            sep="[,;\t]",
            engine="python",
            header=None,
            usecols=[0, 1],
            dtype=str,
            encoding="utf-8-sig",
            encoding_errors="replace",
        )
    except ValueError:
        raise GlimpseError(f"{file.name}: expected two columns, of training and of test IDs") from None
    cells = table.fillna("").map(lambda cell: cell.strip(' "'))
    cells = cells if cells.iloc[0, 0].isdigit() else cells.iloc[1:]
    try:
        train, test = ({int(cell) for cell in cells[column] if cell} for column in cells)
    except ValueError as error:
        raise GlimpseError(f"{file.name}: an ID is not a whole number ({str(error).split(': ')[-1]})") from None
    if train & test:
        raise GlimpseError(f"{file.name}: subject {min(train & test)} is listed for both training and testing")
    return train, test
