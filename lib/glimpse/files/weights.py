"""Tensors on disk: safetensors, with a format version and a JSON description in the header."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from glimpse.errors import GlimpseError
from glimpse.files.atomic import replacing

FORMAT = 1


def save_tensors(path: Path, tensors: dict[str, Tensor], **description: object) -> None:
    # Each is copied, since safetensors refuses two names for one tensor.
    packed = {
        name: value.detach().cpu().clone(memory_format=torch.contiguous_format) for name, value in tensors.items()
    }
    content = save(packed, metadata={"glimpse": json.dumps({"format": FORMAT, **description})})
    with replacing(path) as temporary:
        temporary.write_bytes(content)  # safetensors' own writer lets no one else read the file


def load_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, framework="pt") as file:
            header = file.metadata() or {}
            names = file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}  # a clone lets go of the file
    except (OSError, SafetensorError) as error:
        raise GlimpseError(f"{path}: not a readable safetensors file ({error})") from None
    if "glimpse" not in header:
        raise GlimpseError(f"{path}: not written by Glimpse")
    description = json.loads(header["glimpse"])
    if description["format"] > FORMAT:
        raise GlimpseError(f"{path}: written in format {description['format']} by a later Glimpse; upgrade to open it")
    return tensors, description


def fill(model: nn.Module, tensors: dict[str, Tensor], path: Path) -> None:
    """Give the model the tensors of a file. Glimpse 0.4.0 put no `network.` before those of a whitened network."""
    names = model.state_dict().keys()
    renamed = {name if name in names else f"network.{name}": tensor for name, tensor in tensors.items()}
    try:
        model.load_state_dict(renamed)
    except RuntimeError:
        raise GlimpseError(f"{path}: its weights do not fit the network as it is now defined") from None
