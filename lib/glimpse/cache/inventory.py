"""What is in a cache, and removing some of it."""

import json
import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import Timeout

from glimpse.cache.stages import DIGITS, RECORD, UNFINISHED, damaged_file, digest_of, lock


@dataclass(frozen=True)
class Entry:
    folder: Path
    state: str  # finished, unfinished or damaged
    size: int  # bytes
    seconds: float | None  # that it took to make
    written: datetime
    made_by: str
    holds_weights: bool


def entries(root: Path) -> list[Entry]:
    """Every stage, by name."""
    pattern = f"*-{'[0-9a-f]' * DIGITS}"
    folders = [*root.glob(pattern), *root.glob(pattern + UNFINISHED)]
    return [_entry(folder) for folder in sorted(folders) if folder.is_dir()]


def remove(entry: Entry) -> bool:
    """Whether it was removed. One that another process is computing is left alone."""
    try:
        with lock(entry.folder.parent, digest_of(entry.folder), timeout=0):
            shutil.rmtree(entry.folder)
    except Timeout:
        return False
    return True


def _entry(folder: Path) -> Entry:
    state = "unfinished" if folder.suffix == UNFINISHED else "damaged" if damaged_file(folder) else "finished"
    record = json.loads((folder / RECORD).read_bytes()) if state == "finished" else {}
    return Entry(
        folder,
        state,
        size=sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()),
        seconds=record.get("seconds"),
        written=datetime.fromtimestamp(folder.stat().st_mtime),
        made_by=record.get("made_by", "").strip("_"),
        holds_weights=any(folder.glob("*.safetensors")),
    )
