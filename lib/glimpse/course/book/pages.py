"""Writing the book: a page for each executed notebook, one of tables, one of figures, and the contents."""

import re
import shutil
from pathlib import Path

import jinja2
import nbformat

from glimpse.course.book.cells import FORMATTER, Renderer, cell_html
from glimpse.course.exercises import all_notebooks
from glimpse.files.atomic import write_text

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("glimpse.course.book", "."), autoescape=True, trim_blocks=True
)


def caption(name: str) -> str:
    """gait_table2_gar_far_casia-b -> Gait table 2: GAR-FAR casia-b"""
    words = re.sub(r"(table|fig)(\d)", r"\1 \2:", name.replace("gar_far", "GAR-FAR").replace("cmc", "CMC"))
    return words[0].upper() + words[1:].replace("_", " ").replace(" fig ", " figure ").removesuffix(":")


def write_book(executed: Path, results: Path, book: Path, profile: str) -> Path:
    """From every notebook in `executed`, whichever run left it there. Returns the first page."""
    chapters = _chapters(executed)
    tables = {path.stem: Renderer().html(path.read_text("utf-8")) for path in _outputs(results, ".md")}
    figures = _copy_results(results, book / "results")
    shared = {"profile": profile, "chapters": chapters, "tables": tables, "figures": figures, "caption": caption}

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


def _chapters(executed: Path) -> list[dict[str, object]]:
    paths, chapters = all_notebooks(executed), list[dict[str, object]]()
    for path in paths:
        renderer = Renderer({other.stem for other in paths}, trusted=True)
        body = "\n".join(part for cell in nbformat.read(path, 4).cells for part in cell_html(cell, renderer))
        title = next((text for level, _, text in renderer.headings if level == 1), path.stem)
        sections = [(anchor, text) for level, anchor, text in renderer.headings if level == 2]
        chapters.append({"name": path.stem, "title": title, "sections": sections, "body": body})
    return chapters


def _outputs(results: Path, suffix: str) -> list[Path]:
    """Ours alone, since the folder may hold other things. Of each paper's, those that it numbers come first."""
    starts = ("gait_table[0-9]", "gait_fig[0-9]", "face_fig[0-9]", "gait_", "face_", "tour_", "footage_")
    return list(dict.fromkeys(path for start in starts for path in sorted(results.glob(f"{start}*{suffix}"))))


def _copy_results(results: Path, copies: Path) -> dict[str, list[str]]:
    """So that the book can be moved. Returns each figure's name, and the kinds of file that it comes in."""
    copies.mkdir(parents=True, exist_ok=True)
    figures = {
        path.stem: [kind for kind in ("png", "pdf", "csv") if path.with_suffix(f".{kind}").exists()]
        for path in _outputs(results, ".png")
    }
    for name in ["results.csv", "run.json", *(f"{name}.{kind}" for name, kinds in figures.items() for kind in kinds)]:
        if (results / name).exists():
            shutil.copyfile(results / name, copies / name)
    return figures
