"""A paper's claim, beside what was measured and whether the two agree."""

from dataclasses import dataclass

from glimpse.metrics import Estimate, Scores, estimate


@dataclass(frozen=True)
class Finding:
    """`gain` is a measurement that is above zero if the claim is true."""

    claim: str
    dataset: str
    measure: str
    gain: Estimate
    spec: str = "+.1f"
    seed_gap: float = 0.0  # how much the measure moves when the same model is trained again

    @property
    def verdict(self) -> str:
        if abs(self.gain.value) < self.seed_gap:
            return "too close to call"
        return "holds" if self.gain.low > 0 else "fails" if self.gain.high < 0 else "too close to call"


class Question(Finding):
    """One of ours, and not a paper's. Where it is about a network, the answer is for those very weights."""

    @property
    def verdict(self) -> str:
        return {"holds": "yes", "fails": "no"}.get(super().verdict, "too close to call")


def rank1_gain(better: Scores, worse: Scores) -> Estimate:
    """The difference in points, with a paired interval. Both must be scored on the same subjects and draws."""
    return estimate(better.cmc[:, 0] - worse.cmc[:, 0])
