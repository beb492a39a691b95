"""The cache: anything slow is computed once, into a folder named by a hash of its code and inputs."""

import json
import os
import re
import reprlib
import shutil
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Concatenate

from filelock import FileLock, Timeout

from glimpse.cache.fingerprint import fingerprint
from glimpse.errors import GlimpseError
from glimpse.runtime.distributed import agreed, is_leader
from glimpse.runtime.progress import say

DIGITS = 16  # of the hash
RECORD = "stage.json"
UNFINISHED = ".partial"
STARTED = "started"  # an empty file, dated as if the stage had never been interrupted
UNFINISHED_KEPT = 2  # of one name, besides those that hold much work
MUCH_WORK = 600  # seconds


class Stages:
    """The stages in `root`. Those in `shared`, such as a teacher's, are used too, and nothing is written there."""

    def __init__(self, root: Path, shared: Path | None = None) -> None:
        self.root = root
        self.shared = shared
        self.seconds: dict[str, float] = {}  # how long each stage asked for took, whenever it was computed
        self.computed: set[Path] = set()  # those that were not in the cache

    def get[**Inputs](
        self, name: str, compute: Callable[Concatenate[Path, Inputs], None], *args: Inputs.args, **kwargs: Inputs.kwargs
    ) -> Path:
        """The folder that `compute(folder, ...)` fills, running it only if it has not finished with these inputs.

        After an interruption `compute` is given the same folder again, so it can resume from what it left there.
        Under torchrun every process computes, and the leader keeps the folder. The `name` is only for people.
        """
        digest = agreed(fingerprint(compute, args, kwargs)[:DIGITS])
        folder = agreed(self._finished(digest))
        if not folder:
            self.root.mkdir(parents=True, exist_ok=True)
            with lock(self.root, digest) if is_leader() else nullcontext():  # two may ask at once
                folder = agreed(self._finished(digest))
                if not folder:
                    inputs = [_shortened.repr(value) for value in (*args, *kwargs.values())]
                    about = {"name": name, "made_by": getattr(compute, "__name__", ""), "inputs": inputs}
                    folder = self._compute(name, digest, about, lambda place: compute(place, *args, **kwargs))
        self.seconds[folder.name] = json.loads(_seen_by_all(folder / RECORD).read_bytes())["seconds"]
        return folder

    def _finished(self, digest: str) -> Path | None:
        for folder in self.root.glob(f"*-{digest}"):
            if file := damaged_file(folder):
                raise GlimpseError(f"{file}: damaged or missing; `glimpse cache --clear {folder.name}` has it remade")
            return folder
        shared = self.shared.glob(f"*-{digest}") if self.shared else ()
        return next((folder for folder in shared if not damaged_file(folder)), None)

    def _compute(self, name: str, digest: str, about: dict[str, object], compute: Callable[[Path], None]) -> Path:
        unfinished = _seen_by_all(agreed(self._begin(name, digest) if is_leader() else self.root))
        folder = unfinished.with_suffix("")
        try:
            compute(unfinished)
        except OSError as error:
            if error.errno and not error.filename:  # a full disk names no file
                error.filename = str(unfinished)
            raise
        if is_leader():
            seconds = time.time() - (unfinished / STARTED).stat().st_mtime
            (unfinished / STARTED).unlink()
            record = {
                **about,
                "made": datetime.now(UTC).isoformat(timespec="seconds"),
                "seconds": round(seconds, 1),
                "files": {file.name: file.stat().st_size for file in unfinished.iterdir() if file.is_file()},
            }
            (unfinished / RECORD).write_text(json.dumps(record, indent=1))
            unfinished.rename(folder)
        self.computed.add(folder)
        return agreed(folder)

    def _begin(self, name: str, digest: str) -> Path:
        """The folder of an interrupted attempt, cleared of what killed writes left, or else a new one."""
        for unfinished in self.root.glob(f"*-{digest}{UNFINISHED}"):
            spent = seconds_spent(unfinished)
            for leftover in [*unfinished.glob(".*"), *unfinished.glob(RECORD)]:
                leftover.unlink()
            _date_start(unfinished, spent)
            return unfinished
        label = re.sub(r"\W+", "-", name).strip("-").lower()[:80]
        self._review_attempts(label)
        unfinished = self.root / f"{label}-{digest}{UNFINISHED}"
        unfinished.mkdir()
        _date_start(unfinished, 0)
        return unfinished

    def _review_attempts(self, label: str) -> None:
        """Remove the older attempts that were given up after a few minutes, and say what becomes of any checkpoint."""
        times = {}
        for attempt in self.root.glob(f"{label}-{'[0-9a-f]' * DIGITS}{UNFINISHED}"):
            with suppress(FileNotFoundError):  # another process may have just finished it
                times[attempt] = attempt.stat().st_mtime
        for age, attempt in enumerate(sorted(times, key=times.__getitem__, reverse=True)):
            is_kept = age < UNFINISHED_KEPT or seconds_spent(attempt) >= MUCH_WORK
            with suppress(Timeout, FileNotFoundError), lock(self.root, digest_of(attempt), timeout=0):
                if any(attempt.glob("checkpoint*")):
                    fate = "kept" if is_kept else "removed"
                    say(f"{attempt}: not resumed, since its settings, data or code differ; its checkpoint is {fate}")
                if not is_kept:
                    shutil.rmtree(attempt)


def seconds_spent(unfinished: Path) -> float:
    """On a stage until it last wrote a file, over all its attempts."""
    try:
        return max(unfinished.stat().st_mtime - (unfinished / STARTED).stat().st_mtime, 0)
    except FileNotFoundError:  # it was killed just as it began or ended
        return 0


def _date_start(unfinished: Path, spent: float) -> None:
    (unfinished / STARTED).touch()
    os.utime(unfinished)
    os.utime(unfinished / STARTED, (time.time() - spent,) * 2)


def digest_of(folder: Path) -> str:
    return folder.stem[-DIGITS:]


def lock(root: Path, digest: str, timeout: float = -1) -> FileLock:
    """Held while a stage is computed."""
    return FileLock(root / f".{digest}.lock", timeout)


def damaged_file(folder: Path) -> Path | None:
    """A finished stage's first file that is not as long as when it was written, or cannot be read."""
    file: Path = folder / RECORD
    try:
        for name, size in json.loads(file.read_bytes()).get("files", {}).items():
            file = folder / str(name)
            with file.open("rb") as opened:
                if opened.seek(0, 2) != size:
                    return file
    except (OSError, ValueError):
        return file
    return None


def _seen_by_all(path: Path) -> Path:
    if not is_leader() and not path.exists():
        raise GlimpseError(f"{path}: only the first process has this; all must share one --runs folder")
    return path


_shortened = reprlib.Repr()
_shortened.maxother = 2000  # room for a whole recipe
