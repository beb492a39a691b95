from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from glimpse import gait
from glimpse.cache.fingerprint import fingerprint
from glimpse.cli.forecast import forecast
from glimpse.errors import GlimpseError
from glimpse.files.places import PROFILE_NAMES
from glimpse.gait import profiles
from glimpse.gait.datasets import synthetic
from glimpse.gait.datasets.dataset import Described
from glimpse.gait.datasets.sampling import Sampler
from glimpse.gait.experiment import evaluate, pretraining_set, train
from glimpse.gait.losses import triplet_loss
from glimpse.gait.models import PAGCR, GaitSet
from glimpse.gait.recipes.settings import as_data
from glimpse.training import Schedule
from glimpse.workspace import Workspace

LARGE, SMALL = (profiles.table("paper", Described("real", is_large=it)) for it in (True, False))


def count(model):
    return sum(parameter.numel() for parameter in model.parameters())


def test_the_paper_profile_has_the_papers_sizes():
    for table, parameters in ((LARGE, 6_313_536), (SMALL, 2_594_592)):
        assert count(table["gaitset"].untrained()) == count(table["joint"].untrained().gaitset) == parameters
    model = LARGE["reconstruction"].untrained()
    inner = 16 * (64 * 128 + 128 * 256 + 256 * 512) + 2 * (64 + 128 + 256 + 512)  # 4×4 filters, and batch norms
    assert count(model.encoder) == 16 * 64 + inner + 8193 * 100
    assert count(model.phase_estimator) == count(model.encoder) + 101 * 2
    assert count(model.transformer) == 103 * 100
    assert count(model.decoder) == 101 * 8192 + inner + (16 * 64 + 1) * 25


def test_the_paper_profile_has_the_papers_settings():
    assert LARGE["reconstruction"].recipe.schedule == Schedule(30_000, 1e-4)
    assert SMALL["reconstruction"].recipe.schedule == Schedule(20_000, 1e-5)
    assert LARGE["joint"].recipe.schedule == Schedule(250_000, 1e-4, slow_steps=100_000)
    assert SMALL["joint"].recipe.schedule == SMALL["fine-tune"].recipe.schedule == Schedule(50_000, 1e-4)
    for table, name in ((LARGE, "joint"), (SMALL, "joint"), (SMALL, "fine-tune")):
        second, first = table[name].recipe, table["reconstruction"].recipe
        assert second.reconstructor_rate * second.schedule.rate == pytest.approx(0.1 * first.schedule.rate)
    for recipe in (LARGE["joint"].recipe, SMALL["joint"].recipe, SMALL["fine-tune"].recipe):
        assert (recipe.subjects, recipe.samples, recipe.frame_step) == (8, 16, 1)
        loss = recipe.loss
        assert (loss.w_sim, loss.w_recon, loss.w_trip, loss.triplet) == (0.0005, 1, 1, triplet_loss)
        assert as_data(loss)["triplet.margin"] == 0.2
        assert not recipe.keep_gaitset


@pytest.mark.parametrize("profile", PROFILE_NAMES)
def test_a_joint_step_moves_all_but_the_phase_estimator(lab, people, profile):
    joint = profiles.table(profile, people)["joint"]
    start = joint.start.untrained()
    trained = train(lab, joint, start=start, subjects=2, samples=2, schedule=Schedule(1, 1e-4))
    assert trained.history.triplet[0] > 0
    for name, part in trained.model.reconstructor.named_children():
        same = fingerprint(dict(part.state_dict())) == fingerprint(dict(getattr(start, name).state_dict()))
        assert same == (name == "phase_estimator")


def test_the_triplet_loss_reaches_the_encoder(people, smoke):
    recipe = smoke["joint"].recipe
    recipe = replace(recipe, loss=replace(recipe.loss, w_sim=0, w_recon=0))
    task = recipe.task(recipe.build(PAGCR(4, 2)), people, None)
    task.step(np.random.default_rng(0))["loss"].backward()
    assert task.model.reconstructor.encoder.linear.weight.grad.abs().sum() > 0


@pytest.mark.parametrize("keep", [False, True])
def test_fine_tuning_keeps_gaitset_only_if_asked_and_leaves_its_start_alone(lab, smoke, keep):
    start = smoke["joint"].untrained()
    before = fingerprint(start.state_dict())
    tuned = train(lab, smoke["fine-tune"], start=start, keep_gaitset=keep, schedule=Schedule(1, 1e-6)).model
    assert torch.allclose(tuned.gaitset.strip_maps, start.gaitset.strip_maps, atol=1e-5) == keep
    assert fingerprint(start.state_dict()) == before


