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

from glimpse.gait import evaluate, load, profiles, train, trainings
from glimpse.runtime.devices import placed
from glimpse.training.loop import Trainer
from glimpse.workspace import Workspace

PAPER_SECONDS = 30 * 60
CHECKS = 5


def main(runs: str | None = None) -> None:
    lab = Workspace("quick", runs=runs)
    people = load(lab, profiles.populations("quick")[0])
    ours, papers = trainings(lab, people), profiles.table("paper", people)

    def report(name: str, seconds: float, steps: int, model: torch.nn.Module) -> None:
        scores = evaluate(lab, model, people)
        print(
            f"{name}, {seconds:.0f} s, {steps} joint steps: rank-1 {scores.rank1:.1f}, EER {scores.eer:.1f}", flush=True
        )

    def papers_trainer(name: str, start: torch.nn.Module) -> Trainer:
        recipe = replace(papers[name].recipe, network=ours[name].recipe.network)
        return Trainer(recipe.task(placed(recipe.build(start), lab.device), people, None), recipe.schedule, recipe.seed)

    stages = [train(lab, training) for training in ours["joint"].chain()]
    phase, first, second = (lab.stages.seconds[stage.path.parent.name] for stage in stages)
    report("ours", phase + first + second, ours["joint"].recipe.schedule.steps, stages[-1].model)

    torch.manual_seed(0)
    first_stage = papers_trainer("reconstruction", stages[0].model)
    spent = phase + run(first_stage, itertools.count(), (PAPER_SECONDS - phase) / 4)[0]

    trainer = papers_trainer("joint", first_stage.task.model)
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
