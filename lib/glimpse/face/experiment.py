"""What the face notebook asks for: datasets and upscaled faces, each from the cache if it is there."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from glimpse.arrays import Pixels
from glimpse.cache.fingerprint import has_own_code
from glimpse.face.datasets.chokepoint import find_portals, write_portal
from glimpse.face.datasets.synthetic import Heads, write_heads
from glimpse.face.datasets.tracks import FaceSet, open_tracks
from glimpse.face.evaluation import Upscaler, shrink_and_upscale
from glimpse.workspace import Workspace


def load_heads(lab: Workspace, turning: float = 1, jitter: float = 1) -> FaceSet:
    """The profile's synthetic heads. They are the same people however much they turn, or their boxes jump."""
    heads = Heads(subjects=5, sequences=2) if lab.profile == "smoke" else Heads()
    heads = replace(heads, turning=turning, jitter=jitter)
    lab.provenance.seeds[heads.name] = heads.seed
    return open_tracks(heads.name, lab.stages.get(heads.name, write_heads, heads), is_synthetic=True)


def load_datasets(lab: Workspace) -> dict[str, FaceSet]:
    """The profile's synthetic heads, then each of ChokePoint's portals that is in the lab's data folder."""
    datasets = [load_heads(lab)]
    for portal in find_portals(lab.places.data, lab.stages, lab.say) if lab.places.data else []:
        real = open_tracks(portal.name, lab.stages.get(portal.name, write_portal, portal))
        datasets.append(replace(real, name=lab.name_for(real.name, real.describe())))
    for dataset in datasets:
        pixels = np.concatenate([track.frames for track in dataset.tracks])
        lab.provenance.note_data(dataset.name, dataset.describe(), pixels)
    return {dataset.name: dataset for dataset in datasets}


def upscale(lab: Workspace, upscaler: Upscaler, dataset: FaceSet, scale: float, frames: int = 1) -> Pixels:
    """Each track's reference face, shrunk by `scale` and then restored from so many frames.

    It is cached unless the upscaler is code of your own, which may read a file.
    """
    job = dataset, upscaler, scale, frames, lab.device
    if has_own_code(upscaler):
        return shrink_and_upscale(*job)
    folder = lab.stages.get(f"{dataset.name} x{scale:.3g} from {frames}", _upscale, *job)
    faces: Pixels = np.load(folder / "faces.npy")
    return faces


def _upscale(
    folder: Path, dataset: FaceSet, upscaler: Upscaler, scale: float, frames: int, device: torch.device
) -> None:
    np.save(folder / "faces.npy", shrink_and_upscale(dataset, upscaler, scale, frames, device))
