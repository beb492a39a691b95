import cv2
import numpy as np
import pytest
import torch
from scipy import ndimage
from skimage import data

from glimpse import face
from glimpse.errors import GlimpseError
from glimpse.face import bayesian
from glimpse.face.bayesian import restore
from glimpse.face.datasets.tracks import FaceSet, shrink
from glimpse.face.evaluation import bicubic, multi_frame, psnr, shrink_and_upscale
from glimpse.face.numerics import flow
from glimpse.face.numerics.resampling import camera_kernels, gaussians
from glimpse.face.numerics.solver import conjugate_gradients, gradient_prior

SHIFTS = np.random.default_rng(1).uniform(-6, 6, (11, 2)) * (np.arange(11) != 5)[:, None]  # x, y; in output pixels


def film(scene, sigma=1.4, noise=0.002, first=1.5):
    """Eleven frames at a quarter of the size, whose first sample is at `first`; 1.5 is centre-aligned."""
    blurred, rng = ndimage.gaussian_filter(scene, sigma, mode="nearest"), np.random.default_rng(0)
    frames = np.stack([ndimage.shift(blurred, -first - shift[::-1], mode="nearest")[::4, ::4] for shift in SHIFTS])
    return frames + np.reshape(noise, (-1, 1, 1)) * rng.normal(size=frames.shape)


def quality(image, scene):
    return psnr(image[8:-8, 8:-8], scene[8:-8, 8:-8], peak=1)


@pytest.mark.parametrize("sigma", [1.1, 2.0])
def test_a_known_shift_and_blur_are_recovered(scene, sigma):
    frames = film(scene, sigma)
    found = restore(frames, 4)
    assert np.median(found.flow, axis=(2, 3)) == pytest.approx(SHIFTS / 4, abs=0.05)
    assert found.blur_sigma == pytest.approx(sigma, abs=0.25)
    assert quality(found.image, scene) > quality(face.bayesian_sr(frames[5:6], 4), scene) + 1.5


def test_each_frames_noise_is_recovered(scene):
    noise = np.array([0.02, 0.002, 0.002, 0.04, *[0.002] * 7])
    found = restore(film(scene, noise=noise), 4).noise
    assert found[[0, 3]] == pytest.approx(np.sqrt(2 / np.pi) * noise[[0, 3]], rel=0.3)  # the flow absorbs a little
    assert np.delete(found, [0, 3]).max() < 0.005


def test_the_offset_and_the_reference_say_where_the_result_lies(scene):
    frames = film(scene, first=0)
    right = quality(face.bayesian_sr(frames, 4, blur_sigma=1.4, offset=-1.5), scene)
    assert right > quality(face.bayesian_sr(frames, 4, blur_sigma=1.4), scene) + 5
    rolled = face.bayesian_sr(np.roll(frames, 5, axis=0), 4, reference=-1, blur_sigma=1.4, offset=-1.5)
    assert quality(rolled, scene) == pytest.approx(right, abs=0.5)


def test_a_frame_of_someone_else_is_weighted_down(heads):
    tracks = heads.tracks[:32:4]
    videos = np.stack([shrink(track.window(5)[0], 10) for track in tracks])
    videos[:, 0] = np.roll(videos[:, 0], 1, axis=0)
    found, originals = restore(videos, 4), heads.originals[:32:4] / 255
    assert (found.noise[:, 0] > 2 * found.noise[:, 1:].mean(axis=1)).all()
    assert psnr(found.image, originals, 1).mean() > psnr(restore(videos[:, 1:], 4, 1).image, originals, 1).mean() - 0.3


@pytest.mark.parametrize("frames", [5, 20])
def test_small_faces_beat_bicubic(heads, frames):
    some = FaceSet("some", heads.tracks[::10], heads.skipped)
    fused, plain = (shrink_and_upscale(some, how, 4, frames, "cpu") for how in (multi_frame, bicubic))
    assert psnr(fused, some.originals).mean() > psnr(plain, some.originals).mean() + 0.8


def test_a_video_does_not_depend_on_its_batch(heads):
    videos = np.stack([shrink(track.window(5)[0], 10) for track in heads.tracks[:12:4]])
    with torch.inference_mode():
        together = face.bayesian_sr(videos, 4)
    assert np.abs(together[1] - face.bayesian_sr(videos[1], 4)).max() < 0.01


