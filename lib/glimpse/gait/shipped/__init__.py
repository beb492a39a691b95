"""The weights that come with Glimpse. They are trained on synthetic people alone, and stored in 16 bits.

index.json has each one's recipe, behaviour, seed, training time and score. `tools/ship.py` makes it and them.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import torch

from glimpse.errors import GlimpseError
from glimpse.gait.models.recogniser import Recogniser
from glimpse.gait.saving import load_model

FOLDER = Path(__file__).parent
PRETRAINED = ("stripnet", "pa-gcrnet")  # the most accurate first


def load_pretrained(name: str = PRETRAINED[0], device: torch.device | str = "cpu") -> Recogniser:
    """The most accurate model, or with "pa-gcrnet" the paper's."""
    if str(name).lower() not in PRETRAINED:
        raise GlimpseError(f"no pretrained model {name!r}; choose from {', '.join(PRETRAINED)}")
    model = load_model(weights_file(name.lower()), device)
    assert isinstance(model, Recogniser)
    return model


def weights_file(name: str) -> Path:
    return FOLDER / f"{name}.safetensors"


@cache
def index() -> dict[str, dict[str, Any]]:
    records: dict[str, dict[str, Any]] = json.loads((FOLDER / "index.json").read_bytes())
    return records
