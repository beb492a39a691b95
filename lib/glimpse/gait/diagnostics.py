"""What a trained network still knows of the phase."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from glimpse.arrays import Array, Pixels
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.examples import example_pairs, frames_at
from glimpse.gait.datasets.sampling import Sampler
from glimpse.gait.models import in_batches, l2_distances
from glimpse.gait.models.pagcr import phase_vector
from glimpse.metrics import hits_by_rank

MOST_PEOPLE = 1000
PROBE_FRAMES = 4000
RIDGE = 1e-6  # of the features' total variance


def hits_by_phase(embed: Callable[[Pixels], Array], dataset: Dataset, phases: Array) -> Array:
    """Whether each person is found first, for each phase of the gallery and each of the probe: (people, n, n)."""
    pairs = example_pairs(dataset, 2, most=MOST_PEOPLE)
    gallery_frames = np.stack([frames_at(dataset, walk, *phases) for walk, _ in pairs], axis=1)  # (n, people, 64, 64)
    probe_frames = np.stack([frames_at(dataset, walk, *phases) for _, walk in pairs], axis=1)
    galleries = [embed(frames) for frames in gallery_frames]
    probes = [embed(frames) for frames in probe_frames]
    genuine = np.eye(len(pairs), dtype=bool)
    hits = [[hits_by_rank(l2_distances(probe, gallery), genuine, 1)[:, 0] for probe in probes] for gallery in galleries]
    return np.array(hits).transpose(2, 0, 1)


class PhaseProbe(nn.Module):
    """A linear map from some `features` of a `model` to the phase, fitted on training subjects by least squares."""

    def __init__(self, model: nn.Module, features: Callable[[Tensor], Tensor], dataset: Dataset) -> None:
        super().__init__()
        self.model = model
        self.features = features
        sampler = Sampler(dataset)
        people = min(len(sampler.walks_of), PROBE_FRAMES // 2)
        batch = sampler.draw(np.random.default_rng(0), people, PROBE_FRAMES // people)
        x = torch.from_numpy(in_batches(model, features, batch.silhouettes[:, 0])).double()
        theta = torch.from_numpy(batch.phases[:, 0]).double()
        self.mean = x.mean(dim=0)
        x = x - self.mean
        ridge = RIDGE * x.square().sum() * torch.eye(x.shape[1])
        self.weights = torch.linalg.solve(x.T @ x + ridge, x.T @ phase_vector(theta))
        waves = phase_vector(theta[:, None] * torch.arange(1, 5)).flatten(1)
        # How much of the features' variance is a smooth function of the phase, from 0 to 1.
        self.share = float((waves @ torch.linalg.lstsq(waves, x).solution).square().sum() / x.square().sum())
        self.eval()

    def forward(self, silhouettes: Tensor) -> Tensor:
        return functional.normalize((self.features(silhouettes).cpu() - self.mean) @ self.weights, dim=1)
