"""A pretend CUDA card, which computes on the processor and is as strict as a real one about where tensors are.

A tensor is on the card if its storage carries a mark. `python pretend_gpu.py run ...` is `glimpse run ...` on it.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

CARD, HOST = torch.device("cuda", 0), torch.device("cpu")
NAME = "a pretend GPU"
ANSWERS = {"device": CARD, "is_cuda": True, "is_cpu": False}
MAY_MIX = {"copy_", "_has_compatible_shallow_copy_type", "__set__", "new_tensor", "view_as", "expand_as"}


def storage(tensor):
    while torch._C._functorch.is_functorch_wrapped_tensor(tensor):  # as within `torch.func.vjp`
        tensor = torch._C._functorch.get_unwrapped(tensor)
    return tensor.untyped_storage()


def is_on_card(tensor):
    return hasattr(storage(tensor), "is_on_card")


def marked(result):
    for tensor in tree_leaves(result):
        if isinstance(tensor, Tensor):
            storage(tensor).is_on_card = True
    return result


def moved(result, source, to_card):
    """A move makes a copy, even where the processor alone would give the same memory back."""
    was_on_card = isinstance(source, Tensor) and is_on_card(source)
    if was_on_card != to_card:
        result = result.clone()
    return marked(result) if to_card else result


class PretendCard(TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), options=None):
        name, options = function.__name__, options or {}
        if name == "_parse_to":
            return function(*arguments, **options)
        if name == "pin_memory":
            return arguments[0].clone()
        if name in ("cpu", "cuda"):
            return moved(arguments[0], arguments[0], name == "cuda")
        if name == "to":
            return self.to(*arguments, **options)
        if (device := options.get("device")) is not None:
            to_card = torch.device(device).type == "cuda"
            made = function(*arguments, **options | {"device": HOST if to_card else device})
            return moved(made, arguments[0] if arguments else None, to_card)

        leaves = tree_leaves((arguments, options))
        if not any(isinstance(leaf, Tensor) and is_on_card(leaf) for leaf in leaves):
            return function(*arguments, **options)
        if name == "__get__" and function.__self__.__name__ in ANSWERS:
            return ANSWERS[function.__self__.__name__]
        if name in ("numpy", "__array__"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if name in MAY_MIX:
            result = function(*arguments, **options)
            return marked(result) if name == "new_tensor" else result
        if name in ("__getitem__", "__setitem__"):  # indices may be the host's, and so may a slice's new values
            is_sliced = not any(isinstance(index, Tensor | np.ndarray) for index in tree_leaves(arguments[1]))
            if is_sliced and name == "__setitem__":
                return function(*arguments)
            leaves = [arguments[0], *arguments[2:]]
        for leaf in leaves:
            if isinstance(leaf, np.ndarray) or (isinstance(leaf, Tensor) and leaf.ndim and not is_on_card(leaf)):
                raise RuntimeError(f"{name}: expected all tensors to be on the same device, but found cuda:0 and cpu")
        return marked(function(*arguments, **options))

    def to(self, tensor, *arguments, **options):
        copy = options.pop("copy", False)
        device, dtype, _, layout = torch._C._nn._parse_to(*arguments, **options)
        if arguments and isinstance(arguments[0], Tensor) and is_on_card(arguments[0]):
            device = CARD
        to_card = is_on_card(tensor) if device is None else device.type == "cuda"
        result = tensor.to(dtype=dtype, copy=copy, memory_format=layout or torch.preserve_format)
        return moved(result, tensor, to_card)


def plug_in(set_attribute=setattr):
    """Have PyTorch report one card, too old for 16 bits. It works within the block of the mode that is returned."""
    set_attribute(torch.cuda, "device_count", lambda: 1)
    set_attribute(torch.cuda, "get_device_capability", lambda device: (6, 0))
    set_attribute(torch.cuda, "get_device_name", lambda device: NAME)
    return PretendCard()


if __name__ == "__main__":
    from glimpse.cli import main

    with tempfile.TemporaryDirectory() as folder, plug_in():
        startup = Path(folder, "profile_default/startup/gpu.py")  # which every kernel runs first
        startup.parent.mkdir(parents=True)
        startup.write_text(f"import runpy; runpy.run_path({__file__!r})['plug_in']().__enter__()")
        os.environ["IPYTHONDIR"] = folder
        sys.exit(main())
