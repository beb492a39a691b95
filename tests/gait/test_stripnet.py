from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
import torch

from glimpse.cache.fingerprint import fingerprint
from glimpse.gait import FineTuningRecipe, profiles
from glimpse.gait.datasets.dataset import Described
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.reshaping import reshaped
from glimpse.gait.datasets.sampling import Sampler
from glimpse.gait.datasets.synthetic import crowd, large, small
from glimpse.gait.experiment import train
from glimpse.gait.losses import contrastive_loss
from glimpse.gait.models import StripNet, whitening
from glimpse.training.schedule import Schedule

ROOMMATES = crowd(0).roommates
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
def test_fine_tuning_steps_back_towards_its_start_and_leaves_that_alone(lab, smoke, step_back):
    start = StripNet(8, 4)
    before = fingerprint(start.state_dict())
    changes = {"schedule": Schedule(1, 1e-2), "step_back": step_back, "whitening_samples": 100}
    tuned = train(lab, smoke["stripnet-fine-tune"], start=start, **changes).model
    assert torch.allclose(tuned.network.strip_maps, start.strip_maps, atol=1e-5) == step_back
    assert not torch.allclose(tuned.whitening.weight, torch.eye(len(tuned.whitening.weight)))
    assert fingerprint(start.state_dict()) == before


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


@pytest.mark.parametrize(
    ("source", "taken"), [(large(2, 2), "synthetic-crowd"), (Described("ou-mvlp", is_large=True), "ou-mvlp")]
)
def test_a_profiles_crowd_takes_the_place_of_the_large_synthetic_set_alone(source, taken):
    table = profiles.table("standard", small(2, 2), pretraining=source)
    for tuning in (table["fine-tune"], table["stripnet-fine-tune"]):
        assert tuning.start.data.name == tuning.rehearsed.name == taken
    assert table["stripnet"].data.name == "synthetic-small"


@pytest.mark.parametrize("seed", range(3))
def test_a_reshaped_subject_is_someone_new_who_is_the_same_in_every_frame(people, seed):
    rng = np.random.default_rng(seed)
    batch = Sampler(people).draw(rng, 4, 2)
    one_frame = replace(batch, silhouettes=batch.silhouettes[:1].repeat(8, axis=0))
    frames = reshaped(one_frame, rng).silhouettes[:, 0]
    widths = frames.sum(axis=2) / 255
    distances = np.abs(widths[:, None] - widths).mean(axis=2)
    is_same = batch.subjects[:, None] == batch.subjects
    assert distances[is_same].max() < distances[~is_same].min()
    assert frames[:, [0, -1]].any(axis=2).all()
    assert np.abs(frames / 255 - one_frame.silhouettes[:, 0] / 255).mean() < 0.05


def test_a_reshaped_subjects_cycle_is_reshaped_with_them(people):
    rng = np.random.default_rng(0)
    batch = Sampler(people).draw(rng, 6, 2)
    batch = replace(batch, cycles=batch.silhouettes)
    new = reshaped(batch, rng)
    widths = [frames.sum(axis=-1) / 255 for frames in (new.cycles, new.silhouettes, batch.cycles)]
    assert np.abs(widths[0] - widths[1]).mean() < np.abs(widths[0] - widths[2]).mean() / 2


def test_a_batch_has_as_many_reshaped_subjects_as_are_asked_for_however_few_people_there_are(people):
    recipe = FineTuningRecipe(subjects=3, rehearsed_subjects=0, reshaped_subjects=25)
    batch = recipe.batches(people, None)(np.random.default_rng(0))
    assert np.unique(batch.subjects, return_counts=True)[1].tolist() == [2] * 28
    is_real = [(people.frames == frame).all(axis=(1, 2)).any() for frame in batch.silhouettes[:8, 0]]
    assert is_real == [True] * 6 + [False] * 2
