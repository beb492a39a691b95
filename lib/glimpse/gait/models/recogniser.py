"""Running a model on NumPy silhouettes, and turning features into distances."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.silhouettes.normalising import SIZE
from glimpse.runtime.devices import sent
from glimpse.runtime.tuning import batches

BATCH = 64  # silhouettes; more gain nothing on a processor
BATCH_VALUES = 5_000_000  # in a batch's largest map, so that its memory is reused
GPU_BATCH = 32  # times as many


def as_input(silhouettes: Pixels, device: torch.device) -> Tensor:
    """Pixels from 0 to 255, as numbers from 0 to 1 on the device."""
    return sent(torch.from_numpy(np.require(silhouettes, requirements=["C", "W"])), device).float().div_(255)


def predict(model: nn.Module, silhouettes: Pixels, pick: Callable[..., Tensor] = lambda output: output) -> Array:
    """The model's output for each of (T, 64, 64) silhouettes, or the part of it that `pick` returns."""
    return in_batches(model, lambda images: pick(model(images)), checked(silhouettes))


def in_batches(model: nn.Module, function: Callable[..., Tensor], silhouettes: Pixels, *more: Array) -> Array:
    """`function`, which runs the model or a part of it, of each silhouette or set and of its row in each of `more`."""
    device, was_training = next(model.parameters()).device, model.training
    size = frames_at_once(model) * SIZE**2 // silhouettes[0].size
    outputs = np.empty(0)
    if was_training:
        model.eval()
    try:
        with torch.inference_mode():
            for some in batches(len(silhouettes), size):
                others = (sent(torch.tensor(array[some]), device) for array in more)
                output = function(as_input(silhouettes[some], device), *others).cpu().numpy()
                if not some.start:
                    outputs = np.empty((len(silhouettes), *output.shape[1:]), output.dtype)
                outputs[some] = output
    finally:
        if was_training:
            model.train()
    return outputs


def frames_at_once(model: nn.Module) -> int:
    count = min(BATCH_VALUES // getattr(model, "largest_map", 1), BATCH)
    return max(count, 1) * (GPU_BATCH if next(model.parameters()).is_cuda else 1)


def checked(silhouettes: Array) -> Pixels:
    """Silhouettes as uint8 from 0 to 255, whether they came so, as booleans, or from 0 to 1."""
    silhouettes = np.asarray(silhouettes)
    if silhouettes.ndim != 3 or silhouettes.shape[1:] != (SIZE, SIZE) or not len(silhouettes):
        raise GlimpseError(f"expected silhouettes of shape (T, 64, 64), not {silhouettes.shape}; see read_silhouettes")
    least, most = silhouettes.min(), silhouettes.max()
    if not 0 <= least <= most <= 255:
        raise GlimpseError(f"expected silhouettes from 0 to 255 or from 0 to 1, not from {least} to {most}")
    if silhouettes.dtype == np.uint8 and most > 1:
        return silhouettes
    scaled: Pixels = np.rint(silhouettes * (255.0 if most <= 1 else 1.0)).astype(np.uint8)
    return scaled


def l2_distances(probes: Array, gallery: Array) -> Array:
    """(P, D), (G, D) -> (P, G)"""
    centre = gallery.mean(axis=0, dtype=np.float32)  # features share a large common part, which would cost precision
    a, b = torch.from_numpy(probes - centre), torch.from_numpy(gallery - centre)
    lengths = [torch.linalg.vector_norm(side, dim=1) ** 2 for side in (a, b)]
    return torch.addmm(lengths[0][:, None] + lengths[1], a, b.T, alpha=-2).clamp_(min=0).sqrt_().numpy()


def direct_matching(probes: Pixels, gallery: Pixels) -> Array:
    """The paper's baseline, DM: the distance between the silhouettes themselves."""
    a, b = (torch.from_numpy(checked(side).reshape(len(side), -1).astype(np.float64)) for side in (probes, gallery))
    return (torch.cdist(a, b) / 255).numpy()  # whole numbers in float64, so equal distances come out equal


class Recogniser(nn.Module):
    """A network that turns one silhouette into a feature."""

    settings: dict[str, Any]  # its constructor's arguments
    largest_map: int  # how many values one silhouette makes in its widest layer

    def embed(self, silhouettes: Pixels) -> Array:
        """(T, 64, 64) -> (T, D), to be compared by L2 distance."""
        return predict(self, silhouettes, lambda features: features.flatten(1))

    def embed_set(self, silhouettes: Pixels) -> Array:
        """One feature from all of a person's frames: (T, 64, 64) -> (D,)."""
        feature: Array = self.embed_sets(checked(silhouettes)[None])[0]
        return feature

    def embed_sets(self, sets: Pixels) -> Array:
        """(B, T, 64, 64) -> (B, D)"""
        return in_batches(self, lambda some: self.fuse(some).flatten(1), sets)

    def fuse(self, sets: Tensor) -> Tensor:
        """A set's feature. Unless a network knows better, it is the mean of its frames' features."""
        return self.mean_over_frames(self, sets)

    def mean_over_frames(self, function: Callable[[Tensor], Tensor], sets: Tensor) -> Tensor:
        """A few frames at a time, so that a long video needs no more memory than a short one."""
        parts = (function(part.flatten(0, 1)) for part in sets.split(frames_at_once(self), dim=1))
        sums = (torch.unflatten(part, 0, (len(sets), -1)).sum(dim=1) for part in parts)
        return reduce(torch.add, sums) / sets.shape[1]

    def distances(self, probes: Pixels, gallery: Pixels) -> Array:
        if len(probes) + len(gallery) > BATCH:
            return l2_distances(self.embed(probes), self.embed(gallery))
        features = self.embed(np.concatenate([checked(probes), checked(gallery)]))  # a pair is one pass, not two
        return l2_distances(features[: len(probes)], features[len(probes) :])
