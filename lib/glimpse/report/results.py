"""results.csv, from which every table is made, and run.json, which says how each row came about."""

import importlib.metadata
import json
import platform
import subprocess
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol

import pandas as pd
import torch
from filelock import FileLock

from glimpse.arrays import Array
from glimpse.cache.fingerprint import checksum
from glimpse.errors import GlimpseError
from glimpse.files.atomic import write_text
from glimpse.files.places import CHECKOUT
from glimpse.metrics import Estimate
from glimpse.report.tables import read_csv, to_csv
from glimpse.runtime.devices import describe_device

FORMAT = 1
KEY = ["table", "dataset", "method", "pretraining", "frames", "setting", "metric"]
NUMBERS = ["value", "low", "high", "paper"]
COLUMNS = [*KEY, *NUMBERS, "run"]
UNRECORDED = "its subjects were not recorded"
LIBRARIES = ("glimpse-reid", "torch", "numpy", "scipy", "opencv-python-headless", "numba")


@dataclass(frozen=True)
class Row:
    table: str
    dataset: str
    method: str
    metric: str
    estimate: Estimate
    setting: str
    pretraining: str = ""
    frames: int = 1
    paper: float | None = None


def read_results(folder: Path) -> pd.DataFrame:
    """Every row in the folder's results.csv; none, if there is no such file yet."""
    path = folder / "results.csv"
    rows = read_csv(path, COLUMNS)
    for column in [*NUMBERS, "frames"]:
        cells = rows[column].str.strip()
        numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")  # none has a separator of thousands
        if len(unread := cells[numbers.isna() & (cells != "")]):
            raise GlimpseError(f"{path}: {unread.iloc[0]!r}, under {column}, is not a number; mend it, or move it away")
        rows[column] = numbers
    return rows


def read_runs(folder: Path) -> dict[str, dict[str, Any]]:
    """The entries of the folder's run.json, oldest first."""
    path = folder / "run.json"
    try:
        stored: Any = json.loads(path.read_bytes()) if path.exists() else {"format": FORMAT, "runs": {}}
        is_later = stored["format"] > FORMAT
        runs = dict(stored["runs"])
    except (ValueError, KeyError, TypeError):
        raise GlimpseError(f"{path}: not a record of runs; mend it, or move it away") from None
    if is_later:
        raise GlimpseError(f"{path}: written in format {stored['format']} by a later Glimpse; upgrade to open it")
    return runs


class Data(Protocol):
    """A dataset of either paper, or a label for one."""

    @property
    def name(self) -> str: ...

    @property
    def is_synthetic(self) -> bool: ...


@dataclass(frozen=True)
class Provenance:
    """What a run has used and made so far."""

    stage_seconds: dict[str, float]
    data: dict[str, dict[str, str]] = field(default_factory=dict)
    seeds: dict[str, int] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)  # the figures and tables that it saved

    def note_data(self, name: str, description: str, pixels: Array) -> None:
        self.data[name] = {"description": description, "sha256": checksum(pixels)}


class Results:
    """One notebook's additions to a folder of results. It replaces only the rows that it measures again."""

    def __init__(self, folder: Path, notebook: str, profile: str, device: torch.device, used: Provenance) -> None:
        self.folder = folder
        self.lock = FileLock(folder / ".results.lock")  # beside what it guards, where every writer finds it
        self.started = time.monotonic()
        self.name = f"{notebook}@{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z"
        self.entry: dict[str, Any] = {
            "notebook": notebook,
            "profile": profile,
            "commit": _commit(),
            "versions": {"python": platform.python_version(), **_versions()},
            "device": describe_device(device),
            **vars(used),
        }
        others = {run["profile"] for run in read_runs(folder).values()} - {profile}
        if others and len(read_results(folder)):
            raise GlimpseError(f"{folder}: holds results of the profile {others.pop()}; choose another folder")

    def record(self, rows: Iterable[Row] = ()) -> None:
        """Store the rows, and bring this run's entry up to date."""
        fresh = [{**vars(row), **asdict(row.estimate), "run": self.name} for row in rows]
        new = pd.DataFrame(fresh, columns=COLUMNS).astype(dict.fromkeys(NUMBERS, float)).round(6)
        with self.lock:
            old = read_results(self.folder)
            both = pd.concat([old, new], ignore_index=True) if len(old) and len(new) else new if len(new) else old
            first_seen = both.groupby(KEY, sort=False, dropna=False).ngroup()
            table = both.loc[first_seen.drop_duplicates(keep="last").sort_values().index]
            self.entry["seconds"] = round(time.monotonic() - self.started, 1)
            runs = {**read_runs(self.folder), self.name: self.entry}
            latest = {run["notebook"]: name for name, run in runs.items()}
            cited = {*table.run, *latest.values()}
            kept = {name: run for name, run in runs.items() if name in cited}
            write_text(self.folder / "run.json", json.dumps({"format": FORMAT, "runs": kept}, indent=1) + "\n")
            write_text(self.folder / "results.csv", to_csv(table))

    def rows(self, table: str | None = None) -> pd.DataFrame:
        """One table's rows, or all. A further column, `people`, says whom the run of each row measured."""
        with self.lock:
            rows = read_results(self.folder)
            runs = read_runs(self.folder)
        rows = rows if table is None else rows[rows.table == table]
        notes = (runs.get(row.run, {}).get("data", {}).get(row.dataset, {}) for row in rows.itertuples())
        return rows.assign(people=[note.get("description", UNRECORDED) for note in notes])


def _commit() -> str | None:
    """The checkout's commit, marked if the library differs from it."""

    def git(*command: str) -> str:
        return subprocess.run(["git", *command], cwd=CHECKOUT, capture_output=True, text=True, check=True).stdout

    if not CHECKOUT or not (CHECKOUT / ".git").exists():
        return None
    try:
        return git("rev-parse", "HEAD").strip() + ("+changes" if git("status", "--porcelain", "lib") else "")
    except (OSError, subprocess.CalledProcessError):
        return None


def _versions() -> dict[str, str]:
    return {found.name: found.version for name in LIBRARIES for found in importlib.metadata.distributions(name=name)}
