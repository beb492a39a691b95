"""A paper's claim or a question of ours, beside what was measured and the verdict."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from glimpse.metrics import Estimate, Scores, estimate

TOO_CLOSE = "too close to call"
NOT_SETTLED = "not settled at this scale"
DOUBLINGS = 2  # of compute, over which a claim's gain must keep its sign


@dataclass(frozen=True)
class Finding:
    """A claim that rests on nothing trained. `gain` is a measurement that is above zero if the claim is true."""

    claim: str
    dataset: str
    measure: str
    gain: Estimate
    spec: str = "+.1f"
    _: KW_ONLY
    section: str = ""  # of the paper, such as "4.5", if `claim` is in the paper's own words

    @property
    def wording(self) -> str:
        return f"“{self.claim}” (Section {self.section})" if self.section else self.claim

    @property
    def doubt(self) -> str:
        """Why the measurement decides nothing; empty if it does decide."""
        return "" if self.gain.low > 0 or self.gain.high < 0 else "the interval includes zero"

    @property
    def verdict(self) -> str:
        if self.doubt:
            return TOO_CLOSE
        return "holds" if self.gain.low > 0 else "fails"


@dataclass(frozen=True, kw_only=True)
class Claim(Finding):
    """A paper's claim about a trained network, in its own words.

    It holds or fails only if neither other test people, nor another seed, nor longer training looks able to undo it.
    """

    seed_spread: float | None = None  # the measure's range among trainings that differ only in their seed
    shorter: Sequence[float] = ()  # the gain after a quarter of the compute, and after half

    def __post_init__(self) -> None:
        if not self.section:
            raise TypeError("a Claim needs the section that it quotes, as in section='4.5'")

    @property
    def doubt(self) -> str:
        if super().doubt:
            return super().doubt
        if self.seed_spread is None:
            return "one seed"
        if not abs(self.gain.value) > self.seed_spread:
            return "within the seeds' spread"
        if len(self.shorter) < DOUBLINGS:
            return "too few shorter trainings"
        if not all(gain * self.gain.value > 0 for gain in self.shorter[-DOUBLINGS:]):
            return "the sign changed with compute"
        return ""

    @property
    def verdict(self) -> str:
        return NOT_SETTLED if self.doubt else super().verdict


@dataclass(frozen=True, kw_only=True)
class Question(Finding):
    """One of ours, and not a paper's. Without a `seed_spread`, an answer about a network is for those very weights."""

    seed_spread: float = 0.0

    @property
    def doubt(self) -> str:
        return super().doubt or ("" if abs(self.gain.value) > self.seed_spread else "within the seeds' spread")

    @property
    def verdict(self) -> str:
        if self.doubt:
            return TOO_CLOSE
        return "yes" if self.gain.low > 0 else "no"


def rank1_gain(better: Scores, worse: Scores) -> Estimate:
    """The difference in points, with a paired interval. Both must be scored on the same subjects and draws."""
    return estimate(better.cmc[:, 0] - worse.cmc[:, 0])
