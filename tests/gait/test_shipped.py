import inspect
import runpy
from dataclasses import replace

import numpy as np
import pytest
import torch

from glimpse import gait
from glimpse.cache.stages import Stages
from glimpse.errors import GlimpseError
from glimpse.files.places import CHECKOUT
from glimpse.files.weights import load_tensors
from glimpse.gait import losses, shipped, train
from glimpse.gait.datasets import synthetic
from glimpse.gait.datasets.layouts import find_sources
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.sampling import Sampler
from glimpse.gait.evaluation import recognition
from glimpse.gait.models import PhaseEstimator, StripNet, inference, stripnet
from glimpse.gait.recipes.settings import as_data
from glimpse.gait.shipped.matching import standing_in
from glimpse.report.results import read_results
from glimpse.synthetic import walkers
from glimpse.training import loop, schedule
from glimpse.workspace import Workspace

SHIP = runpy.run_path(str(CHECKOUT / "tools/ship.py"))
catalogue, check_score, write_weights = SHIP["catalogue"], SHIP["check_score"], SHIP["write_weights"]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return Stages(tmp_path_factory.mktemp("shipped"))


@pytest.fixture
def standard(tmp_path, cache):
    lab = Workspace("standard", runs=tmp_path, device="cpu")
    lab.stages = cache
    return lab


@pytest.fixture
def trainings():
    return catalogue()


@pytest.mark.parametrize("name", catalogue() | shipped.index())
def test_the_standard_profiles_trainings_are_the_shipped_ones(standard, trainings, capsys, name):
    """If this fails after a change to the code, see docs/weights.md."""
    trained = standing_in(standard, trainings[name])
    assert f"using the shipped weights {name!r}, made by this recipe" in capsys.readouterr().err
    assert trained.path == shipped.weights_file(name)


def test_all_the_weights_are_listed_and_fit_in_40_megabytes():
    files = list(shipped.FOLDER.glob("*.safetensors"))
    assert {file.stem for file in files} == set(shipped.index())
    assert sum(file.stat().st_size for file in files) <= 40e6


@pytest.mark.parametrize("name", shipped.index())
def test_shipped_weights_give_their_recorded_score(trainings, cache, name):
    measured = check_score(gait.load_model(shipped.weights_file(name)), trainings[name], cache)
    slack = 0 if "rank1" not in measured else 4.5 if "treadmill" in name else 1.5  # another processor may flip a probe
    recorded = dict(shipped.index()[name]["score"])
    assert measured.pop("on") == recorded.pop("on")
    assert measured == pytest.approx(recorded, rel=0.02, abs=slack)


def test_a_shipped_training_needs_neither_its_data_nor_its_starts(lab, trainings):
    trained = train(lab, trainings["pa-gcrnet"])
    assert trained.history.loss.iloc[-1] < trained.history.loss.iloc[0]
    assert sum(path.stat().st_size for path in lab.stages.root.rglob("*")) < 10e6  # the crowd takes a gigabyte


def test_any_change_to_a_training_or_to_its_start_rules_the_shipped_weights_out_and_is_named(
    standard, trainings, capsys, cell
):
    joint = trainings["large-joint"]
    recipe, first = joint.recipe, joint.start
    own = cell("def triplet_loss(features, subjects): return ours(features, subjects)", ours=losses.triplet_loss)
    changed = {
        "seed is 7, not 0": replace(joint, recipe=replace(recipe, seed=7)),
        "loss.triplet is your own": replace(
            joint, recipe=replace(recipe, loss=replace(recipe.loss, triplet=own["triplet_loss"]))
        ),
        "data.train is 1499, not 1500": replace(joint, data=replace(joint.data, train=1499)),
        "start.encoder_rate is 1": replace(joint, start=replace(first, recipe=replace(first.recipe, encoder_rate=1))),
        "start.start is a model of your own": replace(joint, start=replace(first, start=PhaseEstimator(8))),
    }
    for cause, training in changed.items():
        assert standing_in(standard, training) is None
        assert cause in capsys.readouterr().err


def edit(monkeypatch, owner, name, old, new):
    """Change a function of the library as an editor would, wherever it has been imported."""
    function = getattr(owner, name)
    source = inspect.cleandoc("\n" + inspect.getsource(function))
    assert old in source
    edited = {}
    exec(source.replace(old, new), function.__globals__, edited)
    for part in ("__code__", "__defaults__"):
        monkeypatch.setattr(function, part, getattr(*edited.values(), part))


