"""A network, a loss or a method that is written in a notebook's cell."""

import inspect
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from glimpse import gait
from glimpse.cache.fingerprint import fingerprint
from glimpse.errors import GlimpseError, TrainingError
from glimpse.gait import losses, models
from glimpse.gait.models import stripnet
from glimpse.report import plots
from glimpse.training import loop, one_cycle
from glimpse.workspace import Workspace

NETWORK = """
class Mine(nn.Module):
    def __init__(self, width=4):
        super().__init__()
        self.maps = nn.Sequential(nn.Conv2d(1, width, 8, 8), nn.BatchNorm2d(width), nn.ReLU(), nn.Dropout(0.1))
        self.linear = nn.Linear(64 * width, 16)

    def forward(self, silhouettes):
        maps = self.maps(silhouettes[:, None])
        return self.linear(maps.view(len(maps), -1))
"""


@pytest.fixture
def recipe(cell):
    return gait.EmbeddingRecipe(network=cell(NETWORK, nn=nn)["Mine"], schedule=one_cycle(10, 3e-3), subjects=8)


def test_a_network_trains_once_and_again_when_it_is_edited(lab, people, recipe, cell):
    first = gait.train(lab, recipe, people)
    assert type(first.model.network) is recipe.network
    rerun, edited = (cell(source, nn=nn)["Mine"] for source in (NETWORK, NETWORK.replace("ReLU", "Tanh")))
    again = gait.train(lab, recipe, people, network=rerun)
    assert (again.path, type(again.model.network)) == (first.path, rerun)
    assert gait.train(lab, recipe, people, network=edited).path != first.path
    assert gait.train(lab, recipe, people, network=partial(rerun, width=2)).path != first.path


@pytest.mark.parametrize("is_fine_tuning", [False, True])
def test_a_networks_training_resumes_to_the_same_result(tmp_path, people, recipe, monkeypatch, is_fine_tuning):
    start = recipe.network() if is_fine_tuning else None
    if is_fine_tuning:
        recipe = gait.FineTuningRecipe(schedule=recipe.schedule, rehearsed_subjects=0, whitening_samples=64)

    def weights(runs):
        lab = Workspace("smoke", runs=tmp_path / runs, device="cpu")
        return fingerprint(gait.train(lab, recipe, people, start).model.state_dict())

    whole, calls, step = weights("whole"), [], torch.GradScaler.update

    def interrupted(scaler):
        calls.append(step(scaler))
        if len(calls) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(torch.GradScaler, "update", interrupted)
    with pytest.raises(KeyboardInterrupt):
        weights("resumed")
    assert weights("resumed") == whole
    assert len(calls) == recipe.schedule.steps + 1


def test_an_edited_copy_of_ours_is_never_swapped_for_the_original(lab, people, cell, tmp_path):
    source = inspect.getsource(models.StripNet).replace("maps = self.blocks(", "maps = self.blocks(-1 + 2 * ")
    pasted = cell(source, **{name: it for name, it in vars(stripnet).items() if not name.startswith("__")})["StripNet"]
    network, frames = partial(pasted, 4, 4), people.frames[:4]
    model = gait.train(lab, "stripnet", people, network=network).model
    assert type(model) is pasted
    gait.save_model(model, path := tmp_path / "model.safetensors")
    assert np.array_equal(gait.load_model(path, network=network).embed(frames), model.embed(frames))
    with pytest.raises(GlimpseError, match=r"holds your own StripNet.*network="):
        gait.load_model(path)
    with pytest.raises(GlimpseError, match="computes something else"):
        gait.load_model(path, network=partial(models.StripNet, 4, 4))


