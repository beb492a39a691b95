from dataclasses import replace

import numpy as np
import pytest
import torch

from glimpse import gait
from glimpse.cache.stages import Stages
from glimpse.errors import GlimpseError
from glimpse.files.places import CHECKOUT
from glimpse.files.weights import load_tensors
from glimpse.gait import shipped
from glimpse.gait.datasets.layouts import find_sources
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.synthetic import large
from glimpse.gait.evaluation import recognition
from glimpse.gait.experiment import run, train
from glimpse.gait.lineage import Training
from glimpse.gait.losses import triplet_loss
from glimpse.gait.models.pagcr import PhaseEstimator
from glimpse.gait.profiles import SMOKE, STANDARD
from glimpse.gait.shipping import catalogue, check_score, write_weights
from glimpse.gait.trainings import from_nothing, pretraining_data
from glimpse.report.results import read_results


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return Stages(tmp_path_factory.mktemp("shipped"))


@pytest.fixture(scope="module")
def trainings(cache):
    return catalogue(STANDARD, cache)


def test_the_standard_profiles_trainings_are_the_shipped_ones(trainings):
    """If this fails after a change to the code, see tools/ship.py."""
    assert {name: training.shipped_as() for name, training in trainings.items()} == {it: it for it in shipped.index()}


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


def test_a_shipped_training_needs_neither_its_data_nor_its_starts(lab, trainings, capsys):
    trained = run(lab, trainings["pa-gcrnet"])
    assert (trained.path, lab.stages.seconds) == (shipped.weights_file("pa-gcrnet"), {})
    assert trained.history.loss.iloc[-1] < trained.history.loss.iloc[0]
    assert "using the shipped weights 'pa-gcrnet'" in capsys.readouterr().out


def test_any_change_to_a_training_or_to_its_start_rules_the_shipped_weights_out(trainings):
    joint = trainings["large-joint"]
    recipe, (first,) = joint.recipe, joint.inputs

    def own(features, subjects, margin):
        return triplet_loss(features, subjects, margin)

    changed = [
        replace(joint, recipe=replace(recipe, seed=7)),
        replace(joint, recipe=replace(recipe, loss=replace(recipe.loss, triplet=own))),
        replace(joint, data=replace(joint.data, train=joint.data.train - 1)),
        replace(joint, inputs=(replace(first, recipe=replace(first.recipe, encoder_rate=1)),)),
        replace(joint, inputs=(replace(first, inputs=(PhaseEstimator(8),)),)),
    ]
    assert [training.shipped_as() for training in changed] == [None] * len(changed)


def test_a_start_that_was_edited_in_place_rules_the_shipped_weights_out(lab, trainings):
    wanted = trainings["large-reconstruction"]
    estimator = run(lab, wanted.inputs[0])
    assert replace(wanted, inputs=(estimator,)).shipped_as() == "large-reconstruction"
    estimator.model.linear.bias.data += 1
    assert replace(wanted, inputs=(estimator,)).shipped_as() is None


def test_a_dataset_is_its_population_until_it_is_changed(people):
    recipe = SMOKE.large.phase
    assert Training(recipe, people).identity() == Training(recipe, large(train=12, test=6)).identity()
    assert Training(recipe, replace(people, walks=people.walks[:20])).identity() is None


@pytest.mark.parametrize("retrain", [False, True])
def test_retraining_passes_the_shipped_weights_over(lab, people, monkeypatch, retrain):
    monkeypatch.setattr(shipped, "index", lambda: {"large-phase": Training(SMOKE.large.phase, people).identity()})
    lab.retrain = retrain
    assert train(lab, SMOKE.large.phase, people).path.is_relative_to(lab.places.runs) == retrain


def test_weights_in_16_bits_give_the_same_features(lab, people, tmp_path):
    trained = run(lab, from_nothing(SMOKE.strips, people))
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


def test_the_crowd_stands_in_for_the_large_set_alone():
    chosen = [pretraining_data(STANDARD, people).name for people in STANDARD.populations]
    assert chosen == ["synthetic-crowd", "synthetic-small", "synthetic-treadmill"]
