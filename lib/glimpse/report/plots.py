"""One theme, one colour for each method, and the curves that both papers draw."""

import io
import itertools
import re
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from PIL import Image

from glimpse.arrays import Array
from glimpse.files.atomic import replacing, write_text
from glimpse.metrics import FAR_GRID, Scores
from glimpse.report.tables import in_bins, to_csv

PALETTE = sns.color_palette("colorblind").as_hex()
BLUE, ORANGE, GREEN, RED, PURPLE, BROWN, PINK, GREY, YELLOW, SKY = PALETTE
COLOURS = {
    "DM": GREY,
    "GaitSet": ORANGE,
    "phase estimator": BLUE,
    "PA-GCR": BLUE,
    "PA-GCRNet": BLUE,
    "PA-GCRNet (scratch)": BLUE,
    "PA-GCRNet (cross-dataset)": GREEN,
    "PA-GCRNet (fine-tune)": PURPLE,
    "GaitSet (trained on 30 frames)": ORANGE,
    "GaitSet (trained on 1 frame)": BROWN,
    "GaitSet (GT cycle)": "#222222",
    "PA-GCR + GaitSet": PINK,
    "GCRNet": GREEN,
    "PA-GCRNet (GT phase)": SKY,
    "Direct embedding": RED,
    "StripNet (cross-dataset)": SKY,
    "StripNet (fine-tune)": RED,
    "ITCNet": "#6b6b00",
    "NoTSR": GREY,
    "Morph": BROWN,
    "TSR": SKY,
    "Unified TSR": GREEN,
    "GEI": "#222222",
    "Original": "#222222",
    "Low resolution": GREY,
    "Bilinear": ORANGE,
    "Bicubic": GREEN,
    "Single-frame SR": PURPLE,
    "Multi-frame SR": BLUE,
    "Fused scores": RED,
    "5 frames": BLUE,
    "9 frames": SKY,
    "15 frames": BROWN,
    "20 frames": RED,
}
# For other methods, in the order in which they are first drawn. The first few are from Paul Tol's muted scheme.
SPARE_COLOURS = ("#332288", "#882255", "#117733", "#ee3377", "#44aa99", *sns.husl_palette(24, l=0.4).as_hex()[::5])
CURVE_POINTS = 100  # that a training curve is averaged down to
PREVIEW_WIDTH = 1000

_bands: weakref.WeakKeyDictionary[Line2D, dict[str, Array]] = weakref.WeakKeyDictionary()
_spare = itertools.cycle(SPARE_COLOURS)


def use_theme() -> None:
    sns.set_theme("notebook", "whitegrid", "colorblind", font="DejaVu Sans", font_scale=0.8)
    plt.rcParams.update(
        {
            "figure.constrained_layout.use": True,
            "figure.figsize": (6, 3.8),
            "grid.color": "0.92",
            "image.cmap": "gray",
            "image.interpolation": "nearest",
            "pdf.fonttype": 42,
            "savefig.dpi": 130,
            "text.parse_math": False,  # a dollar sign in a dataset's name is not an equation
            "axes.formatter.use_mathtext": False,
        }
    )


def colour(method: str) -> str:
    """A method of one's own gets a colour that none of ours has, and keeps it."""
    if method not in COLOURS:
        COLOURS[method] = next(_spare)
    return str(COLOURS[method])


def band(axes: Axes, x: Array, resampled: Array, label: str, color: str) -> None:
    """A measured curve, and the 95% interval of its resamples."""
    (line,) = axes.plot(x, resampled[0], color=color, label=label)
    low, high = np.percentile(resampled[1:], [2.5, 97.5], axis=0)
    axes.fill_between(x, low, high, color=color, alpha=0.15, linewidth=0)
    _bands[line] = {"low": low, "high": high}


