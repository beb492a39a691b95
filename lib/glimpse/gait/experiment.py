"""What a gait notebook asks for: datasets, trained models and scores, each from the cache if it is there."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from glimpse.files.weights import load_tensors
from glimpse.gait import shipped
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.layouts import find_sources
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.source import Source
from glimpse.gait.datasets.synthetic import Population
from glimpse.gait.evaluation import Method, recognition
from glimpse.gait.lineage import Trained, Training
from glimpse.gait.protocols import Protocol, Setting, one_frame
from glimpse.gait.recipes import Recipe
from glimpse.gait.saving import load_model, save_model
from glimpse.metrics import Scores
from glimpse.runtime.distributed import is_leader
from glimpse.training.loop import fit
from glimpse.workspace import Workspace


def find_datasets(lab: Workspace) -> dict[str, Population | Source]:
    """The profile's three synthetic sets, then any real ones in the lab's data folder."""
    real = find_sources(lab.places.data, lab.stages) if lab.places.data else []
    sources: list[Population | Source] = [*lab.profile.gait.populations, *real]
    return {source.name: source for source in sources}


def load_datasets(lab: Workspace) -> dict[str, Dataset]:
    return {name: load(lab, source) for name, source in find_datasets(lab).items()}


def load(lab: Workspace, source: Population | Source) -> Dataset:
    dataset = prepare(source, lab.stages)
    lab.provenance.note_data(dataset.name, dataset.describe(), dataset.frames)
    return dataset


def train(lab: Workspace, recipe: Recipe, dataset: Dataset | Population, *inputs: object) -> Trained:
    """Train on `dataset`. `inputs` are whatever else the recipe's `task` takes, such as a training to start from."""
    return run(lab, Training(recipe, dataset, inputs))


def run(lab: Workspace, training: Training) -> Trained:
    """From the shipped weights if they are of just this training, or else from the cache, or else by training."""
    recipe, label = training.recipe, f"{training.recipe.label} on {training.data.name}"
    if not lab.retrain and (name := training.shipped_as()):
        path = shipped.weights_file(name)
        history = pd.DataFrame(load_tensors(path)[1]["history"])
        if f"shipped/{name}" not in lab.provenance.seeds:
            lab.say(f"{label}: using the shipped weights {name!r}, made by this recipe")
        lab.provenance.seeds[f"shipped/{name}"] = recipe.seed
    else:
        inputs = (_made(lab, value) for value in (training.data, *training.inputs))
        folder = lab.stages.get(label, _train, recipe, lab.device, *inputs)
        path, history = folder / "model.safetensors", pd.read_csv(folder / "history.csv")
        lab.provenance.seeds[folder.name] = recipe.seed
    return Trained(load_model(path, lab.device), history.set_index("step"), path, training)


def evaluate(
    lab: Workspace, method: Method, dataset: Dataset, setting: Setting = "any-frame", sees: Protocol = one_frame
) -> Scores:
    draws = lab.profile.gait.draws
    folder = lab.stages.get(f"scores on {dataset.name}", _evaluate, method, dataset, setting, draws, sees)
    with np.load(folder / "scores.npz") as stored:
        return Scores(**stored)


def pretraining_set(datasets: Mapping[str, Dataset], target: Dataset) -> Dataset:
    return datasets[pretraining_name(datasets, target)]


def pretraining_name(names: Container[str], target: Dataset) -> str:
    """OU-MVLP, as in the paper, if it is there and `target` is real. Otherwise its stand-in."""
    return "ou-mvlp" if "ou-mvlp" in names and not target.is_synthetic else "synthetic-large"


def _made(lab: Workspace, value: Any) -> Any:
    """What a recipe's `task` is given: a model for each training, and a dataset for each population."""
    match value:
        case Training():
            return run(lab, value).model
        case Trained():
            return value.model
        case Population():
            return load(lab, value)
        case list():
            return [_made(lab, item) for item in value]
    return value


def _train(folder: Path, recipe: Any, device: torch.device, dataset: Dataset, *inputs: object) -> None:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.seed)
        task = recipe.task(device, dataset, *inputs)
    checkpoint = folder / "checkpoint.safetensors"
    history = fit(task, recipe.schedule, recipe.seed, checkpoint, f"{recipe.label} on {dataset.name}")
    if is_leader():
        save_model(task.model, folder / "model.safetensors")
        history.to_csv(folder / "history.csv")
        checkpoint.unlink(missing_ok=True)


def _evaluate(folder: Path, method: Method, dataset: Dataset, setting: Setting, draws: int, sees: Protocol) -> None:
    np.savez(folder / "scores.npz", **vars(recognition(method, dataset, setting, draws, sees)))
