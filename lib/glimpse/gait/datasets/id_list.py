"""ID_list.csv, which says who is trained on and who is tested."""

import csv
import io
import re

from glimpse.errors import GlimpseError
from glimpse.files.search import File


def read_id_list(file: File) -> tuple[set[int], set[int]]:
    """The training IDs and the test IDs: from the columns that are so headed, or else from the first and the second."""
    text = file.path.read_text("utf-8-sig", errors="replace")
    if "\0" in text:
        raise GlimpseError(f"{file.name}: is not in UTF-8; save it as CSV UTF-8")
    table = csv.reader(io.StringIO(re.sub("[;\t]", ",", text)), skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in table if any(map(str.strip, row))]
    first = next((n for n, row in enumerate(rows) if _is_of_ids(row)), len(rows))
    header = rows[first - 1] if first else []
    if stray := [row for row in rows[:first] if row[0].isdecimal()]:
        raise GlimpseError(f"{file.name}: an ID is not a whole number ({', '.join(stray[0])})")
    if max(map(len, rows[first:]), default=0) < 2:
        raise GlimpseError(f"{file.name}: expected two columns, of training and of test IDs")
    train, test = (_ids(file, rows[first:], column) for column in _columns(file, header))
    if train & test:
        raise GlimpseError(f"{file.name}: subject {min(train & test)} is listed for both training and testing")
    return train, test


def _is_of_ids(row: list[str]) -> bool:
    """A line of title has one number at most, beside some words. A further column may hold remarks."""
    return sum(map(str.isdecimal, row)) >= min(sum(map(bool, row)), 2)


def _columns(file: File, header: list[str]) -> tuple[int, int]:
    names = [cell.lower() for cell in header]
    train = [n for n, name in enumerate(names) if "train" in name and "test" not in name]
    test = [n for n, name in enumerate(names) if "test" in name and "train" not in name]
    if len(train) == len(test) == 1:
        return train[0], test[0]
    if sum(map(bool, names)) > 1 and (train not in ([], [0]) or test not in ([], [1])):
        raise GlimpseError(f"{file.name}: head one column 'Training' and one 'Testing', not {', '.join(header)}")
    return 0, 1


def _ids(file: File, rows: list[list[str]], column: int) -> set[int]:
    cells = [row[column] for row in rows if column < len(row) and row[column]]
    if stray := [cell for cell in cells if not cell.isdecimal()]:
        raise GlimpseError(f"{file.name}: an ID is not a whole number ({stray[0]})")
    return set(map(int, cells))
