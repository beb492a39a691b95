"""What a training's code does, measured in a fraction of a second, as numbers that are alike on every machine.

Moving, renaming or rewording code leaves them as they are. Each part is tried alone, on fixed inputs, so that a
change can be named, and so that rounding has no chance to grow from step to step.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import nn

from glimpse.arrays import differs, sketch
from glimpse.cache.stages import Stages
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.synthetic import Population
from glimpse.gait.saving import sketch_of_outputs
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES, SIZE
from glimpse.gait.training import Training
from glimpse.training.loop import Task, Terms, Trainer
from glimpse.training.schedule import Schedule

Behaviour = dict[str, list[float]]
PEOPLE = 32
TOLERANCE = 0.01  # of the length of each list of numbers
ROUGHER = {
    "the renderer": 0.05,  # a pixel may flip
    "the first weights": 0.03,  # PyTorch's generator may change
    "the gradients": 0.1,  # of two nearly equal values, the other may be the maximum
}


def behaviour(training: Training, stages: Stages) -> Behaviour:
    """Of this training and of those that it starts from, which are numbered back from it."""
    assert isinstance(training.data, Population)
    found = {"the renderer": _renderer(training.data, stages)}
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        for back, link in enumerate(reversed(list(training.chain()))):
            found |= {f"{part} @{back}": numbers for part, numbers in _steps(link).items()}
    return found


def changes(measured: Mapping[str, Sequence[float]], recorded: Mapping[str, Sequence[float]]) -> list[str]:
    """A few words on each part that no longer behaves as recorded."""
    changed = []
    for name in {**measured, **recorded}:
        part = name.partition(" @")[0]
        if differs(measured.get(name, ()), recorded.get(name, ()), ROUGHER.get(part, TOLERANCE)):
            changed.append(part)
    for cause in ("the batches", "the network"):
        if cause in changed:  # then all that follows from it has changed too
            changed = [cause, *(part for part in changed if not re.search("loss|gradients|network", part))]
    return [f"a change in {part}" for part in dict.fromkeys(changed)]


def _renderer(population: Population, stages: Stages) -> list[float]:
    few = prepare(replace(population, train=PEOPLE, test=0, walks=2, scene=replace(population.scene, frames=6)), stages)
    labels = 255 * np.cos(few.phases).repeat(100)  # so many, that they count for about as much as the pixels
    return sketch(np.concatenate([few.frames.ravel(), few.cycles[:, ::8].ravel(), labels]), length=16)


def _steps(training: Training) -> Behaviour:
    """The loss and the gradient of one small batch, from weights of two sizes; and what the optimiser makes of any."""
    recipe = replace(training.recipe, subjects=3, mixed_precision=False)
    people = _stick_figures(training.data.roommates)
    torch.manual_seed(0)
    model = training.untrained().train()
    task = recipe.task(model, people, None)
    batch = training.recipe.batches(people, None)(np.random.default_rng(0), frames=2, cycle=slice(1))
    found = {
        "the first weights": [weights.square().mean().sqrt().item() for weights in model.parameters()],
        "the batches": sketch(np.concatenate([batch.silhouettes, batch.cycles], axis=1)),
        "the schedule": [recipe.schedule.rate_at(recipe.schedule.steps * n // 20) for n in range(20)],
        "the optimiser": _optimiser(task),
    }
    for gain in (0.5, 1.0):
        _set_weights(model, gain)
        terms = task.step(np.random.default_rng(0))
        terms["loss"].backward()
        gradients = [weights.grad.flatten() for weights in model.parameters() if weights.grad is not None]
        found[f"the gradients @{gain}"] = sketch(torch.cat(gradients).numpy())
        for name in sorted(terms.keys() - {"spread", "scatter"}):
            part = "the loss" if name == "loss" else f"the {name} loss"
            found[f"{part} @{gain}"] = [terms[name].item()]
    found["the network"] = sketch_of_outputs(model)
    return {name: _rounded(numbers) for name, numbers in found.items()}


def _optimiser(task: Task) -> list[float]:
    """Where it takes weights whose gradients are noisy, dwindle, and range from the tiny to the huge."""
    parts = [(nn.ParameterList([torch.ones(12)]), rate) for _, rate in task.parts]
    model = nn.ModuleList(part for part, _ in parts)
    sizes = iter(np.outer(0.9 ** np.arange(40), np.geomspace(1e-8, 1e3, 12)))

    def step(rng: np.random.Generator) -> Terms:
        slopes = torch.from_numpy(next(sizes) * (rng.random(12) - 0.3))
        return {"loss": (torch.stack(list(model.parameters())) * slopes).sum()}

    trainer = Trainer(Task(model, parts, step, weight_decay=task.weight_decay), Schedule(40, 0.1), seed=0)
    for number in range(40):
        trainer.step(number)
    moves = torch.stack(list(model.parameters())).detach() - 1
    return [*sketch(moves.numpy()), *moves.mean(dim=1).tolist()]


def _set_weights(model: nn.Module, gain: float) -> None:
    """From NumPy's generator, at about the size that keeps a signal's."""
    rng = np.random.default_rng(0)
    for weights in model.parameters():
        values = torch.from_numpy(2 * rng.random(weights.shape, np.float32) - 1)
        values = values * (6 / weights[0].numel()) ** 0.5 if weights.ndim > 1 else 0.5 + values / 2
        weights.data = gain * values if weights.requires_grad else values  # in a frozen part the signal would die away
        weights.grad = None
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0  # so that after one step its statistics suit these weights


def _stick_figures(roommates: int) -> Dataset:
    """People who owe nothing to the renderer: each row has a width of their own, which varies from frame to frame."""
    rng = np.random.default_rng(0)
    walks = pd.DataFrame({"subject": np.arange(2 * PEOPLE) // 2, "start": 3 * np.arange(2 * PEOPLE)})
    walks = walks.assign(walk="1", role="train", fps=25.0, period=25.0, length=3)
    widths = 10 * rng.random((PEOPLE, 1, 8, 1)).repeat(2, axis=0) + 8 * rng.random((2 * PEOPLE, CYCLE_FRAMES, 8, 1))
    rows = np.uint8(255) * (abs(np.arange(SIZE) - SIZE / 2) < 2 + widths)
    cycles = rows.repeat(SIZE // 8, axis=2)
    frames = cycles[:, :3].reshape(-1, SIZE, SIZE)
    phases = 2 * np.pi * rng.random(len(frames), np.float32)
    times = np.arange(len(frames))
    return Dataset("stick figures", walks, frames, times, phases, cycles, pd.DataFrame(), roommates=roommates)


def _rounded(numbers: Sequence[float]) -> list[float]:
    return [float(f"{number:.4g}") for number in numbers]
