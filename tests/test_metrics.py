import itertools

import numpy as np
import pytest
from sklearn.metrics import roc_curve

from glimpse.errors import GlimpseError
from glimpse.metrics import Estimate, equal_error_rate, hits_by_rank, mean_over_subjects, roc, score
from glimpse.report.findings import Finding, rank1_gain

PEOPLE = np.arange(4)


def test_a_case_worked_by_hand():
    distances = np.array([[1.0, 5, 6, 7], [2, 3, 8, 9], [10, 11, 4, 12], [13, 14, 15, 16]])
    scores = score([distances], PEOPLE, PEOPLE)
    assert scores.cmc[0].tolist() == [50, 75, 75, 100]
    assert scores.eer.value == pytest.approx(25)  # at a threshold of 6: 1 of 4 refused, 3 of 12 accepted


@pytest.mark.parametrize("seed", range(10))
def test_ties_count_as_the_average_over_every_order_of_the_gallery(seed):
    rng = np.random.default_rng(seed)
    distances, genuine = rng.integers(3, size=5).astype(float), rng.permutation(np.arange(5) < 1 + seed % 2)
    orders = [np.array(order) for order in itertools.permutations(range(5))]
    hits = [np.maximum.accumulate(genuine[order][distances[order].argsort(kind="stable")]) for order in orders]
    assert hits_by_rank(distances[None], genuine[None], 5)[0] == pytest.approx(np.mean(hits, axis=0))


def test_a_method_that_says_the_same_of_everyone_is_at_chance():
    scores = score([np.zeros((4, 4))], PEOPLE, PEOPLE)
    assert (scores.rank1.value, scores.eer.value) == pytest.approx((25, 50))


@pytest.mark.parametrize("seed", range(10))
def test_eer_agrees_with_scikit_learn_under_ties(seed):
    rng = np.random.default_rng(seed)
    genuine, imposter = rng.normal(0, 2, 30).round(), rng.normal(3, 2, 200).round()
    far, gar, _ = roc_curve(np.arange(230) < 30, -np.r_[genuine, imposter])
    assert equal_error_rate(*roc(genuine, imposter)) == pytest.approx(np.interp(1, far + gar, far))


@pytest.mark.parametrize("missing", [np.nan, np.inf])
def test_a_probe_that_cannot_be_scored_is_a_miss(missing):
    distances = 1 - np.eye(4)
    distances[0] = missing
    scores = score([distances], PEOPLE, PEOPLE)
    assert scores.cmc[0].tolist() == [75] * 4
    assert scores.eer.value == pytest.approx(25)


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    rng = np.random.default_rng(0)
    subjects = np.arange(40).repeat(5)
    found = [mean_over_subjects(rng.normal(size=40).repeat(5), subjects) for _ in range(200)]
    assert 0.88 < np.mean([it.low < 0 < it.high for it in found]) < 0.99


def test_comparisons_are_paired():
    people = np.arange(30)
    draws = np.random.default_rng(0).random((3, 30, 30)) - 0.3 * np.eye(30)
    once, again = score(draws, people, people), score(2 * draws, people, people)
    assert once.rank1.low < once.rank1.value < once.rank1.high
    assert rank1_gain(once, again) == Estimate(0, 0, 0)


@pytest.mark.parametrize(("low", "high", "verdict"), [(1, 2, "holds"), (-2, -1, "fails"), (0, 1, "too close to call")])
def test_verdicts(low, high, verdict):
    assert Finding("", "", "", Estimate((low + high) / 2, low, high)).verdict == verdict


def test_one_person_cannot_be_scored():
    with pytest.raises(GlimpseError, match="two people"):
        score([np.zeros((1, 1))], PEOPLE[:1], PEOPLE[:1])
