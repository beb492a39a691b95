"""From features, or from the silhouettes themselves, to distances."""

import numpy as np
import torch

from glimpse.arrays import Array, Pixels
from glimpse.gait.silhouettes.normalising import checked


def l2_distances(probes: Array, gallery: Array) -> Array:
    """(P, D), (G, D) -> (P, G)"""
    centre = gallery.mean(axis=0, dtype=np.float32)  # features share a large common part, which would cost precision
    a = torch.from_numpy(probes - centre)
    b = torch.from_numpy(gallery - centre)
    lengths = torch.linalg.vector_norm(a, dim=1)[:, None] ** 2 + torch.linalg.vector_norm(b, dim=1) ** 2
    squares = torch.addmm(lengths, a, b.T, alpha=-2)  # ‖a‖² + ‖b‖² − 2 a·b
    return squares.clamp_(min=0).sqrt_().numpy()


def direct_matching(probes: Pixels, gallery: Pixels) -> Array:
    """The paper's baseline, DM: the distance between the silhouettes themselves."""
    # Whole numbers in float64, so that equal distances come out equal.
    a = torch.from_numpy(checked(probes).reshape(len(probes), -1).astype(np.float64))
    b = torch.from_numpy(checked(gallery).reshape(len(gallery), -1).astype(np.float64))
    return (torch.cdist(a, b) / 255).numpy()
