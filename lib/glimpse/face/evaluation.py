"""The paper's experiment (Section 4.1): shrink the faces, enlarge them again, and match one sequence to another."""

import math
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
from glimpse.metrics import Scores, rank1_resamples, score, shares_of_pairs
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


def shrink_and_upscale(dataset: FaceSet, upscaler: Upscaler, scale: float, frames: int, device: Device) -> Pixels:
    """One face for each track, as 8-bit pixels. A track with too few frames gives all that it has.

    If the scale is not whole, the face is enlarged by the next that is, and brought down to size.
    """
    size = _shrunk_size(scale)
    windows = [track.window(frames) for track in dataset.tracks]
    lengths = np.array([len(window) for window, _ in windows])
    faces: dict[int, Pixels] = {}
    alike = (np.flatnonzero(lengths == length) for length in np.unique(lengths))
    groups = [same[start : start + TRACKS_A_CALL] for same in alike for start in range(0, len(same), TRACKS_A_CALL)]
    for group in progress(groups, f"{dataset.name}: ×{scale:.3g} from {frames} frames", len(groups)):
        low = np.stack([shrink(windows[index][0], size) for index in group]) / np.float32(255)
        made = upscaler(low, np.array([windows[index][1] for index in group]), math.ceil(SIZE / size), device)
        made = shrink(made, SIZE) if made.shape[-1] > SIZE else made
        faces.update(zip(group, np.rint(255 * made.clip(0, 1)).astype(np.uint8), strict=True))
    return np.stack([faces[index] for index in range(len(windows))])


def each_frame(dataset: FaceSet, scale: float, frames: int) -> Pixels:
    """Every frame of each track's window, shrunk and then interpolated as by `bilinear`: (N, frames, 40, 40)."""
    windows = [np.resize(track.window(frames)[0], (frames, SIZE, SIZE)) for track in dataset.tracks]
    small = shrink(np.concatenate(windows), _shrunk_size(scale)) / np.float32(255)
    large = np.stack([cv2.resize(face, (SIZE, SIZE), interpolation=cv2.INTER_LINEAR) for face in small])
    return np.asarray(np.rint(255 * large), np.uint8).reshape(-1, frames, SIZE, SIZE)


def psnr(images: Array, originals: Array, peak: float = 255) -> Array:
    """In decibels, for each of (N, H, W). An exact copy counts as 100."""
    errors = np.square((images.astype(float) - originals) / peak).mean(axis=(-2, -1))
    decibels: Array = -10 * np.log10(np.maximum(errors, 1e-10))
    return decibels


def recognition(
    matcher: Matcher, dataset: FaceSet, probes: Array, gallery: Array, subjects: Array | None = None
) -> Scores:
    """Every sequence as the probes against every other as the gallery. Both arrays have a face for each track.

    A subject who is missing from a sequence is a miss wherever it takes part. Intervals resample both the subjects and
    the sequences.
    """
    return score(*_tests(similarities(matcher, probes, gallery), dataset, subjects))


def rank1(matcher: Matcher, dataset: FaceSet, probes: Array, gallery: Array, subjects: Array | None = None) -> Array:
    """As `recognition`, but only its rank-1: the measurement, and then each resample of it."""
    return rank1_resamples(*_tests(similarities(matcher, probes, gallery), dataset, subjects))


def similarities(matcher: Matcher, probes: Array, gallery: Array) -> Array:
    """Given several frames of each face, (N, T, H, W), it matches them one by one and fuses the scores."""
    if probes.ndim < 4:
        return matcher(probes, gallery)
    return np.asarray(np.mean([matcher(probes[:, t], gallery[:, t]) for t in range(probes.shape[1])], axis=0))


def _tests(similarity: Array, dataset: FaceSet, subjects: Array | None) -> tuple[list[Array], Array, Array, Array]:
    """For each ordered pair of sequences, distances from each of its draws of probes to each draw of the gallery."""
    subjects = np.unique(dataset.subjects) if subjects is None else subjects
    places = {(track.sequence, track.draw, track.subject): index for index, track in enumerate(dataset.tracks)}
    draws = range(1 + max(track.draw for track in dataset.tracks))
    sequences = [
        [[places.get((name, draw, subject), -1) for subject in subjects] for draw in draws]
        for name in np.unique(dataset.sequences)
    ]
    if len(sequences) < 2 or len(subjects) < 2:
        raise GlimpseError(f"{dataset.name}: recognition needs at least two subjects in two sequences")
    distances = np.pad(-similarity, (0, 1), constant_values=np.inf)  # place −1 is no one
    tests = [
        np.vstack([distances[np.ix_(probes, gallery)] for probes in one for gallery in other])
        for one, other in permutations(sequences, 2)
    ]
    return tests, np.tile(subjects, len(draws) ** 2), subjects, shares_of_pairs(len(sequences))


def _shrunk_size(scale: float) -> int:
    if not 1 <= scale <= SIZE / 5 or not math.isclose(SIZE / scale, round(SIZE / scale)):
        raise GlimpseError(f"the scale is {scale:g}, and must leave from 5 to {SIZE} whole pixels of {SIZE}")
    return round(SIZE / scale)


def _interpolate(faces: Array, scale: int, kind: int) -> Array:
    return np.stack([cv2.resize(face, None, fx=scale, fy=scale, interpolation=kind) for face in faces])
