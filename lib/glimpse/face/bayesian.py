"""Bayesian adaptive video super-resolution (Liu and Sun, TPAMI 2014).

Each frame is taken to be one sharp image, blurred, moved, sampled and made noisy. None of those is known. The
blur is estimated first; then each frame's noise level, the image and the motion in turn, with the others held fixed.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.face.colour import recoloured
from glimpse.face.inputs import Device, batches, checked_scale, grey_and_colour, on_device
from glimpse.face.numerics import flow
from glimpse.face.numerics.camera_blur import estimate_blur
from glimpse.face.numerics.resampling import blur, camera_kernels, gaussians, interpolated, sample
from glimpse.face.numerics.solver import (
    Operator,
    adjoint,
    conjugate_gradients,
    gradient_prior,
    l1_weights,
    squared_gradient,
)

ROUNDS = 10
BLUR_AGAIN = 3  # the round in which the blur is read again, now that the noise is known
STEPS = 14  # of conjugate gradients, in each round
ALPHA, BETA = 1.0, 0.1  # the Gamma prior on each frame's θ
ETA = 26.0  # the weight of the image's gradients, for an image of the frames' own size
IMAGE_EPSILON = 0.02
DATA_EPSILON = 1.0  # times a frame's noise
CLEAN = 350.0  # the θ of a frame whose only error is a good sensor's noise
FLOW_ERROR = 0.022  # pixels, in frames of the usual contrast; it is more in fainter ones
USUAL_CONTRAST = 0.06
PRECONDITIONER = 0.3  # the share of a sample's weight that the blur leaves on the diagonal, roughly
MOST_SAMPLES = 2**25  # pixels in all of one video's frames


@dataclass(frozen=True)
class Restoration:
    """Everything that was estimated. For a batch of videos each has a further first axis."""

    image: Array  # (H, W), or in colour (H, W, C)
    flow: Array  # (T, 2, h, w): x and y from each pixel of a frame to the same point in the reference, in its pixels
    noise: Array  # (T,): each frame's mean absolute residual, 1 / θ
    blur_sigma: Array  # (), in output pixels


def bayesian_sr(
    frames: Array,
    scale: int,
    reference: int | None = None,
    blur_sigma: float | None = None,
    offset: float = 0.0,
    device: Device = None,
) -> Array:
    """One image, `scale` times larger, from frames (T, H, W) from 0 to 1; or one for each of (N, T, H, W).

    It shows the `reference` frame, by default the middle one. `blur_sigma` is the camera's blur in output pixels,
    as a standard deviation, by default estimated. `offset` is how far right of and below centre-aligned the frames were
    sampled, in output pixels: `image[0::4, 0::4]` has −1.5. Colour is a last axis, of RGB or RGBA.
    """
    return restore(frames, scale, reference, blur_sigma, offset, device).image


@torch.inference_mode(False)  # in which an older PyTorch's adjoint would be zero
def restore(
    frames: Array,
    scale: int,
    reference: int | Array | None = None,
    blur_sigma: float | None = None,
    offset: float = 0.0,
    device: Device = None,
) -> Restoration:
    """As `bayesian_sr`, with the other estimates too. Each video of a batch may have its own `reference`."""
    frames, colours = grey_and_colour(frames, {3: "(T, H, W)", 4: "(N, T, H, W)"})
    scale = checked_scale(scale, frames)
    length = frames.shape[-3]
    references = np.asarray(length // 2 if reference is None else reference)
    if references.dtype.kind not in "iu" or not (-length <= references.min() <= references.max() < length):
        raise GlimpseError(f"the reference is {reference}, and must be the number of one of the {length} frames")
    if not (0 <= (blur_sigma or 0) <= 4 * scale and abs(offset) <= scale):
        raise GlimpseError(f"blur_sigma must be from 0 to {4 * scale}, and offset from −{scale} to {scale}")
    if math.prod(frames.shape[-3:]) > MOST_SAMPLES:
        raise GlimpseError(f"too long: over {MOST_SAMPLES:,} pixels in one video's frames; pass fewer of them")
    videos = on_device(frames.reshape(-1, *frames.shape[-3:]), device)
    own = torch.tensor(references % length, device=videos.device).expand(len(videos))
    each = videos[0, 0].numel() * max(scale**2, length)
    parts = [estimate(videos[some], own[some], scale, blur_sigma, offset / scale) for some in batches(videos, each)]
    joined = (torch.cat(part).cpu().numpy() for part in zip(*parts, strict=True))
    restored = Restoration(*(array.reshape(frames.shape[:-3] + array.shape[1:]) for array in joined))
    if colours is None:
        return restored
    shown = colours[references] if frames.ndim == 3 else colours[np.arange(len(colours)), references]
    return replace(restored, image=recoloured(restored.image, shown, offset))


def estimate(
    frames: Tensor, reference: Tensor, scale: int, known_sigma: float | None, shift: float
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The image, flow, noise and blur of each video in (N, T, h, w)."""
    is_reference = torch.arange(frames.shape[1], device=frames.device) == reference[:, None]
    moves = ~is_reference[..., None, None, None]
    held_out = _held_out(frames) & ~is_reference[..., None, None]
    sigma = estimate_blur(frames, scale) if known_sigma is None else frames.new_full([len(frames)], known_sigma)
    image = interpolated(frames[is_reference], scale, shift)
    stiffness = flow.STIFFNESS * flow.contrast(frames)
    motion = moves * flow.first_guess(frames, is_reference, stiffness)
    is_plain = shift == 0  # pixel means are centre-aligned, so other frames were picked out of a blurred image
    doubt = is_plain * moves[:, :, 0] * misplacement(frames)
    for number in range(ROUNDS):
        kernels = camera_kernels(sigma, scale) if is_plain else gaussians(sigma)
        points = flow.landing_points(motion, shift)
        camera = partial(film, kernels=kernels, points=points)
        visible = flow.in_view(points).view_as(frames)
        residual = frames - motion[:, :, 2] - camera(image).view_as(frames)
        theta = update_noise(residual, visible & held_out, is_reference)
        fitted = visible if number == ROUNDS - 1 else visible & ~held_out
        image = update_image(image, camera, residual, theta, fitted / (1 + doubt * theta[..., None, None] ** 2))
        motion = moves * flow.refine(motion, frames, blur(image, kernels), stiffness, shift)
        if number == BLUR_AGAIN and known_sigma is None and frames.shape[1] > 1:
            sigma = estimate_blur(frames, scale, noise=1 / (theta * ~is_reference).amax(dim=1))
    return image.clamp(0, 1), motion[:, :, :2], 1 / theta, sigma


