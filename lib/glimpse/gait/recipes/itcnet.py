"""ITCNet's training: six links, and then their chain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import numpy as np
from torch import Tensor

from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.sampling import Batch
from glimpse.gait.models.inference import as_input, device_of
from glimpse.gait.models.itcnet import ITCNet
from glimpse.gait.recipes.recipe import Recipe
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES
from glimpse.training.loop import Task, Terms
from glimpse.training.schedule import Schedule

LINKS = tuple(pairwise((1, 3, 5, 10, 15, 20, CYCLE_FRAMES)))  # frames given, and frames wanted


def image_error(drawn: Tensor, wanted: Tensor) -> Tensor:
    return (drawn - wanted).square().mean()


@dataclass(frozen=True, kw_only=True, repr=False)
class ITCNetRecipe(Recipe):
    """One link, from `given` frames to `wanted`. With trained links to start from, it is their chain."""

    network: Callable[..., ITCNet] = field(default_factory=lambda: partial(ITCNet, width=128))
    loss: Callable[[Tensor, Tensor], Tensor] = field(default_factory=lambda: image_error)
    schedule: Schedule = Schedule(5000, 1e-3)
    subjects: int = 16
    samples: int = 4
    given: int = 1
    wanted: int = CYCLE_FRAMES

    def build(self, start: Sequence[ITCNet] | None) -> ITCNet:
        if not start:
            return self.network(steps=1)
        model = self.network(steps=len(start))
        model.encoder.load_state_dict(start[0].encoder.state_dict())
        model.decoder.load_state_dict(start[-1].decoder.state_dict())
        for step, link in zip(model.steps, start, strict=True):
            step.load_state_dict(link.steps[0].state_dict())
        return model

    def task(self, model: ITCNet, dataset: Dataset, rehearsed: Dataset | None) -> Task:
        device = device_of(model)
        draw = self.batches(dataset, rehearsed)

        def mean_of(count: int, batch: Batch) -> Tensor:
            """The mean of so many frames of the cycle, from the phase of each sample's silhouette onwards."""
            first = np.rint(batch.phases * CYCLE_FRAMES / (2 * np.pi)).astype(int)
            frames = batch.cycles[np.arange(len(batch))[:, None], (first + np.arange(count)) % CYCLE_FRAMES]
            return as_input(batch.silhouettes if count == 1 else frames, device).mean(dim=1)

        def step(rng: np.random.Generator) -> Terms:
            batch = draw(rng, cycle=slice(None))
            (drawn,) = self.outputs(lambda some: [model(mean_of(self.given, some))], batch, device)
            return {"loss": self.loss(drawn, mean_of(self.wanted, batch))}

        return Task(model, [(model, 1.0)], step, weight_decay=self.weight_decay)
