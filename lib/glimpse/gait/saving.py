"""Saving and loading models. A file says which model it holds, so loading needs only its path."""

import os
from pathlib import Path
from typing import TypeAlias, get_args

import torch

from glimpse.errors import GlimpseError
from glimpse.files.weights import load_tensors, save_tensors
from glimpse.gait.adaptation import WhitenedStripNet
from glimpse.gait.low_frame_rate.itcnet import ITCNet
from glimpse.gait.models.direct import DirectNet
from glimpse.gait.models.gaitset import GaitSet
from glimpse.gait.models.pagcr import PAGCR, PhaseEstimator
from glimpse.gait.models.pagcrnet import PAGCRNet
from glimpse.gait.models.stripnet import StripNet
from glimpse.runtime.devices import placed

Model: TypeAlias = PhaseEstimator | PAGCR | GaitSet | PAGCRNet | DirectNet | StripNet | WhitenedStripNet | ITCNet


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    save_tensors(Path(path), model.state_dict(), **description_of(model))


def description_of(model: Model) -> dict[str, object]:
    """What `load_model` needs to build it again."""
    return {"model": type(model).__name__, "settings": model.settings}


def load_model(path: str | os.PathLike[str], device: torch.device | str = "cpu") -> Model:
    tensors, description = load_tensors(Path(path))
    kinds = {kind.__name__: kind for kind in get_args(Model)}
    if description.get("model") not in kinds:
        raise GlimpseError(f"{path}: holds none of the gait models ({', '.join(kinds)})")
    with torch.random.fork_rng(devices=[]):  # building a model draws random weights
        model: Model = kinds[description["model"]](**description["settings"])
    try:
        model.load_state_dict(tensors)
    except RuntimeError:
        raise GlimpseError(f"{path}: its weights do not fit {description['model']} as it is now defined") from None
    return placed(model, device).eval()
