"""Accuracy against the compute that a training took."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from glimpse.report import plots


def against_compute(
    curves: Mapping[str, pd.DataFrame], seeds: Mapping[str, Sequence[float]], bounds: Mapping[str, float]
) -> Figure:
    """A line for each result of `scaling_of`, a tick for the rank-1 of each of its `seeds`, and a level for a bound."""
    figure, axes = plt.subplots(figsize=(8.5, 4.2))
    for method, rank1 in bounds.items():
        axes.axhline(rank1, color=plots.colour(method), linestyle="--", linewidth=1, label=f"{method}: {rank1:.1f}%")
    for method, curve in curves.items():
        label = f"{method}: {curve.rank1.iloc[-1]:.1f}%"
        axes.plot(curve.flop, curve.rank1, "o-", color=plots.colour(method), markersize=4, label=label)
        for rank1 in seeds.get(method, ()):
            axes.plot(curve.flop.iloc[-1], rank1, "_", color=plots.colour(method), markersize=14, markeredgewidth=1.2)
    axes.set_xscale("log")
    ticks = max(curves.values(), key=lambda curve: curve.flop.max()).flop
    axes.set_xticks(ticks, [f"{flop:.1e}" for flop in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel="training compute (floating-point operations)", ylabel="rank-1 (%)", ylim=(0, 101))
    axes.legend(title="rank-1 at the full budget", loc="upper left", bbox_to_anchor=(1, 1))
    return figure
