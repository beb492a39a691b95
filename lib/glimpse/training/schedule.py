"""How long a training lasts, and its learning rate at each step."""

import math
from dataclasses import dataclass, replace

from glimpse.errors import GlimpseError

WARM_UP = 0.1  # of a one-cycle schedule's steps


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    one_cycle: bool = False  # rise to `rate`, then fall to nothing along a cosine; otherwise constant
    slow_steps: int = 0  # this many last steps take a tenth of the rate
    validate_every: int = 100
    patience: int | None = None  # stop once this many validations in a row bring no new best

    def __post_init__(self) -> None:
        if self.steps < 1 or self.validate_every < 1 or not self.rate >= 0:
            raise GlimpseError(f"a schedule needs at least one step and a rate that is not negative: {self}")

    def scaled(self, factor: float) -> "Schedule":
        """The same shape, so many times as long."""
        return replace(self, steps=max(round(factor * self.steps), 1), slow_steps=round(factor * self.slow_steps))

    def rate_at(self, step: int) -> float:
        rate = self.rate * (0.1 if step >= self.steps - self.slow_steps else 1)
        if not self.one_cycle:
            return rate
        done = (step + 0.5) / self.steps
        return rate * min(done / WARM_UP, (1 + math.cos(math.pi * max(done - WARM_UP, 0) / (1 - WARM_UP))) / 2)

    def validates_at(self, step: int) -> bool:
        return (step + 1) % self.validate_every == 0 or step + 1 == self.steps

    def has_settled(self, errors: list[float]) -> bool:
        """Whether to stop, given the validation error at every step so far (NaN where there was none)."""
        measured = [error for error in errors if not math.isnan(error)]
        if self.patience is None or len(measured) <= self.patience:
            return False
        return min(measured[-self.patience :]) >= min(measured[: -self.patience])


def one_cycle(steps: int, rate: float) -> Schedule:
    """The usual schedule of a short training, validated ten times."""
    return Schedule(steps, rate, one_cycle=True, validate_every=max(steps // 10, 1))
