"""Synthetic heads that stand in for ChokePoint."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from glimpse.face.datasets.tracks import SIZE, Track, choose_reference, shrink, write_tracks
from glimpse.runtime.progress import progress
from glimpse.synthetic.heads import approach, random_head

FRAMES = 32
LAMPS = ((0.3, -0.6, 1.0), (-0.3, -0.5, 1.0), (0.0, -0.9, 1.0), (0.1, -0.2, 1.0))  # one for each sequence, in turn


@dataclass(frozen=True)
class Heads:
    subjects: int = 25
    sequences: int = 4
    seed: int = 0
    name: str = "synthetic-heads"
    turning: float = 1  # see `approach`
    jitter: float = 1
    is_synthetic = True

    def tracks(self, subject: int) -> list[Track]:
        rng = np.random.default_rng([self.seed, subject])
        head = random_head(rng)
        tracks = []
        for sequence in range(self.sequences):
            lamp = np.array(LAMPS[sequence % len(LAMPS)])
            crops, eyes = approach(head, FRAMES, 2 * SIZE, rng, lamp, self.turning, self.jitter)
            _, reference = choose_reference(np.arange(FRAMES), eyes)
            tracks.append(Track(f"S{sequence + 1}", f"{subject + 1:04}", shrink(crops, SIZE), reference))
        return tracks


def write_heads(folder: Path, heads: Heads) -> None:
    subjects = progress(range(heads.subjects), heads.name, heads.subjects)
    write_tracks(folder, (track for subject in subjects for track in heads.tracks(subject)))
