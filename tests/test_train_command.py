import pytest

from glimpse import gait
from glimpse.cli import main
from glimpse.workspace import Workspace

KINDS = {
    "phase": "PhaseEstimator",
    "reconstruction": "PAGCR",
    "joint": "PAGCRNet",
    "fine-tune": "PAGCRNet",
    "gaitset": "GaitSet",
    "itcnet": "ITCNet",
    "pa-gcrnet": "PAGCRNet",
    "stripnet": "StripNet",
    "stripnet-fine-tune": "Whitened",
    "direct": "DirectNet",
}


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    return ["--profile", "smoke", "--runs", str(tmp_path_factory.mktemp("runs"))]


@pytest.mark.parametrize(("recipe", "kind"), KINDS.items())
def test_a_recipe_prints_where_its_weights_are(options, capsys, recipe, kind):
    assert main(["train", recipe, *options]) == 0
    assert type(gait.load_model(capsys.readouterr().out.strip())).__name__ == kind


def test_a_training_is_scored_in_every_setting_if_it_recognises_people(options, capsys):
    assert main(["train", "joint", "--dataset", "synthetic-small", "--score", *options]) == 0
    path, *lines = capsys.readouterr().out.splitlines()
    lab = Workspace("smoke", runs=options[-1])
    scores = gait.evaluate(lab, gait.load_model(path), gait.find_datasets(lab)["synthetic-small"], "same-place")
    assert len(lines) == 3
    assert lines[-1] == f"synthetic-small, profile smoke, same-place: rank-1 {scores.rank1:.1f}, EER {scores.eer:.1f}"
    assert main(["train", "phase", "--score", *options]) == 1
    assert "does not recognise people" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["joint", "--dataset", "casia-b"], "no dataset 'casia-b'; choose from synthetic-large"),
        (["jiont"], "no training 'jiont'; choose from phase, reconstruction, joint"),
    ],
)
def test_a_name_that_is_not_there_gets_one_line(options, capsys, tmp_path, arguments, message):
    assert main(["train", *arguments, "--data", str(tmp_path), *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_folder_for_each_person_is_a_dataset_however_it_is_named(
    options, capsys, tmp_path, monkeypatch, people, write_frames
):
    for walk in range(12):
        write_frames(tmp_path / f"data/my class/{walk // 2}/{walk}", people.frames[people.rows(walk)])
    monkeypatch.chdir(tmp_path)
    for naming in (["my class", "--data", "data"], ["my class", "--data", "data/my class"], ["data/my class"]):
        assert main(["train", "stripnet", "--dataset", *naming, *options]) == 0
    (path,) = set(capsys.readouterr().out.splitlines())
    assert "stripnet-on-my-class" in path
