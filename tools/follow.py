"""A training's accuracy against its time, measured while it runs.

    python tools/follow.py --data DIR TRIAL FOLDER FILE.csv

FOLDER is the trial's unfinished stage, runs/stages/*.partial. Every so often its checkpoint is scored by the
development measure, with the halves only whitened, and the file gains a row. This ends when the training does.
"""

import argparse
import time
from pathlib import Path

import pandas as pd
from develop import scores
from development import both, halves
from trials import TRIALS, Trial

from glimpse.cache.stages import seconds_spent
from glimpse.files.weights import fill, load_tensors
from glimpse.gait.models import Recogniser
from glimpse.runtime.devices import placed
from glimpse.training.checkpoints import part
from glimpse.workspace import Workspace


def so_far(lab: Workspace, trial: Trial, checkpoint: Path) -> tuple[Recogniser, int]:
    """The model, and how many steps it has taken."""
    tensors, _ = load_tensors(checkpoint)
    model = trial.pretraining.untrained()
    fill(model, part(tensors, "model/"), checkpoint)
    return placed(model, lab.device).eval(), len(tensors["history/loss"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=TRIALS, metavar="TRIAL")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("file", type=Path, metavar="FILE.csv")
    parser.add_argument("--data", metavar="DIR", required=True)
    parser.add_argument("--minutes", metavar="M", type=float, default=20, help="between rows (default: 20)")
    parser.add_argument("--runs", metavar="DIR")
    options = parser.parse_args()
    checkpoint = options.folder / "checkpoint.safetensors"
    if not checkpoint.exists():
        parser.error(f"{options.folder}: holds no checkpoint")
    lab = Workspace(data=options.data, runs=options.runs, device="cpu")
    unseen = both(lab)
    folds = halves(unseen["CASIA-B"], 0)
    while checkpoint.exists():
        minutes = seconds_spent(options.folder) / 60
        model, steps = so_far(lab, TRIALS[options.trial], checkpoint)
        means = {column: rank1.mean() for column, rank1 in scores(lab, model, Trial(), unseen, folds).items()}
        row = pd.DataFrame([{"steps": steps, "minutes": minutes, **means}]).round(1)
        row.to_csv(options.file, mode="a", header=not options.file.exists(), index=False)
        time.sleep(60 * options.minutes)


if __name__ == "__main__":
    main()
