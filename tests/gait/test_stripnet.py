from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
import torch

from glimpse.cache.fingerprint import fingerprint
from glimpse.errors import GlimpseError
from glimpse.gait.adaptation import whitening
from glimpse.gait.contrastive import contrastive_loss
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.sampling import Sampler
from glimpse.gait.datasets.synthetic import ROOMMATES, crowd
from glimpse.gait.experiment import train
from glimpse.gait.models.stripnet import StripNet
from glimpse.gait.profiles import SMOKE
from glimpse.gait.trainings import fine_tuned
from glimpse.training.schedule import Schedule

SUBJECTS = torch.arange(4).repeat_interleave(3)


@pytest.mark.parametrize("seed", range(3))
def test_the_contrastive_loss_is_the_obvious_loop_at_any_scale(seed):
    points = torch.randn(12, 5, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)
    distances = torch.cdist(points, points) ** 2
    odds = (-distances / distances.mean() / 0.2).exp()
    terms = [
        -(odds[a, b] / (odds[a, b] + odds[a, SUBJECTS[a] != SUBJECTS].sum())).log()
        for a, b in permutations(range(12), 2)
        if SUBJECTS[a] == SUBJECTS[b]
    ]
    for moved in (points, 100 * points + 7):
        assert contrastive_loss(moved, SUBJECTS, 0.2).item() == pytest.approx(np.mean(terms))


def test_frames_and_sets_have_features_of_length_one(people):
    model, frames = StripNet(8, 4).eval(), people.frames[:70]
    features = model.embed(frames)
    assert np.linalg.norm(features, axis=1) == pytest.approx(1, abs=1e-5)
    mean = features.mean(axis=0)
    assert model.embed_set(frames) == pytest.approx(mean / np.linalg.norm(mean), abs=1e-5)


@pytest.mark.parametrize("step_back", [0, 1])
def test_fine_tuning_steps_back_towards_its_start_and_leaves_that_alone(lab, people, step_back):
    recipe = replace(SMOKE.strip_fine_tune, schedule=Schedule(1, 1e-2), step_back=step_back, whitening_samples=100)
    start = StripNet(recipe.channels, recipe.strip_features)
    before = fingerprint(start.state_dict())
    tuned = train(lab, recipe, people, start, people).model
    assert torch.allclose(tuned.strip_maps, start.strip_maps, atol=1e-5) == step_back
    assert not torch.allclose(tuned.whitening.weight, torch.eye(len(tuned.whitening.weight)))
    assert fingerprint(start.state_dict()) == before
    with pytest.raises(GlimpseError, match="widths"):
        train(lab, recipe, people, StripNet(16, 4), people)


def test_whitening_evens_out_each_persons_scatter_and_ignores_the_differences_between_people():
    torch.manual_seed(0)
    features = torch.randn(20, 200, 3) @ torch.randn(3, 3) + 50 * torch.randn(20, 1, 3)
    whitened = torch.nn.functional.linear(features, *whitening(features, shrinkage=0))
    residuals = (whitened - whitened.mean(dim=1, keepdim=True)).flatten(0, 1)
    assert torch.allclose(residuals.T.cov(), torch.eye(3), atol=0.01)
    assert whitened.mean(dim=(0, 1)).abs().max() < 0.01


def test_a_crowd_is_filmed_and_drawn_room_by_room(stages):
    people = crowd(3 * ROOMMATES)
    distances = [{walk.room.distance for walk in people.film(index)} for index in (0, ROOMMATES - 1, ROOMMATES)]
    assert distances[0] == distances[1] != distances[2]
    sampler = Sampler(prepare(people, stages))
    for seed in range(5):
        subjects = np.unique(sampler.draw(np.random.default_rng(seed), ROOMMATES + 4, 2).subjects)
        assert sorted(np.bincount(subjects // ROOMMATES, minlength=3)) == [0, 4, ROOMMATES]


@pytest.mark.parametrize(("source", "rehearsed"), [("synthetic-large", "synthetic-crowd"), ("ou-mvlp", "ou-mvlp")])
def test_a_profiles_crowd_takes_the_place_of_synthetic_people_only(lab, people, source, rehearsed):
    lab.profile = replace(lab.profile, gait=replace(SMOKE, crowd=crowd(4)))
    start, data = fine_tuned(lab, people, replace(people, name=source), SMOKE.strip_fine_tune).training.inputs
    assert start.data.name == data.name == rehearsed
