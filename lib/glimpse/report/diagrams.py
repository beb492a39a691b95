"""Boxes, arrows and pictures, for the papers' diagrams."""

import numpy as np
from matplotlib.axes import Axes

from glimpse.arrays import Array


def canvas(axes: Axes, width: float, height: float, title: str = "") -> None:
    axes.set(xlim=(0, width), ylim=(0, height), aspect="equal")
    axes.set_title(title, loc="left")
    axes.axis("off")


def picture(axes: Axes, frames: Array, left: float, middle: float, height: float = 10) -> None:
    """Frames (T, H, W) from 0 to 1, side by side."""
    strip = np.hstack(list(frames))
    extent = (left, left + height * strip.shape[1] / len(strip), middle - height / 2, middle + height / 2)
    axes.imshow(strip, extent=extent, vmin=0, vmax=1, interpolation="none")


def box(axes: Axes, text: str, x: float, y: float, colour: str) -> None:
    axes.text(x, y, text, ha="center", va="center", bbox={"boxstyle": "round,pad=0.5", "fc": colour, "alpha": 0.45})


def arrows(axes: Axes, *ends: tuple[float, float, float, float]) -> None:
    for x0, y0, x1, y1 in ends:
        axes.annotate("", (x1, y1), (x0, y0), arrowprops={"arrowstyle": "->", "color": "0.2"})
