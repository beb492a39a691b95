"""The one training loop, with its schedule and checkpoints."""

from glimpse.training.schedule import Schedule, one_cycle

__all__ = ["Schedule", "one_cycle"]
