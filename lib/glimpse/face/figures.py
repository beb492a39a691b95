"""The face paper's diagram, and the plots of its experiment."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from glimpse.arrays import Array, Pixels
from glimpse.face.datasets.tracks import SIZE, FaceSet, shrink
from glimpse.face.matchers import spatial_correlation
from glimpse.face.report import MATCHERS
from glimpse.metrics import Scores, estimate
from glimpse.report import diagrams, plots


def system(dataset: FaceSet, restored: Pixels, scale: int) -> Figure:
    """Fig. 1, on one subject's first two sequences. `restored` has a face for each track."""
    pair = np.flatnonzero(dataset.subjects == dataset.subjects_with(1)[0])[:2]
    figure, axes = plt.subplots(figsize=(10, 2.9))
    diagrams.canvas(axes, 120, 30)
    for index, camera, y in zip(pair, ("camera 1: gallery", "camera 2: probe"), (21, 6), strict=True):
        axes.text(0, y + 5.2, f"{camera}, five frames")
        diagrams.picture(axes, shrink(dataset.tracks[index].window(5)[0], SIZE // scale) / 255, 0, y, 8)
        diagrams.box(axes, "super-\nresolution", 51, y, plots.SKY)
        diagrams.picture(axes, restored[index, None] / 255, 62, y, 10)
        diagrams.box(axes, "key: blocks\nor LBP counts", 85, y, plots.ORANGE)
        diagrams.arrows(
            axes, (40.5, y, 45, y), (57, y, 61.5, y), (72.5, y, 77.5, y), (92.5, y, 101, 13.5 + (y - 13.5) / 3)
        )
    similarity = spatial_correlation(restored[pair[1:]], restored[pair[:1]], "cpu").item()
    diagrams.box(axes, f"score: {similarity:.1f} of 25\naccept or reject", 110, 13.5, "0.8")
    return figure


def curves(scores: Mapping[str, Scores], baseline: str, title: str) -> Figure:
    """Figs. 3 to 6. The curves' bands would overlap, and say little: the third panel has the paired differences."""
    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(11, 4.3))
    plots.cmc(scores, left, ranks=10)
    plots.gar_far(scores, middle, least_far=0.2)
    for axes in (left, middle):
        for band in list(axes.collections):
            band.remove()
        sns.move_legend(axes, "upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, frameon=False, fontsize=7.5)
    differences(right, {method: score.cmc[:, 0] for method, score in scores.items()}, baseline)
    figure.suptitle(title)
    return figure


def differences(axes: Axes, rank1: Mapping[str, Array], baseline: str) -> None:
    """Each method's resampled rank-1 less the baseline's, with its 95% interval."""
    gains = {method: estimate(each - rank1[baseline]) for method, each in rank1.items() if method != baseline}
    for row, (method, gain) in enumerate(gains.items()):
        axes.errorbar(gain.value, row, xerr=gain.bars, fmt="o", color=plots.colour(method), capsize=3)
    axes.axvline(0, color="0.3", linewidth=1)
    axes.set_yticks(range(len(gains)), list(gains))
    axes.set(xlabel=f"points of rank-1 over {baseline.lower()}", ylim=(len(gains) - 0.5, -0.5))


def gains(rank1: Mapping[tuple[int, str, str], Array], baseline: str) -> Figure:
    """From resampled rank-1 by scale, matcher and method: a panel of differences for each scale and matcher."""
    figure, panels = plt.subplots(2, 2, figsize=(9, 5), sharex="row", sharey=True)
    for axes, case in zip(panels.flat, dict.fromkeys(key[:2] for key in rank1), strict=True):
        differences(axes, {key[2]: each for key, each in rank1.items() if key[:2] == case}, baseline)
        axes.set_title(f"×{case[0]}, {MATCHERS[case[1]]}")
    return figure


def sweeps(panels: Mapping[str, Mapping[str, Mapping[float, Array]]], across: str, up: str) -> Figure:
    """A panel for each title, with a curve for each name, through resampled values and their 95% intervals."""
    figure, row = plt.subplots(1, len(panels), figsize=(3.4 * len(panels) + 2, 3.4), squeeze=False)
    for axes, (title, lines) in zip(row[0], panels.items(), strict=True):
        reach = np.ptp([x for points in lines.values() for x in points])
        for place, (name, points) in enumerate(lines.items()):
            values = [estimate(each) for each in points.values()]
            colour = plots.colour(name)
            axes.plot(list(points), [it.value for it in values], "o-", color=colour, label=name, markersize=4)
            apart = np.array(list(points)) + 0.008 * reach * (place - (len(lines) - 1) / 2)  # so that each bar shows
            axes.vlines(apart, [it.low for it in values], [it.high for it in values], colour, alpha=0.5)
        if axes.get_ylim()[0] < 0 < axes.get_ylim()[1]:
            axes.axhline(0, color="0.3", linewidth=1)
        axes.set(title=title, xlabel=across, ylabel=up)
    figure.legend(*row[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


def psnr_against_rank1(points: pd.DataFrame) -> Figure:
    """`points` has the columns gallery, matcher, scale, method, psnr, and rank1 as an `Estimate`."""
    figure, panels = plt.subplots(2, 4, figsize=(11, 5.2), sharex="col")
    cases = points.groupby(["gallery", "scale", "matcher"], sort=False)
    for axes, ((gallery, scale, matcher), mine) in zip(panels.flat, cases, strict=True):
        for point in mine.itertuples():
            axes.plot(point.psnr, point.rank1.value, "o", color=plots.colour(point.method), label=point.method)
        axes.set(title=f"×{scale}, {MATCHERS[matcher]}, {gallery} gallery", xlabel="PSNR (dB)", ylabel="rank-1 (%)")
        axes.margins(0.15)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
