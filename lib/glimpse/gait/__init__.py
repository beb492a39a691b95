"""Gait recognition from a single silhouette: PA-GCRNet (Xu, Makihara, Li, Yagi and Lu, ECCV 2020)."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glimpse.gait.saving import load_model, save_model
    from glimpse.gait.shipped import load_pretrained
    from glimpse.gait.silhouettes.reading import read_silhouettes

__all__ = ["load_model", "load_pretrained", "read_silhouettes", "save_model"]
_HOMES = {
    "load_model": "saving",
    "load_pretrained": "shipped",
    "read_silhouettes": "silhouettes.reading",
    "save_model": "saving",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that workers which only read or draw silhouettes never load PyTorch."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
