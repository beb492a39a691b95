"""ITCNet's training: six links, and then their chain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import numpy as np
from torch import Tensor

from glimpse.arrays import Array, Pixels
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


def partial_means(batch: Batch, counts: Array, intervals: Array) -> Pixels:
    """For each sample, the mean of so many frames of its cycle, from its silhouette's phase onwards: (B, 64, 64)."""
    firsts = batch.phases[:, 0] * CYCLE_FRAMES / (2 * np.pi)
    means = batch.silhouettes[:, 0].copy()  # one frame is the silhouette itself, with its faults
    for sample in np.flatnonzero(counts > 1):
        places = firsts[sample] + intervals[sample] * np.arange(counts[sample])
        frames = batch.cycles[sample, np.rint(places).astype(int) % CYCLE_FRAMES]
        means[sample] = frames.mean(axis=0, dtype=np.float32).round()
    return means


def next_means(batch: Batch, count: int) -> Pixels:
    """Of `count` frames that follow one another."""
    return partial_means(batch, np.full(len(batch), count), np.ones(len(batch)))


def any_means(batch: Batch, rng: np.random.Generator) -> Pixels:
    """Of 1 to 25 frames, up to half a cycle apart. Few are likelier than many, since they leave more to learn."""
    counts = (CYCLE_FRAMES + 1) ** rng.random(len(batch))
    intervals = rng.uniform(1, CYCLE_FRAMES / 2, len(batch))
    return partial_means(batch, counts.astype(int), intervals)


@dataclass(frozen=True, kw_only=True, repr=False)
class ITCNetRecipe(Recipe):
    """One link, from `given` frames to `wanted`. With trained links to start from, it is their chain."""

    network: Callable[..., ITCNet] = field(default_factory=lambda: partial(ITCNet, width=128))
    loss: Callable[[Tensor, Tensor], Tensor] = field(default_factory=lambda: image_error)
    schedule: Schedule = Schedule(5000, 1e-3)
    subjects: int = 16
    samples: int = 4
    given: int | None = None  # None is any number, at any interval, so that one chain suits every camera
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

        def step(rng: np.random.Generator) -> Terms:
            batch = draw(rng, cycle=slice(None))
            given = any_means(batch, rng) if self.given is None else next_means(batch, self.given)
            wanted = as_input(next_means(batch, self.wanted), device)
            shown = replace(batch, silhouettes=given[:, None])
            (drawn,) = self.outputs(lambda some: [model(as_input(some.silhouettes[:, 0], device))], shown, device)
            return {"loss": self.loss(drawn, wanted)}

        return Task(model, [(model, 1.0)], step)
