import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from glimpse.cache.stages import Stages
from glimpse.gait import profiles
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.synthetic import large, small
from glimpse.gait.datasets.synthetic import treadmill as on_a_treadmill
from glimpse.lab import Lab


def pytest_collection_modifyitems(items):
    """The notebooks take as long as all the rest, so they start first."""
    items.sort(key=lambda item: item.path.name != "test_notebooks.py")


@pytest.fixture(scope="session")
def people(tmp_path_factory):
    """A prepared dataset of 12 training and 6 test subjects."""
    return prepare(large(train=12, test=6), Stages(tmp_path_factory.mktemp("people")))


@pytest.fixture(scope="session")
def smoke(people):
    """The smoke profile's table of trainings on those people."""
    return profiles.table("smoke", people, pretraining=people)


@pytest.fixture(scope="session")
def treadmill(tmp_path_factory):
    return prepare(on_a_treadmill(train=8, test=6), Stages(tmp_path_factory.mktemp("treadmill")))


@pytest.fixture(scope="session")
def walks():
    return [small(0, 4).film(person)[0] for person in range(4)]


@pytest.fixture(scope="session")
def masks(walks):
    """One walk's masks, as a dataset ships them: (60, 240, 384)."""
    return walks[0].masks()


@pytest.fixture
def stages(tmp_path):
    return Stages(tmp_path / "stages")


@pytest.fixture
def lab(tmp_path):
    return Lab("test", "smoke", out=tmp_path / "out", runs=tmp_path / "runs", device="cpu")


@pytest.fixture
def cell():
    """Runs source as a notebook does, and returns what it defines."""

    def run(source, **given):
        scope = {"__name__": "__main__", **given}
        exec(source, scope)
        return scope

    return run


@pytest.fixture
def forbid_computing(monkeypatch):
    """From when this is called, a stage that is not in the cache fails the test."""
    return lambda: monkeypatch.setattr(Stages, "_compute", lambda _, name, *__: pytest.fail(f"{name} is not cached"))


@pytest.fixture
def write_frames():
    def write(folder, frames, name="{:03}.png"):
        folder.mkdir(parents=True, exist_ok=True)
        for number, frame in enumerate(frames, 1):
            Image.fromarray(np.asarray(frame)).save(folder / name.format(number))
        return folder

    return write


@pytest.fixture(scope="session")
def real_data():
    """The folder that GLIMPSE_TEST_DATA names. Tests on licensed data are skipped without it."""
    if not os.environ.get("GLIMPSE_TEST_DATA"):
        pytest.skip("GLIMPSE_TEST_DATA names no folder of real datasets")
    return Path(os.environ["GLIMPSE_TEST_DATA"]).resolve()
