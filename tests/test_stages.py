import os
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from glimpse.cache.fingerprint import fingerprint
from glimpse.files.atomic import replacing
from glimpse.gait import experiment, losses
from glimpse.profiles import get_profile
from glimpse.report import plots

RECIPE = get_profile("smoke").gait.large.joint


def write(folder, value):
    with (folder / "calls").open("a") as calls:
        calls.write(value)
    if value == "fails once" and (folder / "calls").read_text() == value:
        raise RuntimeError


def test_a_stage_is_computed_once_for_each_input(stages):
    first, again, other = (stages.get("a stage", write, value) for value in "aab")
    assert first == again != other
    assert (first / "calls").read_text() == "a"


def test_an_interrupted_stage_is_unfinished_and_gets_its_folder_back(stages):
    with pytest.raises(RuntimeError):
        stages.get("a stage", write, "fails once")
    assert (stages.get("a stage", write, "fails once") / "calls").read_text() == "fails once" * 2


def test_abandoned_attempts_do_not_pile_up_unless_they_hold_much_work(stages):
    def abandon(folder, number):
        (folder / "checkpoint").write_text(str(number))
        (folder / ".half-written").touch()
        if number == 0:
            os.utime(folder / "started", (0, 0))
        os.utime(folder, (time.time() + number,) * 2)
        raise KeyboardInterrupt

    for name, number in [("another", 9), *(("a stage", number) for number in range(6))]:
        with pytest.raises(KeyboardInterrupt):
            stages.get(name, abandon, number)
    assert sorted(path.read_text() for path in stages.root.glob("*/checkpoint")) == ["0", "3", "4", "5", "9"]


def test_what_a_killed_write_left_is_cleared_on_resuming(stages):
    with pytest.raises(RuntimeError):
        stages.get("a stage", write, "fails once")
    (next(stages.root.glob("*.partial")) / ".123-checkpoint").touch()
    assert {path.name for path in stages.get("a stage", write, "fails once").iterdir()} == {"calls", "stage.json"}


def test_a_mapped_array_has_the_hash_of_its_values(people):
    for array in (people.frames, people.frames[5:], people.cycles[:, ::2]):
        assert fingerprint(array) == fingerprint(np.array(array))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(RuntimeError), replacing(tmp_path / "file") as temporary:
        temporary.write_text("half")
        raise RuntimeError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def cell(source):
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return fingerprint(scope["loss"])


def test_editing_a_cell_changes_the_hash_and_a_comment_does_not():
    source = "WEIGHT = 1\ndef helper(x): return x * WEIGHT\ndef loss(x): return helper(x).sum(dim=1)"
    assert cell(source) == cell("# a remark\n\n" + source)
    for old, new in [("WEIGHT = 1", "WEIGHT = 2"), ("x * ", "x + "), ("sum", "mean"), ("dim=", "keepdim=")]:
        assert cell(source) != cell(source.replace(old, new))


def test_a_training_depends_on_its_loss_and_not_on_plots(monkeypatch):
    before = fingerprint(experiment._train, RECIPE)
    assert fingerprint(experiment._train, replace(RECIPE, seed=1)) != before
    monkeypatch.setattr(plots, "training_curves", lambda: None)
    assert fingerprint(experiment._train, RECIPE) == before
    monkeypatch.setattr(losses, "squared_distances", lambda points: points)
    assert fingerprint(experiment._train, RECIPE) != before


def test_one_changed_pixel_changes_the_hash():
    frames = np.zeros((1000, 64, 64), np.uint8)
    before = fingerprint(frames)
    frames[500, 3, 3] = 1
    assert fingerprint(frames) != before


def test_another_process_finds_the_same_hash():
    code = (
        "from glimpse.cache.fingerprint import fingerprint; from glimpse.gait import experiment, profiles\n"
        "print(fingerprint(experiment._train, profiles.SMOKE.large.joint))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == fingerprint(
        experiment._train, RECIPE
    )
