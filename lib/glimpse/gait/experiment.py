"""What a gait notebook asks for: datasets, trained models and scores, each from the cache if it is there."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from glimpse.cache.fingerprint import has_own_code
from glimpse.errors import GlimpseError
from glimpse.gait import profiles
from glimpse.gait.datasets.dataset import Dataset, Described
from glimpse.gait.datasets.layouts import find_sources
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.source import Source
from glimpse.gait.datasets.synthetic import Studio
from glimpse.gait.evaluation import Method, recognition
from glimpse.gait.models import as_recogniser
from glimpse.gait.protocols import Setting, Shown, one_frame
from glimpse.gait.recipes import Recipe
from glimpse.gait.saving import load_model, save_model
from glimpse.gait.shipped.matching import standing_in
from glimpse.gait.training import Start, Trained, Training
from glimpse.metrics import Scores
from glimpse.runtime.devices import placed
from glimpse.runtime.distributed import alone, is_leader
from glimpse.training.loop import fit
from glimpse.workspace import Workspace


def find_datasets(lab: Workspace) -> dict[str, Described]:
    """The profile's three synthetic sets, then any real ones in the lab's data folder. None is prepared yet."""
    return {data.name: data for data in [*profiles.populations(lab.profile), *_real_sources(lab)]}


def load_datasets(lab: Workspace) -> dict[str, Dataset]:
    datasets = [load(lab, data) for data in find_datasets(lab).values()]
    return {dataset.name: dataset for dataset in datasets}


def load(lab: Workspace, data: Described) -> Dataset:
    """A population rendered, or a folder's walks read: ready to train on and to score."""
    if isinstance(data, Dataset):
        return data
    with alone():
        dataset = prepare(data, lab.stages)
    if not dataset.is_synthetic:
        dataset = replace(dataset, name=lab.name_for(dataset.name, dataset.describe()))
    lab.provenance.note_data(dataset.name, dataset.describe(), dataset.frames)
    if len(dataset.skipped):
        causes = "; ".join(f"{why} ({count})" for why, count in dataset.skipped.why.value_counts()[:5].items())
        lab.say(f"{dataset.name}: {len(dataset.skipped)} things were skipped or are missing: {causes}")
    return dataset


def pretraining_set(lab: Workspace, dataset: Described) -> Described:
    """OU-MVLP, as in the paper, if it is there and the dataset is real. Otherwise its stand-in."""
    real = [] if dataset.is_synthetic else _real_sources(lab)
    return next(data for data in [*real, *profiles.populations(lab.profile)] if data.is_large)


def trainings(lab: Workspace, dataset: Described) -> dict[str, Training]:
    """The profile's table of what can be trained on a dataset."""
    return profiles.table(lab.profile, dataset, pretraining_set(lab, dataset))


def train(
    lab: Workspace,
    recipe: Recipe | Training | str,
    dataset: Described | None = None,
    start: Start = None,
    rehearsed: Described | None = None,
    **changes: Any,
) -> Trained:
    """Run a training, and whatever it starts from: a recipe on a dataset, or one of `trainings`, or its name there.

    `changes` replace fields of the recipe. Shipped weights, or else the cache, stand in for a training if they can.
    """
    if isinstance(recipe, Training):
        training = replace(recipe, data=dataset or recipe.data)
    elif dataset is None:
        raise GlimpseError("train needs a dataset to train on")
    elif isinstance(recipe, str):
        if recipe not in (table := trainings(lab, dataset)):
            raise GlimpseError(f"no training {recipe!r}; choose from {', '.join(table)}")
        training = table[recipe]
    else:
        pretraining = start.training.data if isinstance(start, Trained) and recipe.rehearsed_subjects else None
        training = Training(recipe, dataset, rehearsed=pretraining)
    start = training.start if start is None else start
    training = Training(replace(training.recipe, **changes), training.data, start, rehearsed or training.rehearsed)
    return (None if lab.retrain else standing_in(lab, training)) or _from_cache(lab, training)


def evaluate(
    lab: Workspace,
    method: Method | nn.Module,
    dataset: Described,
    setting: Setting = "any-frame",
    sees: Shown = one_frame,
) -> Scores:
    """Score a method, or a model. Scores are cached unless they come from code of your own, which may read a file."""
    method = as_recogniser(method).distances if isinstance(method, nn.Module) else method
    test = method, load(lab, dataset), setting, profiles.draws(lab.profile), sees
    if has_own_code(method, sees):
        return recognition(*test)
    folder = lab.stages.get(f"scores on {dataset.name}", _evaluate, *test)
    if folder not in lab.stages.computed:
        lab.say("Scores that were computed before, by the same code from the same weights, come from the cache.")
    with np.load(folder / "scores.npz") as stored:
        return Scores(**stored)


@cache
def _real_sources(lab: Workspace) -> list[Source]:
    """A lab looks through its data folder once."""
    with alone():
        return find_sources(lab.places.data, lab.stages, lab.say) if lab.places.data else []


def _from_cache(lab: Workspace, training: Training) -> Trained:
    recipe = training.recipe
    start = _models(lab, training.start)
    dataset = load(lab, _to_train_on(training.data))
    rehearsed = None
    if training.rehearsed and recipe.rehearsed_subjects:
        rehearsed = load(lab, _to_train_on(training.rehearsed))
    folder = lab.stages.get(training.label, _train, recipe, dataset, start, rehearsed, lab.device)
    if folder not in lab.stages.computed:
        lab.say(f"{training.label}: from the cache, where it was trained by this recipe and this code")
    lab.provenance.seeds[folder.name] = recipe.seed
    model = load_model(folder / "model.safetensors", lab.device, lambda: _new_model(recipe, start))
    return Trained(model, pd.read_csv(folder / "history.csv", index_col="step"), folder / "model.safetensors", training)


def _to_train_on(data: Described) -> Described:
    """The dataset of a large population may hold only some of its training people."""
    origin = data.origin if isinstance(data, Dataset) else data
    return origin.to_train_on() if isinstance(origin, Studio) else data


def _models(lab: Workspace, start: Start) -> Any:
    match start:
        case Training():
            return train(lab, start).model
        case Trained():
            return start.model
        case tuple() | list():
            return [_models(lab, one) for one in start]
    return start


def _new_model(recipe: Recipe, start: Any) -> nn.Module:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.seed)
        return recipe.build(start)


def _train(
    folder: Path, recipe: Recipe, dataset: Dataset, start: Any, rehearsed: Dataset | None, device: torch.device
) -> None:
    model = placed(_new_model(recipe, start), device)
    task = recipe.task(model, dataset, rehearsed)
    checkpoint = folder / "checkpoint.safetensors"
    history = fit(task, recipe.schedule, recipe.seed, checkpoint, f"{recipe.label} on {dataset.name}")
    if is_leader():
        save_model(model, folder / "model.safetensors")
        history.to_csv(folder / "history.csv")
        checkpoint.unlink(missing_ok=True)


def _evaluate(folder: Path, method: Method, dataset: Dataset, setting: Setting, draws: int, sees: Shown) -> None:
    np.savez(folder / "scores.npz", **vars(recognition(method, dataset, setting, draws, sees)))