def film(image: Tensor, kernels: Tensor, points: Tensor) -> Tensor:
    """Every frame's pixels, as the image predicts them. Blurring before moving costs one blur for all the frames."""
    return sample(blur(image, kernels), points, "bicubic")


def misplacement(frames: Tensor) -> Tensor:
    """The squared error that a slightly wrong flow would make at each pixel, which is greatest at edges."""
    slopes = functional.avg_pool2d(squared_gradient(frames), 3, stride=1, padding=1)
    error = FLOW_ERROR * (USUAL_CONTRAST / flow.contrast(frames)) ** 1.5
    return slopes * error.view(-1, 1, 1, 1) ** 2


def update_noise(residual: Tensor, unseen: Tensor, is_reference: Tensor) -> Tensor:
    """Each frame's θ: (N, T). It is judged on pixels that the image was not fitted to, since an image can fit noise."""
    count = residual[0, 0].numel()
    marked = unseen.sum(dim=(2, 3))
    errors = count * (unseen * residual.abs()).sum(dim=(2, 3)) / marked.clamp(min=1)
    theta = (ALPHA + count - 1) / (BETA + torch.where(marked > 0, errors, count))  # with no evidence, no trust
    return torch.where(is_reference, theta.amax(dim=1, keepdim=True).clamp(min=CLEAN), theta)


def update_image(image: Tensor, camera: Operator, residual: Tensor, theta: Tensor, fitted: Tensor) -> Tensor:
    """One reweighted least-squares step on Σ θ ‖frame − camera(image)‖₁ + η ‖∇image‖₁.

    `fitted` is how much each pixel of each frame counts, from 0 to 1.
    """
    theta = theta[..., None, None]
    # Error beyond a sensor's is a change of pose or light. It does not average out, so it is discounted twice.
    trust = theta * (theta / CLEAN).clamp(max=1)
    weights = (fitted * trust * l1_weights(residual**2, DATA_EPSILON / theta)).flatten(1, 2)
    prior, diagonal = gradient_prior(image, ETA * residual.shape[-1] / image.shape[-1], IMAGE_EPSILON)
    diagonal = diagonal + PRECONDITIONER * weights.sum(dim=(1, 2), keepdim=True) / image[0].numel()
    backwards = adjoint(camera, image)
    target = backwards(weights * residual.flatten(1, 2)) - prior(image)
    return image + conjugate_gradients(lambda x: backwards(weights * camera(x)) + prior(x), target, STEPS, diagonal)


def _held_out(frames: Tensor) -> Tensor:
    """An eighth of the pixels, evenly spread and different in each frame: (T, h, w)."""
    time, row, column = (torch.arange(length, device=frames.device) for length in frames.shape[1:])
    return (5 * time[:, None, None] + 3 * row[:, None] + column) % 8 == 7
