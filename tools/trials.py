"""The trials that tools/develop.py can run. To add one, add a line to `TRIALS`."""

from dataclasses import dataclass, replace

from glimpse.gait import FineTuningRecipe, profiles
from glimpse.gait.datasets.dataset import Described
from glimpse.gait.training import Training
from glimpse.training import Schedule

STANDARD = profiles.table("standard", Described("a real dataset"))["stripnet-fine-tune"]
WHITENING = FineTuningRecipe(schedule=Schedule(1, 0), step_back=1, rehearsed_subjects=0)  # and no other change


@dataclass(frozen=True)
class Trial:
    pretraining: Training = STANDARD.start
    tuning: FineTuningRecipe = WHITENING
    rehearsed: Described = STANDARD.rehearsed


TRIALS = {
    "whitening": Trial(),
    "real-batches": Trial(tuning=replace(STANDARD.recipe, rehearsed_subjects=0, step_back=0, whiten=False)),
    "mixed-batches": Trial(tuning=replace(STANDARD.recipe, step_back=0, whiten=False)),
    "fine-tuning": Trial(tuning=STANDARD.recipe),
}
