"""Score trials by the development measure, which docs/development.md explains.

    python tools/develop.py --data DIR [TRIAL ...]

DIR holds CASIA-B and CASIA-A. The trials are in tools/trials.py, and each is set against the first that is named.
Trainings are cached and resume, so several of these commands may run side by side.
"""

import argparse

import pandas as pd
from development import both, halves, measured
from trials import TRIALS, Trial

from glimpse import gait
from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.models import Recogniser
from glimpse.metrics import mean_over_subjects
from glimpse.workspace import Workspace


def scores(
    lab: Workspace, model: Recogniser, trial: Trial, unseen: dict[str, Dataset], folds: list[Dataset]
) -> dict[str, pd.Series]:
    """Each subject's rank-1, in each column of the table, by a pre-trained model that is tuned as the trial says."""
    tuned = (gait.train(lab, trial.tuning, fold, model, trial.rehearsed).model for fold in folds)
    frames = {column: measured(model, dataset) for column, dataset in unseen.items()}
    frames["CASIA-B's halves, tuned"] = pd.concat(map(measured, tuned, folds))
    return {column: rows.groupby("subject").rank1.mean() for column, rows in frames.items()}


def cell(mine: pd.Series, first: pd.Series) -> str:
    """The first trial has an interval of its own, and each other has that of its paired difference from the first."""
    subjects = mine.index.to_numpy()
    if mine is first:
        return f"{mean_over_subjects(mine.to_numpy(), subjects):.1f}"
    return f"{mine.mean():.1f}: {mean_over_subjects((mine - first).to_numpy(), subjects):+.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=", ".join(TRIALS))
    parser.add_argument("--data", metavar="DIR", required=True)
    parser.add_argument("--halvings", metavar="N", type=int, default=1, help="each is two folds (default: 1)")
    parser.add_argument("--runs", metavar="DIR")
    parser.add_argument("--device", metavar="D")
    options = parser.parse_args()
    if unknown := set(options.trials) - set(TRIALS):
        parser.error(f"no trial {unknown.pop()!r}; choose from {', '.join(TRIALS)}")
    if options.halvings < 1:
        parser.error("--halvings must be 1 or more")
    try:
        lab = Workspace(data=options.data, runs=options.runs, device=options.device)
    except GlimpseError as error:
        parser.exit(1, f"{error}\n")
    unseen = both(lab)
    folds = [fold for seed in range(options.halvings) for fold in halves(unseen["CASIA-B"], seed)]
    first: dict[str, pd.Series] = {}
    for name in options.trials or TRIALS:
        trial = TRIALS[name]
        mine = scores(lab, gait.train(lab, trial.pretraining).model, trial, unseen, folds)
        if not first:
            first = mine
            print(f"| Trial | {' | '.join(mine)} |\n|{' --- |' * (1 + len(mine))}")
        print(f"| `{name}` | {' | '.join(cell(mine[column], first[column]) for column in mine)} |", flush=True)


if __name__ == "__main__":
    main()
