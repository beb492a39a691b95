import itertools
import weakref
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.signal import find_peaks

from glimpse.gait.silhouettes import screening
from glimpse.gait.silhouettes.crossings import find_crossings, turns
from glimpse.gait.silhouettes.normalising import normalise
from glimpse.gait.silhouettes.segmentation import footage
from glimpse.gait.silhouettes.segmentation.background import _median
from glimpse.gait.silhouettes.segmentation.camera import with_poses
from glimpse.synthetic.videos import crossing, filmed


@pytest.fixture(scope="module")
def across(walks):
    return crossing(walks[0])


def screen(masks):
    """The good crossings of some masks, as if a video had given them, and the chief cause of what was dropped."""
    skipped = []
    crossings = find_crossings((("", mask.copy) for mask in masks), skipped)
    return list(screening.screened(crossings, 25, skipped, filmed=True)), screening.chief_cause(skipped)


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
    (kept,), _ = screen(hidden)
    assert len(kept) > 50
    assert (hidden[kept.times].sum(axis=(1, 2)) / across[kept.times].sum(axis=(1, 2))).min() > 0.6


def test_a_treadmill_is_a_walk_though_it_goes_nowhere(walks):
    on_the_spot = replace(walks[0], room=replace(walks[0].room, scene=replace(walks[0].scene, treadmill=True)))
    assert [len(it) for it in screen(on_the_spot.masks(exact=True))[0]] == [60]


def test_what_is_not_one_whole_walker_from_the_side_is_named(walks, across):
    box = np.zeros((40, 240, 384), np.uint8)
    for time, frame in enumerate(box):
        frame[100:160, 10 + 5 * time : 150 + 5 * time] = 255
    facing = [normalise(mask) for mask in replace(walks[0], veer=np.pi / 2).masks(exact=True)]
    cases = [
        (across[:-25] | across[25:], screening.TWO),
        (across[:-9] | across[9:], screening.TWO),
        (replace(walks[0], veer=-1.3).masks(exact=True), screening.FRONTAL),
        (np.pad(facing, ((0, 0), (9, 9), (9, 9))), screening.NO_STRIDE),
        (across[:, :135], screening.CUT_OFF),
        (box, screening.NO_WALKER),
        (across[60:65], screening.BRIEF),
    ]
    assert [screen(masks) for masks, _ in cases] == [([], cause) for _, cause in cases]
