"""`glimpse run`: check what was asked for, then execute the notebooks in order."""

import time
from collections.abc import Sequence
from pathlib import Path

from glimpse.cache.stages import Stages
from glimpse.cli.forecast import forecast
from glimpse.course.book.pages import write_book
from glimpse.course.execution import execute
from glimpse.course.exercises import all_notebooks, with_solutions
from glimpse.errors import GlimpseError
from glimpse.face.datasets.chokepoint import find_portals
from glimpse.face.datasets.download import download_chokepoint
from glimpse.files.places import Place, Places, data_folder, make_folder
from glimpse.gait.datasets.layouts import find_sources
from glimpse.profiles import get_profile
from glimpse.report.results import read_results
from glimpse.runtime.devices import choose_device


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
    notebooks, chosen = choose_notebooks(only), choose_device(device)
    folder = data_folder(data)
    if download:
        download_chokepoint(folder)
    places = Places.resolve(profile, folder if data or folder.is_dir() else None, out, runs)
    make_folder(places.out)
    read_results(places.out)  # a damaged one is refused before any training
    stages = Stages(places.stages)
    gaits = [source.name for source in find_sources(places.data, stages)] if places.data else []
    faces = [portal.name for portal in find_portals(places.data, stages)] if places.data else []
    if data and not gaits + faces:
        raise GlimpseError(f"{data}: holds no dataset that Glimpse knows; docs/data.md shows their layouts")
    print(f"Profile {profile} on {chosen}, with {', '.join(['synthetic data', *gaits, *faces])}", flush=True)
    if profile == "paper" and any("face" not in notebook.stem for notebook in notebooks):
        print(forecast(get_profile(profile).gait, gaits, chosen, stages), flush=True)

    folders = {name: str(path) if path else None for name, path in vars(places).items()}
    parameters = {"profile": profile, **folders, "device": str(chosen), "retrain": retrain}
    executed = places.runs / profile / "notebooks"
    for notebook in notebooks:
        print(f"{notebook.stem} ...", flush=True)
        start = time.monotonic()
        execute(with_solutions(notebook) if solutions else notebook, executed / notebook.name, parameters)
        print(f"{notebook.stem} took {time.monotonic() - start:.0f} s", flush=True)
    book = write_book(executed, places.out, executed.with_name("book"), profile)
    print(f"Figures and tables: {places.out}\nExecuted notebooks: {executed}\nThe book: {book}")
