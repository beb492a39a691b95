import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from glimpse.errors import GlimpseError
from glimpse.gait import record
from glimpse.gait.datasets.dataset import Described
from glimpse.gait.datasets.layouts import find_sources
from glimpse.gait.experiment import load
from glimpse.gait.models import direct_matching
from glimpse.gait.report.rows import score_rows
from glimpse.gait.report.tables import recognition_table
from glimpse.lab import SYNTHETIC, Lab, Label
from glimpse.metrics import Estimate, score
from glimpse.report import plots
from glimpse.report.findings import Finding
from glimpse.report.results import Row, read_results, read_runs
from glimpse.report.tables import markdown

STORED = Path(__file__).with_name("stored")


def row(dataset, value, method="DM"):
    return Row("gait_table2", dataset, method, "rank1", Estimate(value, value - 1, value + 1), "any-frame", paper=14.1)


def another(lab, profile="smoke"):
    return Lab("test", profile, out=lab.places.out, runs=lab.places.runs)


def table_2(lab):
    recognition_table(lab, "gait_table2")
    return (lab.places.out / "gait_table2.md").read_text(encoding="utf-8")


def test_a_partial_run_leaves_the_other_rows_and_their_run(lab):
    lab.results.record([row("synthetic-small", 10), row("casia-b", 5)])
    before = (lab.places.out / "results.csv").read_text().splitlines()
    another(lab).results.record([row("synthetic-small", 11)])
    (last := another(lab)).results.record([row("synthetic-small", 12)])
    after = (lab.places.out / "results.csv").read_text().splitlines()
    assert after[0] == "table,dataset,method,pretraining,frames,setting,metric,value,low,high,paper,run"
    assert after[1].startswith("gait_table2,synthetic-small,DM,,1,any-frame,rank1,12.0,11.0,13.0,14.1,test@")
    assert after[2:] == before[2:]
    assert list(read_runs(lab.places.out)) == [lab.results.name, last.results.name]


def test_a_table_shows_ours_beside_the_papers_and_says_what_was_not_run(lab):
    lab.provenance.note_data("casia-b", "24 training and 100 test subjects", np.zeros(1))
    lab.results.record([row("casia-b", 5)])
    table = table_2(lab)
    assert "| DM |  | 1 | 5.0 [4.0, 6.0] | not run | not run | not run | 14.1 | 39.7 |" in table
    assert "**outd-d**: not run. It was not in the data folder." in table


def test_the_papers_figure_stands_only_beside_a_row_of_its_own_protocol():
    scores = {"any-frame": score([1 - np.eye(3)], np.arange(3), np.arange(3))}

    def printed(original, method, **options):
        return [it.paper for it in score_rows(Described("any name", stands_for=original), method, scores, **options)]

    assert printed("casia-b", "ITCNet", frames=14) == [50.0, 22.8]
    assert printed("ou-mvlp", "GCRNet", table="gait_table3") == [77.4, None]
    assert printed("casia-b", "ITCNet", frames=1) == printed("casia-b", "NoTSR", frames=6) == [None, None]
    assert printed("outd-d", "NoTSR", frames=6, table="gait_frames") == [None, None]


@pytest.mark.parametrize(
    ("gain", "seed_gap", "verdict"),
    [(3, 0, "holds"), (3, 2, "holds"), (3, 4, "too close to call"), (-3, 2, "fails"), (0.5, 0, "too close to call")],
)
def test_a_verdict_needs_more_than_the_interval_and_the_seeds(gain, seed_gap, verdict):
    assert Finding("", "", "", Estimate(gain, gain - 1, gain + 1), seed_gap=seed_gap).verdict == verdict


@pytest.mark.parametrize(("trained", "verdict"), [(True, "none"), (False, "holds")])
def test_briefly_trained_models_get_no_verdict(lab, trained, verdict):
    lab.conclude([Finding("a claim", "data", "gain", Estimate(3, 2, 4))], trained, name="claims")
    assert (lab.places.out / "claims.md").read_text().endswith(f"| {verdict} |\n")


def test_profiles_are_not_mixed_in_one_folder(lab):
    lab.results.record([row("casia-b", 5)])
    with pytest.raises(GlimpseError, match="results of the profile smoke"):
        another(lab, "quick")


@pytest.mark.parametrize("name", ["=1+1", "'=1", "-a", "NA", "007", 'a,"b"\nc', "é 日本"])
def test_a_name_stays_text(lab, name):
    lab.results.record([row(name, 5)])
    another(lab).results.record()
    assert read_results(lab.places.out).dataset.tolist() == [name]
    assert not any(f",{sign}" in (lab.places.out / "results.csv").read_text(encoding="utf-8") for sign in "=-")


def test_markdown_shows_a_name_as_it_is():
    assert markdown(["a"], [["<b>|[x](y)"]]).splitlines()[2] == r"| \<b>\|[x\](y) |"


