"""What the face notebook asks for: datasets and upscaled faces, each from the cache if it is there."""

from pathlib import Path

import numpy as np
import torch

from glimpse.arrays import Pixels
from glimpse.face.datasets.chokepoint import find_portals, write_portal
from glimpse.face.datasets.synthetic import write_heads
from glimpse.face.datasets.tracks import FaceSet, open_tracks
from glimpse.face.evaluation import Upscaler, shrink_and_upscale
from glimpse.workspace import Workspace


def load_datasets(lab: Workspace) -> dict[str, FaceSet]:
    """The profile's synthetic heads, then each of ChokePoint's portals that is in the lab's data folder."""
    heads = lab.profile.heads
    folders = {heads.name: lab.stages.get(heads.name, write_heads, heads)}
    for portal in find_portals(lab.places.data, lab.stages) if lab.places.data else []:
        folders[portal.name] = lab.stages.get(portal.name, write_portal, portal)
    datasets = {name: open_tracks(name, folder) for name, folder in folders.items()}
    lab.provenance.seeds[heads.name] = heads.seed
    for name, dataset in datasets.items():
        lab.provenance.note_data(name, dataset.describe(), np.concatenate([track.frames for track in dataset.tracks]))
    return datasets


def upscale(lab: Workspace, upscaler: Upscaler, dataset: FaceSet, scale: int, frames: int = 1) -> Pixels:
    """Each track's reference face, shrunk by `scale` and then restored from so many frames."""
    folder = lab.stages.get(
        f"{dataset.name} x{scale} from {frames}", _upscale, dataset, upscaler, scale, frames, lab.device
    )
    faces: Pixels = np.load(folder / "faces.npy")
    return faces


def _upscale(folder: Path, dataset: FaceSet, upscaler: Upscaler, scale: int, frames: int, device: torch.device) -> None:
    np.save(folder / "faces.npy", shrink_and_upscale(dataset, upscaler, scale, frames, device))
