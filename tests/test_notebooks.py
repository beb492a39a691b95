import ast
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from glimpse.cli.run import choose_notebooks
from glimpse.course.exercises import SOLVED, UNSOLVED
from glimpse.files.places import DEFAULT_PROFILE
from glimpse.gait import profiles
from glimpse.gait.report import published
from glimpse.report.results import read_results, read_runs


@pytest.mark.parametrize("path", choose_notebooks(None), ids=lambda path: path.stem)
def test_a_committed_notebook_holds_a_whole_default_run_on_synthetic_data(path):
    code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    (parameters,) = [cell for cell in code if any("parameters" in tag for tag in cell.metadata.get("tags", []))]
    values = {}
    exec(parameters.source, {}, values)
    assert values.keys() >= {"data", "out", "runs", "device"}
    assert {name: it for name, it in values.items() if it is not None} == {"profile": DEFAULT_PROFILE, "retrain": False}
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [
        output
        for cell in code
        for output in cell.outputs
        if output.get("name", output.output_type) in ("error", "stderr")
    ]
    assert re.search(rf"Lab\(profile '{DEFAULT_PROFILE}', on \S+, no real data\)", path.read_text(encoding="utf-8"))
    assert path.stat().st_size < 1_500_000
    assert "jupyter.widget" not in path.read_text(encoding="utf-8")  # with no kernel, it would be an error


@pytest.mark.parametrize("path", choose_notebooks(None), ids=lambda path: path.stem)
def test_a_notebook_needs_at_most_seven_lines_of_imports_from_glimpse(path):
    source = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert 1 <= sum(node.end_lineno - node.lineno + 1 for node in imports if "glimpse" in ast.unparse(node)) <= 7


def verdicts(path):
    """What each exercise's check printed last. A progress bar, on stderr, may arrive after that."""
    checks = [cell for cell in nbformat.read(path, 4).cells if cell.source.startswith("with check():")]
    printed = ("".join(it.text for it in cell.outputs if it.get("name") == "stdout") for cell in checks)
    return [text.splitlines()[-1] for text in printed]


@pytest.mark.parametrize("path", choose_notebooks(None), ids=lambda path: path.stem)
def test_each_exercise_is_unsolved_as_committed_and_its_solution_passes_its_check(path, smoke_run):
    count = len(verdicts(path))
    assert 3 <= count <= 5
    assert verdicts(path) == [UNSOLVED] * count
    assert verdicts(smoke_run / "runs/smoke/notebooks" / path.name) == [SOLVED] * count