def test_a_batch_is_s_training_subjects_by_k_samples_with_their_own_labels(people):
    batch = Sampler(people).draw(np.random.default_rng(0), 5, 4, cycle=slice(None))
    assert np.unique(batch.subjects, return_counts=True)[1].tolist() == [4] * 5
    owners = set()
    for image, phase, cycle, label in zip(batch.silhouettes, batch.phases, batch.cycles, batch.subjects, strict=True):
        row = (people.frames == image).all(axis=(1, 2)).argmax()
        walk = people.walks.start.searchsorted(row, "right") - 1
        assert (people.walks.role[walk], people.phases[row]) == ("train", phase[0])
        assert np.array_equal(people.cycles[walk], cycle)
        owners.add((label, people.walks.subject[walk]))
    assert len(owners) == len({subject for _, subject in owners}) == 5


def test_scores_are_cached_for_each_models_own_weights(lab, people):
    model = GaitSet(2, 2)
    first = evaluate(lab, model.distances, people)
    assert np.array_equal(evaluate(lab, model.distances, people).eers, first.eers)
    assert len(lab.stages.seconds) == 1
    model.strip_maps.data.zero_()
    assert evaluate(lab, model.distances, people).eer.value == pytest.approx(50)


def test_only_real_datasets_are_pre_trained_on_ou_mvlp(tmp_path, masks, write_frames):
    write_frames(tmp_path / "data/Silhouette_090-00/00001", masks[:1])
    lab = Workspace("smoke", tmp_path / "data", runs=tmp_path / "runs")
    assert pretraining_set(lab, Described("casia-b")).name == "ou-mvlp"
    assert pretraining_set(lab, profiles.small(2, 2)).name == "synthetic-large"


def test_the_forecast_counts_every_training(lab, monkeypatch):
    assert forecast(lab, profiles.populations("smoke")).startswith("Training from nothing will take about")
    # On the large set 5, and 12 more for the ablations. On each of three small sets 6, and 7 for ITCNet.
    monkeypatch.setattr("glimpse.cli.forecast.seconds_to_train", lambda *_: 1800)
    assert "about 28.0 hours" in forecast(lab, [*profiles.populations("smoke"), Described("casia-b")])


def test_people_with_no_cycles_train_whatever_needs_none_and_refuse_the_rest(lab, smoke):
    people = synthetic.varied_crowd(24)
    assert gait.load(lab, people).with_cycles("train").empty
    for name in ("phase", "gaitset"):
        assert len(gait.train(lab, smoke[name].recipe, people, schedule=Schedule(2, 1e-3)).history) == 2
    for name, changes in {"reconstruction": {"phase": "none"}, "itcnet": {}}.items():
        with pytest.raises(GlimpseError, match="has no true cycles"):
            gait.train(lab, smoke[name].recipe, people, **changes)


def test_a_training_renders_all_the_people_of_whom_its_dataset_holds_a_few(lab, smoke):
    dataset = gait.load(lab, replace(synthetic.studio(3, 1), ready=1))
    assert dataset.describe() == "1 training and 1 test subjects"  # too few to train on
    assert len(gait.train(lab, smoke["gaitset"].recipe, dataset, schedule=Schedule(1, 1e-3)).history) == 1


@pytest.mark.parametrize("seed", range(3))
def test_lookalikes_are_drawn_together_and_no_one_twice(people, seed):
    subjects = np.arange(48)
    walks = pd.DataFrame({"subject": subjects, "role": "train", "period": 25.0, "start": subjects, "length": 1})
    frames = np.ones((48, 64, 64), np.uint8) * np.uint8(subjects % 4 * 60)[:, None, None]  # four kinds of twelve
    dataset = replace(people, walks=walks, frames=frames, phases=np.zeros(48), cycles=frames[:, None])
    sampler = Sampler(dataset, alike=3)
    rng = np.random.default_rng(seed)
    assert len(set(sampler.draw(rng, 3, 2).subjects % 4)) == 1
    assert sorted(sampler.draw(rng, 50, 2).subjects[::2]) == list(subjects)
