"""Identifying someone by their walk: the mean of all their frames' features, compared by L2 distance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.files.extracts import Extract
from glimpse.files.places import Place
from glimpse.files.recordings import files_of
from glimpse.files.search import File
from glimpse.files.video import CUT_SHORT, frame_rate, is_video
from glimpse.gait.models.recogniser import Recogniser
from glimpse.gait.saving import load_model
from glimpse.gait.shipped import load_pretrained
from glimpse.gait.silhouettes.crossings import Skipped
from glimpse.gait.silhouettes.reading import read_crossings
from glimpse.gait.silhouettes.screening import ROUTINE, TWO, chief_cause

ENOUGH_RATE = 12  # frames a second; more are so alike that they add nothing
SHOWN = 12  # frames of each crossing


@dataclass
class ByGait:
    model: Recogniser
    is_calibrated: bool = False
    name, scant = "gait", 1

    @classmethod
    def load(cls, weights: Place = None, device: torch.device | str = "cpu") -> "ByGait":
        """With the shipped StripNet, or with a model of one's own."""
        if weights is None:
            return cls(load_pretrained(device=device), is_calibrated=True)
        model = load_model(Path(weights).expanduser(), device)
        if not isinstance(model, Recogniser):
            raise GlimpseError(f"{weights}: holds a {type(model).__name__}, which does not recognise people")
        return cls(model)

    def extract(self, recording: Path) -> tuple[list[Extract], list[str]]:
        files = [File(file.name, str(file)) for file in files_of(recording)]
        rate = frame_rate(recording) if is_video(recording) else None
        step = max(int(rate // ENOUGH_RATE), 1) if rate else 1
        extracts = []
        skipped: Skipped = []
        for crossing in read_crossings(files, skipped, step=step, fps=rate):
            count = len(crossing)
            first, last = step * crossing.times[[0, -1]]
            shown = crossing.frames[np.unique(np.linspace(0, count - 1, SHOWN).round().astype(int))]
            caption = f"{count} silhouettes, from frames {first} to {last}" if count > 1 else "1 silhouette"
            extracts.append(Extract(self.model.embed(crossing.frames).sum(axis=0), shown, caption, count))
        if not extracts:
            raise GlimpseError(chief_cause(skipped))
        faults = Counter(cause for _, cause in skipped if cause not in ROUTINE)
        if faults[TWO] > sum(it.amount for it in extracts) / 2:  # what is left may be of either, or of both in turn
            raise GlimpseError(TWO)
        return extracts, [_note(cause, count) for cause, count in faults.items()]

    def fuse(self, extracts: Sequence[Extract]) -> tuple[Array, int]:
        """At length 1, so that sets of any size can be compared."""
        total = np.sum([it.keys for it in extracts], axis=0)
        length = np.linalg.norm(total)
        if not 0 < length < np.inf:
            raise GlimpseError("the model gives features that are all zero, or not numbers; its weights may be damaged")
        return total / length, sum(it.amount for it in extracts)

    def distances(self, probe: Array, gallery: Sequence[Array]) -> Array:
        return np.asarray(np.linalg.norm(np.stack(gallery) - probe, axis=1))


def _note(cause: str, count: int) -> str:
    return cause if cause.startswith(CUT_SHORT) else f"skipped {count} of its frames: {cause}"
