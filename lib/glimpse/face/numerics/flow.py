"""Optical flow from each frame to one image, at any size down to a few pixels.

A frame's motion is (3, h, w): where each of its pixels lies in the image, as x and y from where it is, in the frame's
pixels; and how much brighter it is, since a walker passes through light and shade.
"""

import torch
from torch import Tensor
from torch.nn import functional

from glimpse.face.numerics.resampling import blur, centres, gaussians, resize, sample
from glimpse.face.numerics.solver import conjugate_gradients, gradient_prior, l1_weights

STIFFNESS = 1.4  # the weight of the flow's gradient against the mismatch, as a multiple of the frames' contrast
LIGHT_STIFFNESS = 100.0  # and that of the brightness's
LEAST_CONTRAST = 0.01
ALIASED = 0.6  # pixels, the σ that takes most of the aliasing out of frames before they are first compared
MISMATCH_EPSILON = 0.004
MOTION_EPSILON = 0.05
FIRST_SOFTENING = 0.5  # of the stiffness, while large motions are still being found
COARSEST = 8  # pixels
WARPS = 3  # at each level of the pyramid
STEPS = 12


def landing_points(motion: Tensor, shift: float = 0.0) -> Tensor:
    """Where each frame's pixels read the image, from −1 to 1: (N, T, 3, h, w) -> (N, T × h, w, 2)."""
    size = motion.shape[-2:]
    points = centres(size, motion.device) + shift + motion[:, :, :2].movedim(2, -1)
    return (2 * points / motion.new_tensor(size[::-1]) - 1).flatten(1, 2)


def in_view(points: Tensor) -> Tensor:
    return (points.abs() <= 1).all(dim=-1)


def contrast(frames: Tensor) -> Tensor:
    """The mean difference between neighbouring pixels: (N, T, h, w) -> (N,)."""
    across, down = (frames.diff(dim=axis).abs().mean(dim=(1, 2, 3)).nan_to_num() for axis in (3, 2))
    return ((across + down) / 2).clamp(min=LEAST_CONTRAST)


def refine(motion: Tensor, frames: Tensor, image: Tensor, stiffness: Tensor, shift: float = 0.0) -> Tensor:
    """One Gauss-Newton step towards image(x + flow) + brightness = frame. The image (N, H, W) may be finer."""
    points = landing_points(motion, shift)
    zoom = image.shape[-1] / frames.shape[-1]
    padded = functional.pad(image, (1, 1, 1, 1), "replicate")
    slopes = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2], padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
    columns = [zoom / 2 * sample(slope, points).view_as(frames) for slope in slopes]
    jacobian = torch.stack([*columns, torch.ones_like(frames)], dim=2).flatten(0, 1)
    mismatch = frames - sample(image, points, "bicubic").view_as(frames) - motion[:, :, 2]
    weights = in_view(points).view_as(frames) * l1_weights(mismatch**2, MISMATCH_EPSILON)
    weighted = weights.flatten(0, 1)[:, None] * jacobian
    current = motion.flatten(0, 1)
    each = torch.stack([stiffness, stiffness, torch.full_like(stiffness, LIGHT_STIFFNESS)], dim=1)
    smooth, diagonal = gradient_prior(
        current, each.repeat_interleave(frames.shape[1], 0)[..., None, None], MOTION_EPSILON
    )
    damping = 1e-3 * diagonal  # holds still what the picture says nothing about

    def normal(change: Tensor) -> Tensor:
        return smooth(change).addcmul_(weighted, (jacobian * change).sum(dim=1, keepdim=True)).addcmul_(damping, change)

    target = weighted * mismatch.flatten(0, 1)[:, None] - smooth(current)
    change = conjugate_gradients(normal, target, STEPS, diagonal + weighted * jacobian)
    return motion + change.clamp(-1, 1).view_as(motion)


def first_guess(frames: Tensor, is_reference: Tensor, stiffness: Tensor) -> Tensor:
    """The motion from frames (N, T, h, w) to each video's reference. Aliasing does not move as the scene does."""
    flat = frames.flatten(0, 1)
    smooth = blur(flat, gaussians(flat.new_full([len(flat)], ALIASED))).view_as(frames)
    return coarse_to_fine(smooth, smooth[is_reference], FIRST_SOFTENING * stiffness)


def coarse_to_fine(frames: Tensor, image: Tensor, stiffness: Tensor) -> Tensor:
    """The motion from frames (N, T, h, w) to an image (N, h, w) of the same size."""
    count, length, height, width = frames.shape
    if min(height, width) < 2 * COARSEST:
        motion = frames.new_zeros(count, length, 3, height, width)
    else:
        half = height // 2, width // 2
        smaller = resize(frames.flatten(0, 1), half).view(count, length, *half)
        coarse = coarse_to_fine(smaller, resize(image, half), stiffness)
        motion = functional.interpolate(coarse.flatten(0, 1), (height, width), mode="bilinear").unflatten(
            0, (count, -1)
        )
        motion = motion * motion.new_tensor([width / half[1], height / half[0], 1]).view(3, 1, 1)
    for _ in range(WARPS):
        motion = refine(motion, frames, image, stiffness)
    return motion