@pytest.fixture(scope="module")
def smoke_run(tmp_path_factory, people):
    """Every notebook and every solution, on a pretend GPU, from a strange folder, with walks posing as CASIA-B."""
    folder = tmp_path_factory.mktemp("a run") / "é"
    for walk in people.walks.itertuples():
        subject = int(walk.subject) + (24 if walk.role != "train" else 0)
        (place := folder / f"data/{subject:03}/nm-0{walk.walk}/090").mkdir(parents=True)
        for number, frame in enumerate(people.frames[people.rows(walk.Index)]):
            Image.fromarray(np.array(frame)).save(place / f"{number}.png")
    (folder / "data/025/nm-02/090/5.png").write_bytes(b"broken")
    command = [
        sys.executable,
        Path(__file__).with_name("pretend_gpu.py"),
        "run",
        "--profile",
        "smoke",
        "--data",
        "data",
        "--out",
        "out",
    ]
    done = subprocess.run([*command, "--runs", "runs", "--solutions"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    return folder


def test_the_run_makes_the_gait_papers_figures_and_tables(smoke_run):
    patterns = [f"gait_fig{number}_*_synthetic-large.{kind}" for number in (1, 2, 3) for kind in ("png", "pdf")]
    patterns += ["gait_table1.md", "gait_table2.md", "gait_phase.md", "gait_joint_training_casia-b.csv"]
    for name in (
        "table1_*_synthetic-large",
        "table2_*_synthetic-small",
        "table2_*_synthetic-treadmill",
        "table2_*_casia-b",
        "table2_few_frames_*_casia-b",
        "table3_*_synthetic-large",
    ):
        patterns += [
            f"gait_{name.replace('*', curve)}.{kind}" for curve in ("cmc", "gar_far") for kind in ("png", "csv")
        ]
    assert [pattern for pattern in patterns if not list(smoke_run.glob(f"out/{pattern}"))] == []


def test_the_run_makes_the_face_papers_figures_and_tables(smoke_run):
    patterns = [f"face_fig{number}_*_x{scale}_synthetic-heads.png" for number in range(2, 7) for scale in (2, 4)]
    patterns += ["face_fig1_*.png", "face_methods.md", "face_frames.md", "face_claims_synthetic-heads.md"]
    assert [pattern for pattern in patterns if not list(smoke_run.glob(f"out/{pattern}"))] == []


def test_every_row_is_measured_and_traceable(smoke_run):
    rows, runs = read_results(smoke_run / "out"), read_runs(smoke_run / "out")
    assert rows[["value", "low", "high"]].notna().all(axis=None)
    assert all(row.dataset in runs[row.run]["data"] for row in rows.itertuples())
    assert rows.query("table == 'gait_table2'").groupby("dataset").size().tolist() == [12 * 2 * 2] * 3
    assert {run["device"] for run in runs.values()} == {"a pretend GPU"}
    assert str(smoke_run.parent) not in (smoke_run / "out/run.json").read_text()


def test_no_method_of_the_gait_papers_tables_lacks_a_row(smoke_run):
    rows = read_results(smoke_run / "out").query("metric == 'rank1' and setting == 'any-frame'")
    for people in profiles.populations("smoke"):
        for table in ("gait_table1", "gait_table2", "gait_table3"):
            mine = rows[(rows.dataset == people.name) & (rows.table == table)].dropna(subset="paper")
            printed = {method: rank1 for method, (rank1, _) in published.scores(people.stands_for, table).items()}
            assert dict(zip(mine.method, mine.paper, strict=True)) == printed
    curves = rows.query("table == 'gait_frames' and dataset == 'casia-b'").groupby("method").frames.agg(tuple)
    assert curves.value_counts().to_dict() == {(1, 2, 3, 6, 12): 8, (30,): 1}


def test_real_pictures_and_the_report_of_what_was_skipped_go_under_runs(smoke_run):
    assert not [*smoke_run.glob("out/gait_fig*casia-b*"), *smoke_run.glob("out/gait_samples*casia-b*")]
    assert not list(smoke_run.glob("out/*cycles*casia-b*"))
    assert list(smoke_run.glob("runs/smoke/pictures/gait_fig3_*casia-b.png"))
    assert "5.png,not a readable image" in (smoke_run / "runs/smoke/skipped_casia-b.csv").read_text(encoding="utf-8")


def test_the_book_has_every_page_and_needs_nothing_from_outside_itself(smoke_run):
    book = smoke_run / "runs/smoke/book"
    pages = {path.name: BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser") for path in book.glob("*.html")}
    assert {f"{path.stem}.html" for path in choose_notebooks(None)} <= {
        link["href"] for link in pages["index.html"]("a")
    }
    for name, page in pages.items():
        for target in (it.get("href") or it["src"] for it in page.select("[href], [src]")):
            file, _, anchor = unquote(target).partition("#")
            assert target.startswith("data:") or (book / (file or name)).is_file()
            assert not anchor or pages[file or name].find(id=anchor)
        assert not [it.text for it in page.select("main p, math") if "$" in it.text or "\\" in it.text]
    assert len(pages["figures.html"]("img")) == len(list(smoke_run.glob("out/*.png")))
    assert len(pages["tables.html"].select("main h2")) == len(list(smoke_run.glob("out/*.md")))
