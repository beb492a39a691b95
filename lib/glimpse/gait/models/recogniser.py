"""What every network that recognises people can do: embed silhouettes, fuse them, and give distances."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glimpse.arrays import Array, Pixels
from glimpse.gait.models.distances import l2_distances
from glimpse.gait.models.inference import BATCH, frames_at_once, in_batches
from glimpse.gait.silhouettes.normalising import checked


class Recogniser(nn.Module):
    """A network that turns one silhouette into a feature."""

    settings: dict[str, Any]  # its constructor's arguments
    largest_map: int = 1  # how many values one silhouette makes in its widest layer, if that is known

    def embed(self, silhouettes: Pixels) -> Array:
        """(T, 64, 64) -> (T, D), to be compared by L2 distance."""
        return in_batches(self, lambda images: self(images).flatten(1), silhouettes)

    def embed_set(self, silhouettes: Pixels) -> Array:
        """One feature from all of a person's frames: (T, 64, 64) -> (D,)."""
        feature: Array = self.embed_sets(checked(silhouettes)[None])[0]
        return feature

    def embed_sets(self, sets: Pixels) -> Array:
        """(B, T, 64, 64) -> (B, D)"""
        return in_batches(self, lambda some: self.fuse(some).flatten(1), sets, sets=True)

    def fuse(self, sets: Tensor) -> Tensor:
        """A set's feature. Unless a network knows better, it is the mean of its frames' features."""
        return self.mean_over_frames(self, sets)

    def mean_over_frames(self, function: Callable[[Tensor], Tensor], sets: Tensor) -> Tensor:
        """A few frames at a time, so that a long video needs no more memory than a short one."""

        def total(frames: Tensor) -> Tensor:
            each = function(frames.flatten(0, 1))
            return torch.unflatten(each, 0, (len(sets), -1)).sum(dim=1)

        parts = sets.split(frames_at_once(self), dim=1)
        return reduce(torch.add, map(total, parts)) / sets.shape[1]

    def distances(self, probes: Pixels, gallery: Pixels) -> Array:
        """(P, 64, 64), (G, 64, 64) -> (P, G). This is the model as a method, which `evaluate` scores."""
        if len(probes) + len(gallery) > BATCH:
            return l2_distances(self.embed(probes), self.embed(gallery))
        features = self.embed(np.concatenate([checked(probes), checked(gallery)]))  # a pair is one pass, not two
        return l2_distances(features[: len(probes)], features[len(probes) :])


class Wrapped(Recogniser):
    """Any `network` from silhouettes (B, 64, 64) to features (B, ...), as a recogniser."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.training = network.training
        self.largest_map = getattr(network, "largest_map", 1)
        self.channels_last = isinstance(network, Recogniser)  # in that layout, an ordinary `view` of a map fails

    def forward(self, silhouettes: Tensor) -> Tensor:
        features: Tensor = self.network(silhouettes)
        return features.float()


def as_recogniser(network: nn.Module) -> Recogniser:
    return network if isinstance(network, Recogniser) else Wrapped(network)


def unwrapped(model: nn.Module) -> nn.Module:
    return model.network if isinstance(model, Wrapped) else model
