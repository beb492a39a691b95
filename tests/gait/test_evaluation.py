from dataclasses import replace

import numpy as np
import pytest

from glimpse.gait.datasets.layouts import find_sources
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.evaluation import recognition
from glimpse.gait.models import direct_matching
from glimpse.gait.protocols import draw_frames, energy_image, frame_and_phase, one_frame, several_frames, true_cycle
from glimpse.gait.silhouettes.period import autocorrelation


def oracle(dataset):
    owner = {
        frame.tobytes(): walk.subject
        for walk in dataset.walks.itertuples()
        for frame in dataset.frames[dataset.rows(walk.Index)]
        if walk.role != "train"
    }
    return lambda probes, gallery: np.array(
        [[owner[p.tobytes()] != owner[g.tobytes()] for g in gallery] for p in probes]
    )


def test_training_and_test_subjects_are_disjoint(people):
    assert people.walks.groupby("subject").role.agg(tuple).value_counts().to_dict() == {
        ("train", "train"): 12,
        ("gallery", "probe"): 6,
    }


@pytest.mark.parametrize(("setting", "first", "last"), [("any-frame", 0, 29), ("central-cycle", 2, 26)])
def test_draws_reach_exactly_the_settings_frames(people, setting, first, last):
    places = np.array([draw_frames(people, setting, draw) - people.walks.start for draw in range(20)])
    assert set(places.ravel()) == set(range(first, last + 1))


def test_same_place_goes_equally_far_along_walks_of_any_length(people):
    lengths = np.resize([30, 15, 10], len(people.walks))
    uneven = replace(people, walks=people.walks.assign(length=lengths))
    places = np.array([draw_frames(uneven, "same-place", draw) - people.walks.start for draw in range(200)])
    assert np.array_equal(places, places[:, :1] // (30 // lengths))
    assert set(places[:, 0]) == set(range(30))


def test_a_method_that_knows_everyone_is_perfect(people):
    scores = recognition(oracle(people), people, "any-frame", 3)
    assert (scores.rank1.value, scores.eer.value) == pytest.approx((100, 0))


@pytest.mark.parametrize("role", ["probe", "gallery"])
def test_a_walk_with_no_usable_frame_is_a_miss(people, role):
    walks = people.walks.copy()
    walks.loc[walks.index[walks.role == role][0], "length"] = 0
    assert recognition(oracle(people), replace(people, walks=walks), "any-frame", 2).rank1.value == pytest.approx(
        500 / 6
    )


def test_every_protocol_shows_the_same_draw(people):
    asked = people, np.array([3, 0, 7]), "any-frame", 2
    frames, phases = frame_and_phase(*asked)
    assert np.array_equal(one_frame(*asked), frames)
    assert np.array_equal(several_frames(1)(*asked).silhouettes[:, 0], frames)
    assert np.array_equal(phases, people.phases[draw_frames(people, "any-frame", 2)[[3, 0, 7]]])
    assert np.abs(energy_image(*asked)[0] - people.frames[90:120].mean(axis=0)).max() <= 0.5


def test_six_frames_of_a_treadmill_walk_are_a_second_apart(treadmill):
    for draw in range(5):
        assert np.diff(several_frames(6)(treadmill, np.arange(4), "any-frame", draw).seconds) == pytest.approx(1)


def test_more_frames_than_a_walk_has_stay_within_it(people):
    own = {frame.tobytes() for frame in people.frames[people.rows(1)]}
    assert {
        frame.tobytes() for frame in several_frames(64)(people, np.array([1]), "any-frame", 0).silhouettes[0]
    } == own


def test_a_probe_without_ground_truth_is_a_miss_for_a_method_that_needs_it(people):
    walks = people.walks.copy()
    walks.loc[walks.index[walks.role == "probe"][0], "period"] = np.nan
    owner = {people.cycles[walk].tobytes(): subject for walk, subject in walks.subject.items()}

    def method(*sides):
        probes, gallery = (np.array([owner[cycle.tobytes()] for cycle in side.silhouettes]) for side in sides)
        return probes[:, None] != gallery

    scores = recognition(method, replace(people, walks=walks), "any-frame", 2, true_cycle)
    assert scores.rank1.value == pytest.approx(500 / 6)


def test_direct_matching_on_real_casia_b(real_data, stages):
    (source,) = [source for source in find_sources(real_data, stages) if source.name == "casia-b"]
    dataset = prepare(source, stages)
    assert dataset.describe() == "24 training and 100 test subjects"
    # The textbook's search of lags from 20 to 40 has a mean of 24.6, since in a few walks it finds three steps.
    walks = dataset.with_cycles("train", "gallery", "probe")
    lags = np.array([20 + autocorrelation(dataset.frames[dataset.rows(it)], 41)[20:].argmax() for it in walks.index])
    has_two_steps = abs(lags / walks.period - 1) < 0.1
    assert has_two_steps.mean() > 0.94
    assert walks.period[has_two_steps].mean() == pytest.approx(lags[has_two_steps].mean(), abs=0.05)
    scores = recognition(direct_matching, dataset, "any-frame", 10)
    assert (scores.rank1.value, scores.eer.value) == pytest.approx((5, 45), abs=1.5)
    assert recognition(direct_matching, dataset, "any-frame", 1, energy_image).rank1.value == pytest.approx(93, abs=2)
