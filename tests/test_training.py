import itertools
import math
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from glimpse.cache.fingerprint import fingerprint
from glimpse.errors import TrainingError
from glimpse.files.weights import load_tensors
from glimpse.gait import FineTuningRecipe, train
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.models import StripNet
from glimpse.lab import Lab
from glimpse.training.loop import Task, fit, spread
from glimpse.training.schedule import Schedule

STORED = Path(__file__).parent / "stored/format-1"

TRAIN = """
import sys
from dataclasses import replace
import torch
from glimpse.training import loop as training
from glimpse.cache.fingerprint import fingerprint
from glimpse.gait import experiment, profiles
from glimpse.gait.models import pagcr
from glimpse.gait.datasets import synthetic
from glimpse.lab import Lab

training.CHECKPOINT_SECONDS = 0
lab = Lab("test", "smoke", out=sys.argv[1], runs=sys.argv[1], device="cpu")
people = synthetic.large(4, 0)
joint = profiles.table("smoke", people)["joint"].recipe
recipe = replace(joint, subjects=3, schedule=replace(joint.schedule, steps=40))
torch.manual_seed(0)
trained = experiment.train(lab, recipe, people, pagcr.PAGCR(4, 2))
print(fingerprint(trained.model.state_dict(), trained.history))
"""


def test_a_killed_training_resumes_to_the_same_result(tmp_path):
    command = [sys.executable, "-c", TRAIN]
    with subprocess.Popen([*command, tmp_path / "killed"]) as process:
        while not list(tmp_path.glob("killed/stages/*.partial/checkpoint.safetensors")):
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert not list(tmp_path.glob("killed/stages/*/model.safetensors"))
    resumed, whole = (subprocess.check_output([*command, tmp_path / name]) for name in ("killed", "whole"))
    assert resumed == whole


def test_resuming_repeats_no_step(tmp_path, monkeypatch):
    monkeypatch.setattr("glimpse.training.loop.CHECKPOINT_SECONDS", 0)
    model, calls = torch.nn.Linear(1, 1), []

    def step(rng):
        calls.append(rng.random())
        if len(calls) == 4:
            raise KeyboardInterrupt
        return {"loss": model.weight.square().sum()}

    arguments = Task(model, [(model, 1)], step), Schedule(6, 0.1), 0, tmp_path / "checkpoint", "test"
    with pytest.raises(KeyboardInterrupt):
        fit(*arguments)
    assert len(fit(*arguments)) == 6
    assert len(calls) == 7
    assert calls[3] == calls[4]


def toy(stop_at=None):
    """A small regression, which can be interrupted."""
    torch.manual_seed(0)
    model, calls = torch.nn.Linear(3, 2), itertools.count()

    def step(rng):
        if next(calls) == stop_at:
            raise KeyboardInterrupt
        return {"loss": (model(torch.tensor(rng.random((4, 3))).float()) - 1).square().sum()}

    return Task(model, [(model, 1)], step), Schedule(8, 0.1, validate_every=3), 0


def test_a_checkpoint_stored_in_format_1_resumes(tmp_path):
    task, *rest = toy(stop_at=4)  # it holds the other four steps
    resumed = fit(task, *rest, Path(shutil.copy(STORED / "checkpoint.safetensors", tmp_path)), "test")
    assert resumed.loss.tolist() == pytest.approx(fit(*toy(), tmp_path / "none", "test").loss.tolist(), rel=1e-4)


def test_with_float16_the_loss_is_scaled_and_the_scale_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr("glimpse.training.loop.CHECKPOINT_SECONDS", 0)
    plain = fit(*toy(), tmp_path / "plain", "test")
    monkeypatch.setattr("glimpse.training.loop.half_precision", lambda device: torch.float16)
    with pytest.raises(KeyboardInterrupt):
        fit(*toy(stop_at=5), tmp_path / "scaled", "test")
    assert fit(*toy(), tmp_path / "scaled", "test").loss.tolist() == pytest.approx(plain.loss.tolist(), rel=1e-4)
    scaler = load_tensors(tmp_path / "scaled")[1]["scaler"]
    assert 2**14 <= scaler["scale"] * plain.loss[0] < 2**15
    assert scaler["_growth_tracker"] == 8


