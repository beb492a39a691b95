"""The two published networks of learned segmentation: DETR finds people, and SAM 2.1 cuts one of them out.

They are by Carion et al. (2020) and Ravi et al. (2024), under the Apache License 2.0, and run in `transformers`.
"""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import fuse_conv_bn_weights

from glimpse.arrays import Array, Pixels
from glimpse.runtime.devices import placed
from glimpse.runtime.progress import say

FOLDER = "GLIMPSE_MODELS"  # the environment variable that names a folder of the two, in place of the hub
FILES = ("config.json", "model.safetensors")
SIDE = 448  # pixels, of the square that SAM sees. It was trained at 1024; at this size its windows need no padding
ROOM = 4  # pixels, round a mask in its box
STRIDES = (4, 8, 16)  # of SAM's feature maps
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], np.float32)

# DETR's file has timm's names for its ResNet, and timm needs torchvision. These are the names in `transformers`' own.
RESNET_NAMES = {
    r"model\.conv1": "model.embedder.embedder.convolution",
    r"model\.bn1": "model.embedder.embedder.normalization",
    **{rf"model\.layer{n + 1}": f"model.encoder.stages.{n}.layers" for n in range(4)},
    **{rf"\.conv{n + 1}": f".layer.{n}.convolution" for n in range(3)},
    **{rf"\.bn{n + 1}": f".layer.{n}.normalization" for n in range(3)},
    r"downsample\.0": "shortcut.convolution",
    r"downsample\.1": "shortcut.normalization",
}


@dataclass(frozen=True)
class Published:
    repository: str
    revision: str
    megabytes: int

    def folder(self) -> Path:
        """In the user's own folder, or else in the hub's cache, into which it is fetched on first use."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        name = self.repository.partition("/")[2]
        if own := os.environ.get(FOLDER):
            folder = Path(own).expanduser() / name
            if missing := [file for file in FILES if not (folder / file).is_file()]:
                raise NoNetworks(f"{folder / missing[0]}: no such file, though {FOLDER} names its folder")
            return folder
        if not try_to_load_from_cache(self.repository, FILES[-1], revision=self.revision):
            say(f"Fetching {self.repository} from the Hugging Face Hub, once: {self.megabytes} MB")
        try:
            paths = [hf_hub_download(self.repository, file, revision=self.revision) for file in FILES]
        except OSError as error:
            advice = f"name a folder that holds it in {FOLDER}, or segment by graph-cut"
            raise NoNetworks(f"{self.repository}: cannot be fetched ({type(error).__name__}); {advice}") from error
        return Path(paths[0]).parent


class NoNetworks(OSError):
    """No fault of any one recording, so it stops the whole command."""


DETR = Published("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", 167)
SAM = Published("facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5", 156)


def find_objects(picture: Pixels, device: torch.device) -> tuple[Array, Array, Array]:
    """In an RGB picture: 100 boxes (left, top, right, bottom), and each one's chance of a person and of anything."""
    model = _detector(device)
    with torch.inference_mode():
        found = model(_as_input(picture, device))
    chances = found.logits[0].softmax(dim=-1).cpu().numpy()  # the last class is "nothing"
    centres, sizes = np.hsplit(found.pred_boxes[0].cpu().numpy(), 2)
    boxes = np.hstack([centres - sizes / 2, centres + sizes / 2]) * np.tile(picture.shape[1::-1], 2)
    return boxes, chances[:, model.config.label2id["person"]], 1 - chances[:, -1]


def cut_out(square: Pixels, boxes: Array, device: torch.device) -> Pixels:
    """In an RGB square, the mask of what is in each box: (N, 4) -> (N, SIDE, SIDE).

    It is asked twice. The second time it is shown its first answer, with boxes that fit that.
    """
    model = _cutter(device)
    hint = None
    with torch.inference_mode():
        features = model.get_image_embeddings(_as_input(square, device))
        for _ in range(2):
            prompts = torch.tensor(boxes[None], dtype=torch.float32, device=device)
            cut = model(image_embeddings=features, input_boxes=prompts, input_masks=hint, multimask_output=False)
            hint = cut.pred_masks.amax(dim=1)
            masks = np.stack([_as_mask(odds) for odds in cut.pred_masks[0, :, 0].cpu().numpy()])
            corners, sizes = np.hsplit(np.array([cv2.boundingRect(mask) for mask in masks]), 2)
            boxes = np.hstack([corners - ROOM, corners + sizes + ROOM])
    return masks


def _as_mask(log_odds: Array) -> Pixels:
    smooth = cv2.GaussianBlur(log_odds, (0, 0), 0.6)  # the decoder leaves a fine grid in them
    return np.uint8(255) * (cv2.resize(smooth, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) > 0)


def _as_input(picture: Pixels, device: torch.device) -> Tensor:
    standardised = (picture / np.float32(255) - IMAGENET_MEAN) / IMAGENET_SPREAD
    return torch.from_numpy(standardised[None]).to(device).permute(0, 3, 1, 2)


@cache
def _detector(device: torch.device) -> Any:
    from transformers import DetrForObjectDetection, ResNetConfig

    backbone = ResNetConfig(out_features=["stage4"])
    model = _loaded(DetrForObjectDetection, DETR, backbone_config=backbone, key_mapping=RESNET_NAMES)
    for block in model.modules():
        if hasattr(block, "convolution") and hasattr(block, "normalization"):
            _fold_batch_norm(block)
    return placed(model, device)


@cache
def _cutter(device: torch.device) -> Any:
    from transformers import Sam2Config, Sam2Model

    config = Sam2Config.from_dict(Sam2Config.get_config_dict(SAM.folder())[0])
    config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in STRIDES]
    config.prompt_encoder_config.image_size = SIDE
    return _loaded(Sam2Model, SAM, config=config).to(device)


def _loaded(kind: Any, published: Published, **options: Any) -> Any:
    """A weight that the file lacks would be left at random, with only a warning."""
    from safetensors import SafetensorError
    from transformers.utils import logging

    folder = published.folder()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model, report = kind.from_pretrained(folder, output_loading_info=True, **options)
    except (SafetensorError, RuntimeError) as error:
        raise NoNetworks(f"{folder}: is damaged, or is not {published.repository}") from error
    if report["missing_keys"]:
        raise NoNetworks(f"{folder}: lacks some of the weights of {published.repository}")
    return model.eval().requires_grad_(False)


def _fold_batch_norm(block: Any) -> None:
    """A frozen batch norm only scales and shifts, which the convolution before it can do at no cost."""
    layer, norm = block.convolution, block.normalization
    statistics = norm.running_mean, norm.running_var, 1e-5, norm.weight, norm.bias
    layer.weight, layer.bias = fuse_conv_bn_weights(layer.weight, layer.bias, *statistics)
    block.normalization = torch.nn.Identity()
