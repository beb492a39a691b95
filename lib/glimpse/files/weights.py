"""Tensors on disk: safetensors, with a format version and a JSON description in the header."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from glimpse.errors import GlimpseError
from glimpse.files.atomic import replacing

FORMAT = 1


def save_tensors(path: Path, tensors: dict[str, Tensor], **description: object) -> None:
    packed = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as temporary:
        save_file(packed, temporary, metadata={"glimpse": json.dumps({"format": FORMAT, **description})})


def load_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, framework="pt") as file:
            header, names = file.metadata() or {}, file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}  # a clone lets go of the file
    except (OSError, SafetensorError) as error:
        raise GlimpseError(f"{path}: not a readable safetensors file ({error})") from None
    if "glimpse" not in header:
        raise GlimpseError(f"{path}: not written by Glimpse")
    description = json.loads(header["glimpse"])
    if description["format"] > FORMAT:
        raise GlimpseError(f"{path}: written in format {description['format']} by a later Glimpse; upgrade to open it")
    return tensors, description
