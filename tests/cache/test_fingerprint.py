import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from glimpse.cache.fingerprint import fingerprint
from glimpse.gait import experiment, losses, profiles
from glimpse.report import plots

RECIPE = profiles.table("smoke", profiles.large(2, 2))["joint"].recipe
SOURCE = """
WEIGHT = 1
def helper(x): return x * WEIGHT
class Scale:
    def __call__(self, x): return 2 * x
def loss(x):
    scaled = Scale()(helper(x))
    return scaled.sum(dim=1)
"""


@pytest.mark.parametrize(
    ("old", "new"), [("WEIGHT = 1", "WEIGHT = 2"), ("x * ", "x + "), ("2 * x", "x"), ("sum", "mean"), ("dim=", "axis=")]
)
def test_editing_a_cell_changes_the_hash(cell, old, new):
    assert fingerprint(cell(SOURCE)["loss"]) != fingerprint(cell(SOURCE.replace(old, new))["loss"])


@pytest.mark.parametrize(
    ("old", "new"), [("WEIGHT", "FACTOR"), ("helper", "weigh"), ("Scale", "Double"), ("scaled", "y"), ("\n", "\n# a\n")]
)
def test_a_new_name_a_comment_or_another_module_leaves_the_hash(cell, old, new):
    moved = cell(SOURCE.replace(old, new), __name__="elsewhere")
    assert fingerprint(cell(SOURCE)["loss"]) == fingerprint(moved["loss"])


def test_a_training_depends_on_its_loss_and_not_on_plots(monkeypatch):
    before = fingerprint(experiment._train, RECIPE)
    assert fingerprint(experiment._train, replace(RECIPE, seed=1)) != before
    monkeypatch.setattr(plots, "training_curves", lambda: None)
    assert fingerprint(experiment._train, RECIPE) == before
    monkeypatch.setattr(losses, "squared_distances", lambda points: points)
    assert fingerprint(experiment._train, RECIPE) != before


def test_a_file_that_ones_own_code_names_is_part_of_the_hash(cell, tmp_path):
    loss = cell("def loss(x): return x * float(open(PATH).read())", PATH=str(tmp_path / "weight"))["loss"]
    hashes = set()
    for text in "121":
        (tmp_path / "weight").write_text(text)
        hashes.add(fingerprint(loss))
    assert len(hashes) == 2


def test_a_mapped_array_has_the_hash_of_its_values(people):
    for array in (people.frames, people.frames[5:], people.cycles[:, ::2]):
        assert fingerprint(array) == fingerprint(np.array(array))


def test_one_changed_pixel_changes_the_hash():
    frames = np.zeros((1000, 64, 64), np.uint8)
    before = fingerprint(frames)
    frames[500, 3, 3] = 1
    assert fingerprint(frames) != before


def test_another_process_finds_the_same_hash():
    code = (
        "from glimpse.cache.fingerprint import fingerprint; from glimpse.gait import experiment, profiles\n"
        "print(fingerprint(experiment._train, profiles.table('smoke', profiles.large(2, 2))['joint'].recipe))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.strip() == fingerprint(experiment._train, RECIPE)
