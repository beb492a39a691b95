"""A figure with a slider. Where no one is there to move it, or no kernel is running, it is a still picture."""

import io
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from IPython.core.getipython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from glimpse.report import plots

WIDGET = "application/vnd.jupyter.widget-view+json"


def explore(draw: Callable[[Any], Figure], label: str, values: Iterable[Any], start: Any, source: str) -> None:
    """Show `draw(value)`, at first for `start`. `source` names the data and the profile."""

    @cache
    def picture(value: object) -> bytes:
        figure = draw(value)
        buffer = io.BytesIO()
        plots.sign(figure, f"{label}: {value} · {source}")
        figure.savefig(buffer, format="png", dpi=100)
        plt.close(figure)
        return plots.preview(buffer)

    shown: dict[str, object] = {"image/png": picture(start), "text/plain": f"{label}: {start}"}
    if _is_attended():
        slider = with_slider(picture, label, values, start)
        shown[WIDGET] = {"version_major": 2, "version_minor": 0, "model_id": slider.model_id}
    display(shown, raw=True)


def with_slider(picture: Callable[[Any], bytes], label: str, values: Iterable[Any], start: Any) -> Any:
    slider = ipywidgets.SelectionSlider(options=list(values), value=start, description=label, continuous_update=False)
    slider.style.description_width = "initial"
    slider.layout.width = "36em"
    slider.layout.margin = "0 1em"
    image = ipywidgets.Image(value=picture(start), layout={"max_width": "100%", "align_self": "flex-start"})
    slider.observe(lambda change: setattr(image, "value", picture(change.new)), "value")
    return ipywidgets.VBox([slider, image])


def _is_attended() -> bool:
    """Jupyter's front ends offer the kernel a keyboard, and papermill and nbconvert do not."""
    kernel = getattr(get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent()["content"].get("allow_stdin"))
