"""Unpacking what is wanted of an archive, and of the archives within it, into a folder of the cache."""

import errno
import io
import json
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from glimpse.errors import GlimpseError
from glimpse.files.images import is_hidden

ARCHIVE = re.compile(r"\.(zip|7z|tar|tar\.gz|tgz|tar\.xz|txz|tar\.bz2|tbz2)$", re.IGNORECASE)
MOST_BYTES = 100 * 2**30  # unpacked from one archive
MOST_NESTING = 4
CONTENTS = "contents.json"

Members = Iterator[tuple[str, Callable[[], IO[bytes] | None]]]  # each one's name, and a way to open it


def unpack(folder: Path, archive: str, wanted: re.Pattern[str], stamp: str) -> None:
    """Store the files whose names `wanted` finds, and list them with what went wrong. `stamp` is for the cache."""
    unpacker = _Unpacker(folder, wanted)
    unpacker.unpack(Path(archive), Path(archive).as_posix(), depth=1)
    (folder / CONTENTS).write_text(json.dumps({"names": unpacker.names, "problems": unpacker.problems}))


@dataclass
class _Unpacker:
    """Stores each wanted member under a serial number, so that no name in an archive can reach outside the folder."""

    folder: Path
    wanted: re.Pattern[str]
    names: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    size: int = 0

    def unpack(self, archive: Path, shown: str, depth: int) -> None:
        """Nothing is kept of a broken archive, since a part of a dataset would pass for the whole."""
        if depth > MOST_NESTING:
            raise GlimpseError(f"{shown}: archives are nested more than {MOST_NESTING} deep")
        reader = {".zip": _zip_members, ".7z": self._7z_members}.get(PurePosixPath(shown).suffix.lower(), _tar_members)
        before = len(self.names)
        try:
            for member, opener in reader(archive, partial(self._takes, shown)):
                self._store(opener, _name(shown, member), depth)
        except Exception as error:  # each format's library has its own, for every way in which bytes can be wrong
            is_ours = isinstance(error, GlimpseError | MemoryError)
            if is_ours or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            for stored in list(self.names)[before:]:
                (self.folder / stored).unlink()
                del self.names[stored]
            cause = str(error).split("\n")[0].rstrip(":")
            if "password" in f"{type(error).__name__} {error}".lower():
                cause = "it has a password; unpack it yourself, if you have not"
            self.problems.append(f"{shown}: cannot be unpacked: {cause}")

    def _takes(self, shown: str, member: str, size: int) -> bool:
        name = _name(shown, member)
        is_visible = not any(map(is_hidden, name[len(ARCHIVE.sub("", shown)) :].split("/")))
        if not (is_visible and (ARCHIVE.search(name) or self.wanted.search(name))):
            return False
        self.size += size
        if self.size > MOST_BYTES:
            raise GlimpseError(f"{shown}: unpacks to more than {MOST_BYTES / 2**30:g} GiB")
        return True

    def _store(self, opener: Callable[[], IO[bytes] | None], name: str, depth: int) -> None:
        is_nested = ARCHIVE.search(name)
        count = len(self.names)
        stored = f"nested-{depth}" if is_nested else f"{count // 1000}/{count}{PurePosixPath(name).suffix}"
        target = self.folder / stored
        target.parent.mkdir(exist_ok=True)
        source = opener()
        assert source is not None  # only a tar member that is not a file has none
        with source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        if is_nested:
            self.unpack(target, name, depth + 1)
            target.unlink()
        else:
            self.names[stored] = name

    def _7z_members(self, archive: Path, takes: Callable[[str, int], bool]) -> Members:
        """Its members are compressed as one, so they come out together. py7zr refuses a name that leads outside."""
        import py7zr  # only here, since it is slow to load

        with py7zr.SevenZipFile(archive) as packed, tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            names = [it.filename for it in packed.list() if it.is_file and takes(it.filename, it.uncompressed)]
            packed.extract(scratch, names)
            for name in names:
                yield name, partial(io.FileIO, Path(scratch, name.lstrip("/")))


def _zip_members(archive: Path, takes: Callable[[str, int], bool]) -> Members:
    with zipfile.ZipFile(archive) as packed:
        for member in packed.infolist():
            if not member.is_dir() and takes(member.filename, member.file_size):
                yield member.filename, partial(packed.open, member)


def _tar_members(archive: Path, takes: Callable[[str, int], bool]) -> Members:
    with tarfile.open(archive) as packed:
        for member in packed:
            if (member.isfile() or member.islnk()) and takes(member.name, member.size):
                yield member.name, partial(packed.extractfile, member)
        # tarfile stops in silence at a header that is cut or damaged. A whole archive ends in blocks of zeros.
        rest = packed.fileobj.read(tarfile.BLOCKSIZE)
        if packed.fileobj.tell() < packed.offset + tarfile.BLOCKSIZE or any(rest):
            raise tarfile.ReadError("it is cut short, or damaged")


def _name(archive: str, member: str) -> str:
    """Its path as if the archive were a folder."""
    parts = [part for part in PurePosixPath(member.replace("\\", "/")).parts if part not in ("/", "..")]
    return "/".join([ARCHIVE.sub("", archive), *parts])
