"""How long a profile's trainings will take, from timing a step of each."""

import time
from collections.abc import Iterable
from dataclasses import replace

import torch

from glimpse.gait import profiles
from glimpse.gait.datasets.dataset import Dataset, Described
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.synthetic import large
from glimpse.gait.training import Training
from glimpse.runtime.devices import placed
from glimpse.training.loop import Trainer
from glimpse.workspace import Workspace


def forecast(lab: Workspace, datasets: Iterable[Described]) -> str:
    people = prepare(large(train=12, test=2), lab.stages)
    seconds = {}  # by a training's recipes, so that each is timed once
    each = {}
    for _, _, wanted in profiles.all_trainings(lab.profile, datasets):
        for training in wanted.chain():
            recipes = str([link.recipe for link in training.chain()])
            if recipes not in seconds:
                seconds[recipes] = seconds_to_train(training, people, lab.device)
            each[recipes, training.data.name] = seconds[recipes]
    hours = sum(each.values()) / 3600
    length = f"{hours:.1f} hours" if hours < 48 else f"{hours / 24:,.0f} days"
    return f"Training from nothing will take about {length} on {lab.device}. It can be interrupted and resumed."


def seconds_to_train(training: Training, people: Dataset, device: torch.device) -> float:
    """A processor is timed on the least batch and scaled up, since the paper's may not fit in its memory."""
    recipe = training.recipe
    timed = recipe if device.type == "cuda" else replace(recipe, subjects=2, samples=2, rehearsed_subjects=0)
    trainer = Trainer(timed.task(placed(training.untrained(), device), people, people), recipe.schedule, recipe.seed)
    for step in range(2):  # the first warms up
        start = time.perf_counter()
        trainer.step(step)["loss"].item()  # waits for the device
    whole, tried = ((it.subjects + it.rehearsed_subjects) * it.samples for it in (recipe, timed))
    return (time.perf_counter() - start) * whole / tried * recipe.schedule.steps
