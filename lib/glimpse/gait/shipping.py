"""Which trainings are shipped as weights, and how each one's weights are written and scored."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from glimpse.cache.stages import Stages
from glimpse.files.weights import save_tensors
from glimpse.gait.ablations import ablations
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.synthetic import Population, large
from glimpse.gait.evaluation import phase_errors, recognition, reconstruction_errors, told_the_phase
from glimpse.gait.lineage import Trained, Training
from glimpse.gait.models.pagcr import PAGCR, PhaseEstimator
from glimpse.gait.profiles import GaitProfile
from glimpse.gait.protocols import frame_and_phase
from glimpse.gait.report import published
from glimpse.gait.saving import description_of
from glimpse.gait.trainings import from_nothing, itcnet_chain, reconstruction

HISTORY_POINTS = 200
DRAWS = 2


def catalogue(profile: GaitProfile, stages: Stages) -> dict[str, Training]:
    """Every synthetic training that a notebook asks for, but for fine-tuning, which is short."""
    assert profile.crowd is not None
    wanted = {
        "stripnet": from_nothing(profile.strips, profile.crowd),
        "pa-gcrnet": from_nothing(profile.pretraining, profile.crowd),
    }
    for people in profile.populations:
        plan, prefix = profile.plan(people.name), people.name.removeprefix("synthetic-")
        mine = {
            "phase": Training(plan.phase, people),
            "reconstruction": reconstruction(plan, people),
            "joint": from_nothing(plan, people),
            "gaitset": Training(plan.gaitset, people),
        }
        if published.is_large(people.name):
            batch = prepare(large(train=plan.joint.subjects, test=0), stages)  # enough to count a step's arithmetic
            mine |= {name: from_nothing(variant, people) for name, variant in ablations(profile, batch).items()}
        else:
            mine["itcnet"] = itcnet_chain(profile, people)
        for name, training in mine.items():
            if training not in wanted.values():
                wanted[f"{prefix}-{name}"] = training
    return wanted


def check_score(model: Any, training: Training, stages: Stages) -> dict[str, Any]:
    """A quick measurement on the first few test subjects, by which a test knows that the weights still work."""
    assert isinstance(training.data, Population)
    people = training.data if training.data.test else large(0, 0)
    count = 100 if published.is_large(people.name) else 12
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
    model, history = trained.model, trained.history.reset_index()
    weights = {name: parameter.half() for name, parameter in model.named_parameters()}
    means = history.groupby(history.index * HISTORY_POINTS // len(history)).mean()
    columns = {term: [float(f"{value:.5g}") for value in values] for term, values in means.items()}
    save_tensors(path, model.state_dict() | weights, **description_of(model), history=columns)
