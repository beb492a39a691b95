"""The trials that tools/develop.py can run. To add one, add a line to `TRIALS`."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from variants import AveragedRecipe, DistilledRecipe, FinerNet, HeadedNet, HeadedRecipe

from glimpse.gait import EmbeddingRecipe, FineTuningRecipe, profiles
from glimpse.gait.datasets.dataset import Described
from glimpse.gait.datasets.synthetic import crowd, varied_crowd
from glimpse.gait.models import StripNet
from glimpse.gait.training import Start, Training
from glimpse.training import Schedule, one_cycle

STANDARD = profiles.table("standard", Described("a real dataset"))["stripnet-fine-tune"]
WHITENING = FineTuningRecipe(schedule=Schedule(1, 0), step_back=1, rehearsed_subjects=0)  # and no other change
RESHAPING = FineTuningRecipe(schedule=one_cycle(400, 3e-3), reshaped_subjects=20, step_back=0)
PEOPLE = varied_crowd(6144)
STEPS = 3200
SIZES = {"channels": 24, "strip_features": 64}


@dataclass(frozen=True)
class Trial:
    pretraining: Training = STANDARD.start
    tuning: FineTuningRecipe = WHITENING
    rehearsed: Described = STANDARD.rehearsed


def ten_minutes(
    people: Described = PEOPLE, kind: type[EmbeddingRecipe] = EmbeddingRecipe, start: Start = None, **changes: Any
) -> Trial:
    """A StripNet that takes about so long on one core, with these changes to its recipe; and then fine-tuned."""
    recipe = kind(network=partial(StripNet, **SIZES), schedule=one_cycle(STEPS, 8e-3), subjects=48, weight_decay=0.05)
    return Trial(Training(replace(recipe, **changes), people, start), RESHAPING, people)


def tuned(**changes: Any) -> Trial:
    return replace(ten_minutes(), tuning=replace(RESHAPING, **changes))


TRIALS = {
    # The shipped StripNet, fine-tuned in six ways.
    "no-tuning": Trial(tuning=replace(WHITENING, whiten=False)),
    "whitening": Trial(),
    "real-batches": Trial(tuning=replace(STANDARD.recipe, rehearsed_subjects=0, step_back=0, whiten=False)),
    "mixed-batches": Trial(tuning=replace(STANDARD.recipe, step_back=0, whiten=False)),
    "fine-tuning": Trial(tuning=STANDARD.recipe),
    "reshaping": Trial(tuning=replace(STANDARD.recipe, reshaped_subjects=20)),
    # The people.
    "base": ten_minutes(),
    "plain-crowd": ten_minutes(replace(crowd(PEOPLE.train), roommates=32, glimpses=4, has_cycles=False)),
    "more-people": ten_minutes(replace(PEOPLE, train=4 * PEOPLE.train, glimpses=1)),
    # The network, and its training.
    "wider": ten_minutes(network=partial(StripNet, channels=36, strip_features=64)),
    "deeper": ten_minutes(network=partial(StripNet, **SIZES, extra_blocks=2)),
    "finer": ten_minutes(network=partial(FinerNet, **SIZES)),
    "more-negatives": ten_minutes(subjects=144, schedule=one_cycle(STEPS // 3, 1.2e-2)),
    "averaged": ten_minutes(kind=AveragedRecipe, schedule=Schedule(STEPS, 4e-3)),
    "heads": ten_minutes(kind=HeadedRecipe, network=partial(HeadedNet, **SIZES)),
    # Its fine-tuning.
    "no-reshaping": tuned(reshaped_subjects=0),
    "only-whitened": replace(ten_minutes(), tuning=WHITENING),
    "gentler-tuning": tuned(schedule=one_cycle(400, 1e-3)),
    "longer-tuning": tuned(schedule=one_cycle(1600, 3e-3)),
}
HOURS = ten_minutes(
    varied_crowd(40_960),
    network=partial(StripNet, channels=36, strip_features=64, extra_blocks=2),
    schedule=one_cycle(36_000, 4e-3),
    subjects=64,
)
TRIALS["hours"] = Trial(HOURS.pretraining, FineTuningRecipe(reshaped_subjects=20), varied_crowd(1024))
TEACHERS = tuple(TRIALS[name].pretraining for name in ("base", "deeper", "heads"))
TRIALS["distilled"] = ten_minutes(kind=DistilledRecipe, start=TEACHERS)
