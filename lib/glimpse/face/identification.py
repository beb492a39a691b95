"""Identifying someone by their face: find it, follow it, fuse five frames, and match by spatial correlation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.face.bayesian import bayesian_sr
from glimpse.face.datasets.tracks import SIZE
from glimpse.face.inputs import Device
from glimpse.face.looks import LARGE, MOST_LOOKS, Look, best_looks
from glimpse.face.matchers import BLOCKS, spatial_correlation
from glimpse.files.extracts import Extract
from glimpse.files.images import as_grey, is_animation, read_animation, read_grey
from glimpse.files.recordings import files_of
from glimpse.files.video import USUAL_RATE, frame_count, frame_rate, is_video, read_frames
from glimpse.runtime.progress import progress

PIXELS = 1920 * 1080
INTERVAL = 0.4  # seconds between looks


@dataclass
class ByFace:
    device: Device = None
    name, scant, is_calibrated = "face", 20, True

    def extract(self, recording: Path) -> tuple[list[Extract], list[str]]:
        files = files_of(recording)
        broken = list[str]()
        if is_video(files[0]):
            frames = read_frames(files[0], PIXELS, say=broken.append)
            pictures: Iterator[Pixels] = (np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)) for frame in frames)
            count = frame_count(files[0])
            rate = frame_rate(files[0])
        elif len(files) == 1 and is_animation(files[0]):
            pictures = map(as_grey, read_animation(files[0]))
            count = sum(1 for _ in read_animation(files[0]))
            rate = USUAL_RATE
        else:
            pictures = _readable(files, broken)
            count = len(files)
            rate = USUAL_RATE
        every = min(INTERVAL * rate, count / MOST_LOOKS if count > 0 else math.inf)  # a stream may not know its length
        looks = best_looks(pictures, every=max(int(every), 1))
        faces = np.stack([self.restored(look) for look in looks])
        size = looks[len(looks) // 2].crops.shape[1]
        caption = f"{len(looks)} {'looks' if len(looks) > 1 else 'look'} at a face {size} pixels wide"
        return [Extract(faces, faces, caption, size)], broken

    def restored(self, look: Look) -> Pixels:
        """At the paper's size, by multi-frame super-resolution if it is smaller."""
        face, size = look.crops[look.reference], look.crops.shape[1]
        if size < LARGE:
            enlarged = bayesian_sr(look.crops, min(math.ceil(SIZE / size), 8), look.reference, device=self.device)
            face = np.rint(255 * enlarged).astype(np.uint8)
        kind = cv2.INTER_AREA if len(face) >= SIZE else cv2.INTER_CUBIC
        return np.asarray(cv2.resize(face, (SIZE, SIZE), interpolation=kind))

    def fuse(self, extracts: Sequence[Extract]) -> tuple[Array, int]:
        return np.concatenate([it.keys for it in extracts]), min(it.amount for it in extracts)

    def distances(self, probe: Array, gallery: Sequence[Array]) -> Array:
        """One less the blocks' mean correlation; of all pairs of looks the lower quartile, where the poses agree."""
        apart = 1 - spatial_correlation(probe, np.concatenate(gallery), self.device) / BLOCKS**2
        each = np.split(apart.clip(0), np.cumsum(list(map(len, gallery)))[:-1], axis=1)
        return np.array([np.quantile(pairs, 0.25) for pairs in each])


def _readable(files: Sequence[Path], broken: list[str]) -> Iterator[Pixels]:
    for file in progress(files, files[0].parent.name, len(files)):
        try:
            yield read_grey(file)
        except GlimpseError as error:
            broken.append(f"skipped {file.name}: {error}")
            if len(broken) == len(files):
                raise
