"""The test: one random frame of each probe walk against one of each gallery walk (Section 4.1)."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import torch

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.losses import mean_squared_error
from glimpse.gait.models.pagcr import PAGCR, PhaseEstimator
from glimpse.gait.models.pagcrnet import PAGCRNet
from glimpse.gait.models.recogniser import BATCH, Recogniser, as_input, in_batches, l2_distances, predict
from glimpse.gait.protocols import (
    NEED_GROUND_TRUTH,
    SAME_IN_EVERY_DRAW,
    Clips,
    Protocol,
    Setting,
    draw_frames,
    one_frame,
)
from glimpse.metrics import Scores, score
from glimpse.runtime.progress import progress

# Probes and gallery, as a protocol shows them -> distances (P, G). The paper's shows (P, 64, 64) and (G, 64, 64).
Method: TypeAlias = Callable[[Any, Any], Array]


def recognition(method: Method, dataset: Dataset, setting: Setting, draws: int, sees: Protocol = one_frame) -> Scores:
    """A probe with no usable frame, or whose person has none in the gallery, is a miss."""
    walks = dataset.walks
    if sees in NEED_GROUND_TRUTH:
        walks = walks.assign(length=walks.length.where(walks.period.notna(), 0))
    probes, gallery = walks.query("role == 'probe'"), walks.query("role == 'gallery' and length > 0")
    usable = (probes.length > 0).to_numpy()
    if not usable.any() or gallery.subject.nunique() < 2:
        raise GlimpseError(
            f"{dataset.name}: scoring needs a probe walk, and gallery walks of at least two test subjects"
        )

    def distances(draw: int) -> Array:
        matrix = np.full((len(probes), len(gallery)), np.inf, np.float32)
        sides = probes.index[usable], gallery.index
        matrix[usable] = method(*(sees(dataset, side.to_numpy(), setting, draw) for side in sides))
        return matrix

    draws = 1 if sees in SAME_IN_EVERY_DRAW else draws
    each = map(distances, progress(range(draws), f"scoring {dataset.name}, {setting}", draws))
    return score(each, probes.subject.to_numpy(str), gallery.subject.to_numpy(str))


def fused(model: Recogniser, probes: Clips, gallery: Clips) -> Array:
    """A method for several frames a walk, given the model: one feature from each walk's frames."""
    return l2_distances(model.embed_sets(probes.silhouettes), model.embed_sets(gallery.silhouettes))


def told_the_phase(model: PAGCRNet, probes: tuple[Pixels, Array], gallery: tuple[Pixels, Array]) -> Array:
    """A method for `frame_and_phase`, given the model."""
    sides = (in_batches(model, lambda *known: model(*known).flatten(1), *side) for side in (probes, gallery))
    return l2_distances(*sides)


def labelled_frames(dataset: Dataset, draws: int) -> pd.DataFrame:
    """Random frames of the test walks that have ground truth: their subject, walk and row."""
    walks = dataset.with_cycles("gallery", "probe")
    if walks.empty:
        raise GlimpseError(f"{dataset.name}: no test subject has a walk of a whole gait cycle")
    rows = np.concatenate([draw_frames(dataset, "any-frame", draw)[walks.index] for draw in range(draws)])
    return pd.DataFrame({"subject": np.tile(walks.subject, draws), "walk": np.tile(walks.index, draws), "row": rows})


def phase_errors(estimator: PhaseEstimator, dataset: Dataset, draws: int) -> pd.DataFrame:
    """Each test frame's true and estimated θ, and its Eq. 4 error as it is and with half a cycle forgiven."""
    frames = labelled_frames(dataset, draws)
    cos, sin = predict(estimator, dataset.frames[frames.row]).T
    frames["true"], frames["estimated"] = dataset.phases[frames.row], np.arctan2(sin, cos) % (2 * np.pi)
    agreement = np.cos(frames.estimated - frames.true)  # between unit vectors, |a − b|² = 2 − 2 cos
    return frames.assign(error=2 - 2 * agreement, error_modulo_pi=2 - 2 * agreement.abs())


def reconstruction_errors(reconstructor: PAGCR, dataset: Dataset, draws: int) -> pd.DataFrame:
    """Each test frame's Eq. 12 error."""
    frames, errors = labelled_frames(dataset, draws), []
    for start in range(0, len(frames), BATCH):
        some = frames[start : start + BATCH]
        cycles = torch.from_numpy(reconstruct(reconstructor, dataset.frames[some.row]))
        errors += mean_squared_error(cycles, as_input(dataset.cycles[some.walk], cycles.device)).tolist()
    return frames.assign(error=errors)


def reconstruct(reconstructor: PAGCR, silhouettes: Pixels) -> Array:
    """(T, 64, 64) -> (T, 25, 64, 64), from 0 to 1."""
    return predict(reconstructor, silhouettes, lambda code_and_cycle: code_and_cycle[1])
