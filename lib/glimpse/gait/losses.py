"""The paper's losses and its measure of reconstruction, and our contrastive losses.

A loss on features takes them and `subjects` (B,), which says whose each sample is. That stays on the host, so that
picking pairs never waits for a GPU.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn import functional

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


def triplet_loss(features: Tensor, subjects: Tensor, margin: float = 0.2) -> Tensor:
    """Eq. 10: squared distances between whole features, averaged over every triplet."""
    distances = squared_distances(features.flatten(1))
    return hinges(distances, subjects, margin).mean()


def strip_triplet_loss(features: Tensor, subjects: Tensor, margin: float = 0.2) -> Tensor:
    """GaitSet's own: plain distances within each strip of (B, strips, F), averaged over the triplets not yet met."""
    strips = _as_strips(features).transpose(0, 1)
    distances = squared_distances(strips).clamp(min=1e-12).sqrt()  # (strips, B, B)
    terms = hinges(distances, subjects, margin)
    unmet = terms.count_nonzero(dim=1).clamp(min=1)
    return (terms.sum(dim=1) / unmet).mean()


def contrastive_loss(features: Tensor, subjects: Tensor, temperature: float = 0.07) -> Tensor:
    """Ours, in place of Eq. 6 or 10. It learns far sooner."""
    return picking_error(squared_distances(features.flatten(1)), subjects, temperature)


def strip_contrastive_loss(features: Tensor, subjects: Tensor, temperature: float = 0.07) -> Tensor:
    """Of (B, strips, F) as a whole, and of each strip's direction, so that the others make up for a spoilt strip."""
    strips = _as_strips(features)
    directions = functional.normalize(strips - strips.mean(dim=0), dim=2).transpose(0, 1)
    alone = picking_error(squared_distances(directions), subjects, 1.5 * temperature)
    return contrastive_loss(features, subjects, temperature) + alone / 2


def picking_error(distances: Tensor, subjects: Tensor, temperature: float) -> Tensor:
    """The cross-entropy of picking each genuine pair from among all the imposters, given distances (..., B, B).

    It is a triplet loss with a soft edge, in which the nearest imposters count most. Distances are measured against
    their own mean, so it needs no margin, and cannot be lowered by shrinking the features.
    """
    scale = distances.mean(dim=(-2, -1), keepdim=True) * temperature + 1e-12
    genuine, imposter = pairs(-distances / scale, subjects)
    return functional.softplus(imposter.logsumexp(dim=-1, keepdim=True) - genuine).mean()


def hinges(distances: Tensor, subjects: Tensor, margin: float) -> Tensor:
    """max(margin + genuine distance − imposter distance, 0) of an S×K batch's triplets: (..., B, B) -> (..., N)."""
    genuine, imposter = pairs(distances, subjects)
    return torch.relu((margin + genuine)[..., :, None] - imposter[..., None, :]).flatten(-3)


def pairs(distances: Tensor, subjects: Tensor) -> tuple[Tensor, Tensor]:
    """Each sample's genuine and imposter distances: (..., B, B) -> (..., B, K − 1) and (..., B, B − K)."""

    def where(chosen: Tensor) -> Tensor:
        columns = sent(chosen.nonzero()[:, 1].view(len(subjects), -1), distances.device)
        return distances.gather(-1, columns.expand(*distances.shape[:-1], -1))

    same = subjects[:, None] == subjects
    itself = torch.eye(len(subjects), dtype=torch.bool, device=same.device)
    return where(same & ~itself), where(~same)


def squared_distances(points: Tensor) -> Tensor:
    """(..., B, D) -> (..., B, B)"""
    points = points - points.mean(dim=-2, keepdim=True)  # or rounding would swamp small distances
    lengths = points.square().sum(dim=-1)
    return (lengths[..., :, None] + lengths[..., None, :] - 2 * points @ points.mT).clamp(min=0)


def _as_strips(features: Tensor) -> Tensor:
    """A feature that is not cut into strips is one strip."""
    return features[:, None] if features.ndim == 2 else features.flatten(2)


@dataclass(frozen=True)
class UnifiedLoss:
    """Eq. 11, with the paper's weights. Any weight or term can be replaced."""

    w_sim: float = 0.0005
    w_recon: float = 1.0
    w_trip: float = 1.0
    # Each is looked up when the loss is made, in case a notebook has put its own in that function's place.
    similarity: Callable[[Tensor, Tensor], Tensor] = field(default_factory=lambda: similarity_loss)
    reconstruction: Callable[[Tensor, Tensor], Tensor] = field(default_factory=lambda: reconstruction_loss)
    triplet: Callable[[Tensor, Tensor], Tensor] = field(default_factory=lambda: triplet_loss)

    def __call__(
        self, codes: Tensor, cycles: Tensor, truth: Tensor, features: Tensor | None, subjects: Tensor
    ) -> dict[str, Tensor]:
        """The "loss" and its terms. The first stage has no `features`, and so no triplet term."""
        terms = {"similarity": self.similarity(codes, subjects), "reconstruction": self.reconstruction(cycles, truth)}
        loss = self.w_sim * terms["similarity"] + self.w_recon * terms["reconstruction"]
        if features is not None:
            terms["triplet"] = self.triplet(features, subjects)
            loss = loss + self.w_trip * terms["triplet"]
        return {"loss": loss, **terms}
