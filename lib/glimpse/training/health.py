"""Stopping a training that has gone wrong, before its model can be cached."""

import math

from glimpse.errors import TrainingError
from glimpse.training.checkpoints import History

WINDOW = 100  # steps, over which a collapse must last
LEAST_SPREAD = 1e-4  # of the features' own size
LEAST_SCATTER = 0.2  # of the most that the features have had
FLAT = 0.01  # of its size, by which even a stuck loss varies


def check_health(history: History, steps: int, label: str) -> None:
    """Given the terms so far, of a training that has `steps` in all."""
    step = len(history["loss"])
    loss = history["loss"][-1]
    if not math.isfinite(loss):
        raise TrainingError(f"{label}: the loss is {loss} at step {step}; check the loss, or lower the learning rate")
    if _are_all_alike(history, min(WINDOW, steps)):
        raise TrainingError(f"{label}: collapsed by step {step}, giving every input the same features")
    if _have_shrunk(history, min(WINDOW, max(steps // 3, 10))):
        raise TrainingError(
            f"{label}: collapsed by step {step}: the features have shrunk together, and the loss is stuck at "
            f"{loss:.3g}; try easier triplets, or features of length 1"
        )


def _are_all_alike(history: History, window: int) -> bool:
    spreads = history.get("spread", [])[-window:]
    return len(spreads) == window and max(spreads) < LEAST_SPREAD


def _have_shrunk(history: History, window: int) -> bool:
    """Features may shrink for a good reason, but then the loss still varies from batch to batch."""
    losses = history["loss"][-window:]
    if "scatter" not in history or len(losses) < window or max(losses) - min(losses) >= FLAT * abs(losses[-1]):
        return False
    scatters = [scatter for scatter in history["scatter"] if not math.isnan(scatter)]
    return max(scatters[-window:]) < LEAST_SCATTER * max(scatters)
