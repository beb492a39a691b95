"""The face paper's diagram, and the plot of PSNR against recognition."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from glimpse.arrays import Pixels
from glimpse.face.datasets.tracks import SIZE, FaceSet, shrink
from glimpse.face.matchers import spatial_correlation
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


def psnr_against_rank1(points: pd.DataFrame) -> Figure:
    """`points` has the columns gallery, matcher, scale, method, psnr, and rank1 as an `Estimate`."""
    figure, panels = plt.subplots(2, 2, figsize=(9, 6), sharex=True, sharey=True)
    for axes, ((gallery, matcher), mine) in zip(
        panels.flat, points.groupby(["gallery", "matcher"], sort=False), strict=True
    ):
        for point in mine.itertuples():
            colour = plots.colour(point.method)
            marker = "os"[point.scale > 2]
            label = f"{point.method}, ×{point.scale}"
            axes.vlines(point.psnr, point.rank1.low, point.rank1.high, colour, alpha=0.5)
            axes.plot(point.psnr, point.rank1.value, marker, color=colour, label=label)
        rho = mine.psnr.rank().corr(mine.rank1.map(lambda rank1: rank1.value).rank())
        axes.set_title(f"{matcher.replace('lbp', 'LBP')}, {gallery} gallery: rank correlation {rho:+.2f}")
        axes.set(xlabel="PSNR (dB)", ylabel="rank-1 (%)", ylim=(0, 101))
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure
