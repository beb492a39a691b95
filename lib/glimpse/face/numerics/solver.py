"""Least absolute deviations by reweighted least squares, each solved by conjugate gradients."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

Operator = Callable[[Tensor], Tensor]


def conjugate_gradients(apply: Operator, target: Tensor, steps: int, diagonal: Tensor) -> Tensor:
    """Solve apply(x) = target for each item of a batch. `diagonal` is roughly the operator's, to precondition it."""

    def dot(a: Tensor, b: Tensor) -> Tensor:
        return (a * b).sum(dim=tuple(range(1, a.ndim)), keepdim=True) + 1e-20

    x = torch.zeros_like(target)
    residual = target.clone()
    direction = target / diagonal
    size = dot(residual, direction)
    for _ in range(steps):
        applied = apply(direction)
        length = size / dot(direction, applied)
        x.addcmul_(length, direction)
        scaled = residual.addcmul_(length, applied, value=-1) / diagonal
        previous = size
        size = dot(residual, scaled)
        direction = scaled.addcmul_(size / previous, direction)
    return x


def l1_weights(squares: Tensor, epsilon: Tensor | float) -> Tensor:
    """The weights under which a sum of squares has the slope of Σ √(r² + ε²), which is nearly Σ |r|."""
    return (squares + epsilon**2).rsqrt()


def squared_gradient(images: Tensor) -> Tensor:
    """Over the last two axes."""
    across = functional.pad(images.diff(dim=-1), (0, 1))
    down = functional.pad(images.diff(dim=-2), (0, 0, 0, 1))
    return across**2 + down**2


def gradient_prior(current: Tensor, weight: Tensor | float, epsilon: float) -> tuple[Operator, Tensor]:
    """weight × ‖∇x‖₁ over the last two axes, reweighted at `current`: its operator ∇ᵀW∇, and that one's diagonal."""
    weights = weight * l1_weights(squared_gradient(current), epsilon)
    across = weights[..., :-1].contiguous()
    down = weights[..., :-1, :].contiguous()

    def apply(x: Tensor) -> Tensor:
        result = torch.zeros_like(x)
        sideways = x.diff(dim=-1).mul_(across)
        upright = x.diff(dim=-2).mul_(down)
        result[..., 1:] += sideways
        result[..., :-1] -= sideways
        result[..., 1:, :] += upright
        result[..., :-1, :] -= upright
        return result

    return apply, 4 * weights


def adjoint(linear: Operator, x: Tensor) -> Operator:
    """The transpose of a linear map of things shaped like `x`, which is its backward pass."""
    backward = torch.func.vjp(linear, x)[1]
    return lambda y: backward(y)[0]
