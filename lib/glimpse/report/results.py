"""results.csv, from which every table is made, and run.json, which says how each row came about."""

import importlib.metadata
import json
import platform
import re
import subprocess
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from filelock import FileLock

from glimpse.arrays import Array
from glimpse.cache.fingerprint import checksum
from glimpse.errors import GlimpseError
from glimpse.files.atomic import write_text
from glimpse.files.places import CHECKOUT
from glimpse.metrics import Estimate
from glimpse.report.tables import FORMULA, to_csv
from glimpse.runtime.devices import describe_device

FORMAT = 1
KEY = ["table", "dataset", "method", "pretraining", "frames", "setting", "metric"]
NUMBERS = ["value", "low", "high", "paper"]
COLUMNS = [*KEY, *NUMBERS, "run"]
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
    try:
        rows = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig") if path.exists() else None
        rows = pd.DataFrame(columns=COLUMNS, dtype=str) if rows is None else rows[(rows != "").any(axis=1)]
        if not set(COLUMNS) <= set(rows):
            raise ValueError(f"expected the comma-separated columns {','.join(COLUMNS)}")
        rows = rows.map(lambda cell: re.sub(f"^'{FORMULA}", "", cell))  # see `to_csv`
        return rows.assign(**{name: pd.to_numeric(rows[name]) for name in [*NUMBERS, "frames"]})
    except ValueError as error:
        raise GlimpseError(f"{path}: {str(error).strip()}; mend it, or move it away") from None


def read_runs(folder: Path) -> dict[str, dict[str, Any]]:
    """The entries of the folder's run.json, oldest first."""
    path = folder / "run.json"
    try:
        stored: Any = json.loads(path.read_bytes()) if path.exists() else {"format": FORMAT, "runs": {}}
        later, runs = stored["format"] > FORMAT, dict(stored["runs"])
    except (ValueError, KeyError, TypeError):
        raise GlimpseError(f"{path}: not a record of runs; mend it, or move it away") from None
    if later:
        raise GlimpseError(f"{path}: written in format {stored['format']} by a later Glimpse; upgrade to open it")
    return runs


def data_description(runs: Mapping[str, Mapping[str, Any]], rows: pd.DataFrame) -> str:
    """What the run that made the last of one dataset's rows noted about that dataset, if anything."""
    if rows.empty:
        return ""
    last = rows.iloc[-1]
    return str(runs.get(last.run, {}).get("data", {}).get(last.dataset, {}).get("description", ""))


@dataclass(frozen=True)
class Provenance:
    """What a run has used so far."""

    stage_seconds: dict[str, float]
    data: dict[str, dict[str, str]] = field(default_factory=dict)
    seeds: dict[str, int] = field(default_factory=dict)

    def note_data(self, name: str, description: str, pixels: Array) -> None:
        self.data[name] = {"description": description, "sha256": checksum(pixels)}


class Results:
    """One notebook's additions to a folder of results. It replaces only the rows that it measures again."""

    def __init__(
        self, folder: Path, lock: Path, notebook: str, profile: str, device: torch.device, used: Provenance
    ) -> None:
        self.folder, self.lock, self.started = folder, FileLock(lock), time.monotonic()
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
            both = pd.concat([read_results(self.folder), new], ignore_index=True)
            first_seen = both.groupby(KEY, sort=False, dropna=False).ngroup()
            table = both.loc[first_seen.drop_duplicates(keep="last").sort_values().index]
            self.entry["seconds"] = round(time.monotonic() - self.started, 1)
            runs = {**read_runs(self.folder), self.name: self.entry}
            cited = {*table.run, *{run["notebook"]: name for name, run in runs.items()}.values()}
            kept = {name: run for name, run in runs.items() if name in cited}
            write_text(self.folder / "run.json", json.dumps({"format": FORMAT, "runs": kept}, indent=1) + "\n")
            write_text(self.folder / "results.csv", to_csv(table))


def _commit() -> str | None:
    """The checkout's commit, marked if the library differs from it."""
    if not CHECKOUT or not (CHECKOUT / ".git").exists():
        return None
    try:
        commit, changes = (
            subprocess.run(["git", *command], cwd=CHECKOUT, capture_output=True, text=True, check=True).stdout.strip()
            for command in (["rev-parse", "HEAD"], ["status", "--porcelain", "lib"])
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return commit + "+changes" * bool(changes)


def _versions() -> dict[str, str]:
    return {found.name: found.version for name in LIBRARIES for found in importlib.metadata.distributions(name=name)}
