"""Saving and loading models. A file of one of ours says which it holds, so loading needs only its path."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glimpse.arrays import differs, sketch
from glimpse.errors import GlimpseError
from glimpse.files.weights import fill, load_tensors, save_tensors
from glimpse.gait import models
from glimpse.gait.models.recogniser import unwrapped
from glimpse.runtime.devices import placed

NETWORKS: dict[str, type[nn.Module]] = {  # by their names in files, which never change
    "PhaseEstimator": models.PhaseEstimator,
    "PAGCR": models.PAGCR,
    "GaitSet": models.GaitSet,
    "PAGCRNet": models.PAGCRNet,
    "DirectNet": models.DirectNet,
    "StripNet": models.StripNet,
    "WhitenedStripNet": models.StripNet,  # as 0.4.0 wrote it
    "ITCNet": models.ITCNet,
}
TOLERANCE = 0.02  # of the difference between two machines' outputs


def save_model(model: nn.Module, path: str | os.PathLike[str]) -> None:
    """One of ours, or any other network."""
    save_tensors(Path(path).expanduser(), model.state_dict(), **description_of(model))


def description_of(model: nn.Module) -> dict[str, object]:
    """What `load_model` needs to build it again, and to see that what it built computes the same."""
    network = unwrapped(model)
    name = next((name for name, kind in NETWORKS.items() if type(network) is kind), None)
    has_own_part = any(not type(part).__module__.startswith(("torch.", "glimpse.")) for part in network.modules())
    if name and not has_own_part:
        description = {"model": name, "settings": network.settings}
    else:
        description = {"model": f"your own {type(network).__name__}"}
    return {**description, "wrapped": network is not model, "outputs": sketch_of_outputs(model)}


def load_model(
    path: str | os.PathLike[str], device: torch.device | str = "cpu", network: Callable[[], nn.Module] | None = None
) -> Any:
    """A file holds no code, so for a network of your own, give what makes it: its class, or a `partial` of that."""
    path = Path(path).expanduser()
    tensors, description = load_tensors(path)
    if "model" not in description:
        raise GlimpseError(f"{path}: holds no model; it may be a checkpoint")
    name = description["model"]
    if not network and name not in NETWORKS:
        raise GlimpseError(f"{path}: holds {name}, whose code is not in the file; use load_model(path, network=...)")
    if broken := [key for key, tensor in tensors.items() if tensor.isnan().any()]:
        raise GlimpseError(f"{path}: its weights are damaged: {broken[0]} holds NaN")
    with torch.random.fork_rng(devices=[]):  # building a model draws random weights
        model = network() if network else NETWORKS[name](**description["settings"])
        if description.get("wrapped") or name == "WhitenedStripNet":
            model = _wrapped(unwrapped(model), tensors)
    fill(model, tensors, path)
    model = placed(model, device).eval()
    if not np.isfinite(description.get("outputs", 0)).all():
        raise GlimpseError(f"{path}: its weights are damaged: they give features that are not numbers")
    if "outputs" in description and differs(sketch_of_outputs(model), description["outputs"], TOLERANCE):
        raise GlimpseError(f"{path}: was saved from a network that computes something else than this {name}")
    return model


def _wrapped(network: nn.Module, tensors: dict[str, Tensor]) -> nn.Module:
    if "whitening.bias" in tensors:
        return models.Whitened(network, len(tensors["whitening.bias"]))
    return models.Wrapped(network)


def sketch_of_outputs(model: nn.Module) -> list[float]:
    """Of what the model gives for two fixed pictures."""
    rows, columns = np.ogrid[:64, :64]
    pictures = np.stack([abs(columns - 32) < 8 + 5 * np.sin(rows / wave) for wave in (3, 7)])
    needs_phases = getattr(model, "settings", {}).get("phase") == "true"

    def last_output(*inputs: Tensor) -> Tensor:
        output: Tensor | tuple[Tensor, ...] = (
            model(inputs[0], true_phases=inputs[1]) if needs_phases else model(*inputs)
        )
        return output[-1] if isinstance(output, tuple) else output

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        return sketch(models.in_batches(model, last_output, pictures, *[np.ones(2, np.float32)] * needs_phases))
