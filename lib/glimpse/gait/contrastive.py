"""Our losses for pre-training, in place of the paper's Eqs. 6 and 10. They learn far sooner."""

from torch import Tensor
from torch.nn import functional

from glimpse.gait.losses import pairs, squared_distances

TEMPERATURE = 0.07


def contrastive_loss(points: Tensor, subjects: Tensor, temperature: float = TEMPERATURE) -> Tensor:
    """The cross-entropy of picking each genuine pair from among all the imposters: (..., B, D).

    It is a triplet loss with a soft edge, in which the nearest imposters count most. Distances are measured against
    their own mean, so it needs no margin, and cannot be lowered by shrinking the features.
    """
    distances = squared_distances(points)
    genuine, imposter = pairs(-distances / (distances.mean(dim=(-2, -1), keepdim=True) * temperature + 1e-12), subjects)
    return functional.softplus(imposter.logsumexp(dim=-1, keepdim=True) - genuine).mean()


def strip_contrastive_loss(features: Tensor, subjects: Tensor, temperature: float) -> Tensor:
    """Of (B, strips, F) as a whole, and of each strip's direction, so that the others make up for a spoilt strip."""
    directions = functional.normalize(features - features.mean(dim=0), dim=2).transpose(0, 1)
    alone = contrastive_loss(directions, subjects, 1.5 * temperature)
    return contrastive_loss(features.flatten(1), subjects, temperature) + alone / 2