@pytest.mark.parametrize(
    ("owner", "name", "old", "new", "cause"),
    [
        (loop.Trainer, "__init__", "AdamW", "Adam", "the optimiser"),
        (loop.Trainer, "__init__", "weight_decay=", "betas=(0.9, 0.95), weight_decay=", "the optimiser"),
        (loop.Trainer, "__init__", "weight_decay=", "eps=1e-6, weight_decay=", "the optimiser"),
        (schedule.Schedule, "rate_at", "done / WARM_UP", "1", "the schedule"),
        (losses, "strip_contrastive_loss", "alone / 2", "alone / 3", "the loss"),
        (losses, "strip_contrastive_loss", "0.07", "0.08", "loss.temperature is 0.08"),
        (StripNet, "forward", "8:-8", "6:-6", "the network"),
        (stripnet, "layer", "kernel // 2, bias=False", "kernel // 2, bias=True", "the first weights"),
        (inference, "as_input", ".div_(255)", ".div_(255).sub_(0.5)", "the network"),
        (Sampler, "draw", "rng.permutation(self.walks_of[subject])", "self.walks_of[subject][:1]", "the batches"),
        (synthetic, "silhouettes_at", "times, exact)", "times, True)", "the renderer"),
        (walkers, "random_walk", "rng.normal(0, 0.025)", "rng.normal(0, 0.2)", "the renderer"),
    ],
)
def test_code_that_behaves_otherwise_is_noticed_and_named(standard, monkeypatch, capsys, owner, name, old, new, cause):
    edit(monkeypatch, owner, name, old, new)
    assert standing_in(standard, catalogue()["stripnet"]) is None
    assert cause in capsys.readouterr().err


def test_code_that_is_reworded_or_renamed_costs_nothing(standard, monkeypatch):
    edit(monkeypatch, loop.Trainer, "step", "a loss must be one number", "give one number")
    edit(monkeypatch, losses, "strip_contrastive_loss", "alone / 2", "0.5 * alone")
    moved = type("BandNet", (StripNet,), {"__module__": "glimpse.elsewhere"})
    monkeypatch.setattr(gait.models, "StripNet", moved)
    assert as_data(catalogue()["stripnet"])["recipe.network"] == "glimpse's BandNet"
    assert standing_in(standard, catalogue()["stripnet"]).path == shipped.weights_file("stripnet")


def test_a_start_that_was_edited_in_place_rules_the_shipped_weights_out(standard, trainings):
    wanted = trainings["large-reconstruction"]
    estimator = train(standard, wanted.start)
    assert standing_in(standard, replace(wanted, start=estimator))
    estimator.model.linear.bias.data += 1
    assert standing_in(standard, replace(wanted, start=estimator)) is None


@pytest.fixture
def shipped_for_these_people(smoke, people, monkeypatch):
    """The large set's phase estimator poses as the result of a short training."""
    recipe = as_data(replace(smoke["phase"], data=people.origin))
    monkeypatch.setattr(shipped, "index", lambda: {"large-phase": {"recipe": recipe, "behaviour": {}}})
    monkeypatch.setattr("glimpse.gait.shipped.matching.behaviour", lambda *_: {})


def test_a_dataset_is_its_population_until_it_is_changed(lab, smoke, people, shipped_for_these_people):
    assert standing_in(lab, smoke["phase"])
    assert standing_in(lab, replace(smoke["phase"], data=replace(people, walks=people.walks[:20]))) is None


@pytest.mark.parametrize("retrain", [False, True])
def test_retraining_passes_the_shipped_weights_over(lab, smoke, shipped_for_these_people, retrain):
    lab.retrain = retrain
    assert train(lab, smoke["phase"]).path.is_relative_to(lab.places.runs) == retrain


def test_weights_in_16_bits_give_the_same_features(lab, people, tmp_path):
    trained = train(lab, "stripnet", people)
    write_weights(trained, tmp_path / "half")
    assert load_tensors(tmp_path / "half")[0]["strip_maps"].dtype == torch.float16
    features = [model.embed(people.frames[:9]) for model in (gait.load_model(tmp_path / "half"), trained.model)]
    assert np.linalg.norm(features[0] - features[1], axis=1).max() < 0.01


def test_the_default_pretrained_model_is_the_most_accurate():
    assert [type(gait.load_pretrained(*name)).__name__ for name in ([], ["PA-GCRNet"])] == ["StripNet", "PAGCRNet"]
    best, papers = (shipped.index()[name]["score"] for name in shipped.PRETRAINED)
    assert best["rank1"] > papers["rank1"]
    with pytest.raises(GlimpseError, match="choose from stripnet, pa-gcrnet"):
        gait.load_pretrained("gaitset")


def test_the_pretrained_model_gives_its_published_score_on_real_casia_b(real_data, stages):
    (source,) = [source for source in find_sources(real_data, stages) if source.name == "casia-b"]
    scores = recognition(gait.load_pretrained().distances, prepare(source, stages), "any-frame", 10)
    rows = read_results(CHECKOUT / "figures/standard").query("dataset == 'casia-b' and setting == 'any-frame'")
    published = rows.query("method == 'StripNet (cross-dataset)'").set_index("metric").value
    assert (scores.rank1.value, scores.eer.value) == pytest.approx((published.rank1, published.eer), abs=0.2)