def cmc(scores: Mapping[str, Scores], axes: Axes | None = None, ranks: int = 20) -> Figure:
    axes = axes or plt.subplots()[1]
    for method, score in scores.items():
        curve = score.cmc[:, :ranks]
        band(axes, np.arange(curve.shape[1]) + 1, curve, f"{method}: {_as_tabled(score.rank1.value)}%", colour(method))
    axes.set(xlabel="rank", ylabel="identification rate (%)", ylim=(0, 101), xmargin=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.legend(title="rank-1")
    return _figure(axes)


def gar_far(scores: Mapping[str, Scores], axes: Axes | None = None, least_far: float = 0.1) -> Figure:
    axes = axes or plt.subplots()[1]
    shown = 0.999 * least_far <= 100 * FAR_GRID
    for method, score in scores.items():
        band(
            axes,
            100 * FAR_GRID[shown],
            score.gar[:, shown],
            f"{method}: {_as_tabled(score.eer.value)}%",
            colour(method),
        )
    axes.set(xlabel="false acceptance rate (%)", ylabel="genuine acceptance rate (%)", ylim=(0, 101), xmargin=0)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.legend(title="EER")
    return _figure(axes)


def beside_its_legend(curve: Callable[[Mapping[str, Scores], Axes], Figure], scores: Mapping[str, Scores]) -> Figure:
    """A CMC or GAR-FAR plot of so many methods that their legend would hide the curves."""
    figure = curve(scores, plt.subplots(figsize=(8.5, 4))[1])
    sns.move_legend(figure.axes[0], "upper left", bbox_to_anchor=(1, 1))
    return figure


def training_curves(histories: Mapping[str, pd.DataFrame], terms: Mapping[str, str]) -> Figure:
    """A panel for each of `terms`, which maps a column of the histories to its axis label."""
    figure, panels = plt.subplots(1, len(terms), figsize=(max(3.6 * len(terms), 6), 3.2), squeeze=False)
    for axes, (term, label) in zip(panels[0], terms.items(), strict=True):
        for name, history in histories.items():
            means = in_bins(history[[term]], CURVE_POINTS).dropna()
            axes.plot(means.step, means[term], label=name, color=colour(name))
        axes.set(xlabel="step", ylabel=label, ylim=(0, None))
    panels[0, 0].legend()
    return figure


def picture_rows(axes: Axes, rows: Mapping[str, Array], columns: list[str] | None = None, gap: int = 2) -> None:
    """A labelled row of pictures for each (N, H, W) array, of uint8 or from 0 to 1. Rows may differ in length."""
    height, width = next(iter(rows.values())).shape[1:]
    sheet = np.ones((len(rows), height + gap, max(map(len, rows.values())), width + gap))
    for index, row in enumerate(rows.values()):
        sheet[index, :height, : len(row), :width] = (row / 255 if row.dtype == np.uint8 else row).transpose(1, 0, 2)
    axes.imshow(sheet.reshape(len(rows) * (height + gap), -1)[:-gap, :-gap], vmin=0, vmax=1, interpolation="none")
    axes.set_yticks(np.arange(len(rows)) * (height + gap) + height / 2, list(rows))
    axes.set_xticks(np.arange(len(columns or [])) * (width + gap) + width / 2, columns or [])
    axes.grid(False)
    axes.set_frame_on(False)


def pictures(rows: Mapping[str, Array], columns: list[str] | None = None, width: float = 10) -> Figure:
    first = next(iter(rows.values()))
    longest = max(map(len, rows.values()))
    height = (width - 1.5) * len(rows) * first.shape[1] / (longest * first.shape[2])
    figure, axes = plt.subplots(figsize=(width, height + 0.7))
    picture_rows(axes, rows, columns)
    return figure


def file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)


def sign(figure: Figure, label: str) -> None:
    figure.supxlabel(label, x=0.995, ha="right", fontsize=7, color="0.4")


def save(figure: Figure, path: Path, label: str) -> list[Path]:
    """Write the PNG at `path`, a PDF beside it, and a CSV of the points of every labelled curve."""
    sign(figure, label)
    for suffix, metadata in ((".png", {"Software": None}), (".pdf", {"CreationDate": None})):
        with replacing(path.with_suffix(suffix)) as temporary:
            figure.savefig(temporary, metadata=metadata)
        figure.set_layout_engine("none")  # laid out once is enough
    curves = [
        pd.DataFrame({"x": line.get_xdata(), "y": line.get_ydata(), **_bands.get(line, {})})
        .astype(float)
        .round(6)
        .assign(curve=line.get_label(), panel=axes.get_title(), x_axis=axes.get_xlabel(), y_axis=axes.get_ylabel())
        for axes in figure.axes
        for line in axes.get_lines()
        if not str(line.get_label()).startswith("_")
    ]
    written = [path, path.with_suffix(".pdf")]
    if curves:
        written.append(path.with_suffix(".csv"))
        write_text(written[-1], to_csv(pd.concat(curves)))
    plt.close(figure)
    return written


def preview(path: Path | io.BytesIO) -> bytes:
    """A saved PNG, made small enough to keep in a notebook."""
    buffer = io.BytesIO()
    with Image.open(path) as image:
        image.thumbnail((PREVIEW_WIDTH, 4 * PREVIEW_WIDTH), Image.Resampling.LANCZOS)
        image.convert("RGB").quantize(200, Image.Quantize.MAXCOVERAGE).save(buffer, "PNG")
    return buffer.getvalue()


def animation(*films: Array, zoom: int = 2, fps: float = 25) -> bytes:
    """A looping GIF of (T, H, W) films side by side, each of uint8 or from 0 to 1."""
    joined = np.concatenate([film if film.dtype == np.uint8 else 255 * film for film in films], axis=2)
    first, *rest = (Image.fromarray(frame) for frame in joined.astype(np.uint8).repeat(zoom, 1).repeat(zoom, 2) & 0xF0)
    buffer = io.BytesIO()
    first.save(buffer, "GIF", save_all=True, append_images=rest, duration=1000 / fps, loop=0)
    return buffer.getvalue()


def _as_tabled(percent: float) -> str:
    """results.csv keeps six decimals. Rounded so first, a legend agrees with its table even on a half."""
    return f"{round(percent, 6):.1f}"


def _figure(axes: Axes) -> Figure:
    assert axes.figure is not None
    return axes.figure.figure
