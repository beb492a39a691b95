"""Running a model on NumPy silhouettes, a batch at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from glimpse.arrays import Array, Pixels
from glimpse.gait.silhouettes.normalising import SIZE, checked
from glimpse.runtime.devices import sent, without_repacking
from glimpse.runtime.tuning import batches

BATCH = 64  # silhouettes; more gain nothing on a processor
BATCH_VALUES = 5_000_000  # in a batch's largest map, so that its memory is reused
GPU_BATCH = 32  # times as many


def as_input(silhouettes: Pixels, device: torch.device) -> Tensor:
    """Pixels from 0 to 255, as numbers from 0 to 1 on the device."""
    pixels = silhouettes if silhouettes.dtype == np.uint8 else checked(silhouettes, silhouettes.ndim)
    tensor = torch.from_numpy(np.require(pixels, requirements=["C", "W"]))
    return sent(tensor, device).float().div_(255)


def in_batches(
    model: nn.Module, function: Callable[..., Tensor], silhouettes: Pixels, *more: Array, sets: bool = False
) -> Array:
    """`function`, which runs the model or a part of it, of each silhouette and of its row in each of `more`.

    The silhouettes are (T, 64, 64), or if they are `sets`, (B, T, 64, 64).
    """
    silhouettes = checked(silhouettes, axes=4 if sets else 3)
    device = device_of(model)
    size = frames_at_once(model) * SIZE**2 // silhouettes[0].size
    small_maps = getattr(model, "reconstructor", None) if len(silhouettes) <= 2 and device.type == "cpu" else None
    outputs = np.empty(0)
    with evaluating(model), torch.inference_mode(), without_repacking(small_maps):
        for some in batches(len(silhouettes), size):
            others = [sent(torch.tensor(array[some]), device) for array in more]
            output = function(as_input(silhouettes[some], device), *others).cpu().numpy()
            if some.start == 0:
                outputs = np.empty((len(silhouettes), *output.shape[1:]), output.dtype)
            outputs[some] = output
    return outputs


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Batch norm and dropout as in a test. A model that was in training goes back to it."""
    was_training = model.training
    if was_training:
        model.eval()
    try:
        yield
    finally:
        if was_training:
            model.train()


def device_of(model: nn.Module) -> torch.device:
    return next((parameter.device for parameter in model.parameters()), torch.device("cpu"))


def frames_at_once(model: nn.Module) -> int:
    count = min(BATCH_VALUES // getattr(model, "largest_map", 1), BATCH)
    return max(count, 1) * (GPU_BATCH if device_of(model).type == "cuda" else 1)
