"""A notebook's surroundings: its profile, device, data, cache and outputs."""

import inspect
import io
import re
import textwrap
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure
from PIL.Image import Image as Picture

from glimpse.arrays import Array
from glimpse.files.atomic import write_text
from glimpse.files.places import DEFAULT_PROFILE, Place, make_folder
from glimpse.report import plots, tables, widgets
from glimpse.report.findings import Finding
from glimpse.report.results import UNRECORDED, Data, Results
from glimpse.workspace import Workspace

BRIEF_PROFILES = ("smoke", "quick")  # they train too briefly to judge a paper by


class Label(NamedTuple):
    """What a figure shows, where that is no one dataset."""

    name: str
    is_synthetic: bool = False


SYNTHETIC = Label("synthetic", is_synthetic=True)


class Lab(Workspace):
    """A workspace that also shows, saves and records what a notebook finds."""

    def __init__(
        self,
        name: str,
        profile: str = DEFAULT_PROFILE,
        data: Place = None,
        out: Place = None,
        runs: Place = None,
        device: str | None = None,
        retrain: bool = False,
    ) -> None:
        super().__init__(profile, data, out, runs, device, retrain)
        make_folder(self.places.out)
        self.results = Results(self.places.out, name, profile, self.device, self.provenance)
        plots.use_theme()

    def __repr__(self) -> str:
        return f"Lab(profile {self.profile!r}, on {self.device}, {'with' if self.places.data else 'no'} real data)"

    def _print(self, text: str) -> None:
        print(text)

    def name_for(self, dataset: str, description: str) -> str:
        rows = self.results.rows()
        others = set(rows.people[rows.dataset == dataset]) - {description, UNRECORDED}
        if not others:
            return dataset
        name = "-".join([dataset, *re.findall(r"\d+", description)])
        self.say(f"The results already hold a {dataset} of {others.pop()}. This one, of {description}, is {name}.")
        return name

    def show(self, figure: Figure, name: str, *datasets: Data | str, quiet: bool = False) -> None:
        """Label a figure with its data and profile, save it, and display it unless it is to be `quiet`.

        If it has pictures, and any of its data is not known to be synthetic, it goes under runs/, which git ignores.
        """
        labels = [Label(data) if isinstance(data, str) else data for data in datasets]
        has_pictures = bool(figure.findobj(lambda artist: hasattr(artist, "get_interpolation")))
        is_private = has_pictures and not (labels and all(label.is_synthetic for label in labels))
        folder = self.places.runs / self.profile / "pictures" if is_private else self.places.out
        stem = "_".join(map(plots.file_name, [name, *(label.name for label in labels)]))
        written = plots.save(figure, folder / f"{stem}.png", self._source(*labels))
        if not is_private:
            self._note_files(*(path.name for path in written))
        if not quiet:
            display(Image(plots.preview(written[0])))

    def explore(self, draw: Callable[[Any], Figure], label: str, values: Iterable[Any], start: Any, data: Data) -> None:
        """Display the figure that `draw` makes of each of the `values`, with a slider to choose among them."""
        widgets.explore(draw, label, values, start, self._source(data))

    def table(self, markdown: str, name: str, quiet: bool = False) -> None:
        """Save a table, and display it unless it is to be `quiet`."""
        path = self.places.out / f"{plots.file_name(name)}.md"
        write_text(path, markdown)
        self._note_files(path.name)
        if not quiet:
            display(Markdown(markdown))

    def tabulate(self, rows: pd.DataFrame, note: str, name: str | None = None) -> None:
        """Display rows that have a column `Data`. Saved under a `name`, they join those of datasets not run now."""
        if name:
            path = self.places.out / f"{plots.file_name(name)}.csv"
            with self.results.lock:
                earlier = tables.read_csv(path, list(rows))
                whole = pd.concat([rows.astype(str), earlier[~earlier.Data.isin(rows.Data)]])
                write_text(path, tables.to_csv(whole))
                self.table(f"{note}\n\n{tables.markdown(list(whole), whole.values)}", name, quiet=True)
        display(Markdown(f"{note}\n\n{tables.markdown(list(rows), rows.values)}"))

    def report_skipped(self, dataset: str, skipped: pd.DataFrame) -> None:
        """Count what could not be used, by cause, and list it all in a file under runs/."""
        report = self.places.runs / self.profile / f"skipped_{plots.file_name(dataset)}.csv"
        if skipped.empty:
            report.unlink(missing_ok=True)
            print(f"{dataset}: nothing was skipped")
        else:
            write_text(report, tables.to_csv(skipped))
            print(f"{dataset}: each is listed in {report}\n{skipped.why.value_counts().to_string(header=False)}")

    def conclude(self, findings: Iterable[Finding], trained: bool = True, name: str | None = None) -> None:
        """Display the findings, save them if given a name, and close the run's record."""
        rows = pd.DataFrame(
            [(it.claim, it.dataset, it.measure, format(it.gain, it.spec), it.verdict) for it in findings],
            columns=["Claim", "Data", "Measure", "Value", "Verdict"],
        )
        note = f"Profile `{self.profile}`, with 95% intervals. A value above zero supports the claim."
        if trained and self.profile in BRIEF_PROFILES:
            rows["Verdict"] = "none"
            note += " These models are trained too briefly for a verdict on the paper."
        self.tabulate(rows, note, name)
        self.results.record()

    def _source(self, *datasets: Data) -> str:
        return f"{', '.join(data.name for data in datasets)} · profile {self.profile}"

    def _note_files(self, *names: str) -> None:
        self.provenance.files.extend(name for name in names if name not in self.provenance.files)


def show_source(*parts: Any) -> None:
    """Display functions or classes as they are in the library, so that no notebook types them a second time."""
    source = "\n\n".join(textwrap.dedent(inspect.getsource(part)) for part in parts)
    display(Markdown(f"```python\n{source}```"))


def animate(*films: Array) -> None:
    """Play (T, H, W) films side by side."""
    display(Image(plots.animation(*films), format="gif"))


def show_picture(picture: Picture) -> None:
    """Display an image without saving it anywhere."""
    buffer = io.BytesIO()
    picture.save(buffer, "PNG")
    display(Image(plots.preview(buffer)))
