"""The paper's three figures, drawn from a trained model and test subjects."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from glimpse.arrays import Array, Pixels
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.examples import DOUBLE_SUPPORT, SINGLE_SUPPORT, example_pairs, frames_at
from glimpse.gait.models.pagcr import PAGCR
from glimpse.report import diagrams, plots

BODY = np.s_[..., 8:-8]  # the columns that a walker reaches


def scenarios(model: PAGCR, dataset: Dataset) -> Figure:
    """Fig. 1: a whole cycle against a single image, and two people's real and reconstructed half cycles."""
    (gallery, probe), (other, _) = example_pairs(dataset, 2)
    singles = np.concatenate([frames_at(dataset, gallery, DOUBLE_SUPPORT), frames_at(dataset, probe, SINGLE_SUPPORT)])
    inputs = np.concatenate([frames_at(dataset, walk, SINGLE_SUPPORT) for walk in (gallery, other)])
    real = dataset.cycles[[gallery, other], :13] / 255
    made = model.reconstruct(inputs)[:, :13]

    def beside(cycle: Array, image: Pixels) -> Array:
        return np.concatenate([cycle, np.ones_like(cycle[:1]), image[None] / 255])[BODY]

    figure, (one, two) = plt.subplots(2, figsize=(10, 5.6), height_ratios=[1, 2])
    rows = map(beside, dataset.cycles[[gallery, probe], ::2] / 255, singles)
    plots.picture_rows(one, dict(zip(["gallery", "probe"], rows, strict=True)), [*[""] * 14, "single image"])
    labels = ["(I) real, A", "(II) real, B", "(III) from A's image", "(IV) from B's image"]
    plots.picture_rows(
        two, dict(zip(labels, [*real[BODY], *map(beside, made, inputs)], strict=True)), [*[""] * 14, "input"]
    )
    one.set_title("(a) One person's two walks: whole cycles, and single images", loc="left")
    two.set_title("(b) Two people's half cycles: real, and reconstructed from one image", loc="left")
    return figure


def overview(model: PAGCR, dataset: Dataset) -> Figure:
    """Fig. 2: the whole network on a triplet, and the inside of PA-GCR."""
    (genuine, probe), (imposter, _) = example_pairs(dataset, 2)
    walks = {"probe": (probe, SINGLE_SUPPORT), "genuine": (genuine, DOUBLE_SUPPORT), "imposter": (imposter, 0.8)}
    inputs = np.concatenate([frames_at(dataset, *walk) for walk in walks.values()])
    cycles = model.reconstruct(inputs)[:, :13:3][BODY]
    inputs = inputs[BODY]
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
    """Fig. 3: one person's probe and gallery cycles, from inputs that are a quarter of a cycle apart."""
    ((gallery, probe),) = example_pairs(dataset)
    inputs = np.concatenate([frames_at(dataset, probe, SINGLE_SUPPORT), frames_at(dataset, gallery, DOUBLE_SUPPORT)])
    true = dataset.cycles[[probe, gallery]] / 255
    made = model.reconstruct(inputs)
    errors = np.square(made - true).mean(axis=(1, 2, 3))
    true_apart, made_apart = (np.square(pair[0] - pair[1]).mean() for pair in (true, made))
    rows = {
        "(a) inputs: probe, gallery": inputs,
        "(b) true probe": true[0, ::2],
        f"(c) true gallery\ndistance to (b) {true_apart:.4f}": true[1, ::2],
        f"(d) reconstructed probe\nerror {errors[0]:.4f}": made[0, ::2],
        f"(e) reconstructed gallery\nerror {errors[1]:.4f}\ndistance to (d) {made_apart:.4f}": made[1, ::2],
    }
    return plots.pictures({label: row[BODY] for label, row in rows.items()})
