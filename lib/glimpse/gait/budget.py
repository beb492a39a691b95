"""A training's cost in arithmetic, which unlike its time is the same on every machine."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.recipes import Recipe

AnyRecipe = TypeVar("AnyRecipe", bound=Recipe)
SAMPLED_STEPS = 8  # a step's cost depends on which frames it draws


def operations(recipe: Any, dataset: Dataset, *inputs: object) -> float:
    """The floating-point operations of a whole training's convolutions and products. Nothing is computed."""
    with torch.random.fork_rng(devices=[]):
        task = recipe.task(torch.device("meta"), dataset, *inputs)
    with FlopCounterMode(display=False) as counter:
        for step in range(SAMPLED_STEPS):
            task.step(np.random.default_rng(step))["loss"].backward()
    return float(counter.get_total_flops() / SAMPLED_STEPS * recipe.schedule.steps)


def within(budget: float, recipe: AnyRecipe, dataset: Dataset, *inputs: object) -> AnyRecipe:
    """The recipe, with as many steps as `budget` operations pay for."""
    return replace(recipe, schedule=recipe.schedule.scaled(budget / operations(recipe, dataset, *inputs)))
