"""How long a profile's trainings will take, from timing a step of each."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from glimpse.cache.stages import Stages
from glimpse.gait.ablations import ablations
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.synthetic import large
from glimpse.gait.low_frame_rate.itcnet import STEPS
from glimpse.gait.models.pagcr import PAGCR, PhaseEstimator
from glimpse.gait.profiles import GaitProfile, Plan
from glimpse.gait.recipes import JointRecipe, ReconstructionRecipe
from glimpse.gait.report.published import is_large
from glimpse.training.loop import Trainer
from glimpse.training.schedule import Schedule


def forecast(profile: GaitProfile, real: Sequence[str], device: torch.device, stages: Stages) -> str:
    people = prepare(large(train=12, test=2), stages)
    names = [population.name for population in profile.populations] + list(real)
    small = profile.small
    link, chain = profile.itcnet

    def seconds(plan: Plan, *recipes: object) -> float:
        estimator, reconstructor = PhaseEstimator(plan.phase.width), PAGCR(plan.reconstruction.width, plan.phase.width)
        starts: dict[type, list[object]] = {ReconstructionRecipe: [estimator], JointRecipe: [reconstructor]}
        return sum(seconds_to_train(device, people, it, *starts.get(type(it), [])) for it in recipes)

    large_set = seconds(profile.large, *vars(profile.large).values(), profile.strips)
    known = list(vars(profile.large).values())
    for variant in ablations(profile, people).values():
        stages_of = [variant.reconstruction, variant.joint] if isinstance(variant, Plan) else [variant]
        new = next((stages_of[index:] for index, recipe in enumerate(stages_of) if recipe not in known), [])
        large_set, known = large_set + seconds(profile.ablation, *new), known + new
    fine_tune = replace(small.joint, schedule=profile.fine_tune.schedule)
    strips = replace(profile.strips, schedule=profile.strip_fine_tune.schedule)
    small_set = seconds(small, *vars(small).values(), fine_tune, strips, chain) + len(STEPS) * seconds(small, link)
    hours = sum(large_set if is_large(name) else small_set for name in names) / 3600
    length = f"{hours:.1f} hours" if hours < 48 else f"{hours / 24:,.0f} days"
    return f"Training from nothing will take about {length} on {device}. It can be interrupted and resumed."


def seconds_to_train(device: torch.device, dataset: Dataset, recipe: Any, *inputs: object) -> float:
    """A processor is timed on the least batch and scaled up, since the paper's may not fit in its memory."""
    timed = recipe if device.type == "cuda" else replace(recipe, subjects=2, samples=2)
    trainer = Trainer(timed.task(device, dataset, *inputs), Schedule(2, 0), recipe.seed)
    for step in range(2):  # the first warms up
        start = time.perf_counter()
        trainer.step(step)["loss"].item()  # waits for the device
    scale = recipe.subjects * recipe.samples / (timed.subjects * timed.samples)
    return float((time.perf_counter() - start) * scale * recipe.schedule.steps)
