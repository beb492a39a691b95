"""ITCNet, after Babaee, Li and Rigoll (Neurocomputing 2019): from an incomplete gait energy image to a complete one.

Six autoencoders each learn one step, from the mean of a few frames to the mean of a few more. They are then chained,
and the chain is trained from one frame to the whole cycle.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.sampling import Batch, Sampler
from glimpse.gait.models.recogniser import Recogniser, as_input
from glimpse.gait.recipes import Recipe
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES, SIZE
from glimpse.runtime.devices import placed
from glimpse.training.loop import Task
from glimpse.training.schedule import Schedule

STEPS = tuple(pairwise((1, 3, 5, 10, 15, 20, CYCLE_FRAMES)))  # frames given, and frames wanted


def convolution(before: int, after: int) -> list[nn.Module]:
    return [nn.ZeroPad2d((1, 2, 1, 2)), nn.Conv2d(before, after, 4)]


class ITCNet(Recogniser):
    """Its feature is the image that it draws. The authors' `width` is 128. With one of `steps`, it is one link."""

    def __init__(self, width: int, steps: int = 1) -> None:
        super().__init__()
        self.settings, self.largest_map = {"width": width, "steps": steps}, width * SIZE**2
        self.encoder, self.decoder, code = nn.Sequential(), nn.Sequential(), width // 4
        for before, after in pairwise([1, width, width // 2, code]):
            self.encoder.extend([*convolution(before, after), nn.MaxPool2d(2), nn.ReLU(), nn.BatchNorm2d(after)])
        self.steps = nn.Sequential(*(nn.Sequential(*convolution(code, code)) for _ in range(steps)))
        for before, after in pairwise([code, code, width // 2, width]):
            self.decoder.extend([*convolution(before, after), nn.ReLU(), nn.BatchNorm2d(after)])
            self.decoder.append(nn.Upsample(scale_factor=2))
        self.decoder.extend(convolution(width, 1))

    def forward(self, images: Tensor) -> Tensor:
        """(B, 64, 64) -> (B, 64, 64)"""
        code = self.encoder(images[:, None])
        for step in self.steps:
            code = code + step(code)  # each adds a little, so that a chain of six starts near one link
        logits: Tensor = self.decoder(code)
        return logits[:, 0].float().sigmoid()


@dataclass(frozen=True, kw_only=True)
class ITCNetRecipe(Recipe):
    """One link, from `given` frames to `wanted`. With trained links to start from, it is their chain."""

    label = "ITCNet"
    schedule: Schedule = Schedule(5000, 1e-3)
    subjects: int = 16
    samples: int = 4
    width: int = 128
    given: int = 1
    wanted: int = CYCLE_FRAMES

    def task(self, device: torch.device, dataset: Dataset, links: Sequence[ITCNet] = ()) -> Task:
        model, sampler = ITCNet(self.width, max(len(links), 1)), Sampler(dataset)
        if links:
            model.encoder.load_state_dict(links[0].encoder.state_dict())
            model.decoder.load_state_dict(links[-1].decoder.state_dict())
            for mine, link in zip(model.steps, links, strict=True):
                mine.load_state_dict(link.steps[0].state_dict())
        model = placed(model, device)

        def mean_of(count: int, batch: Batch) -> Tensor:
            """The mean of so many frames of the cycle, from the phase of each sample's silhouette onwards."""
            first = np.rint(batch.phases * CYCLE_FRAMES / (2 * np.pi)).astype(int)
            frames = batch.cycles[np.arange(len(batch))[:, None], (first + np.arange(count)) % CYCLE_FRAMES]
            return as_input(batch.silhouettes if count == 1 else frames, device).mean(dim=1)

        def step(rng: np.random.Generator) -> dict[str, Tensor]:
            batch = sampler.draw(rng, self.subjects, self.samples, cycle=slice(None))
            (drawn,) = self.outputs(lambda some: [model(mean_of(self.given, some))], batch, device)
            return {"loss": (drawn - mean_of(self.wanted, batch)).square().mean()}

        return Task(model, [(model, 1.0)], step)
