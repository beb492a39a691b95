"""A notebook's surroundings: its profile, device, data, cache and outputs."""

import inspect
import io
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure
from PIL.Image import Image as Picture

from glimpse.arrays import Array
from glimpse.files.atomic import write_text
from glimpse.files.places import DEFAULT_PROFILE, Place, make_folder
from glimpse.report import plots, tables, widgets
from glimpse.report.findings import Finding
from glimpse.report.results import Results
from glimpse.workspace import Workspace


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
        lock = self.places.runs / "results.lock"
        self.results = Results(self.places.out, lock, name, profile, self.device, self.provenance)
        plots.use_theme()

    def __repr__(self) -> str:
        return f"Lab(profile {self.profile.name!r}, on {self.device}, {'with' if self.places.data else 'no'} real data)"

    def say(self, text: str) -> None:
        print(text)

    def show(self, figure: Figure, name: str, *datasets: str, pictures: bool = False, quiet: bool = False) -> None:
        """Label a figure with its data and profile, save it, and display it unless it is to be `quiet`.

        If it has `pictures` of people who are not synthetic it goes under runs/, where no one commits it by accident.
        """
        private = pictures and not all(dataset.startswith("synthetic") for dataset in datasets)
        folder = self.places.runs / self.profile.name / "pictures" if private else self.places.out
        path = folder / f"{'_'.join(map(plots.file_name, [name, *datasets]))}.png"
        plots.save(figure, path, self._source(*datasets))
        if not quiet:
            display(Image(plots.preview(path)))

    def explore(self, draw: Callable[[Any], Figure], label: str, values: Iterable[Any], start: Any, data: str) -> None:
        """Display the figure that `draw` makes of each of the `values`, with a slider to choose among them."""
        widgets.explore(draw, label, values, start, self._source(data))

    def _source(self, *datasets: str) -> str:
        return f"{', '.join(datasets)} · profile {self.profile.name}"

    def table(self, markdown: str, name: str, quiet: bool = False, data_column: int | None = None) -> None:
        """Save a table, and display it unless it is to be `quiet`.

        If a `data_column` names each row's dataset, the file keeps the rows of datasets that this run did not have.
        """
        path, saved = self.places.out / f"{plots.file_name(name)}.md", markdown
        if data_column is not None and path.exists():
            saved = tables.with_earlier_rows(markdown, path.read_text("utf-8"), data_column)
        write_text(path, saved)
        if not quiet:
            display(Markdown(markdown))

    def report_skipped(self, dataset: str, skipped: pd.DataFrame) -> None:
        """Count what could not be used, by cause, and list it all in a file under runs/."""
        report = self.places.runs / self.profile.name / f"skipped_{plots.file_name(dataset)}.csv"
        if skipped.empty:
            report.unlink(missing_ok=True)
            print(f"{dataset}: nothing was skipped")
        else:
            write_text(report, tables.to_csv(skipped))
            print(f"{dataset}: each is listed in {report}\n{skipped.why.value_counts().to_string(header=False)}")

    def conclude(self, findings: Iterable[Finding], trained: bool = True, name: str | None = None) -> None:
        """Display the findings, save them if given a name, and close the run's record."""
        withheld = trained and self.profile.brief
        rows = [
            (it.claim, it.dataset, it.measure, format(it.gain, it.spec), "none" if withheld else it.verdict)
            for it in findings
        ]
        note = f"Profile `{self.profile.name}`, with 95% intervals. A value above zero supports the claim."
        if withheld:
            note += " These models are trained too briefly for a verdict on the paper."
        text = f"{note}\n\n{tables.markdown(['Claim', 'Data', 'Measure', 'Value', 'Verdict'], rows)}"
        if name:
            self.table(text, name, data_column=1)
        else:
            display(Markdown(text))
        self.results.record()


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