@pytest.mark.parametrize(
    "locale", [{}, {b",": b";", b".0": b",0", b"14.1": b"14,1"}, {b",": b"\t"}, {b",": b", ", b"method": b"Method "}]
)
def test_results_saved_by_a_spreadsheet_read_the_same(lab, locale):
    lab.results.record([row("casia-b", 5)])
    path, before = lab.places.out / "results.csv", read_results(lab.places.out)
    saved = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b",,,,,,,,,,,\r\n"
    saved = saved.replace(lab.results.name.encode(), b"a run")
    for ours, theirs in locale.items():
        saved = saved.replace(ours, theirs)
    path.write_bytes(saved)
    assert read_results(lab.places.out).equals(before.assign(run="a run"))


def test_runs_with_one_out_and_different_caches_lose_no_rows(tmp_path):
    labs = [Lab(f"test{n}", "smoke", out=tmp_path / "out", runs=tmp_path / f"runs{n}") for n in range(3)]

    def add_rows(lab):
        for number in range(8):
            lab.results.record([row(lab.results.name, 5, f"method {number}")])

    with ThreadPoolExecutor() as threads:
        list(threads.map(add_rows, labs))
    assert len(read_results(tmp_path / "out")) == 24


def test_a_part_of_a_dataset_leaves_the_rows_of_the_whole(lab, tmp_path, people, write_frames):
    lab.provenance.note_data("casia-b", "24 training and 100 test subjects", np.zeros(1))
    lab.results.record([row("casia-b", 5)])
    for walk in range(6):
        write_frames(
            tmp_path / f"data/{25 + walk // 2:03}/nm-0{1 + walk % 2}/090", people.frames[people.rows(walk)][:3]
        )
    lab = another(lab)
    part = load(lab, *find_sources(tmp_path / "data", lab.stages))
    record(lab, "DM", direct_matching, part)
    whole, own = table_2(lab).split("**casia-b**: 24 training and 100 test subjects.")[1].split("**casia-b-0-3**")
    assert "| DM |  | 1 | 5.0 [4.0, 6.0] |" in whole
    assert own.startswith(": 0 training and 3 test subjects.")


def test_a_dataset_of_ones_own_is_headed_by_its_people(lab, people):
    record(lab, "DM", direct_matching, replace(people, name="my class", stands_for="", is_large=False))
    section = table_2(lab).split("**my class**")[1]
    assert section.startswith(": 12 training and 6 test subjects.\n")
    assert "not run" not in section


def test_a_notebook_run_by_hand_writes_nothing_that_git_would_take(tmp_path, monkeypatch):
    monkeypatch.setattr("glimpse.files.places.CHECKOUT", tmp_path)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").touch()
    for runs in (None, tmp_path / "new", tmp_path / "mine"):
        lab = Lab("test", runs=runs)
        lab.results.record([row("a private name", 5)])
        lab.show(plots.pictures({"": np.zeros((2, 8, 8))}), "fig", "a private name", quiet=True)
        lab.stages.get("faces", lambda folder: (folder / "face.png").touch())
    offered = subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=tmp_path, text=True)
    assert offered == "?? mine/notes.txt\n"


@pytest.mark.parametrize(("name", "text"), [("results.csv", "a;b\n1;2\n"), ("results.csv", ""), ("run.json", "{")])
def test_a_damaged_file_is_named_and_left_alone(lab, name, text):
    (lab.places.out / name).write_text(text)
    with pytest.raises(GlimpseError, match=name):
        lab.results.record([row("casia-b", 5)])
    assert (lab.places.out / name).read_text() == text


def test_results_stored_in_format_1_open_whole(lab):
    for name in ("results.csv", "run.json"):
        shutil.copy(STORED / "format-1" / name, lab.places.out)
    lab.results.record()
    assert (lab.places.out / "results.csv").read_text() == (STORED / "format-1" / "results.csv").read_text()
    assert (
        json.loads((STORED / "format-1" / "run.json").read_text())["runs"].items() <= read_runs(lab.places.out).items()
    )


def test_pictures_stay_out_of_the_figures_unless_all_their_people_are_known_to_be_synthetic(lab):
    for datasets in ([SYNTHETIC], [Label("casia-b")], [SYNTHETIC, Label("casia-b")], ["synthetic in name"], []):
        lab.show(plots.pictures({"": np.zeros((2, 8, 8))}), "fig", *datasets, quiet=True)
    assert {path.name for path in lab.places.out.iterdir()} == {"fig_synthetic.png", "fig_synthetic.pdf"}
    assert len(list(lab.places.runs.glob("smoke/pictures/*.png"))) == 4


def test_a_table_of_claims_keeps_the_rows_of_a_dataset_that_was_not_run(lab):
    def conclude(value, *datasets):
        lab.conclude([Finding("a | b", it, "gain", Estimate(value, 1, 9)) for it in datasets], False, "gait_claims")
        return (lab.places.out / "gait_claims.md").read_text().splitlines()[4:]

    first = conclude(2, "synthetic", "real")
    assert conclude(3, "synthetic") == [first[0].replace("+2.0", "+3.0"), first[1]]
