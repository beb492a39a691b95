"""Make the weights in lib/glimpse/gait/shipped/, and their index.

    python tools/ship.py [NAME ...]     train these, or all of them, unless they are in the cache; then ship them
    python tools/ship.py --restamp      after a change to the code that changes nothing that it learns or computes

`./run_all.sh --retrain` fills the same cache. Restamping keeps the weights, and refuses if a score has moved.
"""

import argparse
import json
from typing import Any

import numpy as np
import torch

from glimpse.files.atomic import write_text
from glimpse.gait import load_model, shipped
from glimpse.gait.experiment import run
from glimpse.gait.lineage import Training
from glimpse.gait.shipping import catalogue, check_score, write_weights
from glimpse.runtime.devices import describe_device
from glimpse.workspace import Workspace


def retrained(name: str, training: Training, runs: str | None) -> dict[str, Any]:
    lab = Workspace("standard", runs=runs, retrain=True)
    write_weights(run(lab, training), shipped.weights_file(name))
    seconds = [lab.stages.seconds[stage] for stage in lab.provenance.seeds]  # of all that it starts from, then its own
    made = {"seconds": seconds[-1], "seconds_with_its_starts": round(sum(seconds), 1)}
    return {
        "seed": training.recipe.seed,
        **made,
        "device": describe_device(lab.device),
        "threads": torch.get_num_threads(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--restamp", action="store_true")
    parser.add_argument("--runs")
    options = parser.parse_args()
    lab = Workspace("standard", runs=options.runs, device="cpu")
    trainings, index = catalogue(lab.profile.gait, lab.stages), shipped.index()
    if unknown := set(options.names) - set(trainings):
        parser.error(f"no weights {unknown.pop()!r}; choose from {', '.join(trainings)}")
    for name in options.names or trainings:
        training = trainings[name]
        record = index[name] if options.restamp else retrained(name, training, options.runs)
        score, identity = check_score(load_model(shipped.weights_file(name)), training, lab.stages), training.identity()
        assert identity is not None
        if options.restamp:
            same = all(np.isclose(record["score"][it], score[it], rtol=0.02) for it in score.keys() - {"on"})
            if not same or record["recipe"] != identity["recipe"]:
                parser.exit(1, f"{name}: its recipe or its score has changed, so it must be trained again\n")
        index[name] = {**record, "score": record.get("score", score), **identity}
        kept = {name: index[name] for name in trainings if name in index}
        write_text(shipped.FOLDER / "index.json", json.dumps(kept, indent=1) + "\n")
        print(name, score, flush=True)


if __name__ == "__main__":
    main()
