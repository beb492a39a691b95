"""Finding a dataset's files in a folder, packed or unpacked."""

import json
import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from glimpse.cache.stages import Stages
from glimpse.files.archives import ARCHIVE, CONTENTS, unpack
from glimpse.files.images import is_hidden, natural_order
from glimpse.runtime.progress import say

UNREAD = re.compile(r"Silhouette_(?!090)\d{3}-0[01]\b", re.IGNORECASE)  # OU-MVLP's other views: millions of files

Report = Callable[[str], None]  # is told of each thing that could not be read


class File(NamedTuple):
    name: str  # its path as if every archive were a folder, which is how messages show it
    location: str
    stamp: str = ""  # changes when the file does; one from an archive has none

    @classmethod
    def at(cls, path: Path | str) -> "File":
        status = os.stat(path)  # noqa: PTH116 (a Path would cost more than the call)
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return cls(str(path).replace(os.sep, "/"), str(path), stamp)

    @property
    def path(self) -> Path:
        return Path(self.location)


def find_files(folder: Path, wanted: re.Pattern[str], stages: Stages, report: Report = say) -> list[File]:
    """The files under `folder`, or in its archives at any depth, whose names `wanted` finds; loose ones first.

    A folder that is empty or cannot be read is listed too, if `wanted` finds its name with a slash at the end.
    """
    loose, packed = [], []
    for path in _walk(folder, {stages.root, stages.shared}, report):
        if ARCHIVE.search(path):
            unpacked = stages.get(f"unpacked {Path(path).name}", unpack, path, wanted, File.at(path).stamp)
            contents = json.loads((unpacked / CONTENTS).read_text())
            packed += [File(name, f"{unpacked}/{stored}") for stored, name in contents["names"].items()]
            for problem in contents["problems"]:
                report(problem)
        elif wanted.search(path.replace(os.sep, "/")):
            loose.append(File.at(path))
    order = cache(natural_order)  # folders and the names in them recur

    def place(file: File) -> tuple[object, ...]:
        parent, _, name = file.name.rpartition("/")
        return order(parent), order(name)

    return sorted(loose, key=place) + sorted(packed, key=place)


def _walk(folder: Path, skip: set[Path | None], report: Report) -> Iterator[str]:
    """Every visible file, following links to folders once each."""
    if folder.is_file():
        yield str(folder)
        return
    seen = {os.path.realpath(path) for path in skip if path}
    waiting = [str(folder)]
    while waiting:
        parent = waiting.pop()
        if os.path.realpath(parent) in seen:
            continue
        seen.add(os.path.realpath(parent))
        try:
            with os.scandir(parent) as listing:
                entries = [entry for entry in listing if not (is_hidden(entry.name) or UNREAD.match(entry.name))]
        except OSError as error:
            report(f"{parent}: cannot be read: {error.strerror}")
            entries = []
        if not entries:
            yield parent + os.sep
        for entry in sorted(entries, key=lambda entry: entry.name, reverse=True):
            if entry.is_dir():
                waiting.append(entry.path)
            elif entry.is_file():
                yield entry.path
            else:
                report(f"{entry.path}: is a link that leads nowhere, or is not a file")
