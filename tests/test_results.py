import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from glimpse.errors import GlimpseError
from glimpse.gait.report.tables import recognition_table, score_rows
from glimpse.lab import Lab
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
    table = recognition_table(lab.places.out, "gait_table2", "smoke")
    assert "| DM |  | 1 | 5.0 [4.0, 6.0] | not run | not run | not run | 14.1 | 39.7 |" in table
    assert "**outd-d**: not run. It was not in the data folder." in table


def test_the_papers_figure_stands_only_beside_a_row_of_its_own_protocol():
    scores = {"any-frame": score([1 - np.eye(3)], np.arange(3), np.arange(3))}

    def printed(*labels, **options):
        return [it.paper for it in score_rows(*labels, scores, **options)]

    assert printed("casia-b", "ITCNet", frames=14) == [50.0, 22.8]
    assert printed("synthetic-large", "GCRNet", table="gait_table3") == [77.4, None]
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


def test_results_saved_by_a_spreadsheet_read_the_same(lab):
    lab.results.record([row("casia-b", 5)])
    path, before = lab.places.out / "results.csv", read_results(lab.places.out)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b",,,,,,,,,,,\r\n")
    assert read_results(lab.places.out).equals(before)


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


def test_pictures_of_real_people_stay_out_of_the_figures(lab):
    for datasets in (["synthetic-small"], ["casia-b"], ["synthetic-small", "casia-b"]):
        lab.show(plots.pictures({"": np.zeros((2, 8, 8))}), "fig", *datasets, pictures=True, quiet=True)
    assert {path.name for path in lab.places.out.iterdir()} == {"fig_synthetic-small.png", "fig_synthetic-small.pdf"}
    assert len(list(lab.places.runs.glob("smoke/pictures/*.png"))) == 2


def test_a_table_of_claims_keeps_the_rows_of_a_dataset_that_was_not_run(lab):
    def conclude(value, *datasets):
        lab.conclude([Finding("a | b", it, "gain", Estimate(value, 1, 9)) for it in datasets], False, "gait_claims")
        return (lab.places.out / "gait_claims.md").read_text().splitlines()[4:]

    first = conclude(2, "synthetic", "real")
    assert conclude(3, "synthetic") == [first[0].replace("+2.0", "+3.0"), first[1]]
