"""Moving between pixel grids. They are centre-aligned, as in `cv2.resize`: the images' outer edges coincide."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def resize(images: Tensor, size: tuple[int, ...]) -> Tensor:
    """Keys' bicubic, widened when shrinking so that it does not alias: (N, H, W) -> (N, *size)."""
    return functional.interpolate(images[:, None], size, mode="bicubic", antialias=True)[:, 0]


def centres(size: tuple[int, ...], device: torch.device) -> Tensor:
    """Each pixel's (x, y), in pixels from the top left corner: (H, W, 2)."""
    rows, columns = (torch.arange(length, device=device) + 0.5 for length in size)
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), dim=-1)


def sample(images: Tensor, points: Tensor, mode: str = "bilinear") -> Tensor:
    """Images (N, H, W) read at points (N, A, B, 2), whose x and y run from −1 to 1 between the edges: (N, A, B)."""
    # A processor gives each image of a batch to one thread, so a lone image is passed as several.
    pieces = math.gcd(points.shape[1], torch.get_num_threads()) if len(images) == 1 else 1
    grid = points.reshape(len(images) * pieces, -1, *points.shape[2:])
    values = functional.grid_sample(images[:, None].expand(len(grid), -1, -1, -1), grid, mode, "border", False)
    return values.view(points.shape[:-1])


def interpolated(frames: Tensor, scale: int, shift: float) -> Tensor:
    """Bicubic, from frames that were sampled `shift` of their own pixels off centre: (N, h, w) -> (N, H, W)."""
    size = scale * frames.shape[1], scale * frames.shape[2]
    points = 2 * (centres(size, frames.device) - scale * shift) / frames.new_tensor(size[::-1]) - 1
    return sample(frames, points.expand(len(frames), -1, -1, -1), "bicubic")


def gaussians(sigmas: Tensor) -> Tensor:
    """A kernel for each σ, as `blur` takes them: (N,) -> (N, 1, 1, taps)."""
    radius = math.ceil(3.5 * float(sigmas.max()))
    taps = torch.arange(-radius, radius + 1, device=sigmas.device)
    kernels = torch.softmax(-(taps**2) / (2 * sigmas[:, None].clamp(min=0.01) ** 2), dim=1)
    return kernels[:, None, None]


def camera_kernels(sigmas: Tensor, scale: int) -> Tensor:
    """A camera's whole blur, of width σ: the mean over a pixel, and then a Gaussian lens for what is left of it.

    A pixel's mean passes nothing at the frequency of the pixels themselves. A Gaussian alone would pass some, and an
    image could then explain small errors by a grid.
    """
    radius = math.ceil(3.2 * float(sigmas.max())) + 1
    frequencies = torch.fft.rfftfreq(2 * radius + 1, device=sigmas.device)
    variances = sigmas[:, None] ** 2
    widths = (12 * variances + 1).sqrt().clamp(max=scale)  # a mean over w pixels has a variance of (w² − 1) / 12
    lenses = variances - (widths**2 - 1) / 12
    passed = (widths * frequencies).sinc() / frequencies.sinc() * torch.exp(-2 * math.pi**2 * lenses * frequencies**2)
    kernels: Tensor = torch.fft.irfft(passed, 2 * radius + 1).roll(radius, dims=1)
    return kernels[:, None, None]


def blur(images: Tensor, kernels: Tensor) -> Tensor:
    """Each image (N, H, W) under its own kernel, across and then down. Beyond the border the last pixel repeats."""
    padded = functional.pad(images[None], [kernels.shape[-1] // 2] * 4, "replicate")
    across = functional.conv2d(padded, kernels, groups=len(images))
    return functional.conv2d(across, kernels.mT, groups=len(images))[0]
