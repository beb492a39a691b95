"""`glimpse run`: check what was asked for, then execute the notebooks in order."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from glimpse.cli.forecast import forecast
from glimpse.course.book.pages import write_book
from glimpse.course.execution import execute
from glimpse.course.exercises import all_notebooks, with_solutions
from glimpse.errors import GlimpseError
from glimpse.face.datasets.chokepoint import Portal, find_portals
from glimpse.face.datasets.download import download_chokepoint
from glimpse.files.archives import ARCHIVE
from glimpse.files.images import list_folder
from glimpse.files.places import Place, absolute, data_folder, home, make_folder
from glimpse.gait.datasets.layouts import find_sources
from glimpse.gait.datasets.source import ID_LIST, Source
from glimpse.gait.profiles import populations
from glimpse.report.results import read_results
from glimpse.workspace import Workspace


def choose_notebooks(only: Sequence[str] | None) -> list[Path]:
    """All of them, or those named by number (4, 04) or by name, in their own order."""
    notebooks = all_notebooks()
    names = {name: notebook for notebook in notebooks for name in (notebook.name[:2], notebook.stem)}
    wanted = [Path(name).stem.zfill(2) for name in only or names]
    if unknown := [name for name in wanted if name not in names]:
        raise GlimpseError(f"no notebook {unknown[0]!r}; choose from {', '.join(it.stem for it in notebooks)}")
    return sorted({names[name] for name in wanted})


def run(
    profile: str,
    data: Place,
    out: Place,
    runs: Place,
    only: Sequence[str] | None,
    download: bool,
    device: str | None,
    retrain: bool,
    solutions: bool,
) -> None:
    notebooks = choose_notebooks(only)
    if download:
        download_chokepoint(absolute(data or home() / "data"))
    lab = Workspace(profile, data_folder(data), out or home() / "figures" / profile, runs, device, retrain)
    places = lab.places
    make_folder(places.out)
    read_results(places.out)  # a damaged one is refused before any training
    gaits, faces = _real_datasets(lab, is_named=bool(data))
    names = ["synthetic data", *(dataset.name for dataset in gaits), *(portal.name for portal in faces)]
    print(f"Profile {profile} on {lab.device}, with {', '.join(names)}", flush=True)
    if profile == "paper" and any("face" not in notebook.stem for notebook in notebooks):
        print(forecast(lab, [*populations(profile), *gaits]), flush=True)

    parameters = {
        "profile": profile,
        "data": str(places.data) if gaits or faces else None,
        "out": str(places.out),
        "runs": str(absolute(runs)) if runs else None,
        "device": str(lab.device),
        "retrain": retrain,
    }
    executed = places.runs / profile / "notebooks"
    for notebook in notebooks:
        print(f"{notebook.stem} ...", flush=True)
        start = time.monotonic()
        execute(with_solutions(notebook) if solutions else notebook, executed / notebook.name, parameters)
        print(f"{notebook.stem} took {time.monotonic() - start:.0f} s", flush=True)
    book = write_book(executed, places.out, executed.with_name("book"), profile, with_real_people=bool(gaits or faces))
    print(f"Figures and tables: {places.out}\nExecuted notebooks: {executed}\nThe book: {book}")


def _real_datasets(lab: Workspace, is_named: bool) -> tuple[list[Source], list[Portal]]:
    """Those in the data folder. Whatever else is in it is said to be passed over."""
    if not (folder := lab.places.data):
        return [], []
    problems: list[str] = []
    gaits = find_sources(folder, lab.stages, problems.append)
    faces = find_portals(folder, lab.stages, problems.append)
    if is_named and not (gaits or faces):
        unknown = f"{folder}: holds no dataset that Glimpse knows; docs/data.md shows their layouts"
        raise GlimpseError(problems[0] if problems else unknown)
    used = {file.name for source in gaits for recording in source.recordings for file in recording.files[:1]}
    used |= {file.name for portal in faces for file in portal.files()}
    for path in list_folder(folder) if folder.is_dir() else []:
        inside = ARCHIVE.sub("", path.as_posix())
        is_read = re.search(ID_LIST, inside, re.IGNORECASE) or any(f"{it}/".startswith(f"{inside}/") for it in used)
        if not is_read and not any(problem.startswith(f"{path.as_posix()}:") for problem in problems):
            problems.append(f"{path}: passed over, since it holds nothing of a dataset that Glimpse uses")
    for problem in problems:
        lab.say(f"glimpse: {problem}")
    for source in gaits:
        for why, count in Counter(why for _, why in source.skipped).items():
            lab.say(f"glimpse: {source.name}: {why}" + (f", {count} times" if count > 1 else ""))
    return gaits, faces
