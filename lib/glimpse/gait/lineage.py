"""A training as a value, and whether it is one whose weights are shipped."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from glimpse.definitions import settings_of, source_digest
from glimpse.files.weights import load_tensors
from glimpse.gait import shipped
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.synthetic import Population
from glimpse.gait.recipes import Recipe

# Where what is learnt is decided, as opposed to how it is run.
SCIENCE = {
    "glimpse.training.schedule",
    *(f"glimpse.gait.{name}" for name in ("recipes", "losses", "contrastive", "datasets.sampling")),
    *(f"glimpse.gait.models.{name}" for name in ("pagcr", "pagcrnet", "gaitset", "direct", "stripnet")),
    *(f"glimpse.gait.{name}" for name in ("low_frame_rate.itcnet", "datasets.synthetic")),
    *(f"glimpse.synthetic.{name}" for name in ("body", "clothes", "motion", "rooms", "defects", "walkers")),
}


@dataclass(frozen=True)
class Training:
    """A recipe, its data, and what else its `task` takes. Nothing is trained or rendered until it is needed."""

    recipe: Recipe
    data: Dataset | Population
    inputs: tuple[object, ...] = ()

    def parts(self) -> list[object]:
        """Its recipe and data, then those of what it starts from."""
        return list(_parts(self))

    def identity(self) -> dict[str, object] | None:
        """What a shipped model records of it. One that involves real data or a bare model has none."""
        parts = self.parts()
        if not all(isinstance(part, Recipe | Population) for part in parts):
            return None
        return {"recipe": list(map(settings_of, parts)), "code": source_digest(parts, SCIENCE)}

    def shipped_as(self) -> str | None:
        """The name of the weights that were made by just this, with today's models, losses and walkers."""
        identity = self.identity()
        same = (name for name, record in shipped.index().items() if identity and identity.items() <= record.items())
        return next(same, None)


@dataclass(frozen=True)
class Trained:
    model: Any  # whichever the recipe makes
    history: pd.DataFrame  # every term of the loss, at every step; for shipped weights, its means over runs of steps
    path: Path  # of its weights
    training: Training

    def is_as_trained(self) -> bool:
        """Whether the model still has the weights in its file. Someone may have edited it in place."""
        stored, weights = load_tensors(self.path)[0], self.model.state_dict()
        return stored.keys() == weights.keys() and all(
            weight.cpu().equal(stored[name].to(weight.dtype)) for name, weight in weights.items()
        )


def _parts(value: object) -> Iterator[object]:
    match value:
        case Trained():
            yield from _parts(value.training if value.is_as_trained() else value.model)
        case Training():
            yield from _parts([value.recipe, value.data, *value.inputs])
        case list():
            for item in value:
                yield from _parts(item)
        case Dataset():
            yield value.origin
        case _:
            yield value
