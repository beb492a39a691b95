"""Tables as text, in which a name stays a name whatever characters it has."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from glimpse.errors import GlimpseError
from glimpse.metrics import Estimate

FORMULA = r"(?='*[-=+@\t\r])"  # what follows is text that a spreadsheet would compute, or such text already quoted


def escape(text: object) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_|<$&]|\](?=[(\[])", r"\\\g<0>", " ".join(str(text).split()))


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [map(escape, header), ["---"] * len(header), *(map(escape, row) for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    safe = table.map(lambda cell: re.sub(f"^{FORMULA}", "'", cell) if isinstance(cell, str) else cell)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def read_csv(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    """What `to_csv` wrote, as text, even if a spreadsheet has saved it since. With no file, there are no rows."""
    if not path.exists():
        return pd.DataFrame(columns=columns, dtype=str)
    try:
        as_text = {"dtype": str, "keep_default_na": False, "encoding": "utf-8-sig"}
        table = pd.read_csv(path, sep=None, engine="python", skipinitialspace=True, **as_text)
    except UnicodeError:
        raise GlimpseError(f"{path}: is not in UTF-8; save it as CSV UTF-8, or move it away") from None
    except (ValueError, csv.Error):
        table = pd.DataFrame()
    spelling = {name.lower(): name for name in columns}
    table = table.rename(columns=lambda name: spelling.get(name.strip().lower(), name))
    if not set(columns) <= set(table) or not isinstance(table.index, pd.RangeIndex):
        expected = f"expected a first line of {','.join(columns)}, and as many cells in every line"
        raise GlimpseError(f"{path}: {expected}; mend it, or move it away")
    table = table.fillna("")
    table = table[(table != "").any(axis=1)]
    return table.map(lambda cell: re.sub(f"^'{FORMULA}", "", cell)).astype(str)


def in_bins(history: pd.DataFrame, count: int) -> pd.DataFrame:
    """A training's terms and their `step`, averaged down to at most `count` rows."""
    rows = history.reset_index()
    return rows.groupby(rows.index * count // len(rows)).mean()


def cell(rows: pd.DataFrame, metric: str, setting: str, spec: str = ".1f") -> str:
    """One measurement among some rows of results.csv, with its interval."""
    found = rows[(rows.metric == metric) & (rows.setting == setting)]
    return format(Estimate(*found[["value", "low", "high"]].iloc[-1]), spec) if len(found) else "not run"
