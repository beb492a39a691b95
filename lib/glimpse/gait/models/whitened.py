"""Fitting a network to one camera: turn down the directions in which one person's frames differ before it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from glimpse.gait.models.recogniser import Wrapped
from glimpse.runtime.devices import full_precision


def whitening(features: Tensor, shrinkage: float) -> tuple[Tensor, Tensor]:
    """The weight and bias that whiten each person's scatter about their own mean: (people, samples, D).

    A few people show only the largest directions well, so every variance is raised by `shrinkage` times their mean.
    """
    residuals = features - features.mean(dim=1, keepdim=True)
    residuals = residuals.flatten(0, 1).double()
    covariance = residuals.T @ residuals / len(residuals)
    variances, directions = torch.linalg.eigh(covariance)
    scales = (variances + shrinkage * variances.mean() + 1e-12).rsqrt()
    weight = ((directions * scales) @ directions.T).float()
    bias = -weight @ features.mean(dim=(0, 1))
    return weight, bias


class Whitened(Wrapped):
    """A network whose features, `size` values in all, go through a whitening and are scaled to length 1."""

    def __init__(self, network: nn.Module, size: int) -> None:
        super().__init__(network)
        self.whitening = nn.Linear(size, size).requires_grad_(False)
        nn.init.eye_(self.whitening.weight)
        nn.init.zeros_(self.whitening.bias)

    def forward(self, silhouettes: Tensor) -> Tensor:
        features = super().forward(silhouettes)
        with full_precision(features.device):
            whitened = self.whitening(features.flatten(1))
        return functional.normalize(whitened).view(features.shape)

    def fuse(self, sets: Tensor) -> Tensor:
        """The mean of the frames' features, at length 1 again, so that sets of any size can be compared."""
        return functional.normalize(super().fuse(sets).flatten(1))
