"""The test: one random frame of each probe walk against one of each gallery walk (Section 4.1)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.losses import mean_squared_error
from glimpse.gait.models import PAGCR, PAGCRNet, Recogniser, as_input, in_batches, l2_distances
from glimpse.gait.models.inference import BATCH
from glimpse.gait.models.pagcr import angle_of
from glimpse.gait.protocols import Clips, Setting, Shown, as_protocol, draw_frames, one_frame
from glimpse.metrics import Scores, score
from glimpse.runtime.progress import progress

# Probes and gallery, as a protocol shows them -> distances (P, G). The paper's shows (P, 64, 64) and (G, 64, 64).
type Method = Callable[[Any, Any], Array]


def recognition(method: Method, dataset: Dataset, setting: Setting, draws: int, sees: Shown = one_frame) -> Scores:
    """A probe with no usable frame, or whose person has none in the gallery, is a miss."""
    protocol = as_protocol(sees)
    walks = dataset.walks.assign(usable=dataset.walks.length > 0)
    if protocol.needs_ground_truth:
        walks["usable"] &= walks.period.notna()
    probes = walks[walks.role == "probe"]
    gallery = walks[(walks.role == "gallery") & walks.usable]
    usable = probes.usable.to_numpy()
    if not usable.any() or gallery.subject.nunique() < 2:
        raise GlimpseError(f"{dataset.name}: scoring needs a probe walk, and gallery walks of two test subjects")

    def distances(draw: int) -> Array:
        shown_probes = protocol(dataset, probes.index[usable].to_numpy(), setting, draw)
        shown_gallery = protocol(dataset, gallery.index.to_numpy(), setting, draw)
        given = method(shown_probes, shown_gallery)
        if tuple(np.shape(given)) != (shape := (int(usable.sum()), len(gallery))):
            raise GlimpseError(f"a method must give distances (probes, gallery): {shape}, not {tuple(np.shape(given))}")
        matrix = np.full((len(probes), len(gallery)), np.inf, np.float32)
        matrix[usable] = given.detach().cpu().numpy() if isinstance(given, torch.Tensor) else given
        return matrix

    draws = draws if protocol.is_random else 1
    each = map(distances, progress(range(draws), f"scoring {dataset.name}, {setting}", draws))
    return score(each, probes.subject.to_numpy(str), gallery.subject.to_numpy(str))


def fused(model: Recogniser, probes: Clips, gallery: Clips) -> Array:
    """A method for several frames a walk, given the model: one feature from each walk's frames."""
    return l2_distances(model.embed_sets(probes.silhouettes), model.embed_sets(gallery.silhouettes))


def told_the_phase(model: PAGCRNet, probes: tuple[Pixels, Array], gallery: tuple[Pixels, Array]) -> Array:
    """A method for `frame_and_phase`, given the model."""

    def features(silhouettes: torch.Tensor, phases: torch.Tensor) -> torch.Tensor:
        return torch.flatten(model(silhouettes, phases), 1)

    return l2_distances(in_batches(model, features, *probes), in_batches(model, features, *gallery))


def labelled_frames(dataset: Dataset, draws: int) -> pd.DataFrame:
    """Random frames of the test walks that have ground truth: their subject, walk and row."""
    walks = dataset.with_cycles("gallery", "probe")
    if walks.empty:
        raise GlimpseError(f"{dataset.name}: no test subject has a walk of a whole gait cycle")
    rows = np.concatenate([draw_frames(dataset, "any-frame", draw)[walks.index] for draw in range(draws)])
    return pd.DataFrame({"subject": np.tile(walks.subject, draws), "walk": np.tile(walks.index, draws), "row": rows})


def phase_errors(estimator: torch.nn.Module, dataset: Dataset, draws: int) -> pd.DataFrame:
    """Each test frame's true and estimated θ, and its Eq. 4 error as it is and with half a cycle forgiven."""
    frames = labelled_frames(dataset, draws)
    frames["true"] = dataset.phases[frames.row]
    frames["estimated"] = angle_of(in_batches(estimator, estimator, dataset.frames[frames.row]))
    agreement = np.cos(frames.estimated - frames.true)  # between unit vectors, |a − b|² = 2 − 2 cos
    return frames.assign(error=2 - 2 * agreement, error_modulo_pi=2 - 2 * agreement.abs())


def reconstruction_errors(reconstructor: PAGCR, dataset: Dataset, draws: int) -> pd.DataFrame:
    """Each test frame's Eq. 12 error."""
    frames = labelled_frames(dataset, draws)
    errors = []
    for start in range(0, len(frames), BATCH):
        some = frames[start : start + BATCH]
        cycles = torch.from_numpy(reconstructor.reconstruct(dataset.frames[some.row]))
        errors += mean_squared_error(cycles, as_input(dataset.cycles[some.walk], cycles.device)).tolist()
    return frames.assign(error=errors)
