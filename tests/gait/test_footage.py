import itertools
import weakref
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.signal import find_peaks

from glimpse.errors import GlimpseError
from glimpse.gait import read_silhouettes
from glimpse.gait.silhouettes import screening
from glimpse.gait.silhouettes.crossings import find_crossings, turns
from glimpse.gait.silhouettes.masks import AVERAGE
from glimpse.gait.silhouettes.normalising import normalise
from glimpse.gait.silhouettes.segmentation import footage
from glimpse.gait.silhouettes.segmentation.background import _median
from glimpse.gait.silhouettes.segmentation.camera import with_poses
from glimpse.synthetic.videos import crossing, filmed, in_a_lab


@pytest.fixture(scope="module")
def across(walks):
    return crossing(walks[0])


def screen(masks):
    """The good crossings of some masks, and the chief cause of what was dropped."""
    skipped = []
    crossings = find_crossings((("", mask.copy) for mask in masks), skipped)
    return list(screening.screened(crossings, skipped)), screening.chief_cause(skipped)


def cut(frames):
    return read_silhouettes(np.stack(list(frames)), "graph-cut")


def overlap(frames, truth):
    made = np.stack([mask() for mask in list(footage.masks(frames, 25))[::6]]) > 0
    return (made & (truth[::6] > 0)).sum() / (made | (truth[::6] > 0)).sum()


def test_shadows_and_changing_light_stay_out_of_the_masks(across):
    dimming = (cv2.convertScaleAbs(frame, alpha=1 - time / 300) for time, frame in enumerate(filmed(across[20:130])))
    assert overlap(dimming, across[20:130]) > 0.92


def test_a_drifting_camera_is_measured_and_undone(across):
    frames = list(filmed(across[40:100], drift=0.25))
    assert [pose[0, 2] for _, pose in with_poses(frames)] == pytest.approx(0.25 * np.arange(60), abs=1)
    truth = np.stack([np.roll(mask, round(0.25 * time), axis=1) for time, mask in enumerate(across[40:100])])
    assert overlap(frames, truth) > 0.88


def test_a_walker_before_a_blank_wall_is_not_taken_for_the_camera(across):
    frames = np.where(across[40:90, ..., None], 40, np.full(3, 200)).astype(np.uint8)
    assert all(np.array_equal(pose, np.eye(3)) for _, pose in with_poses(frames))


def test_an_endless_video_is_held_a_few_seconds_at_a_time():
    made = []

    def endless():
        while True:
            made.append(weakref.ref(frame := np.zeros((30, 40, 3), np.uint8)))
            yield frame

    assert not any(mask().any() for mask in itertools.islice(footage.masks(endless(), 25), 700))
    assert sum(frame() is not None for frame in made) <= 2 * 25 * footage.SPELL


@pytest.mark.parametrize("count", [1, 2, 7, 15])
def test_the_fast_median_is_the_sorted_middle(count):
    images = np.random.default_rng(count).integers(256, size=(count, 5, 6, 3), dtype=np.uint8)
    assert np.array_equal(_median(list(images)), np.sort(images, axis=0)[count // 2])


def test_each_crossing_is_found_whole_and_facing_left(across):
    (left, right), _ = screen(np.concatenate([across, across[..., ::-1]]))
    assert np.array_equal(left.times, right.times - len(across))
    assert not across[left.times][..., [0, -1]].any()
    assert np.abs(right.frames.astype(int) - [normalise(mask) for mask in across[left.times]]).mean() < 1


def test_someone_who_turns_back_without_leaving_makes_two_crossings(across):
    middle = len(across) // 2
    (left, right), _ = screen(np.concatenate([across[30:middle], across[middle:-30, :, ::-1]]))
    assert np.abs(right.frames[-10:].astype(int) - [normalise(mask) for mask in across[-40:-30]]).mean() < 1
    assert abs(len(left) - (middle - 30)) <= 3


@pytest.mark.parametrize("seed", range(8))
def test_the_turns_of_a_path_are_its_prominent_peaks(seed):
    path = np.random.default_rng(seed).normal(size=300).cumsum()
    assert turns(path, 3) == sorted(peak for side in (-1, 1) for peak in find_peaks(side * path, prominence=3)[0])


def test_frames_behind_a_doorpost_are_dropped_and_the_rest_kept(across):
    hidden = across.copy()
    hidden[..., :70] = hidden[..., -70:] = 0
    (kept,) = footage.crossings((("", frame.copy) for frame in in_a_lab(hidden[::2])), 12.5, [])
    assert len(kept) > 25
    assert (hidden[2 * kept.times].sum(axis=(1, 2)) / across[2 * kept.times].sum(axis=(1, 2))).min() > 0.6


def test_a_treadmill_is_a_walk_though_it_goes_nowhere(walks):
    on_the_spot = replace(walks[0], room=replace(walks[0].room, scene=replace(walks[0].scene, treadmill=True)))
    assert [len(it) for it in screen(on_the_spot.masks(exact=True))[0]] == [60]


def test_what_is_not_one_whole_walker_from_the_side_is_named(walks, across):
    box = np.zeros((40, 240, 384), np.uint8)
    for time, frame in enumerate(box):
        frame[100:160, 10 + 5 * time : 150 + 5 * time] = 255
    facing = [normalise(mask) for mask in replace(walks[0], veer=np.pi / 2).masks(exact=True)]
    cases = [
        (across[45:-70] | across[70:-45], screening.TWO),
        (across[45:-54] | across[54:-45], screening.TWO),
        (replace(walks[0], veer=-1.3).masks(exact=True), screening.FRONTAL),
        (np.pad(facing, ((0, 0), (9, 9), (9, 9))), screening.FRONTAL),
        (facing[:1], screening.FRONTAL),
        (across[[np.argmin([cv2.boundingRect(mask)[2] for mask in across[50:80]]) + 50] * 30], screening.NO_STRIDE),
        ([cv2.line(across[70].copy(), (180, 178), (300, 185), 255, 6)], screening.SHADOWED),
        ([np.mean([normalise(mask) for mask in across[50:100]], axis=0)], AVERAGE),
        (across[:, :135], screening.CUT_OFF),
        (box, screening.NO_WALKER),
    ]
    assert [screen(masks) for masks, _ in cases] == [([], cause) for _, cause in cases]


@pytest.mark.parametrize("shadow", ["wall", "floor", "sun"])
def test_graph_cut_gives_the_true_silhouettes_or_refuses_a_shadow(across, shadow):
    truth = np.mean([normalise(mask) for mask in across[30:-30:3]], axis=0) / 255
    try:
        read = cut(in_a_lab(across[::3], shadow))
    except GlimpseError as error:
        assert "shadow" in str(error)
    else:
        assert np.abs(read.mean(axis=0) / 255 - truth).mean() < 0.02


def test_graph_cut_refuses_a_flicker(across):
    with pytest.raises(GlimpseError, match="long enough"):
        cut(in_a_lab(np.concatenate([0 * across[:8], across[60:65]])))


def test_graph_cut_refuses_what_does_not_cross_the_picture(across, walks):
    on_the_spot = replace(walks[0], room=replace(walks[0].room, scene=replace(walks[0].scene, treadmill=True)))
    slow = walks[0].masks(exact=True, times=np.arange(40) / 8)
    for masks in (on_the_spot.masks(exact=True)[:40], slow, across[70:71]):
        with pytest.raises(GlimpseError, match="learned segmentation can"):
            cut(in_a_lab(masks))
