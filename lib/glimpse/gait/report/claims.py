"""What the paper concludes from its tables, in its own words, and whether our scores bear it out."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from glimpse.gait.datasets.dataset import Described
from glimpse.gait.report.published import ABLATIONS
from glimpse.gait.report.tables import with_note
from glimpse.lab import Lab
from glimpse.metrics import Estimate, Scores
from glimpse.report.findings import Claim, rank1_gain

PROPOSED = "PA-GCRNet"
SCRATCH, CROSS_DATASET, FINE_TUNE = (f"PA-GCRNet ({how})" for how in ("scratch", "cross-dataset", "fine-tune"))
OUTPERFORMS = "The proposed method significantly outperforms the benchmarks"
SMALL = round(ABLATIONS[PROPOSED] - ABLATIONS["GCRNet"], 1)  # our reading: less than the paper gains from the phase


@dataclass(frozen=True)
class Ordering:
    """The paper says that one row's rank-1 is above another's, or below it by less than `allowance` points."""

    better: str
    worse: str
    section: str
    quote: str
    allowance: float = 0.0


# fmt: off
ORDERINGS = {  # by the paper's dataset, and the table
    ("ou-mvlp", "gait_table1"): [
        Ordering(PROPOSED, "DM", "4.4", OUTPERFORMS),
        Ordering(PROPOSED, "GaitSet", "4.4", OUTPERFORMS),
    ],
    ("casia-b", "gait_table2"): [
        Ordering(SCRATCH, "GaitSet", "4.4",
                 "the proposed method cannot perform well by training from scratch on this dataset but still gains a "
                 "little improvement compared with GaitSet"),
        Ordering(FINE_TUNE, SCRATCH, "4.4",
                 "The overfitting problem can be solved and the performance of the proposed method largely improved "
                 "by fine-tuning"),
    ],
    ("outd-d", "gait_table2"): [
        Ordering(SCRATCH, "GaitSet", "4.4",
                 "the proposed method achieves much better results even for training from scratch"),
        Ordering(FINE_TUNE, SCRATCH, "4.4",
                 "The performance of the proposed method can be further improved by fine-tuning"),
        Ordering(CROSS_DATASET, SCRATCH, "4.4",
                 "the cross-dataset testing works well and gains a better result than the model trained from scratch"),
    ],
    ("ou-mvlp", "gait_table3"): [
        Ordering(PROPOSED, "GaitSet (trained on 30 frames)", "4.4", OUTPERFORMS),
        Ordering(PROPOSED, "GaitSet (trained on 1 frame)", "4.5",
                 "removing the proposed PA-GCR significantly reduces the recognition performance"),
        Ordering(PROPOSED, "PA-GCR + GaitSet", "4.5",
                 "The proposed unified framework performs much better than the separated training strategy"),
        Ordering(PROPOSED, "GCRNet", "4.5",
                 "The effectiveness of using input phase information is also confirmed"),
        Ordering(PROPOSED, "PA-GCRNet (GT phase)", "4.5",
                 "the difference in performance between the real test … and the upper bound of using the ground "
                 "truth phase is quite small", allowance=SMALL),
    ],
}
# fmt: on


def judged(
    lab: Lab,
    table: str,
    dataset: Described,
    scores: Mapping[str, Scores],
    seed_spread: float | None = None,
    curves: Mapping[str, pd.DataFrame] | None = None,
) -> list[Claim]:
    """The paper's claims on one dataset of a table, given each row's scores and, by `scaling_of`, its curve."""
    rows = lab.results.rows(table)
    rows = rows[rows.dataset == dataset.name]
    claims = []
    for it in ORDERINGS.get((dataset.stands_for, table), []):
        measure = f"rank-1 gain of {with_note(it.better, rows)} over {with_note(it.worse, rows)}"
        if it.allowance:
            measure += f", plus {it.allowance}"
        gap = rank1_gain(scores[it.better], scores[it.worse])
        gain = Estimate(gap.value + it.allowance, gap.low + it.allowance, gap.high + it.allowance)
        shorter = _shorter_gains(it, curves or {})
        claims.append(
            Claim(it.quote, dataset.name, measure, gain, section=it.section, seed_spread=seed_spread, shorter=shorter)
        )
    return claims


def _shorter_gains(ordering: Ordering, curves: Mapping[str, pd.DataFrame]) -> list[float]:
    """At each share of the budget that is less than the whole, the least first."""
    if ordering.better not in curves or ordering.worse not in curves:
        return []
    better, worse = (curves[row].set_index("share").rank1 for row in (ordering.better, ordering.worse))
    gains = (better - worse + ordering.allowance).dropna().sort_index()
    return [float(gain) for gain in gains[gains.index < 1]]
