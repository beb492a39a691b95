import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from glimpse.gait.experiment import train
from glimpse.gait.low_frame_rate.eigenspace import PHASES, Eigenspace
from glimpse.gait.low_frame_rate.matching import aligned, cycle_distances
from glimpse.gait.low_frame_rate.means import mean_images, no_tsr
from glimpse.gait.low_frame_rate.morphing import morph, morphed_cycles, signed_distance
from glimpse.gait.low_frame_rate.tsr import TSR, best_phases, spline_weights
from glimpse.gait.low_frame_rate.unified_tsr import UnifiedTSR
from glimpse.gait.protocols import Clips, several_frames
from glimpse.training import one_cycle


@pytest.fixture(scope="module")
def space(treadmill):
    return Eigenspace.of(treadmill)


@pytest.fixture(scope="module")
def truth(treadmill):
    return treadmill.cycles[treadmill.with_cycles("gallery", "probe").index]


def filmed(truth, frames):
    """These frames of each known cycle, which repeats every second."""
    return Clips(truth[:, np.array(frames) % 25], np.tile(frames, (len(truth), 1)) / 25)


def error(cycles, truth):
    return np.mean([(aligned(made, true) - true) ** 2 for made, true in zip(cycles, truth / 255, strict=True)])


def error_of_the_mean(clips, truth):
    return np.mean((mean_images(clips)[:, None] - truth / 255) ** 2)


def test_no_tsr_is_the_distance_between_means_which_approach_the_energy_image(truth):
    a, b = filmed(truth[:2], [0, 4, 8]), filmed(truth[2:5], [1, 2])
    expected = [[np.linalg.norm(x.mean(0) - y.mean(0)) / 255 for y in b.silhouettes] for x in a.silhouettes]
    assert np.allclose(no_tsr(a, b), expected, rtol=1e-4)
    assert error_of_the_mean(filmed(truth, range(0, 25, 5)), truth) < 0.7 * error_of_the_mean(filmed(truth, [0]), truth)


def test_morph_recovers_a_cycle_from_frames_that_go_round_it_in_order(truth):
    clips = filmed(truth, [0, 3, 6, 9, 12, 16, 19, 22])
    assert error(morphed_cycles(clips), truth) < 0.7 * error_of_the_mean(clips, truth)


def test_morph_is_a_spline_through_principal_components(truth):
    clips = filmed(truth[:1], range(0, 25, 5))
    maps = np.array([signed_distance(frame).ravel() for frame in clips.silhouettes[0]], float)
    left, sizes, axes = np.linalg.svd(maps - maps.mean(axis=0), full_matrices=False)
    spline = CubicSpline(np.linspace(0, 1, 6), (left * sizes)[[0, 1, 2, 3, 4, 0]], bc_type="periodic")
    expected = spline(np.arange(25) / 25) @ axes + maps.mean(axis=0) > 0
    assert np.mean(morphed_cycles(clips).reshape(25, -1) != expected) < 1e-4


def test_tsr_recovers_a_cycle_from_frames_of_different_cycles_which_morph_cannot(truth, space):
    clips = filmed(truth, 5 + 41 * np.arange(8))
    recovered = error(space.images(TSR(space).cycles(clips)), truth)
    assert recovered < 0.75 * error_of_the_mean(clips, truth)
    assert recovered < 0.75 * error(morphed_cycles(clips), truth)


def test_unified_tsr_recovers_a_cycle_from_one_pose_which_tsr_cannot(truth, space):
    clips = filmed(truth, 5 + 25 * np.arange(6))
    plain, unified = (error(space.images(kind(space).cycles(clips)), truth) for kind in (TSR, UnifiedTSR))
    assert unified < 0.5 * min(plain, error_of_the_mean(clips, truth))


def test_itcnet_recovers_the_energy_image_from_one_frame(lab, people, smoke):
    links = tuple(replace(it, recipe=replace(it.recipe, schedule=one_cycle(10, 1e-2))) for it in smoke["itcnet"].start)
    model = train(lab, smoke["itcnet"], start=links, schedule=one_cycle(150, 1e-2)).model
    walks = people.with_cycles("gallery", "probe").index.to_numpy()
    clips, truth = several_frames(1)(people, walks, "any-frame", 0), people.cycles[walks].mean(axis=1) / 255
    drawn = model.embed_sets(clips.silhouettes).reshape(truth.shape)
    assert len(model.steps) == 6
    assert np.mean((drawn - truth) ** 2) < 0.5 * np.mean((mean_images(clips) - truth) ** 2)


@pytest.mark.parametrize("count", [1, 2, 6])
def test_each_method_puts_a_clip_nearest_to_itself_and_scores_a_blank_one(truth, space, count):
    clips = filmed(np.r_[truth[:4], 0 * truth[:1]], 7 * np.arange(count))
    for method in (no_tsr, morph, TSR(space), UnifiedTSR(space)):
        distances = method(clips, clips)
        assert np.isfinite(distances).all()
        assert distances.argmin(axis=1).tolist() == list(range(5))


@pytest.mark.parametrize("seed", range(3))
def test_cycle_distances_agree_with_trying_every_shift(seed):
    a, b = np.split(np.random.default_rng(seed).random((7, 24 + seed, 3, 2)), [3])
    shifts = range(a.shape[1])
    expected = [[min(np.linalg.norm(np.roll(x, shift, axis=0) - y) for shift in shifts) for y in b] for x in a]
    assert np.allclose(cycle_distances(a, b) * len(shifts) ** 0.5, expected, rtol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_dynamic_programming_finds_the_best_of_all_phases(seed):
    rng = np.random.default_rng(seed)
    misfit, advances = rng.random((1, 3, PHASES)), 2 * rng.random((1, 2))
    paths = np.array(list(itertools.product(range(PHASES), repeat=3)))
    slips = (np.diff(paths) / PHASES - advances + 0.5) % 1 - 0.5
    energies = misfit[0, range(3), paths].sum(axis=1) + 20 * np.square(slips).sum(axis=1)
    assert best_phases(misfit, advances, 20)[0].tolist() == paths[energies.argmin()].tolist()


@pytest.mark.parametrize(("smoothness", "pull"), [(1e-4, 0), (1e-3, 0), (1e-4, 3)])
def test_a_wave_seen_at_every_phase_shrinks_as_the_energy_says(smoothness, pull):
    wave = np.cos(4 * np.pi * np.arange(PHASES) / PHASES)
    fitted = spline_weights(np.arange(PHASES)[None], smoothness, pull)[0] @ wave
    assert fitted == pytest.approx(wave * PHASES / (PHASES + smoothness * (4 * np.pi) ** 4 + pull), abs=0.01)
