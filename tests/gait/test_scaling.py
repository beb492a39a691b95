from dataclasses import replace

import pytest

from glimpse import gait
from glimpse.gait import profiles, shipped
from glimpse.gait.scaling import _recorded, operations


def test_a_shorter_training_has_a_share_of_both_stages_and_the_same_phase_estimator(people):
    whole = profiles.ablations("standard", people)["proposed"]
    steps = [[link.recipe.schedule.steps for link in it.chain()] for it in (whole, gait.scaled(whole, 0.25))]
    assert steps[1] == [steps[0][0], steps[0][1] / 4, steps[0][2] / 4]
    assert operations(gait.scaled(whole, 0.25), people) == pytest.approx(operations(whole, people) / 4)


def test_each_point_of_a_curve_is_the_score_of_a_training_of_its_own(lab, smoke, people):
    curve = gait.scaling_of(lab, smoke["direct"], people)
    assert curve.share.tolist() == [0.25, 0.5, 1]
    for share, rank1 in zip(curve.share, curve.rank1, strict=True):
        trained = gait.train(lab, gait.scaled(smoke["direct"], share))
        assert len(trained.history) == share * smoke["direct"].recipe.schedule.steps
        assert rank1 == gait.evaluate(lab, trained.model, people).rank1.value


def test_recorded_scores_stand_in_only_for_the_people_who_were_tested(lab, people):
    tested = profiles.populations("standard")[0]
    trained = gait.train(lab, profiles.ablations("standard", tested)["gaitset-1"])
    same = replace(people)
    object.__setattr__(same, "origin", tested)
    assert _recorded(trained, same) == shipped.index()["large-gaitset-1"]["shorter"]
    assert _recorded(trained, people) is None
