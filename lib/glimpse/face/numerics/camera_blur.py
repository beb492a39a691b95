"""How blurred the camera is, from the spectrum of its frames.

A sharp scene's power falls as a power of frequency. The lens and the area of each pixel bend that line downwards,
sampling folds the high frequencies back onto the low ones, and noise adds a floor. We find the blur, the slope and the
floor that together explain the frames best.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

LENS_SPREAD = 0.2  # in a frame's pixels, of the lens's σ about zero, beyond the blur of a sharp picture
USUAL_SLOPE, SLOPE_SPREAD = 2.7, 0.3
NOISE_SPREAD = 0.4  # of the logarithm of its power, about what was measured
SHARP = 0.45  # output pixels; even a sharp picture is this blurred, and that much is not to be undone
BINS = 12  # of frequency, each way
MISFIT = 0.3  # the variance of a real scene's log power about the law
LOWEST = 0.15  # cycles a pixel; below it, power says more about the layout of the scene than about its edges
ROUNDING = 1 / (12 * 255**2)  # the power of 8-bit rounding


def estimate_blur(frames: Tensor, scale: int, noise: Tensor | None = None) -> Tensor:
    """The most probable σ of each video in (N, T, h, w), in output pixels. Small frames get nearly a plain sensor's.

    Noise and detail are alike in a spectrum, so it helps to know each video's `noise`, as a standard deviation.
    """
    height, width = frames.shape[-2:]
    bins = min(height, BINS), min(width, BINS)
    mirrored = functional.pad(frames, (0, width - 1, 0, height - 1), "reflect")  # so that the borders are not edges
    power = torch.fft.rfft2(mirrored, norm="ortho")[..., :height, :].abs().square().mean(dim=1)
    observed = (functional.adaptive_avg_pool2d(power, bins) + ROUNDING).log()  # (N, *bins)
    down, across = (
        functional.adaptive_avg_pool1d(torch.arange(n, device=frames.device)[None] / (2 * n - 1), count)[0]
        for n, count in zip((height, width), bins, strict=True)
    )
    weights = (down[:, None].hypot(across) > LOWEST) / (MISFIT + 2 * math.prod(bins) / (height * width))

    lenses = torch.linspace(0, 1, 41).to(frames)
    slopes = torch.linspace(1.5, 3.9, 17).to(frames)
    floors = torch.logspace(-4, 1, 26).to(frames)  # where the scene's power at half a cycle a pixel is 2 ** slope
    folds = torch.arange(-2, 3).to(frames)[:, None]
    rows, columns = (down + folds)[:, None, :, None], (across + folds)[None, :, None, :]
    squares = rows**2 + columns**2 + 1e-9
    widths = (lenses**2 + (SHARP / scale) ** 2).view(-1, 1, 1, 1, 1)
    passed = torch.exp(-4 * math.pi**2 * widths * squares) * (rows.sinc() * columns.sinc()).square()
    clean = torch.einsum("lijhw,sijhw->lshw", passed, squares ** (-slopes.view(-1, 1, 1, 1, 1) / 2))
    expected = (clean[:, :, None] + floors.view(-1, 1, 1)).log()  # (lenses, slopes, floors, *bins)

    def level(logs: Tensor) -> Tensor:
        return (logs * weights).sum(dim=(-2, -1)) / weights.sum().clamp(min=1e-9)

    def centred(logs: Tensor) -> Tensor:  # the scene's contrast is unknown
        return ((logs - level(logs)[..., None, None]) * weights.sqrt()).flatten(-2)

    misfit = torch.cdist(centred(observed), centred(expected).flatten(0, 2)).square().view(-1, *expected.shape[:3])
    if noise is not None:
        implied = level(observed).view(-1, 1, 1, 1) - level(expected) + floors.log()
        misfit += ((implied - 2 * noise.log().view(-1, 1, 1, 1)) / NOISE_SPREAD) ** 2
    prior = (lenses[:, None] / LENS_SPREAD) ** 2 + ((slopes - USUAL_SLOPE) / SLOPE_SPREAD) ** 2
    lens = scale * lenses[(misfit.amin(dim=3) + prior).amin(dim=2).argmin(dim=1)]
    return (lens**2 + (scale**2 - 1) / 12).sqrt()  # a mean over so many pixels has that variance
