"""Which trainings are shipped as weights, and how each one's weights are written and scored."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from glimpse.cache.stages import Stages
from glimpse.files.places import DEFAULT_PROFILE
from glimpse.files.weights import save_tensors
from glimpse.gait import profiles, shipped
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.synthetic import Population, large
from glimpse.gait.evaluation import phase_errors, recognition, reconstruction_errors, told_the_phase
from glimpse.gait.models import PAGCR, PhaseEstimator
from glimpse.gait.protocols import frame_and_phase
from glimpse.gait.recipes.settings import as_data
from glimpse.gait.saving import description_of
from glimpse.gait.training import Trained, Training
from glimpse.report.tables import in_bins

HISTORY_POINTS = 200
DRAWS = 2


def catalogue() -> dict[str, Training]:
    """Every synthetic training that a notebook asks for, once each, but for fine-tuning, which is short."""
    wanted: dict[str, Training] = {}
    for data, name, training in profiles.all_trainings(DEFAULT_PROFILE, profiles.populations(DEFAULT_PROFILE)):
        if not training.rehearsed and as_data(training) not in map(as_data, wanted.values()):
            wanted[name if name in shipped.PRETRAINED else f"{data.name.removeprefix('synthetic-')}-{name}"] = training
    return wanted


def check_score(model: Any, training: Training, stages: Stages) -> dict[str, Any]:
    """A quick measurement on the first few test subjects, by which a test knows that the weights still work."""
    assert isinstance(training.data, Population)
    people = training.data if training.data.test else large(0, 0)
    count = 100 if people.is_large else 12
    dataset = prepare(replace(people, train=0, test=count), stages)
    if isinstance(model, PhaseEstimator):
        measured = {"phase_mse": phase_errors(model, dataset, DRAWS).error.mean()}
    elif isinstance(model, PAGCR):
        measured = {"mse": reconstruction_errors(model, dataset, DRAWS).error.mean()}
    else:
        if model.settings.get("phase") == "true":
            scores = recognition(partial(told_the_phase, model), dataset, "any-frame", DRAWS, frame_and_phase)
        else:
            scores = recognition(model.distances, dataset, "any-frame", DRAWS)
        measured = {"rank1": scores.rank1.value, "eer": scores.eer.value}
    rounded = {metric: float(f"{value:.4g}") for metric, value in measured.items()}
    return {"on": f"{people.name}, {count} test subjects, any-frame, {DRAWS} draws", **rounded}


def write_weights(trained: Trained, path: Path) -> None:
    """In 16 bits, with a short history. Batch statistics keep their 32, since some are beyond what 16 hold."""
    weights = {name: parameter.half() for name, parameter in trained.model.named_parameters()}
    means = in_bins(trained.history, HISTORY_POINTS)
    history = {term: [float(f"{value:.5g}") for value in values] for term, values in means.items()}
    description = description_of(trained.model)
    del description["outputs"]  # the index has their behaviour, and they load sooner without a trial
    save_tensors(path, trained.model.state_dict() | weights, **description, history=history)
