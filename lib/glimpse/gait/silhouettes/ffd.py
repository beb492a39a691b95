"""Frames between frames, by free-form deformation (FFD; Sederberg and Parry 1986).

A lattice of control points carries a smooth displacement d. It is fitted so that the earlier frame at x − d/2
matches the later one at x + d/2. An in-between frame is both of them warped to its time, and blended.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

LATTICE = 9  # control points each way
FIT_SIZE = 32  # the lattice is too coarse to gain from more pixels
BLURS = (1.5, 1.0, 0.7, 0.5)  # one Gauss-Newton step at each, coarse to fine, in pixels at FIT_SIZE
STIFFNESS = 0.06  # weight of the squared differences between neighbouring control points


def fit_lattices(earlier: Tensor, later: Tensor) -> Tensor:
    """The control points' (x, y) displacements, in image widths: two of (N, H, W) -> (N, 2, LATTICE, LATTICE)."""
    count = len(earlier)
    points = LATTICE**2
    pairs = functional.adaptive_avg_pool2d(torch.stack([earlier, later]), FIT_SIZE)
    basis = _basis(FIT_SIZE)
    stiffness = _stiffness()
    products = (basis[:, :, None] * basis[:, None, :]).flatten(1)  # (FIT_SIZE, LATTICE²)

    lattices = torch.zeros(count, 2, LATTICE, LATTICE)  # in pixels at FIT_SIZE
    for sigma in BLURS:
        blur = _blur_matrix(sigma)
        half = basis @ lattices @ basis.T / (2 * FIT_SIZE)
        blurred = blur @ pairs @ blur.T
        first = _sample(blurred[0], -half)
        second = _sample(blurred[1], half)
        slopes = torch.stack(torch.gradient((first + second) / 2, dim=(2, 1)), dim=1)  # (N, 2, size, size)
        gradient = (basis.T @ (slopes * (second - first)[:, None]) @ basis).flatten(1)
        # JᵀJ without J: the basis is separable, so each sum over pixels is two small products.
        blocks = (products.T @ (slopes[:, :, None] * slopes[:, None]) @ products).view(count, 2, 2, *[LATTICE] * 4)
        hessian = blocks.permute(0, 1, 3, 5, 2, 4, 6).reshape(count, 2 * points, 2 * points) + stiffness
        gradient += lattices.flatten(1) @ stiffness
        lattices -= torch.cholesky_solve(gradient[..., None], torch.linalg.cholesky(hessian)).view_as(lattices)
    return lattices / FIT_SIZE


def in_between(earlier: Tensor, later: Tensor, lattices: Tensor, fractions: Tensor) -> Tensor:
    """The frames at `fractions` (N,) of the way from `earlier` to `later`: (N, H, W)."""
    displacement = _basis(earlier.shape[1]) @ lattices @ _basis(earlier.shape[2]).T
    t = fractions[:, None, None]
    from_earlier = _sample(earlier, -t[:, None] * displacement)
    from_later = _sample(later, (1 - t[:, None]) * displacement)
    return torch.lerp(from_earlier, from_later, t)


@cache
def _stiffness() -> Tensor:
    """The smoothness term, as a quadratic form in a lattice's displacements."""
    differences = torch.eye(LATTICE).diff(dim=0)
    identity = torch.eye(LATTICE)
    along = differences.T @ differences
    one_axis = STIFFNESS * (torch.kron(along, identity) + torch.kron(identity, along) + 0.01 * torch.eye(LATTICE**2))
    both: Tensor = torch.block_diag(one_axis, one_axis)
    return both


@cache
def _basis(size: int) -> Tensor:
    """How much each control point moves each pixel along one axis, falling linearly: (size, LATTICE)."""
    position = (torch.arange(size) + 0.5) / size * (LATTICE - 1)
    return (1 - (position[:, None] - torch.arange(LATTICE)).abs()).clamp(min=0)


@cache
def _blur_matrix(sigma: float) -> Tensor:
    pixels = torch.arange(FIT_SIZE)
    return torch.softmax(-((pixels[:, None] - pixels) ** 2) / (2 * sigma**2), dim=1)


def _sample(images: Tensor, displacement: Tensor) -> Tensor:
    """Each image read at x + d(x): (N, H, W), (N, 2, H, W) -> (N, H, W)."""
    grid = _still(*images.shape[1:]).add(displacement, alpha=2).permute(0, 2, 3, 1)
    return functional.grid_sample(images[:, None], grid, padding_mode="border", align_corners=False)[:, 0]


@cache
def _still(height: int, width: int) -> Tensor:
    """Each pixel's own (x, y), from −1 to 1: (2, H, W)."""
    grid = functional.affine_grid(torch.eye(2, 3)[None], [1, 1, height, width], align_corners=False)
    return grid[0].permute(2, 0, 1).contiguous()
