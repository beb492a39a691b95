"""The paper's three figures, drawn from a trained model and test subjects."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from glimpse.arrays import Array
from glimpse.gait import traits
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.examples import DOUBLE_SUPPORT, SINGLE_SUPPORT, example_pairs, frames_at, mean_cycle
from glimpse.gait.models.pagcr import PAGCR
from glimpse.gait.silhouettes.normalising import SIZE
from glimpse.report import diagrams, plots

MARGIN = 5  # columns on either side, which a walker does not reach
BODY = np.s_[..., MARGIN:-MARGIN]
THUMBNAIL = np.s_[..., 8:-8]
EMPTY = np.ones((1, SIZE, SIZE))  # a place without a picture
HALF_CYCLE = np.s_[:13]
WHOLE_CYCLE = np.s_[::2]
CANDIDATES = 40  # test subjects, among whom Fig. 1 finds two who walk differently
STOOP_COLOUR, STRIDE_COLOUR, TRUTH_COLOUR = plots.GREEN, plots.RED, plots.ORANGE


def scenarios(model: PAGCR, dataset: Dataset) -> Figure:
    """Fig. 1: whole cycles against single images, and two people's real and reconstructed half cycles."""
    (gallery, probe), (imposter, _) = unlike_walkers(dataset)
    figure, (one, two) = plt.subplots(2, figsize=(10, 7.4), height_ratios=[3, 5])

    walks = {
        "A, gallery": (gallery, DOUBLE_SUPPORT),
        "A, probe": (probe, SINGLE_SUPPORT),
        "B, an imposter": (imposter, SINGLE_SUPPORT),
    }
    images = {label: frames_at(dataset, walk, phase)[0] for label, (walk, phase) in walks.items()}
    rows = {
        label: _row(images[label], np.concatenate([EMPTY, dataset.cycles[walk, :-1:2] / 255]))
        for label, (walk, _) in walks.items()
    }
    plots.picture_rows(one, rows, ["single image"])
    one.set_title("(a) Two walks of A and one of B: single images, and whole cycles", loc="left")

    _, of_a, of_b = images.values()
    from_a, from_b = model.reconstruct(np.stack([of_a, of_b]))
    cycles = {
        "(I) real A": (None, dataset.cycles[probe] / 255),
        "(II) real B": (None, dataset.cycles[imposter] / 255),
        "(III) drawn\nfrom A": (of_a, from_a),
        "(IV) drawn\nfrom B": (of_b, from_b),
        "control:\nthe mean cycle": (None, mean_cycle(dataset)),
    }
    rows = {label: _row(image, cycle[HALF_CYCLE]) for label, (image, cycle) in cycles.items()}
    plots.picture_rows(two, rows, ["input"])
    two.set_title("(b) Half cycles: real, and reconstructed from one image", loc="left")
    for row, (_, cycle) in enumerate(cycles.values()):
        _mark_traits(two, row, cycle)
    _legend(figure, {"stoop: from the hips to the head": STOOP_COLOUR, "stride: from toe to heel": STRIDE_COLOUR})
    return figure


def unlike_walkers(dataset: Dataset) -> list[tuple[int, int]]:
    """The gallery and probe walks of someone who stoops and takes short steps, and of someone who does neither.

    They are chosen by their true cycles alone, and are not the very extremes, which in real data are broken masks.
    """
    pairs = example_pairs(dataset, 2, most=CANDIDATES)
    ranks = traits.measure(dataset.cycles[probe] for _, probe in pairs).rank()
    order = np.argsort((ranks.stride - ranks.stoop).to_numpy(), kind="stable")
    tenth = len(pairs) // 10
    return [pairs[order[tenth]], pairs[order[-1 - tenth]]]


def overview(model: PAGCR, dataset: Dataset) -> Figure:
    """Fig. 2: the whole network on a triplet, and the inside of PA-GCR."""
    (genuine, probe), (imposter, _) = example_pairs(dataset, 2)
    walks = {"probe": (probe, SINGLE_SUPPORT), "genuine": (genuine, DOUBLE_SUPPORT), "imposter": (imposter, 0.8)}
    inputs = np.concatenate([frames_at(dataset, *walk) for walk in walks.values()])
    cycles = model.reconstruct(inputs)[:, :13:3][THUMBNAIL]
    inputs = inputs[THUMBNAIL]
    figure, (whole, inside) = plt.subplots(2, figsize=(10, 6), height_ratios=[37, 29])
    diagrams.canvas(whole, 120, 37, "(a) PA-GCRNet: three streams share their weights")
    diagrams.canvas(inside, 120, 29, "(b) PA-GCR")
    for name, image, cycle, y in zip(walks, inputs, cycles, (31.0, 19.0, 7.0), strict=True):
        whole.text(9, y, name, ha="right", va="center")
        diagrams.picture(whole, image[None] / 255, 10, y)
        diagrams.box(whole, "PA-GCR", 28, y, plots.SKY)
        diagrams.picture(whole, cycle, 39, y)
        diagrams.box(whole, "GaitSet", 88, y, plots.ORANGE)
        diagrams.arrows(whole, (18, y, 23, y), (33, y, 38.5, y), (77, y, 83, y), (93, y, 104, 19 + (y - 19) / 4))
    diagrams.box(whole, "triplet loss\nEq. 10", 111, 19, "0.8")

    diagrams.picture(inside, inputs[:1] / 255, 0, 16)
    diagrams.box(inside, "encoder\nEq. 2", 21, 23, plots.SKY)
    diagrams.box(inside, "phase estimator\nEq. 3, frozen", 21, 9, plots.GREEN)
    diagrams.box(inside, "feature\ntransformer\nEq. 5", 48, 16, plots.SKY)
    diagrams.box(inside, "decoder\nEq. 7", 71, 16, plots.SKY)
    diagrams.picture(inside, cycles[0], 82, 16)
    diagrams.box(inside, "similarity to the\ngenuine's, Eq. 6", 60, 4, "0.8")
    diagrams.box(inside, "reconstruction loss against\nthe true cycle, Eq. 8", 101, 4, "0.8")
    diagrams.arrows(inside, (8, 18, 15, 23), (8, 14, 12.5, 11), (27, 23, 41, 18), (30, 9, 41, 14), (55, 16, 66, 16))
    diagrams.arrows(inside, (76, 16, 81.5, 16), (60, 16, 60, 7.5), (101, 10.5, 101, 7.5))
    for text, x, y in (("100", 34, 22.5), ("2", 35, 8.5), ("100", 60, 17.5), ("25 × 64 × 64", 101, 22.5)):
        inside.text(x, y, text, ha="center", color="0.35")
    return figure