def test_a_training_keeps_one_checkpoint_and_none_once_it_ends(tmp_path, lab, people, monkeypatch):
    monkeypatch.setattr("glimpse.training.loop.CHECKPOINT_SECONDS", 0)
    fit(*toy(), tmp_path / "toy/checkpoint", "test")
    assert [path.name for path in (tmp_path / "toy").iterdir()] == ["checkpoint"]
    folder = train(lab, "phase", people).path.parent
    assert {path.name for path in folder.iterdir()} == {"model.safetensors", "history.csv", "stage.json"}


def test_one_seed_gives_one_model_and_another_seed_another(tmp_path, people):
    def weights(folder, seed):
        lab = Lab("test", "smoke", out=tmp_path / folder, runs=tmp_path / folder, device="cpu")
        torch.rand(7)  # what came before must not matter
        return fingerprint(train(lab, "phase", people, seed=seed).model.state_dict())

    assert weights("a", 0) == weights("b", 0) != weights("c", 1)


def test_a_loss_that_turns_nan_stops_the_run(lab, people):
    with pytest.raises(TrainingError, match="the loss is nan at step 1"):
        train(lab, "phase", people, loss=lambda estimated, true: estimated.sum() * math.nan)


def test_features_that_collapse_stop_the_run(tmp_path):
    model = torch.nn.Linear(1, 3)

    def step(rng):
        features = model(torch.zeros(8, 1))
        return {"loss": features.square().sum(), **spread(features)}

    with pytest.raises(TrainingError, match="collapsed by step 100"):
        fit(Task(model, [(model, 1)], step), Schedule(1000, 1e-3), 0, tmp_path / "checkpoint", "test")


def test_training_stops_once_validation_settles(tmp_path):
    model, errors = torch.nn.Linear(1, 1), iter([3, 1, 2, 1.5, 0])
    task = Task(model, [(model, 1)], lambda rng: {"loss": model.weight.sum()}, lambda: next(errors))
    assert len(fit(task, Schedule(100, 0.1, validate_every=2, patience=2), 0, tmp_path / "checkpoint", "test")) == 8


def test_schedules():
    paper = Schedule(250_000, 1e-4, slow_steps=100_000)
    assert [paper.rate_at(step) for step in (0, 149_999, 150_000)] == pytest.approx([1e-4, 1e-4, 1e-5])
    cycle = Schedule(1000, 1, one_cycle=True)
    assert [cycle.rate_at(step) for step in (0, 50, 100, 550, 999)] == pytest.approx([0, 0.5, 1, 0.5, 0], abs=0.01)


def test_a_fine_tunings_checkpoint_stored_in_format_1_resumes_as_it_did_then(tmp_path):
    frames = np.uint8(255) * (np.random.default_rng(0).random((16, 8, 8)) < 0.5).repeat(8, axis=1).repeat(8, axis=2)
    walks = pd.DataFrame({"subject": range(4), "start": range(0, 16, 4)}).assign(role="train", period=25.0, length=4)
    cycles = np.zeros((4, 25, 64, 64), np.uint8)
    blocks = Dataset("blocks", walks, frames, np.arange(16), np.zeros(16, np.float32), cycles, pd.DataFrame())
    settings = {"subjects": 4, "rehearsed_subjects": 0, "whitening_samples": 64, "mixed_precision": False}
    recipe = FineTuningRecipe(schedule=Schedule(6, 1e-2), **settings)
    task = recipe.task(recipe.build(StripNet(2, 2)), blocks, None)  # only the checkpoint has the right weights
    checkpoint = Path(shutil.copy(STORED / "fine-tuning-checkpoint.safetensors", tmp_path))  # of three steps
    as_it_was = [6.85493, 6.12547, 10.97295, 3.28918, 1.40113, 6.51245]
    assert fit(task, recipe.schedule, 0, checkpoint, "test").loss.tolist() == pytest.approx(as_it_was, rel=1e-3)
