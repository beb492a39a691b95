"""Closed curves: interpolating round them, and comparing two that may start at different phases."""

import numpy as np
import torch
from scipy.interpolate import CubicSpline

from glimpse.arrays import Array
from glimpse.gait.silhouettes.cycles import shift_differences
from glimpse.runtime.tuning import batches

PAIRS_AT_ONCE = 2**19


def periodic_spline(knots: int) -> CubicSpline:
    """At any phases from 0 to 1, the part that each of some evenly spaced knots has in the curve: (phases, knots)."""
    closed = np.eye(knots)[[*range(knots), 0]]
    return CubicSpline(np.linspace(0, 1, knots + 1), closed, bc_type="periodic")


def cycle_distances(probes: Array, gallery: Array) -> Array:
    """The root mean square distance between frames, at the best cyclic shift: (P, M, ...), (G, M, ...) -> (P, G).

    The products at every shift are a cross-correlation in time, which a Fourier transform makes one product.
    """
    a, b = (torch.from_numpy(side).flatten(2).float() for side in (probes, gallery))
    frames = a.shape[1]
    centre = b.mean(dim=(0, 1))
    a, b = a - centre, b - centre
    angles = 2 * torch.pi * torch.outer(torch.arange(frames // 2 + 1), torch.arange(frames)) / frames
    first, second = (torch.complex(angles.cos() @ side, -angles.sin() @ side).transpose(0, 1) for side in (a, b))
    products = [
        torch.fft.irfft(first[:, some] @ second.mH, frames, dim=0).amax(dim=0)
        for some in batches(len(a), PAIRS_AT_ONCE // len(b))
    ]
    lengths = [torch.linalg.vector_norm(side, dim=(1, 2)) ** 2 for side in (a, b)]
    squares = lengths[0][:, None] + lengths[1] - 2 * torch.cat(products)
    return torch.sqrt(squares.clamp(min=0) / frames).numpy()


def aligned(cycle: Array, truth: Array) -> Array:
    """The cycle, started at the frame that makes it differ least from the truth. Both run from 0 to 1."""
    return np.roll(cycle, -int(shift_differences(255 * cycle, 255 * truth).argmin()), axis=0)