def test_one_frame_or_copies_of_it_are_no_worse_than_bicubic(scene):
    frame = cv2.resize(scene, (40, 40), interpolation=cv2.INTER_AREA)
    for count in (1, 5):
        made = face.bayesian_sr(frame[None].repeat(count, axis=0), 4)
        assert quality(made, scene) > quality(cv2.resize(frame, (160, 160), interpolation=cv2.INTER_CUBIC), scene)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reference": 3}, "reference"),
        ({"reference": 0.5}, "reference"),
        ({"blur_sigma": np.nan}, "blur_sigma"),
        ({"offset": 9}, "offset"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(GlimpseError, match=cause):
        face.bayesian_sr(np.zeros((3, 8, 8)), 2, **options)


def test_a_video_that_is_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(bayesian, "MOST_SAMPLES", 191)
    with pytest.raises(GlimpseError, match="too long"):
        face.bayesian_sr(np.zeros((3, 8, 8)), 2)


def test_the_reweighted_prior_has_the_slope_of_total_variation():
    x = torch.rand(1, 5, 6, generator=torch.Generator().manual_seed(0), requires_grad=True)
    across, down = x.diff(dim=2, append=x[:, :, -1:]), x.diff(dim=1, append=x[:, -1:])
    (3 * (across**2 + down**2 + 0.01).sqrt().sum()).backward()
    assert torch.allclose(gradient_prior(x.detach(), 3, 0.1)[0](x.detach()), x.grad, atol=1e-5)


def test_conjugate_gradients_solves_each_system_of_a_batch():
    torch.manual_seed(0)
    roots, target = torch.randn(3, 6, 6).double(), torch.randn(3, 6, 1).double()
    matrices = roots @ roots.mT + torch.eye(6)
    solved = conjugate_gradients(matrices.matmul, target, 6, matrices.diagonal(dim1=1, dim2=2)[..., None])
    assert torch.allclose(solved, torch.linalg.solve(matrices, target), atol=1e-6)


@pytest.mark.parametrize(("scale", "times"), [(2, 1), (3, 4), (4, 4)])
def test_a_plain_sensors_kernel_predicts_pixel_means_better_than_a_gaussian(scale, times):
    """At ×2 the two differ little, since reading the image between its pixels is itself much of the blur."""
    image = torch.tensor(data.grass()[None, :96, :96] / np.float32(255))
    means = torch.nn.functional.avg_pool2d(image, scale)
    points = flow.landing_points(torch.zeros(1, 1, 3, *means.shape[1:]))
    sigma = torch.tensor([(scale**2 - 1) / 12]).sqrt()
    ours, gaussian = (
        (bayesian.film(image, kernels, points) - means)[:, 2:-2, 2:-2].square().mean()
        for kernels in (camera_kernels(sigma, scale), gaussians(sigma))
    )
    assert ours < gaussian / times


@pytest.mark.parametrize(("sigma", "noise"), [(0, 0), (0.9, 1)])
def test_a_plain_camera_that_drifts_slowly_gains_2_db_and_more_frames_never_lose(sigma, noise):
    sharp = data.camera()[60:300, 150:390].astype(np.float32) / 255
    moves = (np.array([[1, 0, 0.5 * t], [0, 1, 3 * np.sin(t / 3)]]) for t in range(-12, 13))
    video = np.stack([cv2.warpAffine(sharp, move, (240, 240), borderMode=cv2.BORDER_REFLECT) for move in moves])
    video = shrink(video, 80)
    small = shrink(ndimage.gaussian_filter(video, (0, sigma, sigma)), 20)
    small = np.rint(255 * small + np.random.default_rng(0).normal(0, noise, small.shape)) / 255
    plain = quality(cv2.resize(small[12], (80, 80), interpolation=cv2.INTER_CUBIC), video[12])
    gains = [quality(face.bayesian_sr(small[12 - n : 13 + n], 4), video[12]) - plain for n in (2, 7, 12)]
    assert gains[1] > 2
    assert gains == sorted(gains)
