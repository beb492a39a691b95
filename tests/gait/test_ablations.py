from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from glimpse.cache.fingerprint import fingerprint
from glimpse.gait.datasets.synthetic import lookalikes
from glimpse.gait.diagnostics import PhaseProbe, hits_by_phase
from glimpse.gait.evaluation import phase_errors
from glimpse.gait.experiment import train
from glimpse.gait.models.pagcr import PhaseEstimator, phase_vector
from glimpse.gait.profiles import ablations
from glimpse.gait.recipes import PhaseRecipe
from glimpse.gait.recipes.settings import as_data
from glimpse.gait.training import Training


def operations(training):
    """The arithmetic of a step's convolutions and products. Nothing is computed."""
    steps = 8 if getattr(training.recipe, "frame_step", 5) != 5 else 1  # at every twelfth, it has two frames or three
    task = training.recipe.task(training.untrained().to("meta"), training.data, None)
    with FlopCounterMode(display=False) as counter:
        for step in range(steps):
            task.step(np.random.default_rng(step))["loss"].backward()
    return counter.get_total_flops() / steps


def test_every_variant_gets_the_same_arithmetic(people):
    many = replace(people, walks=people.walks.assign(subject=people.walks.index, role="train"))  # to fill a batch
    quick, standard = (ablations(profile, many) for profile in ("quick", "standard"))
    costs = {"quick": dict.fromkeys(quick, 0), "standard": dict.fromkeys(standard, 0)}
    for name in standard:
        for brief, long in zip(quick[name].chain(), standard[name].chain(), strict=True):
            assert as_data(replace(brief.recipe, schedule=long.recipe.schedule)) == as_data(long.recipe)
            each = 0 if isinstance(long.recipe, PhaseRecipe) else operations(long)
            costs["quick"][name] += each * brief.recipe.schedule.steps
            costs["standard"][name] += each * long.recipe.schedule.steps
    for cost in costs.values():
        assert cost == pytest.approx(dict.fromkeys(cost, cost["proposed"]), rel=0.04)


def test_operations_are_counted_as_by_hand(people, smoke):
    recipe = replace(smoke["phase"].recipe, subjects=2, samples=2, network=partial(PhaseEstimator, 1))
    first, others = 16 * 32**2, 16 * (2 * 16**2 + 8 * 8**2 + 32 * 4**2) + 128 * 100 + 100 * 2
    per_sample = 2 * (2 * first + 3 * others)  # forwards, and two gradients; the image needs none
    assert operations(Training(recipe, people)) == per_sample * 4


def test_the_paper_profile_keeps_the_papers_steps(people):
    assert {training.recipe.schedule.steps for training in ablations("paper", people).values()} == {250_000}


def test_separate_training_leaves_the_reconstructor_as_it_was(lab, smoke):
    start, trained = train(lab, smoke["separate"].start).model, train(lab, smoke["separate"])
    assert fingerprint(dict(trained.model.reconstructor.state_dict())) == fingerprint(dict(start.state_dict()))


@pytest.mark.parametrize("shared", ["body", "gait"])
def test_lookalikes_share_one_thing_and_not_the_other(shared):
    people = [lookalikes(shared, 4).film(index)[0].person for index in range(4)]
    bodies, gaits = {it.body.vertices.tobytes() for it in people}, {it.gait.toe_out for it in people}
    assert (len(bodies), len(gaits)) == ((1, 4) if shared == "body" else (4, 1))


def lookup(people, values):
    """A perfect feature: each frame's own row of `values`."""
    known = {frame.tobytes(): value for frame, value in zip(people.frames, values, strict=True)}
    return lambda frames: np.array([known[frame.tobytes()] for frame in frames], np.float32)


def test_the_phase_map_has_gallery_phases_down_and_probe_phases_across(people):
    owners, roles = (np.repeat(people.walks[column].to_numpy(), 30) for column in ("subject", "role"))
    blind = (roles == "probe") & (np.cos(people.phases) < -0.5)
    features = np.where(blind, np.nan, owners.astype(float))[:, None]
    assert hits_by_phase(lookup(people, features), people, np.array([0, np.pi])).mean(axis=0).tolist() == [[1, 0]] * 2


@pytest.mark.parametrize(("strength", "error", "share"), [(0, 2, 0), (1, 0, 1 / 3), (0.01, 0, 0)])
def test_a_probe_reads_even_a_faint_phase_and_says_how_faint(people, strength, error, share):
    noise = np.random.default_rng(0).standard_normal((len(people.frames), 2))
    feature = lookup(people, np.c_[strength * phase_vector(torch.from_numpy(people.phases)), noise])

    def features(images):
        return torch.from_numpy(feature((255 * images).round().byte().numpy()))

    probe = PhaseProbe(PhaseEstimator(1), features, people)
    assert phase_errors(probe, people, 20).error.mean() == pytest.approx(error, abs=0.2 * error + 0.01)
    assert probe.share == pytest.approx(share, abs=0.04)
