import runpy

import numpy as np
import pytest

from glimpse.files.places import CHECKOUT
from glimpse.gait import load_pretrained
from glimpse.workspace import Workspace

TOOL = runpy.run_path(str(CHECKOUT / "tools/development.py"))


@pytest.mark.parametrize("seed", range(3))
def test_the_measure_is_what_many_random_galleries_would_give(seed):
    rng = np.random.default_rng(seed)
    walks = np.repeat(np.arange(24), rng.integers(5, 15, 24))
    subjects = walks // 2
    features = (rng.normal(size=(12, 6))[subjects] + 0.5 * rng.normal(size=(len(walks), 6))).astype(np.float32)
    distances = np.linalg.norm(features[:, None] - features, axis=2)
    hits = []
    for row, subject, walk in zip(distances, subjects, walks, strict=True):
        genuine = rng.choice(row[(subjects == subject) & (walks != walk)], 200)
        hits.append(np.mean(genuine < rng.choice(row[subjects != subject], (200, 99)).min(axis=1)))
    assert 0.2 < np.mean(hits) < 0.9
    assert TOOL["rank1_of_each"](features, subjects, walks).mean() == pytest.approx(100 * np.mean(hits), abs=0.5)


def test_a_model_that_ties_everyone_scores_nothing():
    assert TOOL["rank1_of_each"](np.ones((8, 2), np.float32), np.arange(8) // 4, np.arange(8) // 2).tolist() == [0] * 8


def test_each_subject_is_scored_in_one_fold_and_trained_on_in_the_other(people):
    folds = TOOL["halves"](people, 0)
    scored = [set(TOOL["measured"](load_pretrained(), fold).subject) for fold in folds]
    assert scored == [set(fold.with_cycles("train").subject) for fold in folds[::-1]]
    assert (len(scored[0] | scored[1]), scored[0] & scored[1]) == (18, set())


def test_no_test_subject_of_casia_b_is_read(tmp_path, masks, write_frames):
    for subject in ("001", "005", "024", "025", "124"):
        write_frames(tmp_path / f"data/{subject}/nm-01/090", masks[:2])
    lab = Workspace(data=tmp_path / "data", runs=tmp_path / "runs")
    assert TOOL["casia_b"](lab).walks.subject.tolist() == ["001", "024"]
