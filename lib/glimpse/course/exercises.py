"""The notebooks as a course: exercises, their checks and their solutions.

An exercise is a code cell tagged `exercise`, a check, and a Markdown cell tagged `solution` that holds the code.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat

from glimpse.errors import GlimpseError
from glimpse.files.places import NOTEBOOKS, make_folder

UNSOLVED, SOLVED = "Not attempted yet.", "✓ The check passed."


def all_notebooks(folder: Path = NOTEBOOKS) -> list[Path]:
    return sorted(folder.glob("[0-9][0-9]_*.ipynb"))


@contextmanager
def check() -> Iterator[None]:
    """Round an exercise's assertions. A wrong answer raises; one that is not written yet lets the notebook go on."""
    try:
        yield
    except NotImplementedError as error:
        if error.args:  # PyTorch raises these too, with a reason
            raise
        print(UNSOLVED)
    else:
        print(SOLVED)


def with_solutions(path: Path) -> nbformat.NotebookNode:
    """The notebook, with each exercise's cell filled in from its solution."""
    notebook: nbformat.NotebookNode = nbformat.read(path, 4)
    exercises, solutions = (
        [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])] for tag in ("exercise", "solution")
    )
    codes = [code for cell in solutions for code in re.findall(r"```python\n(.*?)\n```", cell.source, re.DOTALL)[:1]]
    if len(codes) != len(exercises):
        raise GlimpseError(f"{path}: has {len(exercises)} exercises, and {len(codes)} solutions with code")
    for cell, code in zip(exercises, codes, strict=True):
        cell.source = code
    return notebook


def copy_notebooks(folder: str) -> None:
    """`glimpse notebooks`. Nothing is overwritten, since a copy may hold someone's answers."""
    place = Path(folder).expanduser()
    make_folder(place)
    for notebook in all_notebooks():
        if (place / notebook.name).exists():
            print(f"Kept {place / notebook.name}")
        else:
            print(f"Wrote {shutil.copyfile(notebook, place / notebook.name)}")
