from dataclasses import replace

import numpy as np
import pytest

from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.synthetic import EVERYWHERE, large, silhouettes_at, small, studio, treadmill, varied_crowd
from glimpse.synthetic.body import body_model, random_body
from glimpse.synthetic.defects import Segmenter, random_learned
from glimpse.synthetic.motion import pose
from glimpse.synthetic.raster import EMPTY, paint_mesh
from glimpse.synthetic.rooms import ADULT, between, random_room
from glimpse.synthetic.trousers import trousered
from glimpse.synthetic.walkers import detailed_person, random_walk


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
@pytest.mark.parametrize("population", [large, studio])
def test_a_walker_stands_on_the_floor_and_is_never_cut_by_the_window(population, index):
    walk = population(0, 8).film(index)[0]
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


def height(person):
    return np.ptp(person.body.vertices[:, 2])


@pytest.mark.parametrize("seed", range(3))
def test_a_child_is_small_and_quick_with_a_large_head_and_the_old_take_short_steps(seed):
    child, adult, old = (detailed_person(years, np.random.default_rng(seed)) for years in (2, 30, 88))
    assert height(child) / height(adult) == pytest.approx(0.51, abs=0.02)
    heads = [np.ptp(it.body.vertices[body_model().share("head") > 0.9, 2]) / height(it) for it in (child, adult)]
    assert heads[0] > 1.3 * heads[1]
    assert child.gait.cycle_seconds < adult.gait.cycle_seconds < old.gait.cycle_seconds
    assert child.gait.stride < old.gait.stride < 0.8 * adult.gait.stride
    assert old.gait.stoop[:3].sum() > adult.gait.stoop[:3].sum() + 10


@pytest.mark.parametrize("seed", range(3))
def test_trousers_hide_the_ankle_and_leave_the_rest_of_the_body_alone(seed):
    rng = np.random.default_rng(seed)
    body = random_body(rng)
    points = trousered(body.vertices, body, 1.0, rng)
    above_the_ankle = body.vertices[:, 2] - body.joints["left foot"][2]

    def metres_across_the_lower_shin(vertices):
        side_view = 200 * np.stack([vertices[:, 0] + 0.5, above_the_ankle, vertices[:, 1]])
        triangles = body_model().triangles
        widths = (paint_mesh(side_view, triangles, np.ones(len(triangles), np.float32), (70, 200)) != EMPTY).sum(axis=1)
        return widths[20] / 200

    assert metres_across_the_lower_shin(points) > 1.5 * metres_across_the_lower_shin(body.vertices)
    elsewhere = (above_the_ankle < 0) | (body_model().share("thigh", "shin", "foot") == 0)
    assert np.array_equal(points[elsewhere], body.vertices[elsewhere])


@pytest.mark.parametrize("stature", [40, 125, 800])
@pytest.mark.parametrize("learned", [0, 1])
def test_a_walker_of_any_size_is_whole_in_the_picture_and_gives_a_like_silhouette(stature, learned):
    def walk(**changes):
        rng = np.random.default_rng(0)
        room = random_room(replace(EVERYWHERE, severity=0, learned=learned, **changes), rng)
        return random_walk(detailed_person(30, rng), room, rng)

    times = np.arange(6.0, 18, 4)
    mine = walk(stature=(stature, stature))
    masks = mine.masks(times=times)
    assert not masks[:, [0, -1]].any() and not masks[:, :, [0, -1]].any()
    assert masks.any(axis=2).sum(axis=1) == pytest.approx(stature * height(mine.person) / ADULT, rel=0.1)
    seen, true = silhouettes_at(mine, times) > 127, silhouettes_at(walk(stature=(300, 300)), times, exact=True) > 127
    assert (seen & true).sum() / (seen | true).sum() > 0.75


def test_a_learned_segmenter_is_not_misled_by_the_wall():
    tones = np.full((100, 40), EMPTY, np.float32)
    tones[10:90, 10:30] = 0.8
    for seed in range(5):
        rng = np.random.default_rng(seed)
        mask = replace(random_learned(rng), holes=0).mask(tones, np.full_like(tones, 0.8), rng)
        assert mask[13:87, 13:27].all() and not mask[:, :8].any() and not mask[92:].any()


def test_a_glossy_floor_joins_only_a_foot_that_is_just_above_it():
    tones = np.full((220, 100), EMPTY, np.float32)
    tones[10:210, 10:30] = tones[100:205, 40:60] = tones[100:170, 70:90] = 0.1
    segmenter = Segmenter(contrast=0, roughness=0, threshold=0.5, shadow=0, holes=0, brush=1, gloss=1)
    masks = np.array([segmenter.mask(tones, np.ones_like(tones), np.random.default_rng(seed)) for seed in range(20)])
    assert 0.2 < (masks[:, 207, 45:55] > 0).mean() < 0.9
    assert not masks[:, 175:, 70:90].any()


def test_walking_the_other_way_shows_the_other_arm_before_a_camera_tipped_the_other_way():
    there, back = (replace(varied_crowd(1), to_and_fro=share).film(0)[1] for share in (0, 1))
    assert not np.array_equal(there.person.gait.limbs, back.person.gait.limbs)
    assert np.array_equal(there.person.gait.limbs[0], back.person.gait.limbs[1])
    assert back.room.roll == -there.room.roll != 0


def test_roommates_move_to_their_second_room_together():
    people = replace(varied_crowd(64), two_rooms=1)
    first, mate, stranger = ([walk.room.distance for walk in people.film(index)] for index in (0, 31, 32))
    assert first == mate and first[0] == first[2] != first[3] != stranger[3]


def test_the_studio_has_one_camera_clean_masks_and_all_ages():
    walks = [studio(0, 40).film(index)[0] for index in range(40)]
    assert all((walk.room.distance, walk.room.camera_height) == pytest.approx((8, 5)) for walk in walks)
    assert np.array_equal(walks[0].masks(times=np.arange(2)), walks[0].masks(exact=True, times=np.arange(2)))
    heights = [height(walk.person) for walk in walks]
    assert min(heights) < 1.2 and max(heights) > 1.8


def test_the_studios_people_are_the_same_however_many_are_rendered(stages):
    few = prepare(replace(studio(5, 1), ready=1), stages)
    trained_on = prepare(studio(2, 7).to_train_on(), stages)
    assert (few.describe(), trained_on.describe()) == (
        "1 training and 1 test subjects",
        "2 training and 0 test subjects",
    )
    assert np.array_equal(few.cycles[2:], trained_on.cycles[:2])
    assert not np.array_equal(few.cycles[0], trained_on.cycles[0])
    stills = prepare(studio(5, 1).stills(2), stages)
    bodies = (people.film(0)[0].person.body.vertices for people in (few.origin, stills.origin))
    assert np.array_equal(*bodies)
    assert len(stills.frames) == 2 * 2 * 3 and stills.with_cycles("gallery", "probe").empty


def test_with_no_variation_a_person_walks_alike_every_time_and_cadence_sets_the_period():
    people = treadmill(0, 1)
    steady = replace(people, scene=replace(people.scene, variation=0, cadence=0.5))
    first, second = steady.film(0)
    assert np.array_equal(first.person.gait.limbs, second.person.gait.limbs)
    assert first.period == second.period == pytest.approx(2 * 60 * first.person.gait.cycle_seconds)


def test_a_number_falls_equally_often_between_any_two_quantiles():
    rng = np.random.default_rng(0)
    counts, _ = np.histogram([between((1, 2, 10, 500), rng) for _ in range(3000)], (1, 2, 10, 500))
    assert counts.sum() == 3000 and counts == pytest.approx(1000, rel=0.1)
