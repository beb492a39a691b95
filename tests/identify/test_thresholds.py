from dataclasses import replace

import numpy as np
import pytest

from glimpse.errors import GlimpseError
from glimpse.files.extracts import Extract
from glimpse.gait.datasets.synthetic import CORRIDOR, Population
from glimpse.gait.identification import ByGait
from glimpse.identify import threshold_for
from glimpse.identify.gallery import Gallery, Reading

PEOPLE = Population("open set", replace(CORRIDOR, frames=12, fps=7), 0, 60, walks=2, one_room=True, has_cycles=False)


@pytest.fixture(scope="module")
def method():
    return ByGait.load()


@pytest.fixture(scope="module")
def features(method):
    """(people, walks, frames, D)"""
    return np.array([[method.model.embed(walk.frames) for walk in PEOPLE.prepared(n)] for n in range(PEOPLE.test)])


def extract(keys):
    return Extract(keys, np.zeros(0), "", len(keys))


def enrol(method, walks):
    return Gallery(method, {str(person): Reading([extract(keys)], []) for person, keys in enumerate(walks)})


def named(gallery, probes):
    answers = (gallery.rank([extract(keys)])[0] for keys in probes)
    return np.array([int(best.name) if best.accepted else -1 for best in answers])


@pytest.mark.parametrize("size", [1, 5, 30])
def test_few_strangers_get_a_name_by_a_walk_or_by_one_mask(method, features, size):
    gallery = enrol(method, features[:size, 0])
    strangers = features[30:].reshape(-1, *features.shape[2:])
    assert np.mean(named(gallery, strangers) >= 0) <= 0.02
    assert np.mean(named(gallery, np.concatenate(strangers[:, ::2])[:, None]) >= 0) <= 0.02


def test_more_frames_name_more_owners_and_copies_of_one_frame_do_not(method, features):
    gallery = enrol(method, features[:30, 0])
    owners = features[:30, 1]
    shares = [
        np.mean([named(gallery, np.roll(owners, start, axis=1)[:, :count]) == np.arange(30) for start in (0, 4, 8)])
        for count in (1, 2, 4, 12)
    ]
    assert shares == sorted(shares)
    assert shares[-1] >= 0.9
    assert np.array_equal(named(gallery, owners[:, [5] * 9]), named(gallery, owners[:, [5]]))


def test_the_threshold_tightens_with_the_rate_the_gallery_and_the_runners_up(method, features):
    walk = extract(features[0, 0])

    def limit(far=1, size=20, others=0.7):
        return threshold_for(method, np.r_[0.2, [others] * (size - 1)], walk, walk, far)

    assert limit(far=0.1) < limit() < limit(far=10)
    assert limit(size=1000) < limit(size=100) < limit()
    assert limit(others=0.3) < limit()
    with pytest.raises(GlimpseError, match="threshold of its own"):
        threshold_for(ByGait(method.model), np.ones(1), walk, walk, 1)


def test_only_the_nearest_is_named_unless_a_threshold_is_given(method, features):
    gallery = enrol(method, features[[0, 0, 1, 2, 3, 4], [0, 1, 0, 0, 0, 0]])
    probe = [extract(features[0, 0])]
    assert [match.accepted for match in gallery.rank(probe)] == [True] + [False] * 5
    assert all(match.accepted for match in gallery.rank(probe, threshold=9))
