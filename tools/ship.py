"""Make the weights in lib/glimpse/gait/shipped/, and their index.

    python tools/ship.py [NAME ...]     train these, or all of them, unless they are in the cache; then ship them
    python tools/ship.py --restamp      keep the weights, and record how the code behaves now

`./run_all.sh --retrain` fills the same cache. Restamping is for a change that was noticed, but is not worth training
again for. It refuses if a setting or a score has moved.
"""

import argparse
import json
import re
from typing import Any

import numpy as np
import torch

from glimpse.files.atomic import write_text
from glimpse.gait import load_model, shipped, train
from glimpse.gait.recipes.settings import as_data
from glimpse.gait.shipped.behaviour import behaviour
from glimpse.gait.shipped.making import catalogue, check_score, write_weights
from glimpse.gait.shipped.matching import differences
from glimpse.gait.training import Training
from glimpse.runtime.devices import describe_device
from glimpse.workspace import Workspace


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
