"""Accuracy against compute: the same training with a quarter of its steps, with half, and with all."""

from dataclasses import replace

import numpy as np
import pandas as pd
from torch.utils.flop_counter import FlopCounterMode

from glimpse.gait import shipped
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.evaluation import as_method
from glimpse.gait.experiment import evaluate, train
from glimpse.gait.recipes import PhaseRecipe
from glimpse.gait.recipes.settings import as_data
from glimpse.gait.training import Trained, Training
from glimpse.workspace import Workspace

SHORTER = (0.25, 0.5)  # two doublings


def scaled(training: Training, share: float) -> Training:
    """With every schedule so many times as long, but for the phase estimator's, which is trained apart."""
    if isinstance(training.recipe, PhaseRecipe):
        return training
    recipe = replace(training.recipe, schedule=training.recipe.schedule.scaled(share))
    start = scaled(training.start, share) if isinstance(training.start, Training) else training.start
    return replace(training, recipe=recipe, start=start)


def scaling_of(lab: Workspace, training: Training, dataset: Dataset) -> pd.DataFrame:
    """Any-frame `rank1` on the dataset and `flop`, for each `share` of the training's steps.

    Each is a training of its own, whose rate falls to zero. Shipped weights come with the shorter ones' scores.
    """
    whole = train(lab, training)
    rank1 = _recorded(whole, dataset) or [rank1_of(lab, train(lab, scaled(training, it)), dataset) for it in SHORTER]
    flop = operations(training, dataset)
    shares = np.array([*SHORTER, 1.0])
    return pd.DataFrame({"share": shares, "flop": shares * flop, "rank1": [*rank1, rank1_of(lab, whole, dataset)]})


def rank1_of(lab: Workspace, trained: Trained, dataset: Dataset) -> float:
    method, sees = as_method(trained.model)
    return evaluate(lab, method, dataset, sees=sees).rank1.value


def operations(training: Training, dataset: Dataset) -> float:
    """Those of the convolutions and products of a training and its starts, but for the phase estimator's."""
    links = [link for link in training.chain() if not isinstance(link.recipe, PhaseRecipe)]
    return sum(operations_a_step(link, dataset) * link.recipe.schedule.steps for link in links)


def operations_a_step(training: Training, dataset: Dataset) -> float:
    """Counted on the least batch, with nothing computed, and scaled up."""
    least = training.recipe.with_least_batch()
    task = least.task(training.untrained().to("meta"), dataset, None)
    with FlopCounterMode(display=False) as counter:
        task.step(np.random.default_rng(0))["loss"].backward()
    return float(counter.get_total_flops()) * training.recipe.batch_size / least.batch_size


def _recorded(whole: Trained, dataset: Dataset) -> list[float] | None:
    """The shorter trainings' scores, if these are shipped weights and those were the people tested."""
    if whole.path.parent != shipped.FOLDER:
        return None
    record = shipped.index()[whole.path.stem]
    tested = {name: value for name, value in record["recipe"].items() if name.startswith("data.")}
    return record.get("shorter") if as_data(dataset.origin, "data") == tested else None
