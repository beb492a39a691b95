"""Our recipe against the paper's, at the widths and on the people of the `quick` profile. It takes 37 minutes.

    python tools/time_to_accuracy.py [RUNS]

Both use the same tuned code and phase estimator. The paper's recipe gives its first stage a quarter of the time,
never lowers its rate, and is scored every few minutes with the clock stopped.
"""

import itertools
import sys
import time
from dataclasses import replace

import torch

from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.evaluation import recognition
from glimpse.gait.experiment import train
from glimpse.gait.profiles import PAPER
from glimpse.gait.trainings import both_stages, first_stage
from glimpse.training.loop import Trainer
from glimpse.workspace import Workspace

PAPER_SECONDS = 30 * 60
CHECKS = 5


def main(runs: str | None = None) -> None:
    lab = Workspace("quick", runs=runs)
    people, ours = prepare(lab.profile.gait.populations[0], lab.stages), lab.profile.gait.large

    def report(name: str, seconds: float, steps: int, model: torch.nn.Module) -> None:
        scores = recognition(model.distances, people, "any-frame", lab.profile.gait.draws)
        print(
            f"{name}, {seconds:.0f} s, {steps} joint steps: rank-1 {scores.rank1:.1f}, EER {scores.eer:.1f}", flush=True
        )

    stages = train(lab, ours.phase, people), first_stage(lab, ours, people), both_stages(lab, ours, people)
    phase, first, second = (lab.stages.seconds[stage.path.parent.name] for stage in stages)
    report("ours", phase + first + second, ours.joint.schedule.steps, stages[-1].model)

    torch.manual_seed(0)
    first_seconds = (PAPER_SECONDS - phase) / 4
    recipe = replace(PAPER.large.reconstruction, width=ours.reconstruction.width)
    start = recipe.task(lab.device, people, stages[0].model)
    spent = phase + run(Trainer(start, recipe.schedule, recipe.seed), itertools.count(), first_seconds)[0]

    recipe = replace(PAPER.large.joint, channels=ours.joint.channels, strip_features=ours.joint.strip_features)
    trainer = Trainer(recipe.task(lab.device, people, start.model), recipe.schedule, recipe.seed)
    numbers = itertools.count()
    for remaining in range(CHECKS, 0, -1):
        seconds, steps = run(trainer, numbers, (PAPER_SECONDS - spent) / remaining)
        spent += seconds
        report("the paper's", spent, steps, trainer.task.model)


def run(trainer: Trainer, numbers: itertools.count, seconds: float) -> tuple[float, int]:
    """Take steps for so long. Returns how long they took, and how many have been taken in all."""
    start = time.perf_counter()
    while True:
        trainer.step(number := next(numbers))["loss"].item()
        if time.perf_counter() - start >= seconds:
            return time.perf_counter() - start, number + 1


if __name__ == "__main__":
    main(*sys.argv[1:])
