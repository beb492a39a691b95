"""What all recipes share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.reshaping import reshaped
from glimpse.gait.datasets.sampling import Batch, Sampler
from glimpse.gait.recipes.settings import as_data
from glimpse.runtime.devices import mixed_precision
from glimpse.runtime.distributed import gathered, share
from glimpse.training.loop import Task
from glimpse.training.schedule import Schedule


@dataclass(frozen=True, kw_only=True, repr=False)
class Recipe:
    """Any field can be changed with `dataclasses.replace`."""

    network: Callable[..., nn.Module] | None  # a class, or a `partial` of one
    loss: Callable[..., Any]
    schedule: Schedule
    subjects: int = 8  # S
    samples: int = 16  # K
    rehearsed_subjects: int = 0  # more subjects in each batch, from the dataset of the pre-training
    reshaped_subjects: int = 0  # more subjects in each batch, made by reshaping the dataset's own
    alike: int = 1  # the dataset's subjects come in groups of so many, whose mean images are near
    weight_decay: float = 0.0
    mixed_precision: bool = True  # 16 bits, where the device computes in them natively
    seed: int = 0

    def __post_init__(self) -> None:
        if self.subjects < 2 or self.samples < 2:
            raise GlimpseError(f"a batch needs at least 2 subjects × 2 samples, not {self.subjects} × {self.samples}")
        if isinstance(self.network, nn.Module):
            raise GlimpseError("a recipe makes its own network: give it the class, or partial(the class, its sizes)")
        if isinstance(self.loss, nn.Module) and list(self.loss.parameters()):
            raise GlimpseError("a loss's own parameters would not be trained; make them part of the network")

    def __repr__(self) -> str:
        """Every setting, but for the network's defaults, some of which `build` replaces."""
        given = {f"network.{name}" for name in getattr(self.network, "keywords", {})}
        shown = {name: it for name, it in as_data(self).items() if name in given or not name.startswith("network.")}
        return type(self).__name__ + "".join(f"\n  {name:28}{value}" for name, value in shown.items())

    @property
    def label(self) -> str:
        """What messages and the cache call this training."""
        return getattr(getattr(self.network, "func", self.network), "__name__", "network")

    def build(self, start: Any) -> nn.Module:
        """The model before its first step. It takes copies of whatever it needs from the trained `start`."""
        raise NotImplementedError

    def task(self, model: Any, dataset: Dataset, rehearsed: Dataset | None) -> Task:
        """What the loop needs in order to train that model."""
        raise NotImplementedError

    def batches(self, dataset: Dataset, rehearsed: Dataset | None, **which: Any) -> Callable[..., Batch]:
        """A function that draws a batch, given a generator and the other arguments of `Sampler.draw`."""
        sampler = Sampler(dataset, alike=self.alike, **which)
        if self.rehearsed_subjects and rehearsed is None:
            raise GlimpseError("name the dataset of the pre-training as `rehearsed`, or set rehearsed_subjects to 0")
        others = Sampler(rehearsed) if rehearsed and self.rehearsed_subjects else None

        def draw(rng: np.random.Generator, **wanted: Any) -> Batch:
            batch = sampler.draw(rng, self.subjects, self.samples, **wanted)
            if others:
                batch += others.draw(rng, self.rehearsed_subjects, self.samples, **wanted)
            for missing in range(self.reshaped_subjects, 0, -len(sampler.walks_of)):  # a draw has no one twice
                batch += reshaped(sampler.draw(rng, missing, self.samples, **wanted), rng)
            return batch

        return draw

    def outputs(self, network: Callable[[Batch], Sequence[Tensor]], batch: Batch, device: torch.device) -> list[Tensor]:
        """The network's outputs for a whole batch, of which each process under torchrun computes a share."""
        with mixed_precision(device, self.mixed_precision):
            return [gathered(output, len(batch)) for output in network(batch[share(len(batch))])]
