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
from glimpse.training.health import check_health
from glimpse.training.schedule import Schedule

CHECKPOINT_SECONDS = 20.0
READ_EVERY = 50  # steps; to read a loss is to wait for the device
WORTH_COMPILING = 20_000  # steps
HALF_PRECISION_LOSS = 2**15  # to which float16 first scales the loss, just under the largest number that it holds

Terms = dict[str, Tensor]


@dataclass(frozen=True)
class Task:
    """What a training minimises.

    `step` draws a batch with the generator that it is given and returns named scalars, of which "loss" is minimised,
    and those of `spread` tell whether the features collapse. `parts` pairs each module to train with a factor on the
    rate. A parameter that is in two parts takes the first one's.
    """

    model: nn.Module
    parts: Sequence[tuple[nn.Module, float]]
    step: Callable[[np.random.Generator], Terms]
    validate: Callable[[], float] | None = None
    heaviest: nn.Module | None = None  # the module to compile, where that pays
    weight_decay: float = 0.0
    finish: Callable[[], None] | None = None  # whatever is done to the model after its last step


def spread(features: Tensor) -> Terms:
    """How much a batch's features (B, ...) differ from one another: as a share of their size, and outright."""
    features = features.detach()
    scatter = (features - features.mean(dim=0)).norm()
    return {"spread": scatter / features.norm().clamp(min=1e-30), "scatter": scatter}


class Trainer:
    """Takes a task's steps. After the first, nothing in a step waits for the device."""

    def __init__(self, task: Task, schedule: Schedule, seed: int) -> None:
        self.task = task
        self.schedule = schedule
        self.seed = seed
        device = next(task.model.parameters()).device
        keep_freed_memory(training=True)
        if task.heaviest is not None and schedule.steps >= WORTH_COMPILING and gains_from_compiling(device):
            task.heaviest.compile()
        self.optimiser = torch.optim.AdamW(_groups(task), weight_decay=task.weight_decay, fused=is_tuned() or None)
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
        if terms["loss"].ndim or not terms["loss"].requires_grad:
            raise TrainingError("a loss must be one number, computed from the network's output by PyTorch")
        if number == 0 and self.scaler.is_enabled():
            self._fit_scale_to(terms["loss"].item())
        self.scaler.scale(terms["loss"]).backward()
        self.scaler.step(self.optimiser)
        self.scaler.update()
        return {name: term.detach() for name, term in terms.items()}

    def _fit_scale_to(self, loss: float) -> None:
        """PyTorch's first scale suits a loss near 1. With Eq. 8's thousands, steps would overflow and be dropped."""
        _, exponent = math.frexp(max(abs(loss), 1))
        self.scaler.load_state_dict(self.scaler.state_dict() | {"scale": HALF_PRECISION_LOSS / 2**exponent})


def _groups(task: Task) -> list[dict[str, list[nn.Parameter]]]:
    groups = []
    taken: set[nn.Parameter] = set()
    for part, _ in task.parts:
        groups.append({"params": [it for it in part.parameters() if it.requires_grad and it not in taken]})
        taken.update(part.parameters())
    return groups


class _Forward(nn.Module):
    """A task's step as a module, which is what DistributedDataParallel wraps."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.model = task.model
        self.step = task.step

    def forward(self, rng: np.random.Generator) -> Terms:
        return self.step(rng)


def fit(task: Task, schedule: Schedule, seed: int, checkpoint: Path, label: str) -> pd.DataFrame:
    """Train, resuming from `checkpoint` if it exists. Returns every term at every step."""
    trainer = Trainer(task, schedule, seed)
    state = task.model, trainer.optimiser, trainer.scaler
    history = checkpoints.restore(checkpoint, *state) if checkpoint.exists() else {}
    done = len(history.get("loss", ()))
    steps = range(done, schedule.steps)
    saved_at = time.monotonic()
    unread: list[Terms] = []
    with torch.random.fork_rng(devices=[]), torch.backends.cudnn.flags(enabled=True, deterministic=True):
        for step in progress(steps, label, schedule.steps, done) if is_leader() else steps:
            unread.append(trainer.step(step))
            saves = is_leader() and time.monotonic() - saved_at >= CHECKPOINT_SECONDS
            if saves or schedule.validates_at(step) or len(unread) == READ_EVERY:
                _read(unread, history, schedule, label)
            if schedule.validates_at(step) and _has_settled(task, history, schedule):
                break
            if saves:
                checkpoints.save(checkpoint, *state, history)
                saved_at = time.monotonic()
    task.model.eval()
    if task.finish:
        task.finish()
    return pd.DataFrame({name: pd.Series(values) for name, values in history.items()}).rename_axis("step")


def _read(unread: list[Terms], history: History, schedule: Schedule, label: str) -> None:
    """Move some steps' terms into the history, and stop at the first that is not healthy."""
    for terms in unread:
        step = len(history.get("loss", ()))
        for name, term in terms.items():
            _note(history, name, step, term.item())
        check_health(history, schedule.steps, label)
    unread.clear()


def _has_settled(task: Task, history: History, schedule: Schedule) -> bool:
    """Validate the model, if the task can, and say whether its error has stopped falling."""
    if not task.validate:
        return False
    task.model.eval()
    _note(history, "validation", len(history["loss"]) - 1, agreed(task.validate()))
    return schedule.has_settled(history["validation"])


def _note(history: History, name: str, step: int, value: float) -> None:
    values = history.setdefault(name, [])
    values += [math.nan] * (step - len(values))
    values.append(value)
