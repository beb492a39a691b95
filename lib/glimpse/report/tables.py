"""Tables as text, in which a name stays a name whatever characters it has."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from glimpse.metrics import Estimate

FORMULA = r"(?='*[-=+@\t\r])"  # what follows is text that a spreadsheet would compute, or such text already quoted


def escape(text: object) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_|<$&]|\](?=[(\[])", r"\\\g<0>", " ".join(str(text).split()))


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [map(escape, header), ["---"] * len(header), *(map(escape, row) for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def with_earlier_rows(table: str, earlier: str, column: int) -> str:
    """`table`, followed by those rows of an `earlier` one whose value in a `column` it does not have."""

    def rows(text: str) -> dict[str, str]:
        return {
            line: re.split(r"(?<!\\)\|", f"{line}|")[column + 1] for line in text.splitlines() if line.startswith("| ")
        }

    present = set(rows(table).values())
    return table + "".join(f"{line}\n" for line, value in rows(earlier).items() if value not in present)


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    safe = table.map(lambda cell: re.sub(f"^{FORMULA}", "'", cell) if isinstance(cell, str) else cell)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def cell(rows: pd.DataFrame, metric: str, setting: str, spec: str = ".1f") -> str:
    """One measurement among some rows of results.csv, with its interval."""
    found = rows[(rows.metric == metric) & (rows.setting == setting)]
    return format(Estimate(*found[["value", "low", "high"]].iloc[-1]), spec) if len(found) else "not run"
