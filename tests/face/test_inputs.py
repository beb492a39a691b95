import numpy as np
import pytest

from glimpse import face
from glimpse.errors import GlimpseError
from glimpse.face.bayesian import restore
from glimpse.face.colour import brightness


def single(frames, scale):
    return face.self_exemplar_sr(frames, scale)[len(frames) // 2]


METHODS = pytest.mark.parametrize("method", [single, face.bayesian_sr])


@METHODS
@pytest.mark.parametrize(
    ("shape", "tone", "scale"), [((3, 10, 7), 0.0, 2), ((1, 6, 6), 1.0, 3), ((2, 1, 1), 0.4, 2), ((2, 2, 9), 0.4, 1)]
)
def test_a_flat_image_stays_flat(method, shape, tone, scale):
    made = method(np.full(shape, tone), scale)
    assert made.shape == (shape[1] * scale, shape[2] * scale)
    assert np.abs(made - tone).max() < 1e-3


@METHODS
@pytest.mark.parametrize("seed", range(4))
def test_noise_of_any_shape_gives_pixels(method, seed):
    rng = np.random.default_rng(seed)
    made = method(rng.random(rng.integers(1, [5, 20, 20])), 2)
    assert 0 <= made.min() <= made.max() <= 1


@METHODS
def test_the_grid_is_centre_aligned(method):
    ramp = np.tile((np.arange(12) + 0.5) / 12, (3, 12, 1))
    shifts = 48 * method(ramp, 4) - (np.arange(48) + 0.5)  # in output pixels
    assert shifts[:, 12:-12].mean() == pytest.approx(0, abs=0.05)


@METHODS
def test_whole_number_pixels_are_scaled_and_the_input_is_left_alone(method, heads):
    frames = heads.tracks[0].frames[:2, 15:25, 24:14:-1]
    floats = frames / np.float32(255)
    assert np.array_equal(method(frames, 2), method(floats, 2))
    assert np.array_equal(floats, frames / np.float32(255))


@METHODS
@pytest.mark.parametrize(
    ("frames", "scale", "cause"),
    [
        ([np.zeros((8, 8)), np.zeros((8, 9))], 2, "differ in size"),
        (np.zeros((0, 8, 8)), 2, "expected grey images"),
        (np.zeros(8), 2, "expected grey images"),
        (np.full((2, 8, 8), np.nan), 2, "from 0 to 1"),
        (np.full((2, 8, 8), 200.0), 2, "from 0 to 1"),
        (np.zeros((2, 8, 8)), 1.5, "whole number"),
        (np.zeros((2, 8, 8)), 0, "whole number"),
        (np.zeros((1, 600, 600)), 8, "too large"),
    ],
)
def test_bad_input_is_named(method, frames, scale, cause):
    with pytest.raises(GlimpseError, match=cause):
        method(frames, scale)


@METHODS
@pytest.mark.parametrize("channels", [3, 4])
def test_colour_keeps_its_hue_and_has_the_brightness_of_the_grey_result(method, heads, channels):
    grey = 0.2 + 0.6 * heads.tracks[0].frames[:3, 14:26, 15:25] / np.float32(255)
    tint = np.array([0.1, -0.05, 0, 0], np.float32)[:channels]
    made = method(grey[..., None] + tint, 2)
    assert made.shape == (24, 20, channels)
    assert made[..., 0] - made[..., 1] == pytest.approx(0.15, abs=1e-4)
    assert brightness(made) == pytest.approx(method(brightness(grey[..., None] + tint), 2), abs=1e-4)


def test_each_video_of_a_batch_has_the_colours_of_its_own_reference():
    videos = np.zeros((2, 3, 6, 6, 3), np.float32)
    videos[:, [0, 1, 2], :, :, [0, 1, 2]] = 0.5  # red, then green, then blue
    made = restore(videos, 2, reference=np.array([2, 0])).image
    assert made.mean(axis=(1, 2)).argmax(axis=1).tolist() == [2, 0]


def test_one_colour_picture_is_not_taken_for_a_video_of_thin_frames():
    with pytest.raises(GlimpseError, match=r"\(T, H, W\).*colour"):
        face.bayesian_sr(np.zeros((40, 40, 3)), 2)


def test_a_path_is_pointed_to_the_command():
    with pytest.raises(GlimpseError, match="not a path; `glimpse upscale`"):
        face.self_exemplar_sr("face.png", 2)
