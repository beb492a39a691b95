"""Identifying someone by their face: find it, follow it, fuse five frames, and match by spatial correlation."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.cache.stages import Stages
from glimpse.errors import GlimpseError
from glimpse.face.bayesian import bayesian_sr
from glimpse.face.datasets.tracks import SIZE
from glimpse.face.inputs import Device
from glimpse.face.looks import LARGE, MOST_LOOKS, Look, best_looks
from glimpse.face.matchers import BLOCKS, spatial_correlation
from glimpse.files.clips import Clip, files_at, open_clip
from glimpse.files.extracts import Extract, Extracted, remembered
from glimpse.files.images import as_grey
from glimpse.files.search import File

PIXELS = 1920 * 1080
BEST_LOOKS = 3
INTERVAL = 0.4  # seconds between looks


@dataclass(unsafe_hash=True)
class ByFace:
    device: Device = None
    name, is_calibrated = "face", True

    def extract(self, recording: Path, stages: Stages | None = None) -> Extracted:
        return remembered(stages, ByFace.faces_in, self, files_at(recording))

    def faces_in(self, files: Sequence[File]) -> Extracted:
        clip = open_clip(files)
        notes: list[str] = []
        every = min(INTERVAL * clip.rate, clip.length / MOST_LOOKS or math.inf)  # a stream may not know its length
        looks = best_looks(_readable(clip, notes), every=math.ceil(every))
        faces = np.stack([self.restored(look) for look in looks])
        size = looks[len(looks) // 2].crops.shape[1]
        caption = f"{len(looks)} {'looks' if len(looks) > 1 else 'look'} at a face {size} pixels wide"
        return [Extract(faces, faces, caption, size)], notes

    def restored(self, look: Look) -> Pixels:
        """At the paper's size, by multi-frame super-resolution if it is smaller."""
        face, size = look.crops[look.reference], look.crops.shape[1]
        if size < LARGE:
            enlarged = bayesian_sr(look.crops, min(math.ceil(SIZE / size), 8), look.reference, device=self.device)
            face = np.rint(255 * enlarged).astype(np.uint8)
        kind = cv2.INTER_AREA if len(face) >= SIZE else cv2.INTER_CUBIC
        return np.asarray(cv2.resize(face, (SIZE, SIZE), interpolation=kind))

    def scarcity(self, extract: Extract) -> float:
        return 1 / min(extract.amount, SIZE)

    def against(self, gallery: Sequence[Array]) -> Callable[[Array], Array]:
        """Two looks are one less their blocks' mean correlation apart. The probe's best few looks count."""
        known = np.concatenate(gallery)
        starts = np.cumsum([0, *map(len, gallery[:-1])])

        def distances(probe: Array) -> Array:
            apart = 1 - spatial_correlation(probe, known, self.device) / BLOCKS**2
            nearest = np.minimum.reduceat(apart.clip(0), starts, axis=1)  # (looks, people)
            return np.asarray(np.sort(nearest, axis=0)[:BEST_LOOKS].mean(axis=0))

        return distances


def _readable(clip: Clip, notes: list[str]) -> Iterator[Pixels]:
    for name, load in clip.frames(pixels=PIXELS, say=notes.append):
        try:
            yield as_grey(load())
        except GlimpseError as error:
            notes.append(f"skipped {Path(name).name}: {error}")
            if len(notes) == clip.length:
                raise
