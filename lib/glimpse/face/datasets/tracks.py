"""A face dataset: for each subject in each sequence, a run of contiguous 40×40 crops round a reference frame."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from glimpse.arrays import Array, Pixels

SIZE = 40  # of the paper's "original" faces
FRAME_COUNTS = (5, 9, 15, 20)
LONGEST_WINDOW = 25  # in Fig. 2


@dataclass(frozen=True)
class Track:
    sequence: str
    subject: str
    frames: Pixels  # (T, 40, 40)
    reference: int
    draw: int = 0  # one walk may be several tracks, each with another reference

    def window(self, count: int) -> tuple[Pixels, int]:
        """`count` frames, or all there are, as nearly centred on the reference as may be; and its place in them."""
        first = max(min(self.reference - count // 2, len(self.frames) - count), 0)
        return self.frames[first : first + count], self.reference - first


@dataclass(frozen=True)
class FaceSet:
    name: str
    tracks: Sequence[Track]
    skipped: pd.DataFrame  # what, why
    is_synthetic: bool = False  # only then may pictures of its people be published

    def __repr__(self) -> str:
        return f"FaceSet({self.name!r}: {self.describe()})"

    def describe(self) -> str:
        return f"{len(set(self.subjects))} subjects in {len(set(self.sequences))} sequences"

    @property
    def subjects(self) -> Array:
        return np.array([track.subject for track in self.tracks])

    @property
    def sequences(self) -> Array:
        return np.array([track.sequence for track in self.tracks])

    @property
    def originals(self) -> Pixels:
        """Each track's reference frame."""
        return np.stack([track.frames[track.reference] for track in self.tracks])

    def redrawn(self, count: int, room: int = 2) -> "FaceSet":
        """Each track `count` times, with references from all along it, and `room` frames either side if it can."""
        tracks = []
        for track in self.tracks:
            margin = min(room, (len(track.frames) - 1) // 2)
            places = margin + (np.arange(count) + 0.5) / count * (len(track.frames) - 2 * margin)
            tracks += [replace(track, reference=int(place), draw=draw) for draw, place in enumerate(places)]
        return replace(self, tracks=tracks)

    def subjects_with(self, count: int) -> Array:
        """Those who have `count` contiguous frames in every sequence."""
        long = [track.subject for track in self.tracks if len(track.frames) >= count and not track.draw]
        return np.array([subject for subject in np.unique(long) if long.count(subject) == len(set(self.sequences))])


def shrink(faces: Pixels, size: int) -> Pixels:
    """What a coarser sensor records: the mean over each of its pixels. (N, H, W) -> (N, size, size)"""
    return np.stack([cv2.resize(face, (size, size), interpolation=cv2.INTER_AREA) for face in faces])


def choose_reference(times: Array, eyes: Array) -> tuple[slice, int]:
    """The contiguous run that holds the closest, most frontal frame, and that frame's place in it.

    `eyes` is (T, 2): from one eye to the other, across and down. Coming closer and turning to the camera both widen
    the eyes, and a turn under a raised camera tilts them. Only frames with the most room for a centred window
    compete, which also rules out the last ones, where the walker passes beneath the camera.
    """
    best: tuple[tuple[int, float], slice, int] | None = None
    for run in np.split(np.arange(len(times)), np.flatnonzero(np.diff(times) != 1) + 1):
        for place in range(len(run)):
            across, down = eyes[run[max(place - 2, 0) : place + 3]].mean(axis=0)  # the labels are whole pixels
            room = min(place, len(run) - 1 - place, LONGEST_WINDOW // 2)
            merit = room, abs(across) - abs(down)
            if best is None or merit > best[0]:
                best = merit, slice(run[0], run[-1] + 1), place
    assert best is not None
    return best[1:]


def write_tracks(folder: Path, tracks: Iterable[Track], skipped: Sequence[tuple[str, str]] = ()) -> None:
    tracks = list(tracks)
    np.savez(folder / "frames.npz", *(track.frames for track in tracks))
    labels = [{"sequence": it.sequence, "subject": it.subject, "reference": it.reference} for it in tracks]
    (folder / "tracks.json").write_text(json.dumps({"tracks": labels, "skipped": skipped}))


def open_tracks(name: str, folder: Path, is_synthetic: bool = False) -> FaceSet:
    stored = json.loads((folder / "tracks.json").read_text())
    with np.load(folder / "frames.npz") as frames:
        tracks = [Track(frames=frames[f"arr_{index}"], **labels) for index, labels in enumerate(stored["tracks"])]
    return FaceSet(name, tracks, pd.DataFrame(stored["skipped"], columns=["what", "why"]), is_synthetic)
