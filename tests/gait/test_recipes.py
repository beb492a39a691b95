from dataclasses import replace

import numpy as np
import pytest
import torch

from glimpse.cache.fingerprint import fingerprint
from glimpse.cli.forecast import forecast
from glimpse.gait.datasets.sampling import Sampler
from glimpse.gait.evaluation import phase_errors, reconstruction_errors
from glimpse.gait.experiment import evaluate, pretraining_set, train
from glimpse.gait.losses import triplet_loss
from glimpse.gait.models.gaitset import GaitSet
from glimpse.gait.models.pagcr import PAGCR, PhaseEstimator
from glimpse.gait.models.pagcrnet import PAGCRNet
from glimpse.gait.profiles import PAPER, SMOKE
from glimpse.profiles import PROFILES
from glimpse.training.schedule import Schedule

CPU = torch.device("cpu")


def count(model):
    return sum(parameter.numel() for parameter in model.parameters())


def test_the_paper_profile_has_the_papers_sizes():
    for plan, parameters in ((PAPER.large, 6_313_536), (PAPER.small, 2_594_592)):
        for recipe in (plan.joint, plan.gaitset):
            assert count(GaitSet(recipe.channels, recipe.strip_features)) == parameters
    model = PAGCR(PAPER.large.reconstruction.width, PAPER.large.phase.width)
    inner = 16 * (64 * 128 + 128 * 256 + 256 * 512) + 2 * (64 + 128 + 256 + 512)  # 4×4 filters, and batch norms
    assert count(model.encoder) == 16 * 64 + inner + 8193 * 100
    assert count(model.phase_estimator) == count(model.encoder) + 101 * 2
    assert count(model.transformer) == 103 * 100
    assert count(model.decoder) == 101 * 8192 + inner + (16 * 64 + 1) * 25


def test_the_paper_profile_has_the_papers_settings():
    assert PAPER.large.reconstruction.schedule == Schedule(30_000, 1e-4)
    assert PAPER.small.reconstruction.schedule == Schedule(20_000, 1e-5)
    assert PAPER.large.joint.schedule == Schedule(250_000, 1e-4, slow_steps=100_000)
    assert PAPER.small.joint.schedule == PAPER.fine_tune.schedule == Schedule(50_000, 1e-4)
    for recipe in (PAPER.large.joint, PAPER.small.joint, PAPER.fine_tune):
        assert (recipe.subjects, recipe.samples, recipe.frame_step, recipe.reconstructor_rate) == (8, 16, 1, 0.1)
        loss = recipe.loss
        assert (loss.w_sim, loss.w_recon, loss.w_trip, loss.margin, loss.triplet) == (0.0005, 1, 1, 0.2, triplet_loss)
        assert not recipe.keep_gaitset


@pytest.mark.parametrize("profile", PROFILES, ids=lambda profile: profile.name)
def test_a_joint_step_moves_all_but_the_phase_estimator(lab, people, profile):
    plan = profile.gait.large
    start = PAGCR(plan.reconstruction.width, plan.phase.width)
    recipe = replace(plan.joint, subjects=2, samples=2, schedule=Schedule(1, 1e-4))
    trained = train(lab, recipe, people, start)
    assert trained.history.triplet[0] > 0
    for name, part in trained.model.reconstructor.named_children():
        same = fingerprint(dict(part.state_dict())) == fingerprint(dict(getattr(start, name).state_dict()))
        assert same == (name == "phase_estimator")


def test_the_triplet_loss_reaches_the_encoder(people):
    recipe = SMOKE.large.joint
    task = replace(recipe, loss=replace(recipe.loss, w_sim=0, w_recon=0)).task(CPU, people, PAGCR(4, 2))
    task.step(np.random.default_rng(0))["loss"].backward()
    assert task.model.reconstructor.encoder.linear.weight.grad.abs().sum() > 0


@pytest.mark.parametrize("keep", [False, True])
def test_fine_tuning_keeps_gaitset_only_if_asked_and_leaves_its_start_alone(lab, people, keep):
    recipe = replace(SMOKE.fine_tune, keep_gaitset=keep, schedule=Schedule(1, 1e-6))
    start = PAGCRNet(4, 2, recipe.channels, recipe.strip_features)
    before = fingerprint(start.state_dict())
    tuned = train(lab, recipe, people, start, people).model
    assert torch.allclose(tuned.gaitset.strip_maps, start.gaitset.strip_maps, atol=1e-5) == keep
    assert fingerprint(start.state_dict()) == before


def test_short_trainings_learn(lab, people):
    longer = {"schedule": Schedule(500, 2e-3, one_cycle=True), "subjects": 8, "samples": 4, "width": 8}
    estimator = train(lab, replace(SMOKE.large.phase, **longer), people).model
    errors = [phase_errors(model, people, 5).error_modulo_pi.mean() for model in (estimator, PhaseEstimator(4))]
    assert errors[0] < 0.7 * errors[1]  # from 0.15 to 0.5 of it, by the seed
    reconstructor = train(
        lab, replace(SMOKE.small.reconstruction, schedule=Schedule(200, 3e-2, True), subjects=8), people, estimator
    ).model
    errors = [reconstruction_errors(model, people, 1).error.mean() for model in (reconstructor, PAGCR(8, 4))]
    assert errors[0] < errors[1] / 3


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


def test_only_real_datasets_are_pre_trained_on_ou_mvlp(people):
    sets = {name: replace(people, name=name) for name in ("synthetic-large", "synthetic-small", "ou-mvlp", "casia-b")}
    assert pretraining_set(sets, sets["casia-b"]).name == "ou-mvlp"
    assert pretraining_set(sets, sets["synthetic-small"]).name == "synthetic-large"


def test_the_forecast_counts_every_training(stages, monkeypatch):
    assert forecast(SMOKE, [], CPU, stages).startswith("Training from nothing will take about")
    # On the large set 5, and 12 more for the ablations. On each of three small sets 6, and 7 for ITCNet.
    monkeypatch.setattr("glimpse.cli.forecast.seconds_to_train", lambda *_: 1800)
    assert "about 28.0 hours" in forecast(SMOKE, ["casia-b"], CPU, stages)
