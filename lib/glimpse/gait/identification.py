"""Identifying someone by their walk: the mean of their frames' features, compared by L2 distance."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch

from glimpse.arrays import Array
from glimpse.cache.stages import Stages
from glimpse.errors import GlimpseError
from glimpse.files.clips import files_at
from glimpse.files.extracts import Extract, Extracted, remembered
from glimpse.files.places import SEGMENTERS, Place
from glimpse.files.search import File
from glimpse.gait.models.recogniser import Recogniser
from glimpse.gait.saving import load_model
from glimpse.gait.shipped import load_pretrained
from glimpse.gait.silhouettes.crossings import Skipped
from glimpse.gait.silhouettes.reading import Segmentation, open_walk, read_crossings
from glimpse.gait.silhouettes.screening import ROUTINE, TWO, chief_cause

MOST_FRAMES = 128  # of a crossing or a person; more add nothing
SHOWN = 12  # frames of each crossing
UNLIKE = 0.5  # the distance from which two frames of one walk each tell something new
SHRINKAGE = 8.0  # of the gallery's whitening; see `gait.models.whitened`
HALF_TRUSTED = 100  # frames in a gallery, at which their scatter counts for half


@dataclass
class ByGait:
    model: Recogniser
    is_calibrated: bool = False
    segmentation: Segmentation = field(default_factory=Segmentation)
    name = "gait"

    @classmethod
    def load(
        cls, weights: Place = None, device: torch.device | str = "cpu", segmenter: str = SEGMENTERS[0]
    ) -> "ByGait":
        """With the shipped StripNet, or with a model of one's own."""
        segmentation = Segmentation(segmenter, device=str(device))
        if weights is None:
            return cls(load_pretrained(device=device), True, segmentation)
        model = load_model(Path(weights).expanduser(), device)
        if not isinstance(model, Recogniser):
            raise GlimpseError(f"{weights}: holds a {type(model).__name__}, which does not recognise people")
        return cls(model, False, segmentation)

    def extract(self, recording: Path, stages: Stages | None = None) -> Extracted:
        walks, notes = remembered(stages, silhouettes_in, self.segmentation, files_at(recording))
        return [replace(walk, keys=self.model.embed(walk.keys)) for walk in walks], notes

    def scarcity(self, extract: Extract) -> float:
        """One over the number of frames, where those that are much alike count as one."""
        keys = _unit(_thinned(extract.keys, MOST_FRAMES))
        squared_distances = 2 - 2 * keys @ keys.T
        return float(np.mean((1 - squared_distances / UNLIKE**2).clip(0, 1)))

    def against(self, gallery: Sequence[Array]) -> Callable[[Array], Array]:
        """The shipped model has never seen this camera, so it is whitened by the gallery's own frames."""
        means = np.stack([mean_feature(keys) for keys in gallery])
        if not self.is_calibrated or len(gallery) == 1:
            return lambda probe: np.linalg.norm(means - mean_feature(probe), axis=1)
        whitening = gallery_whitening(gallery, means)
        known = means @ whitening
        return lambda probe: np.linalg.norm(known - mean_feature(probe) @ whitening, axis=1)


def silhouettes_in(segmentation: Segmentation, files: Sequence[File]) -> Extracted:
    """An extract for each good crossing, whose keys are still silhouettes."""
    extracts = []
    notes: list[str] = []
    skipped: Skipped = []
    for crossing in read_crossings(open_walk(files), skipped, segmentation, notes.append):
        count = len(crossing)
        first, last = crossing.times[[0, -1]]
        caption = f"{count} silhouettes, from frames {first} to {last}" if count > 1 else "1 silhouette"
        kept, shown = (_thinned(crossing.frames, most) for most in (MOST_FRAMES, SHOWN))
        extracts.append(Extract(kept, shown, caption, count))
    if not extracts:
        raise GlimpseError(chief_cause(skipped))
    faults = Counter(cause for _, cause in skipped if cause not in ROUTINE)
    if faults[TWO] > sum(it.amount for it in extracts) / 2:  # what is left may be of either, or of both in turn
        raise GlimpseError(TWO)
    return extracts, notes + [f"skipped {count} of its frames: {cause}" for cause, count in faults.items()]


def mean_feature(keys: Array) -> Array:
    """At length 1, so that sets of any size can be compared: (T, D) -> (D,)."""
    return _unit(keys.mean(axis=0, dtype=np.float64))


def gallery_whitening(gallery: Sequence[Array], means: Array) -> Array:
    """The matrix that turns down what varies among each person's frames, and leaves people as far apart as before."""
    residuals = np.concatenate([_thinned(keys, 2 * SHOWN) - keys.mean(axis=0) for keys in gallery])
    variances, directions = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    trust = len(residuals) / (len(residuals) + HALF_TRUSTED)
    scales = (1 + trust * variances.clip(0) / (SHRINKAGE * variances.mean() + 1e-9)) ** -0.5
    whitening = directions * scales
    spreads = [features.var(axis=0).sum() + 1e-12 for features in (means, means @ whitening)]
    return np.asarray(whitening * np.sqrt(spreads[0] / spreads[1]))


def _unit(features: Array) -> Array:
    lengths = np.linalg.norm(features, axis=-1, keepdims=True)
    if not np.all((lengths > 0) & (lengths < np.inf)):
        raise GlimpseError("the model gives features that are all zero, or not numbers; its weights may be damaged")
    return np.asarray(features / lengths)


def _thinned(frames: Array, most: int) -> Array:
    return frames.take(np.unique(np.linspace(0, len(frames) - 1, most).round().astype(int)), axis=0)
