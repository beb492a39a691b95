"""A training's state on disk, from which it resumes to the same result."""

from pathlib import Path

import torch
from torch import nn

from glimpse.files.weights import fill, load_tensors, save_tensors

History = dict[str, list[float]]  # a value of each term at every step; NaN where it was not measured


def save(
    path: Path, model: nn.Module, optimiser: torch.optim.Optimizer, scaler: torch.GradScaler, history: History
) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    tensors |= {f"history/{name}": torch.tensor(values, dtype=torch.float64) for name, values in history.items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"adam/{index}/{name}": tensor for name, tensor in state.items()}
    save_tensors(path, tensors, terms=list(history), scaler=scaler.state_dict())


def restore(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer, scaler: torch.GradScaler) -> History:
    tensors, description = load_tensors(path)
    fill(model, part(tensors, "model/"), path)
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    for index, parameter in enumerate(parameters):
        for name, tensor in part(tensors, f"adam/{index}/").items():
            if name == "step":
                restored = tensor.to(parameter.device if optimiser.defaults.get("fused") else "cpu")
            else:  # the fused update reads raw memory, so each moment must be laid out as its parameter is
                restored = torch.empty_like(parameter).copy_(tensor)
            optimiser.state[parameter][name] = restored
    if description.get("scaler"):
        scaler.load_state_dict(description["scaler"])
    return {name: tensors[f"history/{name}"].tolist() for name in description["terms"]}


def part(tensors: dict[str, torch.Tensor], prefix: str) -> dict[str, torch.Tensor]:
    """Those of a checkpoint's tensors whose names begin so, by the rest of their names."""
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
