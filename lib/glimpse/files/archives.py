"""Finding a dataset's files in a folder, packed or unpacked. Archives unpack only into the cache."""

import json
import os
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from glimpse.cache.stages import Stages
from glimpse.errors import GlimpseError
from glimpse.files.images import is_hidden, natural_order

ARCHIVE = re.compile(r"\.(zip|tar|tar\.gz|tgz|tar\.xz|txz|tar\.bz2|tbz2)$", re.IGNORECASE)
UNREAD = re.compile(r"Silhouette_(?!090)\d{3}-0[01]\b", re.IGNORECASE)  # OU-MVLP's other views: millions of files
MOST_BYTES = 100 * 2**30  # unpacked from one archive
MOST_NESTING = 4


class File(NamedTuple):
    name: str  # its path as if every archive were a folder, which is how messages show it
    location: str
    stamp: str = ""  # changes when the file does; one from an archive has none

    @classmethod
    def at(cls, path: Path | str) -> "File":
        status, location = os.stat(path), str(path)  # noqa: PTH116 (a Path would cost more than the call)
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return cls(location.replace(os.sep, "/"), location, stamp)

    @property
    def path(self) -> Path:
        return Path(self.location)


def find_files(folder: Path, wanted: re.Pattern[str], stages: Stages) -> list[File]:
    """The files under `folder`, or in its archives at any depth, whose names `wanted` finds; loose ones first."""
    loose, packed = [], []
    for path in _walk(folder, skip=stages.root):
        if ARCHIVE.search(path):
            unpacked = stages.get(f"unpacked {Path(path).name}", _unpack, File.at(path), wanted)
            names = json.loads((unpacked / "names.json").read_text())
            packed += [File(name, f"{unpacked}/{stored}") for stored, name in names.items()]
        elif wanted.search(path.replace(os.sep, "/")):
            loose.append(File.at(path))
    order = cache(natural_order)  # folders and the names in them recur

    def place(file: File) -> tuple[object, ...]:
        return tuple(map(order, file.name.rpartition("/")[::2]))

    return sorted(loose, key=place) + sorted(packed, key=place)


def _walk(folder: Path, skip: Path) -> Iterator[str]:
    """Every visible file, following links to folders once each."""
    if folder.is_file():
        yield str(folder)
        return
    seen, waiting = {os.path.realpath(skip)}, [str(folder)]
    while waiting:
        if (real := os.path.realpath(parent := waiting.pop())) not in seen:
            seen.add(real)
            with suppress(PermissionError), os.scandir(parent) as listing:
                entries = [entry for entry in listing if not (is_hidden(entry.name) or UNREAD.match(entry.name))]
                yield from (entry.path for entry in entries if entry.is_file())
                waiting += sorted((entry.path for entry in entries if entry.is_dir()), reverse=True)


def _unpack(folder: Path, archive: File, wanted: re.Pattern[str]) -> None:
    unpacker = _Unpacker(folder, wanted)
    unpacker.unpack(archive.path, archive.name, depth=1)
    (folder / "names.json").write_text(json.dumps(unpacker.names))


@dataclass
class _Unpacker:
    """Stores each wanted member under a serial number, so that no name in an archive can reach outside the folder."""

    folder: Path
    wanted: re.Pattern[str]
    names: dict[str, str] = field(default_factory=dict)
    size: int = 0

    def unpack(self, archive: Path, shown: str, depth: int) -> None:
        if depth > MOST_NESTING:
            raise GlimpseError(f"{shown}: archives are nested more than {MOST_NESTING} deep")
        try:
            for inner, size, opener in _members(archive, shown):
                parts = [part for part in PurePosixPath(inner.replace("\\", "/")).parts if part not in ("/", "..")]
                name = "/".join([ARCHIVE.sub("", shown), *parts])
                if not any(map(is_hidden, parts)) and (ARCHIVE.search(name) or self.wanted.search(name)):
                    self.size += size
                    if self.size > MOST_BYTES:
                        raise GlimpseError(f"{shown}: unpacks to more than {MOST_BYTES / 2**30:g} GiB")
                    self._store(opener, name, depth)
        except (OSError, EOFError, RuntimeError, LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile) as error:
            cause = "it has a password; unpack it yourself" if "password" in str(error) else str(error).split("\n")[0]
            raise GlimpseError(f"{shown}: cannot be unpacked: {cause.rstrip(':')}") from None

    def _store(self, opener: Callable[[], IO[bytes] | None], name: str, depth: int) -> None:
        nested, count = ARCHIVE.search(name), len(self.names)
        stored = f"nested-{depth}" if nested else f"{count // 1000}/{count}{PurePosixPath(name).suffix}"
        target = self.folder / stored
        target.parent.mkdir(exist_ok=True)
        source = opener()
        assert source is not None  # only a tar member that is not a file has none
        with source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        if nested:
            self.unpack(target, name, depth + 1)
            target.unlink()
        else:
            self.names[stored] = name


def _members(archive: Path, shown: str) -> Iterator[tuple[str, int, Callable[[], IO[bytes] | None]]]:
    """Each plain file's name, size and a way to open it."""
    if shown.lower().endswith(".zip"):
        with zipfile.ZipFile(archive) as zipped:
            yield from ((i.filename, i.file_size, partial(zipped.open, i)) for i in zipped.infolist() if not i.is_dir())
    else:
        with tarfile.open(archive) as tar:
            yield from ((m.name, m.size, partial(tar.extractfile, m)) for m in tar if m.isfile() or m.islnk())
