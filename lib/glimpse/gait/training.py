"""A training as a value: a recipe, its data, and what it starts from."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from torch import nn

from glimpse.gait.datasets.dataset import Described
from glimpse.gait.recipes import Recipe

type Start = Training | Trained | nn.Module | tuple[Start, ...] | None


@dataclass(frozen=True)
class Training:
    """Nothing is rendered, read or trained until `train` is given it."""

    recipe: Recipe
    data: Described  # a dataset, or the population or source that makes one
    start: Start = None
    rehearsed: Described | None = None

    @property
    def label(self) -> str:
        return f"{self.recipe.label} on {self.data.name}"

    def chain(self) -> Iterator["Training"]:
        """Every training that must come before this one, and then this one."""
        for start in self.start if isinstance(self.start, tuple) else [self.start]:
            if isinstance(start, Training):
                yield from start.chain()
        yield self

    def untrained(self) -> nn.Module:
        """Its model, built as if those trainings had taken no step."""
        starts = self.start if isinstance(self.start, tuple) else [self.start]
        models = [start.untrained() if isinstance(start, Training) else start for start in starts]
        return self.recipe.build(models if isinstance(self.start, tuple) else models[0])


@dataclass(frozen=True)
class Trained:
    model: Any  # whichever the recipe makes
    history: pd.DataFrame  # every term of the loss, at every step; for shipped weights, its means over runs of steps
    path: Path  # of its weights
    training: Training
