"""Newly trained networks, on people whom they have not seen."""

from functools import partial

import numpy as np
import pytest

from glimpse import gait
from glimpse.gait import models
from glimpse.gait.datasets.synthetic import large
from glimpse.gait.evaluation import labelled_frames, phase_errors
from glimpse.report import rank1_gain
from glimpse.training import one_cycle
from glimpse.workspace import Workspace


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return Workspace("quick", runs=tmp_path_factory.mktemp("learning"), device="cpu")


@pytest.fixture(scope="module")
def many(lab):
    return gait.load(lab, large(train=80, test=40))


@pytest.fixture(scope="module")
def estimator(lab, many):
    return gait.train(lab, "phase", many, schedule=one_cycle(500, 4e-3), subjects=16)


def test_the_phase_estimator_learns(many, estimator):
    error = phase_errors(estimator.model, many, 5).error_modulo_pi.mean()
    assert error < (2 - 4 / np.pi) / 3  # a third of what guessing gets


def test_the_reconstructor_draws_the_person_whom_it_is_shown(lab, many, estimator):
    changes = {"network": partial(models.PAGCR, width=8), "schedule": one_cycle(400, 1e-2), "subjects": 16}
    model = gait.train(lab, "reconstruction", many, estimator, **changes).model
    shown = labelled_frames(many, 1)
    drawn, truth = model.reconstruct(many.frames[shown.row]), many.cycles[shown.walk] / 255
    own, strangers = (np.square(cycles - truth).mean() for cycles in (drawn, np.roll(drawn, 2, axis=0)))
    assert own < truth.var(axis=0).mean()  # the least that a decoder could get if it ignored its input
    assert own < 0.85 * strangers


def test_a_new_recogniser_beats_direct_matching_and_its_untrained_self(lab, many):
    network = partial(models.StripNet, channels=8, strip_features=16)
    model = gait.train(lab, "stripnet", many, network=network, schedule=one_cycle(150, 6e-3)).model
    scores = gait.evaluate(lab, model, many)
    for rival in (models.direct_matching, network()):
        assert rank1_gain(scores, gait.evaluate(lab, rival, many)).low > 10