def reconstructions(model: PAGCR, dataset: Dataset) -> Figure:
    """Fig. 3: one person's cycles from inputs a quarter of a cycle apart, beside an imposter's and the mean cycle."""
    (gallery, probe), (imposter, _) = example_pairs(dataset, 2)
    shown = [(probe, SINGLE_SUPPORT), (gallery, DOUBLE_SUPPORT), (imposter, SINGLE_SUPPORT)]
    inputs = np.concatenate([frames_at(dataset, walk, phase) for walk, phase in shown])
    true_probe, true_gallery = dataset.cycles[[probe, gallery]] / 255
    from_probe, from_gallery, from_imposter = model.reconstruct(inputs)
    mean = mean_cycle(dataset)
    cycles = {
        "(b) true probe": (None, true_probe),
        "(c) true gallery": (None, true_gallery),
        "(d) drawn from\nthe probe": (inputs[0], from_probe),
        "(e) drawn from\nthe gallery": (inputs[1], from_gallery),
        "(f) drawn from\nan imposter": (inputs[2], from_imposter),
        "(g) control:\nthe mean cycle": (None, mean),
    }
    figure, axes = plt.subplots(figsize=(10, 5.2))
    rows = {label: _row(image, cycle[WHOLE_CYCLE]) for label, (image, cycle) in cycles.items()}
    plots.picture_rows(axes, rows, ["(a) input"])
    axes.set_title("Whole cycles, and their mean squared differences (Eq. 12)", loc="left")

    def apart(cycle: Array, other: Array, letter: str) -> str:
        return f"to ({letter}) {np.square(cycle - other).mean():.4f}"

    notes = [
        [],
        [apart(true_gallery, true_probe, "b")],
        [apart(from_probe, true_probe, "b")],
        [apart(from_gallery, true_gallery, "c"), apart(from_gallery, from_probe, "d")],
        [apart(from_imposter, true_probe, "b"), apart(from_imposter, from_probe, "d")],
        [apart(mean, true_probe, "b")],
    ]
    for row, lines in enumerate(notes):
        _note(axes, row, lines)
    for row in range(2, len(cycles)):
        for column, frame in enumerate(true_probe[WHOLE_CYCLE][BODY], start=1):
            plots.outline(axes, frame, row, column, TRUTH_COLOUR)
    _legend(figure, {"the outline of (b), which (d) and (e) should fill better than (f) and (g) do": TRUTH_COLOUR})
    return figure


def _row(image: Array | None, frames: Array) -> Array:
    """A silhouette of uint8, or an empty place, and then some frames from 0 to 1."""
    first = EMPTY if image is None else image[None] / 255
    return np.concatenate([first, frames])[BODY]


def _mark_traits(axes: Axes, row: int, cycle: Array) -> None:
    """The stride on a half cycle's double supports, the stoop on frames between, and the whole cycle's values."""

    def draw(frame: int, columns: Array, rows: Array, color: str, marker: str) -> None:
        left, top = plots.corner(cycle[frame][BODY], row, 1 + frame)
        axes.plot(left - MARGIN + columns, top + rows, color=color, marker=marker, markersize=4, linewidth=1.6)

    front, back = traits.edges(cycle, traits.FEET)
    for frame in (0, 12):
        draw(frame, np.array([front[frame], back[frame]]) - 0.5, np.full(2, SIZE - 6), STRIDE_COLOUR, "d")
    for frame in (3, 6, 9):
        ends = np.array([traits.centre(cycle[[frame]], rows) for rows in (traits.HIPS, traits.HEAD)])
        draw(frame, ends[:, 0], ends[:, 1], STOOP_COLOUR, ".")
    _note(axes, row, [f"stoop {traits.stoop(cycle):+.1f}°", f"stride {traits.stride(cycle):.1f} px"])


def _note(axes: Axes, row: int, lines: list[str]) -> None:
    """Text to the right of a row of pictures."""
    axes.text(1.01, axes.get_yticks()[row], "\n".join(lines), va="center", transform=axes.get_yaxis_transform())


def _legend(figure: Figure, colours: dict[str, str]) -> None:
    lines = [Line2D([], [], color=color, label=label) for label, color in colours.items()]
    figure.legend(handles=lines, loc="outside lower left", ncols=len(lines), frameon=False)
