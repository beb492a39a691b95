import errno
import json
import os
import stat
import time

import pytest

from glimpse import gait
from glimpse.cache.stages import Stages, digest_of, lock
from glimpse.cli import main
from glimpse.errors import GlimpseError
from glimpse.files.atomic import replacing
from glimpse.files.places import SHARED
from glimpse.gait.datasets.synthetic import large
from glimpse.workspace import Workspace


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


def test_a_resumed_stage_took_as_long_as_all_its_attempts_without_the_pauses(stages):
    def work(folder):
        if not (folder / "checkpoint").exists():
            (folder / "checkpoint").touch()
            os.utime(folder / "started", (1000, 1000))
            os.utime(folder, (4600, 4600))
            raise KeyboardInterrupt
        if not (folder / "later").exists():
            (folder / "later").touch()
            raise KeyboardInterrupt

    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            stages.get("a stage", work)
    assert stages.seconds[stages.get("a stage", work).name] == pytest.approx(3600, abs=60)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(RuntimeError), replacing(tmp_path / "file") as temporary:
        temporary.write_text("half")
        raise RuntimeError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_checkpoint_that_is_left_behind_is_announced(stages, capsys):
    def interrupted(folder, setting):
        (folder / "checkpoint.safetensors").touch()
        raise KeyboardInterrupt

    for setting, is_announced in ((1, False), (1, False), (2, True)):
        with pytest.raises(KeyboardInterrupt):
            stages.get("a training", interrupted, setting)
        assert ("not resumed" in capsys.readouterr().err) == is_announced


def test_a_stage_says_what_made_it_and_is_found_under_any_name(stages):
    folder = stages.get("a stage", write, "a")
    record = json.loads((folder / "stage.json").read_text())
    assert (record["name"], record["made_by"], record["inputs"]) == ("a stage", "write", ["'a'"])
    assert stages.get("renamed", write, "a") == folder


def test_a_full_disk_is_named_with_its_stage(stages):
    def fill(folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="a-stage-"):
        stages.get("a stage", fill)


def phase_estimator(lab):
    return gait.train(lab, "phase", large(4, 0), schedule=gait.profiles.one_cycle(1, 1e-3))


def test_any_cut_file_is_named_and_the_advice_mends_it(lab):
    phase_estimator(lab)
    files = {path.name: path for path in lab.stages.root.glob("*/*")}
    assert {"frames.u8", "labels.npz", "walks.json", "history.csv", "stage.json"} < set(files)
    for name, path in files.items():
        path.write_bytes(path.read_bytes()[:-1])
        with pytest.raises(GlimpseError, match=rf"{name}: damaged.*glimpse cache --clear {path.parent.name}"):
            phase_estimator(lab)
        assert main(["cache", "--runs", str(lab.places.runs), "--clear", path.parent.name]) == 0
        assert len(phase_estimator(lab).history) == 1


@pytest.mark.parametrize("how", ["by the variable", "as the runs folder"])
def test_a_student_reads_the_teachers_cache_and_writes_only_their_own(tmp_path, monkeypatch, how):
    teachers, students = tmp_path / "teacher", tmp_path / "student/runs"
    previous = os.umask(0o022)
    try:
        weights = phase_estimator(Workspace("smoke", runs=teachers)).path
    finally:
        os.umask(previous)
    before = {path: path.stat().st_mtime_ns for path in teachers.rglob("*")}
    assert [path for path in before if not path.stat().st_mode & stat.S_IROTH] == []

    monkeypatch.setattr("glimpse.files.places.CHECKOUT", None)
    students.parent.mkdir()
    monkeypatch.chdir(students.parent)
    if how == "by the variable":
        monkeypatch.setenv(SHARED, str(teachers))
    else:  # root may write anywhere, so permissions would show nothing
        monkeypatch.setattr(os, "access", lambda path, mode, **_: "teacher" not in str(path))
    lab = Workspace("smoke", runs=None if how == "by the variable" else teachers)
    assert phase_estimator(lab).path == weights
    assert lab.stages.get("a stage", write, "a").parent == students / "stages"
    assert main(["cache", "--clear", "all", *([] if how == "by the variable" else ["--runs", str(teachers)])]) == 0
    assert not list(students.glob("stages/*/"))
    assert {path: path.stat().st_mtime_ns for path in teachers.rglob("*")} == before


def test_what_is_damaged_in_a_shared_cache_is_made_again_in_ones_own(tmp_path, stages):
    (stages.get("a stage", write, "a") / "calls").write_text("")
    assert (Stages(tmp_path / "own", stages.root).get("a stage", write, "a") / "calls").read_text() == "a"


def test_the_command_lists_every_stage_and_clears_models_only_when_they_are_named(lab, capsys):
    def glimpse_cache(*arguments):
        assert main(["cache", "--runs", str(lab.places.runs), *arguments]) == 0
        return capsys.readouterr().out

    model = phase_estimator(lab).path.parent
    with pytest.raises(RuntimeError):
        lab.stages.get("a stage", write, "fails once")
    (lab.stages.root / "my notes").mkdir()
    listed = glimpse_cache()
    assert "3 stages" in listed
    assert all(text in listed for text in (model.name, "write_population", "(unfinished)"))
    glimpse_cache("--clear")
    assert {path.name for path in lab.stages.root.glob("*/")} == {model.name, "my notes"}
    with lock(lab.stages.root, digest_of(model)):
        assert "is being computed" in glimpse_cache("--clear", "all")
    assert main(["cache", "--runs", str(lab.places.runs), "--clear", "phase", "mistyped"]) == 1
    assert model.exists()
    glimpse_cache("--clear", "phase")
    assert [path.name for path in lab.stages.root.glob("*/")] == ["my notes"]
