"""Make the weights in lib/glimpse/gait/shipped/, and their index.

    python tools/ship.py [NAME ...]     train these, or all of them, unless they are in the cache; then ship them
    python tools/ship.py --restamp      keep the weights, and record how the code behaves now

`./run_all.sh --retrain` fills the same cache. Restamping is for a change that was noticed, but is not worth training
again for. It refuses if a setting or a score has moved.
"""

import argparse
import json
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from glimpse.cache.stages import Stages
from glimpse.files.atomic import write_text
from glimpse.files.places import DEFAULT_PROFILE
from glimpse.files.weights import save_tensors
from glimpse.gait import load_model, profiles, shipped, train
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.synthetic import Population, large
from glimpse.gait.evaluation import phase_errors, recognition, reconstruction_errors, told_the_phase
from glimpse.gait.models import PAGCR, PhaseEstimator
from glimpse.gait.protocols import frame_and_phase
from glimpse.gait.recipes.settings import as_data
from glimpse.gait.saving import description_of
from glimpse.gait.shipped.behaviour import behaviour
from glimpse.gait.shipped.matching import differences
from glimpse.gait.training import Trained, Training
from glimpse.report.tables import in_bins
from glimpse.runtime.devices import describe_device
from glimpse.workspace import Workspace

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


def retrained(name: str, training: Training, runs: str | None) -> dict[str, Any]:
    lab = Workspace("standard", runs=runs, retrain=True)
    write_weights(train(lab, training), shipped.weights_file(name))
    seconds = [lab.stages.seconds[stage] for stage in lab.provenance.seeds]  # of all that it starts from, then its own
    return {
        "seed": training.recipe.seed,
        "seconds": seconds[-1],
        "seconds_with_its_starts": round(sum(seconds), 1),
        "device": describe_device(lab.device),
        "threads": torch.get_num_threads(),
    }


def write_index(index: dict[str, dict[str, Any]]) -> None:
    """With each list of numbers on one line."""
    text = re.sub(r"\[[^\[\]{}\"]*\]", lambda found: json.dumps(json.loads(found[0])), json.dumps(index, indent=1))
    write_text(shipped.FOLDER / "index.json", text + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--restamp", action="store_true")
    parser.add_argument("--runs")
    options = parser.parse_args()
    lab = Workspace("standard", runs=options.runs, device="cpu")
    trainings = catalogue()
    index = shipped.index()
    if unknown := set(options.names) - set(trainings):
        parser.error(f"no weights {unknown.pop()!r}; choose from {', '.join(trainings)}")
    for name in options.names or trainings:
        training = trainings[name]
        record = index[name] if options.restamp else retrained(name, training, options.runs)
        score = check_score(load_model(shipped.weights_file(name)), training, lab.stages)
        if options.restamp:
            is_same = all(np.isclose(record["score"][it], score[it], rtol=0.02) for it in score.keys() - {"on"})
            if not is_same or differences(as_data(training), record["recipe"]):
                parser.exit(1, f"{name}: its recipe or its score has changed, so it must be trained again\n")
        index[name] = {
            "score": score,
            **record,
            "recipe": as_data(training),
            "behaviour": behaviour(training, lab.stages),
        }
        write_index({name: index[name] for name in trainings if name in index})
        print(name, score, flush=True)


if __name__ == "__main__":
    main()
