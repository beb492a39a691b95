import numpy as np
import pytest

from glimpse.gait.datasets.synthetic import large, silhouettes_at, small, treadmill
from glimpse.synthetic.defects import Segmenter
from glimpse.synthetic.motion import pose
from glimpse.synthetic.raster import EMPTY, paint_mesh


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_a_pixel_takes_the_tone_of_the_nearest_triangle_over_its_centre(order):
    far = [[-0.5, -0.5, 3.0], [-0.5, 3.0, -0.5], [9, 9, 9]]
    near = [[-0.5, -0.5, 1.0], [-0.5, 1.0, -0.5], [2, 2, 2]]
    triangles, tones = np.array([[0, 1, 2], [3, 4, 5]], np.int32), np.array([1, 2], np.float32)
    canvas = paint_mesh(np.hstack([far, near]), triangles[order], tones[order], (3, 4))
    assert np.where(canvas == EMPTY, 0, canvas).tolist() == [[2, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]]


def test_a_mask_loses_what_matches_the_wall():
    tones = np.full((100, 40), EMPTY, np.float32)
    tones[10:90, 10:30], tones[20:40, 10:30] = 0.1, 0.8
    segmenter = Segmenter(contrast=0.15, roughness=0, threshold=0.4, shadow=0, holes=0, brush=1)
    pale, grey = (segmenter.mask(tones, np.full_like(tones, wall), np.random.default_rng(0)) for wall in (0.8, 0.45))
    assert pale[45:88, 12:28].all() and not pale[22:38].any()
    assert grey[12:88, 12:28].all() and not grey[:, :8].any()


@pytest.mark.parametrize("index", range(8))
def test_a_walker_stands_on_the_floor_and_is_never_cut_by_the_window(index):
    walk = large(0, 8).film(index)[0]
    heights = pose(walk.person.body, walk.person.gait, np.linspace(0, 7, 20))[:, 2]
    assert not heights.min(axis=1).any()
    masks, _ = walk.windows(np.arange(0, 30, 3), exact=True)
    assert not masks[:, [0, -1]].any() and not masks[:, :, [0, -1]].any()


def test_a_seed_fixes_a_person_whatever_the_size_of_the_population():
    times = np.arange(3)
    first, again, other = (
        silhouettes_at(p.film(i)[0], times) for p, i in [(large(1, 2), 0), (large(9, 2), 0), (large(1, 2), 1)]
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_no_one_is_in_two_populations():
    bodies = {make(1, 1).film(0)[0].person.body.vertices.tobytes() for make in (large, small, treadmill)}
    assert len(bodies) == 3


def test_a_walk_repeats_at_its_stated_period():
    walk = treadmill(0, 1).film(0)[0]
    lags = np.array([0.85, 0.925, 1, 1.075, 1.15])
    start, *later = (silhouettes_at(walk, np.arange(0, 60, 10) + walk.period * lag, exact=True) for lag in (0, *lags))
    assert lags[np.argmin([np.abs(start / 255 - frames / 255).mean() for frames in later])] == 1


def test_people_walk_at_a_human_cadence():
    cadences = [120 * 25 / large(0, 60).film(index)[0].period for index in range(60)]
    assert np.mean(cadences) == pytest.approx(119, abs=4)
    assert 4 < np.std(cadences) < 11
