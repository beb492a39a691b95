"""How blurred the camera is, from the spectrum of its frames.

A sharp scene's power falls as a power of frequency. A Gaussian blur bends that line downwards, and sampling folds the
high frequencies back onto the low ones. We find the blur and the slope that together explain the frames best.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

USUAL_SIGMA, SIGMA_SPREAD = 0.28, 0.3  # in a frame's pixels, about that of a plain sensor; the spread is of its log
USUAL_SLOPE, SLOPE_SPREAD = 2.7, 0.3
SHARP = 0.45  # output pixels; even a sharp picture is this blurred, and that much is not to be undone
BINS = 12  # of frequency, each way
MISFIT = 0.3  # the variance of a real scene's log power about the law
LOWEST = 0.2  # cycles a pixel; below it, power says more about the layout of the scene than about its edges
ROUNDING = 1 / (12 * 255**2)  # the power of 8-bit rounding


def estimate_blur(frames: Tensor, scale: int) -> Tensor:
    """The most probable σ of each video in (N, T, h, w), in output pixels. Small frames get nearly the usual."""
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

    sigmas = torch.linspace(0.15, 0.8, 66).to(frames)
    slopes = torch.linspace(1.5, 3.9, 25).to(frames)
    folds = torch.arange(-2, 3).to(frames)[:, None]
    squares = ((down + folds) ** 2)[:, None, :, None] + ((across + folds) ** 2)[None, :, None, :] + 1e-9
    blurred = torch.exp(-4 * math.pi**2 * sigmas[:, None] ** 2 * squares.flatten()).view(-1, *squares.shape)
    expected = torch.einsum("sijhw,aijhw->sahw", blurred, squares ** (-slopes.view(-1, 1, 1, 1, 1) / 2)).log()

    def centred(logs: Tensor) -> Tensor:  # the scene's contrast is unknown
        mean = (logs * weights).sum(dim=(-2, -1), keepdim=True) / weights.sum().clamp(min=1e-9)
        return ((logs - mean) * weights.sqrt()).flatten(-2)

    misfit = torch.cdist(centred(observed), centred(expected).flatten(0, 1)).view(len(frames), len(sigmas), -1) ** 2
    prior = ((sigmas / USUAL_SIGMA).log() / SIGMA_SPREAD)[:, None] ** 2 + ((slopes - USUAL_SLOPE) / SLOPE_SPREAD) ** 2
    whole = scale * sigmas[(misfit + prior).amin(dim=2).argmin(dim=1)]
    return (whole**2 - SHARP**2).clamp(min=0).sqrt()
