"""Writing the book: a page for each executed notebook, one of tables, one of figures, and the contents."""

import re
import shutil
from pathlib import Path

import jinja2
import nbformat

from glimpse.course.book.cells import FORMATTER, Renderer, cell_html
from glimpse.course.exercises import all_notebooks
from glimpse.files.atomic import write_text
from glimpse.report.results import read_runs
from glimpse.runtime.progress import say

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("glimpse.course.book", "."), autoescape=True, trim_blocks=True
)


def caption(name: str) -> str:
    """gait_table2_gar_far_casia-b -> Gait table 2: GAR-FAR casia-b"""
    words = re.sub(r"(table|fig)(\d)", r"\1 \2:", name.replace("gar_far", "GAR-FAR").replace("cmc", "CMC"))
    return words[0].upper() + words[1:].replace("_", " ").replace(" fig ", " figure ").removesuffix(":")


def write_book(executed: Path, results: Path, book: Path, profile: str, with_real_people: bool = False) -> Path:
    """From the notebooks in `executed`, whichever run left them there. Returns the first page.

    One that was run on real data is left out, unless the book is to be `with_real_people`.
    """
    chapters = _chapters(executed, with_real_people)
    ours = {name for run in read_runs(results).values() for name in run.get("files", [])}
    outputs = sorted((path for path in results.iterdir() if path.name in ours), key=_order)
    tables = {path.stem: Renderer().html(path.read_text("utf-8")) for path in outputs if path.suffix == ".md"}
    shutil.rmtree(book, ignore_errors=True)  # or pages that are now left out would stay
    figures = _copy_results(results, outputs, book / "results")
    shared = {"profile": profile, "chapters": chapters, "tables": tables, "figures": figures, "caption": caption}
    shared["shows_real_people"] = any(chapter["is_real"] for chapter in chapters)

    def write(name: str, template: str, **values: object) -> None:
        write_text(book / f"{name}.html", TEMPLATES.get_template(template).render(**shared, **values, name=name))

    for place, chapter in enumerate(chapters):
        write(str(chapter["name"]), "chapter.html", chapter=chapter, place=place)
    for name in ("tables", "figures", "index"):
        write(name, f"{name}.html")
    write_text(
        book / "style.css", TEMPLATES.get_template("style.css").render() + FORMATTER.get_style_defs(".highlight")
    )
    return book / "index.html"


def _chapters(executed: Path, with_real_people: bool) -> list[dict[str, object]]:
    notebooks = {}
    for path in all_notebooks(executed):
        try:
            notebook = nbformat.read(path, 4)
        except ValueError:
            say(f"glimpse: {path}: is damaged, and is left out of the book; run it again")
            continue
        if _is_real(notebook) and not with_real_people:
            say(f"glimpse: {path.stem} was last run on real people, and is left out of the book; run it again")
        else:
            notebooks[path.stem] = notebook
    chapters: list[dict[str, object]] = []
    for name, notebook in notebooks.items():
        renderer = Renderer(notebooks, trusted=True)
        body = "\n".join(part for cell in notebook.cells for part in cell_html(cell, renderer))
        title = next((text for level, _, text in renderer.headings if level == 1), name)
        sections = [(anchor, text) for level, anchor, text in renderer.headings if level == 2]
        chapters.append(
            {"name": name, "title": title, "sections": sections, "body": body, "is_real": _is_real(notebook)}
        )
    return chapters


def _is_real(notebook: nbformat.NotebookNode) -> bool:
    return bool(notebook.metadata.get("papermill", {}).get("parameters", {}).get("data"))


def _order(path: Path) -> tuple[int, str]:
    """Of each paper's figures and tables, those that it numbers come first."""
    starts = (r"gait_table\d", r"gait_fig\d", r"face_fig\d", "gait_", "face_", "tour_", "")
    return next(place for place, start in enumerate(starts) if re.match(start, path.name)), path.name


def _copy_results(results: Path, outputs: list[Path], copies: Path) -> dict[str, list[str]]:
    """So that the book can be moved. Returns each figure's name, and the kinds of file that it comes in."""
    copies.mkdir(parents=True)
    for path in [results / "results.csv", results / "run.json", *outputs]:
        if path.suffix != ".md" and path.exists():
            shutil.copyfile(path, copies / path.name)
    figures = [path for path in outputs if path.suffix == ".png"]
    return {
        it.stem: [kind for kind in ("png", "pdf", "csv") if it.with_suffix(f".{kind}") in outputs] for it in figures
    }
