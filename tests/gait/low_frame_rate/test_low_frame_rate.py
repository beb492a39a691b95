import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from scipy.interpolate import CubicSpline

from glimpse.cache.stages import Stages
from glimpse.gait.datasets import synthetic
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.sampling import Batch
from glimpse.gait.evaluation import recognition
from glimpse.gait.experiment import train
from glimpse.gait.low_frame_rate.eigenspace import PHASES, Eigenspace
from glimpse.gait.low_frame_rate.matching import aligned, energy_distances
from glimpse.gait.low_frame_rate.means import mean_images, no_tsr
from glimpse.gait.low_frame_rate.morphing import morph, morphed_cycles, signed_distance
from glimpse.gait.low_frame_rate.tsr import TSR, best_phases, spline_weights
from glimpse.gait.low_frame_rate.unified_tsr import UnifiedTSR
from glimpse.gait.models import ITCNet
from glimpse.gait.protocols import Clips, several_frames
from glimpse.gait.recipes.itcnet import LINKS, ITCNetRecipe, any_means, next_means
from glimpse.gait.training import Training
from glimpse.training import one_cycle


@pytest.fixture(scope="module")
def space(treadmill):
    return Eigenspace.of(treadmill)


@pytest.fixture(scope="module")
def truth(treadmill):
    return treadmill.cycles[treadmill.with_cycles("gallery", "probe").index]


@pytest.fixture(scope="module")
def strobed(tmp_path_factory):
    """Enough people to rank methods by, on a treadmill that is filmed at two frames a second."""
    people = synthetic.treadmill(train=16, test=24)
    slower = replace(people.scene, frames=12, fps=2)
    return prepare(replace(people, scene=slower), Stages(tmp_path_factory.mktemp("strobed")))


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


def test_from_one_frame_a_second_unified_tsr_beats_the_plain_mean_and_tsr_keeps_up_with_it(strobed):
    space = Eigenspace.of(strobed)
    methods = no_tsr, TSR(space), UnifiedTSR(space)
    mean, plain, unified = (recognition(it, strobed, "any-frame", 2, several_frames(6)) for it in methods)
    assert unified.rank1.value > mean.rank1.value + 10
    assert unified.eer.value < 0.6 * mean.eer.value
    assert plain.eer.value < 1.25 * mean.eer.value


def test_unified_tsr_draws_at_every_phase_what_no_training_subject_has(space):
    hat = np.random.default_rng(0).normal(size=space.exemplars.shape[-1]).astype(np.float32)
    cycle = space.exemplars.mean(axis=0) + hat
    phases = np.array([[0, 1, 2]])
    rebuilt = UnifiedTSR(space, caution=1e9).fit_curves(cycle[phases], phases)  # so cautious that it takes the mean
    assert np.allclose(rebuilt[0], cycle, atol=0.01)


@pytest.mark.parametrize("slowness", [0.7, 1.5])
def test_tsr_seeks_the_period_near_that_of_the_training_walks(truth, space, slowness):
    clips = filmed(truth, 5 + 41 * np.arange(8))
    slower_clips = replace(clips, seconds=slowness * clips.seconds)
    slower_space = replace(space, periods=slowness * space.periods)
    assert np.allclose(TSR(slower_space).cycles(slower_clips), TSR(space).cycles(clips), atol=1e-3)


def test_itcnet_completes_the_mean_of_its_frames(truth):
    model = ITCNet(4, gated=True).eval()
    clips = filmed(truth[:2], [0, 6, 12])
    completed = model(torch.from_numpy(mean_images(clips))).detach().flatten(1)
    assert np.allclose(model.embed_sets(clips.silhouettes), completed, atol=1e-5)


def test_an_open_gate_keeps_the_given_image_and_a_shut_one_gives_the_drawn_image():
    model = ITCNet(4, gated=True).eval()
    images = torch.rand(2, 64, 64)
    last = model.decoder[-1]
    last.weight.data.zero_()
    last.bias.data = torch.tensor([0.0, 30.0])
    torch.testing.assert_close(model(images), images)
    last.bias.data = torch.tensor([0.0, -30.0])
    torch.testing.assert_close(model(images), torch.full_like(images, 0.5))


def test_only_the_outermost_layers_of_itcnet_are_narrower_than_its_least_width():
    def widths(model):
        layers = [*model.encoder, *model.steps[0], *model.decoder]
        return [layer.out_channels for layer in layers if isinstance(layer, torch.nn.Conv2d)]

    assert widths(ITCNet(128)) == [128, 64, 32, 32, 32, 64, 128, 1]
    assert widths(ITCNet(16, least_width=32)) == [16, 32, 32, 32, 32, 32, 16, 1]


def test_a_link_is_shown_the_next_frames_and_the_chain_any_number():
    """Frame n of the cycle lights pixel n alone, and the silhouette lights pixel 25, so a mean shows its frames."""
    frames = 255 * np.eye(26, dtype=np.uint8)[:, None]
    count = 200
    phases = np.full((count, 1), 2 * np.pi * 24 / 25)
    batch = Batch(
        np.tile(frames[25], (count, 1, 1, 1)), phases, np.tile(frames[:25], (count, 1, 1, 1)), np.arange(count)
    )
    assert np.flatnonzero(next_means(batch, 1)[0]).tolist() == [25]
    assert np.flatnonzero(next_means(batch, 3)[0]).tolist() == [0, 1, 24]
    assert next_means(batch, 25)[0, 0].tolist() == [10] * 25 + [0]
    seen = np.count_nonzero(any_means(batch, np.random.default_rng(0)), axis=(1, 2))
    assert set(seen) >= {1, 2, 3, 6, 14}


def test_itcnet_draws_a_truer_energy_image_than_the_plain_mean(lab, people):
    network = partial(ITCNet, width=8, least_width=8, gated=True)
    chain = ITCNetRecipe(network=network, schedule=one_cycle(150, 1e-2), subjects=8, samples=2)
    link = replace(chain, schedule=one_cycle(10, 1e-2))
    links = tuple(Training(replace(link, given=given, wanted=wanted), people) for given, wanted in LINKS)
    model = train(lab, chain, people, start=links).model
    assert len(model.steps) == 6
    walks = people.with_cycles("gallery", "probe").index.to_numpy()
    truth = people.cycles[walks].mean(axis=1) / 255
    for count, share in {1: 0.5, 2: 0.5, 6: 1}.items():
        clips = several_frames(count)(people, walks, "any-frame", 0)
        drawn = model.embed_sets(clips.silhouettes).reshape(truth.shape)
        assert np.mean((drawn - truth) ** 2) < share * np.mean((mean_images(clips) - truth) ** 2)


@pytest.mark.parametrize("count", [1, 2, 6])
def test_each_method_puts_a_clip_nearest_to_itself_and_scores_a_blank_one(truth, space, count):
    clips = filmed(np.r_[truth[:4], 0 * truth[:1]], 7 * np.arange(count))
    for method in (no_tsr, morph, TSR(space), UnifiedTSR(space)):
        distances = method(clips, clips)
        assert np.isfinite(distances).all()
        assert distances.argmin(axis=1).tolist() == list(range(5))


def test_energy_distances_are_between_means_wherever_the_cycles_start():
    a, b = np.split(np.random.default_rng(0).random((7, 25, 3, 2)), [3])
    expected = [[np.linalg.norm(x.mean(axis=0) - y.mean(axis=0)) for y in b] for x in a]
    assert np.allclose(energy_distances(np.roll(a, 7, axis=1), b), expected, rtol=1e-4)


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
