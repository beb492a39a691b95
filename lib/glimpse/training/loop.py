"""The one training loop: Adam on a schedule, with checkpoints that resume to the same result."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from glimpse.errors import TrainingError
from glimpse.runtime.devices import gains_from_compiling, half_precision
from glimpse.runtime.distributed import agreed, in_step, is_leader
from glimpse.runtime.progress import progress
from glimpse.runtime.tuning import is_tuned, keep_freed_memory
from glimpse.training import checkpoints
from glimpse.training.checkpoints import History
from glimpse.training.schedule import Schedule

CHECKPOINT_SECONDS = 20.0
READ_EVERY = 50  # steps; to read a loss is to wait for the device
WORTH_COMPILING = 20_000  # steps
COLLAPSED_SPREAD = 1e-4  # of the features' own size
COLLAPSED_STEPS = 100

Terms = dict[str, Tensor]


@dataclass(frozen=True)
class Task:
    """What a training minimises.

    `step` draws a batch with the generator that it is given and returns named scalars, of which "loss" is minimised,
    and a "spread" that stays near zero stops the run. `parts` pairs each module to train with a factor on the rate.
    """

    model: nn.Module
    parts: Sequence[tuple[nn.Module, float]]
    step: Callable[[np.random.Generator], Terms]
    validate: Callable[[], float] | None = None
    heaviest: nn.Module | None = None  # the module to compile, where that pays
    weight_decay: float = 0.0
    finish: Callable[[], None] | None = None  # whatever is done to the model after its last step


def spread(features: Tensor) -> Tensor:
    """How much a batch's features (B, ...) differ from one another, as a share of their size."""
    features = features.detach()
    return torch.div((features - features.mean(dim=0)).norm(), features.norm().clamp(min=1e-30))


class Trainer:
    """Takes a task's steps. Nothing in a step waits for the device."""

    def __init__(self, task: Task, schedule: Schedule, seed: int) -> None:
        self.task, self.schedule, self.seed = task, schedule, seed
        device = next(task.model.parameters()).device
        keep_freed_memory(training=True)
        if task.heaviest is not None and schedule.steps >= WORTH_COMPILING and gains_from_compiling(device):
            task.heaviest.compile()
        groups = [{"params": [p for p in part.parameters() if p.requires_grad]} for part, _ in task.parts]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=task.weight_decay, fused=is_tuned() or None)
        self.scaler = torch.GradScaler(device.type, enabled=half_precision(device) == torch.float16)
        self.forward = in_step(_Forward(task))

    def step(self, number: int) -> Terms:
        # All of a step's randomness follows from its number, so a checkpoint needs no generator's state.
        rng = np.random.default_rng([self.seed, number])
        torch.manual_seed(rng.integers(2**62))
        for group, (_, factor) in zip(self.optimiser.param_groups, self.task.parts, strict=True):
            group["lr"] = factor * self.schedule.rate_at(number)
        self.task.model.train()
        self.optimiser.zero_grad()
        terms: Terms = self.forward(rng)
        self.scaler.scale(terms["loss"]).backward()
        self.scaler.step(self.optimiser)
        self.scaler.update()
        return {name: term.detach() for name, term in terms.items()}


class _Forward(nn.Module):
    """A task's step as a module, which is what DistributedDataParallel wraps."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.model, self.step = task.model, task.step

    def forward(self, rng: np.random.Generator) -> Terms:
        return self.step(rng)


def fit(task: Task, schedule: Schedule, seed: int, checkpoint: Path, label: str) -> pd.DataFrame:
    """Train, resuming from `checkpoint` if it exists. Returns every term at every step."""
    trainer = Trainer(task, schedule, seed)
    state = task.model, trainer.optimiser, trainer.scaler
    history = checkpoints.restore(checkpoint, *state) if checkpoint.exists() else {}
    done, saved, unread = len(history.get("loss", ())), time.monotonic(), []
    steps = range(done, schedule.steps)
    with torch.random.fork_rng(devices=[]), torch.backends.cudnn.flags(enabled=True, deterministic=True):
        for step in progress(steps, label, schedule.steps, done) if is_leader() else steps:
            unread.append(trainer.step(step))
            saves = is_leader() and time.monotonic() - saved >= CHECKPOINT_SECONDS
            if saves or schedule.validates_at(step) or len(unread) == READ_EVERY:
                _read(unread, history, min(COLLAPSED_STEPS, schedule.steps), label)
                unread.clear()
                if task.validate:
                    errors = history.setdefault("validation", [])
                    errors += [math.nan] * (step + 1 - len(errors))
                    if schedule.validates_at(step):
                        task.model.eval()
                        errors[-1] = agreed(task.validate())
                        if schedule.has_settled(errors):
                            break
            if saves:
                checkpoints.save(checkpoint, *state, history)
                saved = time.monotonic()
    task.model.eval()
    if task.finish:
        task.finish()
    return pd.DataFrame(history).rename_axis("step")


def _read(steps: list[Terms], history: History, window: int, label: str) -> None:
    """Add some steps' terms to the history, and stop at the first that is not healthy."""
    for terms in steps:
        for name, term in terms.items():
            history.setdefault(name, []).append(term.item())
        step, loss = len(history["loss"]), history["loss"][-1]
        if not math.isfinite(loss):
            advice = "check the loss, or lower the learning rate"
            raise TrainingError(f"{label}: the loss is {loss} at step {step}; {advice}")
        spreads = history.get("spread", [])[-window:]
        if len(spreads) == window and max(spreads) < COLLAPSED_SPREAD:
            raise TrainingError(f"{label}: collapsed by step {step}, giving every input the same features")
