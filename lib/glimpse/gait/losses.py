"""The paper's losses and its measure of reconstruction.

`subjects` (B,) says whose each sample is. It stays on the host, so that picking pairs never waits for a GPU.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES
from glimpse.runtime.devices import sent


def estimation_loss(estimated: Tensor, true: Tensor) -> Tensor:
    """Eq. 4, averaged over a batch of phase vectors (B, 2)."""
    return (estimated - true).square().sum(dim=1).mean()


def similarity_loss(codes: Tensor, subjects: Tensor) -> Tensor:
    """Eq. 6, averaged over the batch's genuine pairs."""
    genuine, _ = pairs(squared_distances(codes), subjects)
    return genuine.mean()


def reconstruction_loss(cycles: Tensor, truth: Tensor) -> Tensor:
    """Eq. 8, a sum over a cycle's pixels, averaged over the batch. Given some of the 25 frames, it scales them up."""
    return mean_squared_error(cycles, truth).mean() * CYCLE_FRAMES * truth[0, 0].numel()


def mean_squared_error(cycles: Tensor, truth: Tensor) -> Tensor:
    """Eq. 12 for each cycle: two of (B, M, H, W) -> (B,)."""
    return (cycles - truth).square().mean(dim=(1, 2, 3))


def triplet_loss(features: Tensor, subjects: Tensor, margin: float) -> Tensor:
    """Eq. 10: squared distances between whole features, averaged over every triplet."""
    return hinges(squared_distances(features.flatten(1)), subjects, margin).mean()


def strip_triplet_loss(features: Tensor, subjects: Tensor, margin: float) -> Tensor:
    """GaitSet's own: plain distances within each strip of (B, strips, F), averaged over the triplets not yet met."""
    terms = hinges(squared_distances(features.transpose(0, 1)).clamp(min=1e-12).sqrt(), subjects, margin)
    return (terms.sum(dim=1) / terms.count_nonzero(dim=1).clamp(min=1)).mean()


def hinges(distances: Tensor, subjects: Tensor, margin: float) -> Tensor:
    """max(margin + genuine distance − imposter distance, 0) of an S×K batch's triplets: (..., B, B) -> (..., N)."""
    genuine, imposter = pairs(distances, subjects)
    return torch.relu((margin + genuine)[..., :, None] - imposter[..., None, :]).flatten(-3)


def pairs(distances: Tensor, subjects: Tensor) -> list[Tensor]:
    """Each sample's genuine and imposter distances: (..., B, B) -> (..., B, K − 1) and (..., B, B − K)."""
    same = subjects[:, None] == subjects
    kinds = same & ~torch.eye(len(subjects), dtype=torch.bool, device=same.device), ~same
    columns = (sent(kind.nonzero()[:, 1].view(len(subjects), -1), distances.device) for kind in kinds)
    return [distances.gather(-1, some.expand(*distances.shape[:-1], -1)) for some in columns]


def squared_distances(points: Tensor) -> Tensor:
    """(..., B, D) -> (..., B, B)"""
    points = points - points.mean(dim=-2, keepdim=True)  # or rounding would swamp small distances
    lengths = points.square().sum(dim=-1)
    return (lengths[..., :, None] + lengths[..., None, :] - 2 * points @ points.mT).clamp(min=0)


@dataclass(frozen=True)
class UnifiedLoss:
    """Eq. 11, with the paper's weights. Any weight or term can be replaced."""

    w_sim: float = 0.0005
    w_recon: float = 1.0
    w_trip: float = 1.0
    margin: float = 0.2
    similarity: Callable[[Tensor, Tensor], Tensor] = similarity_loss
    reconstruction: Callable[[Tensor, Tensor], Tensor] = reconstruction_loss
    triplet: Callable[[Tensor, Tensor, float], Tensor] = triplet_loss

    def __call__(
        self, codes: Tensor, cycles: Tensor, truth: Tensor, features: Tensor | None, subjects: Tensor
    ) -> dict[str, Tensor]:
        """The "loss" and its terms. The first stage has no `features`, and so no triplet term."""
        terms = {"similarity": self.similarity(codes, subjects), "reconstruction": self.reconstruction(cycles, truth)}
        loss = self.w_sim * terms["similarity"] + self.w_recon * terms["reconstruction"]
        if features is not None:
            terms["triplet"] = self.triplet(features, subjects, self.margin)
            loss = loss + self.w_trip * terms["triplet"]
        return {"loss": loss, **terms}
