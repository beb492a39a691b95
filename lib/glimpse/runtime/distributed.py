"""One training on several processes, under torchrun. With one process, all of this does nothing.

Every process draws the same batch and runs the network on its own share. The outputs are then gathered, so each
takes the loss of the whole batch, triplets included, and the gradients are those that one process would find.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from glimpse.errors import GlimpseError

_is_alone = ContextVar("is_alone", default=False)


def own_device(device: torch.device) -> torch.device:
    """Each of a machine's processes takes a GPU of its own."""
    if device.type != "cuda" or device.index is not None or "LOCAL_RANK" not in os.environ:
        return device
    if (index := int(os.environ["LOCAL_RANK"])) >= torch.cuda.device_count():
        raise GlimpseError(f"torchrun started more processes than the {torch.cuda.device_count()} GPUs here")
    return torch.device("cuda", index)


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    """Work together with the other processes that torchrun started, if there are any."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    if device.type == "mps":
        raise GlimpseError("several processes cannot share an MPS device; start one, or add --device cpu")
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" and distributed.is_nccl_available() else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


@contextmanager
def alone() -> Iterator[None]:
    """For work that is not shared: each process does it as if there were no others."""
    token = _is_alone.set(True)
    try:
        yield
    finally:
        _is_alone.reset(token)


def processes() -> int:
    is_joined = distributed.is_available() and distributed.is_initialized()
    return distributed.get_world_size() if is_joined and not _is_alone.get() else 1


def is_leader() -> bool:
    """Whether this is the one process that writes and reports."""
    return processes() == 1 or distributed.get_rank() == 0


def agreed[Value](value: Value) -> Value:
    """The leader's value. The others wait for it."""
    box = [value]
    if processes() > 1:
        distributed.broadcast_object_list(box)
    return box[0]


def share(count: int) -> slice:
    """This process's part of a batch of `count`."""
    if count < processes():
        raise GlimpseError(f"a batch of {count} cannot be shared among {processes()} processes")
    rank = distributed.get_rank() if processes() > 1 else 0
    return slice(count * rank // processes(), count * (rank + 1) // processes())


def gathered(part: Tensor, count: int) -> Tensor:
    """The whole batch's outputs, from those of this process's share. Gradients flow back to each."""
    if processes() == 1:
        return part
    whole = part.new_zeros(count, *part.shape[1:])
    whole[share(count)] = part
    return summed(whole)


def summed(tensor: Tensor) -> Tensor:
    total: Tensor = _Sum.apply(tensor)
    return total


def in_step(module: nn.Module) -> nn.Module:
    """The module, with its gradients and its batch statistics taken over every process."""
    if processes() == 1:
        return module
    for layer in module.modules():
        if type(layer) in (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d):
            layer.__class__ = SharedBatchNorm
    return DistributedDataParallel(module)


class SharedBatchNorm(nn.modules.batchnorm._BatchNorm):
    """Batch norm over the whole batch. PyTorch's own `SyncBatchNorm` does not run on a processor."""

    def _check_input_dim(self, maps: Tensor) -> None:
        """It stands in for a batch norm of any number of axes."""

    def forward(self, maps: Tensor) -> Tensor:
        if not self.training:
            return super().forward(maps)
        others = (0, *range(2, maps.ndim))  # every axis but the channels'
        variance, mean = (moment.double() for moment in torch.var_mean(maps.float(), dim=others, correction=0))
        count, total, squares = summed(maps[:, 0].numel() * torch.stack([mean**0, mean, variance + mean**2]))
        mean = (total / count).float()
        variance = (squares / count - (total / count) ** 2).float()
        if self.running_mean is not None and self.running_var is not None:
            with torch.no_grad():
                batches = self.get_buffer("num_batches_tracked").add_(1)
                momentum = 1 / float(batches) if self.momentum is None else self.momentum
                self.running_mean.lerp_(mean, momentum)
                self.running_var.lerp_(variance * (count / (count - 1)).float(), momentum)
        normalised: Tensor = (maps.movedim(1, -1) - mean) * (variance + self.eps).rsqrt()
        if self.affine:
            normalised = normalised * self.weight + self.bias
        return normalised.movedim(-1, 1).to(maps.dtype)


class _Sum(torch.autograd.Function):
    """The sum over processes, whose gradient is a sum over them too."""

    @staticmethod
    def forward(context: Any, tensor: Tensor) -> Tensor:
        total = tensor.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return summed(gradients[0])
