import errno
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest

from glimpse.cli import main
from glimpse.cli.run import choose_notebooks
from glimpse.course.execution import execute
from glimpse.errors import GlimpseError


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--data", "absent"], "absent: no such folder"),
        (["--data", "empty"], "empty: holds no dataset"),
        (["--data", "broken"], "cut.tar.xz: cannot be unpacked"),
        (["--only", "99"], "no notebook '99'"),
        (["--device", "abacus"], "no device 'abacus'"),
        (["--out", "broken/cut.tar.xz"], "cannot be made a folder"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    for folder in ("empty", "broken"):
        (tmp_path / folder).mkdir()
    (tmp_path / "broken/cut.tar.xz").write_bytes(b"\xfd7zXZ\0cut short")
    assert main(["run", "--profile", "smoke", "--out", "out", "--runs", "runs", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_notebooks_are_chosen_by_number_or_name_and_run_in_order():
    chosen = choose_notebooks(["4", "notebooks/01_data_prep.ipynb", "04"])
    assert [path.stem for path in chosen] == ["01_data_prep", "04_joint_training"]


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device", "runs/x"), "runs/x: the disk is full"),
        (MemoryError(), "out of memory"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes"), "out of memory"),
    ],
)
def test_a_full_disk_or_memory_gets_one_line(tmp_path, monkeypatch, capsys, error, message):
    def fail(*_):
        raise error

    monkeypatch.setattr("glimpse.cli.train.train", fail)
    assert main(["train", "phase", "--runs", str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_notebook_that_is_cut_by_a_full_disk_leaves_the_last_whole_one(tmp_path, monkeypatch):
    def cut_short(notebook, path, *_, **__):
        Path(path).write_text('{"cells": [')
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("papermill.execute_notebook", cut_short)
    (tmp_path / "00_tour.ipynb").write_text("{}")
    with pytest.raises(OSError, match="No space"):
        execute(choose_notebooks(["0"])[0], tmp_path / "00_tour.ipynb", {})
    assert (tmp_path / "00_tour.ipynb").read_text() == "{}"


def test_whatever_in_the_data_folder_is_not_used_is_named(tmp_path, monkeypatch, capsys, masks, write_frames):
    write_frames(tmp_path / "data/casia/001/nm-01/090", masks[:2])
    write_frames(tmp_path / "data/renamed/001/normal-01/090", masks[:2])
    (tmp_path / "data/unrelated.zip").write_text("broken")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("glimpse.cli.run.execute", lambda *_: None)
    assert main(["run", "--data", "data", "--out", "out", "--runs", "runs"]) == 0
    printed = capsys.readouterr()
    assert "with synthetic data, casia-b" in printed.out
    for remark in ("renamed: passed over", "unrelated.zip: cannot be unpacked", "only 1 of its 124 subjects"):
        assert remark in printed.err


def test_help_loads_no_library():
    code = "import sys, glimpse.cli; glimpse.cli.parser().format_help(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "torch", "pandas", "cv2"} & set(loaded)


def test_a_notebook_runs_on_this_interpreter_and_its_failure_is_named(tmp_path, monkeypatch):
    (tmp_path / "kernels/python3").mkdir(parents=True)
    stranger = {"argv": ["no-such-python"], "display_name": "", "language": "python"}
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(stranger))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    sources = ["text = None", "import sys; print(sys.executable, text)", "1 / 0"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    notebook.cells[0].metadata.tags = ["parameters"]
    notebook.metadata.language_info = {"name": "python"}
    nbformat.write(notebook, tmp_path / "09_test.ipynb")
    executed, text = tmp_path / "a {b} é/09_test.ipynb", 'a "b" \\ {c} é'
    with pytest.raises(GlimpseError, match=r"09_test, cell \[4\]: ZeroDivisionError: division by zero"):
        execute(tmp_path / "09_test.ipynb", executed, {"text": text})
    outputs = [output for cell in nbformat.read(executed, 4).cells for output in cell.get("outputs", [])]
    assert outputs[0].text == f"{sys.executable} {text}\n"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_says_so_without_a_traceback(tmp_path, how):
    def hear():  # a shell starts its background jobs deaf to Ctrl-C
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [
        sys.executable,
        "-m",
        "glimpse",
        "run",
        "--profile",
        "smoke",
        "--only",
        "02",
        "--out",
        "o",
        "--runs",
        "r",
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=hear, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        while not list(tmp_path.glob("r/stages/synthetic*.partial")):
            assert run.poll() is None
            time.sleep(0.01)
        run.send_signal(how)
        printed = run.communicate()[0]
    assert run.returncode == 130
    assert "Traceback" not in printed
    assert printed.endswith("resumes from the last checkpoint\n")
