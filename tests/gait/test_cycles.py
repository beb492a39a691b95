import numpy as np
import pytest
import torch

from glimpse.errors import GlimpseError
from glimpse.gait.datasets.preparation import reference_cycle
from glimpse.gait.datasets.synthetic import silhouettes_at, small, treadmill
from glimpse.gait.silhouettes import ffd
from glimpse.gait.silhouettes.cycles import central_cycle, shift_differences
from glimpse.gait.silhouettes.period import autocorrelation, find_period

TIMES = np.arange(60)


@pytest.fixture(scope="module")
def filmed(walks):
    return [silhouettes_at(walk, TIMES) for walk in walks]


def test_autocorrelation_is_the_obvious_loop(filmed):
    moving = filmed[0] - filmed[0].mean(axis=0)
    pairs = [(moving[lag:].ravel(), moving[: 60 - lag].ravel()) for lag in range(30)]
    assert autocorrelation(filmed[0], 30) == pytest.approx(
        [a @ b / np.sqrt(a @ a * (b @ b)) for a, b in pairs], abs=1e-4
    )


def test_the_period_is_found_to_a_fraction_of_a_frame(walks, filmed):
    assert [find_period(frames, 25) for frames in filmed] == pytest.approx([walk.period for walk in walks], abs=0.7)
    walk = treadmill(0, 1).film(0)[0]
    assert find_period(silhouettes_at(walk, np.arange(200)), 60) == pytest.approx(walk.period, abs=0.3)


def test_a_short_or_still_walk_has_no_period(filmed):
    for count in (1, 3, 16):
        with pytest.raises(GlimpseError, match="shorter than one gait cycle"):
            find_period(filmed[0][:count], 25)
    with pytest.raises(GlimpseError, match="no rhythm"):
        find_period(filmed[0][:1].repeat(60, axis=0), 25)


def test_ffd_predicts_a_dropped_frame_better_than_a_cross_fade(filmed):
    for frames in (torch.from_numpy(frames[15:45]) / 255 for frames in filmed):
        earlier, dropped, later = frames[:-2], frames[1:-1], frames[2:]
        warped = ffd.in_between(earlier, later, ffd.fit_lattices(earlier, later), torch.full([28], 0.5))
        assert (warped - dropped).square().mean() < 0.92 * ((earlier + later) / 2 - dropped).square().mean()


def test_ffd_recovers_a_known_shift_and_keeps_its_ends(filmed):
    image = torch.from_numpy(filmed[0][30:31]) / 255
    earlier, later = image.repeat(3, 1, 1), image.roll(4, dims=2).repeat(3, 1, 1)
    made = ffd.in_between(earlier, later, ffd.fit_lattices(earlier, later), torch.tensor([0, 0.25, 1]))
    for frame, shift in zip(made, (0, 1, 4), strict=True):
        assert (frame - image[0].roll(shift, dims=1)).abs().mean() < 0.004


def test_shift_differences_is_the_obvious_loop():
    a, b = np.random.default_rng(0).integers(256, size=(2, 10, 4, 4), dtype=np.uint8)
    expected = [np.mean((np.roll(a, -shift, axis=0) / 255 - b / 255) ** 2) for shift in range(10)]
    assert shift_differences(a, b) == pytest.approx(expected, rel=1e-4)


def phase_error(cycle, walk, times):
    """The mean, in degrees. On the wrong foot it is near 180."""
    return np.degrees(abs(np.angle(np.exp(1j * (cycle.phases(times) - walk.phases(times)))))).mean()


@pytest.mark.parametrize(
    "times", [TIMES, np.delete(TIMES, [20, 31, 32]), TIMES[20:38], TIMES[18:43]], ids=["all", "gaps", "18", "25"]
)
def test_known_phases_and_cycles_are_recovered(walks, filmed, times):
    """OU-MVLP's walks have from 18 frames, and mostly 25, which is often less than a cycle."""
    for walk, frames in zip(walks, filmed, strict=True):
        truth = silhouettes_at(walk, walk.cycle_times(100))
        cycle = central_cycle(frames[times], times, 25).synchronised(truth)
        assert phase_error(cycle, walk, times) < 12
        truth = truth[::4] / 255
        out_of_step = np.mean((np.roll(truth, 6, axis=0) - truth) ** 2)
        assert np.mean((cycle.ground_truth / 255 - truth) ** 2) < 0.5 * out_of_step


def test_nine_walks_in_ten_are_synchronised_with_a_stranger_on_the_right_foot():
    """A lopsided walker can look more like the standard on the other foot. About one in twenty does."""
    standard, times, errors = reference_cycle(), TIMES[10:50], []
    for person in range(60):
        walk = small(0, 60).film(person)[0]
        cycle = central_cycle(silhouettes_at(walk, times), times, 25).synchronised(standard)
        errors.append(phase_error(cycle, walk, times))
    errors = np.array(errors)
    assert np.minimum(errors, 180 - errors).mean() < 12
    assert np.mean(errors > 90) <= 0.1