def test_a_network_is_fine_tuned_saved_and_given_a_row_and_a_colour(lab, people, recipe, tmp_path):
    few = replace(people, name="few", is_large=False)
    tuning = gait.FineTuningRecipe(schedule=one_cycle(3, 1e-3), whitening_samples=64)
    tuned = gait.train(lab, tuning, few, gait.train(lab, recipe, people))
    gait.save_model(tuned.model, tmp_path / "tuned")
    loaded = gait.load_model(tmp_path / "tuned", network=recipe.network)
    assert np.array_equal(loaded.embed_set(people.frames[:3]), tuned.model.embed_set(people.frames[:3]))
    scores = {name: gait.record(lab, name, loaded, few) for name in ("DM", "Mine", "Mine (fine-tune)", "Yours")}
    gait.report.recognition_table(lab, "gait_table2")
    assert f"| Mine |  | 1 | {scores['Mine'].rank1:.1f} |" in (lab.places.out / "gait_table2.md").read_text("utf-8")
    lines = plots.beside_its_legend(plots.cmc, scores).axes[0].lines
    assert len({str(line.get_color()) for line in lines}) == len(lines) == 4


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (lambda: nn.Conv2d(1, 2, 3), r"silhouettes\[:, None\]"),
        (lambda: nn.Sequential(nn.Linear(64, 1), nn.Flatten(0)), r"must give a tensor of features \(B, ...\)"),
        (nn.Flatten, "no parameters"),
        (nn.Linear(64, 2), "give it the class"),
    ],
)
def test_a_network_of_the_wrong_kind_is_refused_before_any_training(lab, people, network, cause):
    with pytest.raises(GlimpseError, match=cause):
        gait.train(lab, "stripnet", people, network=network)


@pytest.mark.parametrize("name", ["joint", "gaitset-1"])
def test_a_loss_that_is_put_in_the_place_of_ours_is_the_one_that_trains(lab, people, cell, monkeypatch, name):
    start = models.PAGCR(4, 2) if name == "joint" else None
    ours = gait.train(lab, name, people, start, schedule=one_cycle(1, 1e-3))
    monkeypatch.setattr(losses, "triplet_loss", cell("def mine(features, _): return 0 * features.sum() + 7")["mine"])
    mine = gait.train(lab, name, people, start, schedule=one_cycle(1, 1e-3))
    term = "triplet" if name == "joint" else "loss"
    assert ours.history[term][0] != mine.history[term][0] == 7


def batch_hard(features, subjects):
    genuine, imposter = losses.pairs(losses.squared_distances(features.flatten(1)), subjects)
    return torch.relu(0.2 + genuine.amax(dim=1) - imposter.amin(dim=1)).mean()


def test_features_that_shrink_together_stop_the_run_and_are_not_cached(lab, people, recipe):
    with pytest.raises(TrainingError, match=r"shrunk together, and the loss is stuck at 0\.2"):
        gait.train(lab, recipe, people, loss=batch_hard, schedule=one_cycle(300, 3e-2), subjects=12, samples=8)
    assert not list(lab.stages.root.glob("*/model.safetensors"))


def test_a_method_that_loads_a_file_is_scored_on_the_file_as_it_is_now(lab, people, cell, tmp_path):
    source = "def method(probes, gallery): return np.load(folder / 'sign.npy') * dm(probes, gallery)"
    method = cell(source, np=np, folder=tmp_path, dm=models.direct_matching)["method"]
    eers = []
    for sign in (1, -1):
        np.save(tmp_path / "sign.npy", sign)
        eers.append(gait.evaluate(lab, method, people).eer.value)
    assert eers[0] != eers[1] == pytest.approx(100 - eers[0])


def test_a_score_that_comes_from_the_cache_says_so(lab, people, capsys):
    for is_said in (False, True):
        lab.stages.computed.clear()
        gait.evaluate(lab, models.direct_matching, people)
        assert ("from the cache" in capsys.readouterr().out) == is_said


def test_a_method_of_the_wrong_shape_is_told_the_right_one(lab, people):
    with pytest.raises(GlimpseError, match=r"\(6, 6\), not \(6,\)"):
        gait.evaluate(lab, lambda probes, gallery: np.zeros(len(probes)), people)
