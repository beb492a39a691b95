"""The paper's experiment (Section 4.1): shrink the faces, enlarge them again, and match one sequence to another."""

from collections.abc import Callable
from itertools import permutations

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.face.bayesian import restore
from glimpse.face.datasets.tracks import SIZE, FaceSet, shrink
from glimpse.face.inputs import Device
from glimpse.face.self_exemplar import self_exemplar_sr
from glimpse.metrics import Scores, score
from glimpse.runtime.progress import progress

# Windows (N, T, h, w) from 0 to 1, each one's reference frame (N,), the scale and the device -> faces (N, H, W).
type Upscaler = Callable[[Array, Array, int, Device], Array]
type Matcher = Callable[[Array, Array], Array]  # probes, gallery -> similarities (P, G)
TRACKS_A_CALL = 50


def low_resolution(windows: Array, references: Array, scale: int, device: Device) -> Array:
    faces: Array = windows[np.arange(len(windows)), references]
    return faces


def bilinear(windows: Array, references: Array, scale: int, device: Device) -> Array:
    return _interpolate(low_resolution(windows, references, scale, device), scale, cv2.INTER_LINEAR)


def bicubic(windows: Array, references: Array, scale: int, device: Device) -> Array:
    return _interpolate(low_resolution(windows, references, scale, device), scale, cv2.INTER_CUBIC)


def single_frame(windows: Array, references: Array, scale: int, device: Device) -> Array:
    return self_exemplar_sr(low_resolution(windows, references, scale, device), scale, device)


def multi_frame(windows: Array, references: Array, scale: int, device: Device) -> Array:
    return restore(windows, scale, references, device=device).image


def shrink_and_upscale(dataset: FaceSet, upscaler: Upscaler, scale: int, frames: int, device: Device) -> Pixels:
    """One face for each track, as 8-bit pixels. A track with too few frames gives all that it has."""
    if SIZE % scale:
        raise GlimpseError(f"the scale is {scale}, and must divide {SIZE}")
    windows = [track.window(frames) for track in dataset.tracks]
    lengths = np.array([len(window) for window, _ in windows])
    faces: dict[int, Pixels] = {}
    alike = (np.flatnonzero(lengths == length) for length in np.unique(lengths))
    groups = [same[start : start + TRACKS_A_CALL] for same in alike for start in range(0, len(same), TRACKS_A_CALL)]
    for group in progress(groups, f"{dataset.name}: ×{scale} from {frames} frames", len(groups)):
        low = np.stack([shrink(windows[index][0], SIZE // scale) for index in group]) / np.float32(255)
        made = upscaler(low, np.array([windows[index][1] for index in group]), scale, device)
        faces.update(zip(group, np.rint(255 * made.clip(0, 1)).astype(np.uint8), strict=True))
    return np.stack([faces[index] for index in range(len(windows))])


def psnr(images: Array, originals: Array, peak: float = 255) -> Array:
    """In decibels, for each of (N, H, W). An exact copy counts as 100."""
    errors = np.square((images.astype(float) - originals) / peak).mean(axis=(-2, -1))
    decibels: Array = -10 * np.log10(np.maximum(errors, 1e-10))
    return decibels


def recognition(
    matcher: Matcher, dataset: FaceSet, probes: Array, gallery: Array, subjects: Array | None = None
) -> Scores:
    """Every sequence as the probes against every other as the gallery. Both arrays have a face for each track.

    A subject who is missing from a sequence is a miss wherever it takes part.
    """
    subjects = np.unique(dataset.subjects) if subjects is None else subjects
    places = {(track.sequence, track.subject): index for index, track in enumerate(dataset.tracks)}
    sequences = [[places.get((name, subject), -1) for subject in subjects] for name in np.unique(dataset.sequences)]
    if len(sequences) < 2 or len(subjects) < 2:
        raise GlimpseError(f"{dataset.name}: recognition needs at least two subjects in two sequences")
    distances = np.pad(-matcher(probes, gallery), (0, 1), constant_values=np.inf)  # place −1 is no one
    return score((distances[np.ix_(a, b)] for a, b in permutations(sequences, 2)), subjects, subjects)


def _interpolate(faces: Array, scale: int, kind: int) -> Array:
    return np.stack([cv2.resize(face, None, fx=scale, fy=scale, interpolation=kind) for face in faces])
