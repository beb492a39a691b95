"""The cache: anything slow is computed once into a folder named by a hash of its code and inputs."""

import json
import re
import shutil
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Concatenate, ParamSpec

from filelock import FileLock, Timeout

from glimpse.cache.fingerprint import fingerprint
from glimpse.errors import GlimpseError
from glimpse.runtime.distributed import agreed, is_leader

Inputs = ParamSpec("Inputs")
DIGITS = 16  # of the hash
UNFINISHED_KEPT = 2  # of one name, besides those that hold much work
MUCH_WORK = 600  # seconds


class Stages:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.seconds: dict[str, float] = {}  # how long each stage asked for took, whenever it was computed

    def get(
        self, name: str, compute: Callable[Concatenate[Path, Inputs], None], *args: Inputs.args, **kwargs: Inputs.kwargs
    ) -> Path:
        """The folder that `compute(folder, ...)` fills, running it only if it has not finished with these inputs.

        After an interruption `compute` is given the same folder again, so it can resume from what it left there.
        Under torchrun every process computes, and the leader keeps the folder.
        """
        label = re.sub(r"\W+", "-", name).strip("-").lower()[:80]
        folder = self.root / agreed(f"{label}-{fingerprint(compute, args, kwargs)[:DIGITS]}")
        if not agreed(folder.is_dir()):
            self.root.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")) if is_leader() else nullcontext():  # two may ask at once
                if not agreed(folder.is_dir()):
                    self._compute(folder, lambda unfinished: compute(unfinished, *args, **kwargs))
        self.seconds[folder.name] = json.loads(_shared(folder / "stage.json").read_text())["seconds"]
        return folder

    def _compute(self, folder: Path, compute: Callable[[Path], None]) -> None:
        unfinished, start = folder.with_suffix(".partial"), time.perf_counter()
        if is_leader():
            self._tidy(unfinished)
        agreed(None)
        compute(_shared(unfinished))
        if is_leader():
            (unfinished / "stage.json").write_text(json.dumps({"seconds": round(time.perf_counter() - start, 1)}))
            (unfinished / "started").unlink(missing_ok=True)
            unfinished.rename(folder)
        agreed(None)

    def _tidy(self, unfinished: Path) -> None:
        """Remove what killed writes left, and the attempts that were given up after a few minutes."""
        for leftover in unfinished.glob(".*"):
            leftover.unlink()
        if unfinished.is_dir():
            return
        attempts = {}
        for marker in self.root.glob(f"{unfinished.stem[:-DIGITS]}{'[0-9a-f]' * DIGITS}.partial/started"):
            with suppress(FileNotFoundError):  # another process may have just finished it
                attempts[marker.parent] = marker.parent.stat().st_mtime, marker.stat().st_mtime
        for attempt in sorted(attempts, key=attempts.__getitem__)[:-UNFINISHED_KEPT]:
            written, started = attempts[attempt]
            with suppress(Timeout, FileNotFoundError), FileLock(attempt.with_suffix(".lock"), timeout=0):
                if written - started < MUCH_WORK:
                    shutil.rmtree(attempt)
        unfinished.mkdir()
        (unfinished / "started").touch()


def _shared(path: Path) -> Path:
    if not is_leader() and not path.exists():
        raise GlimpseError(f"{path}: only the first process has this; all must share one --runs folder")
    return path
