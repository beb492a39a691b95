"""A direct embedding: a small residual network on the one silhouette, with no reconstruction. Not in the paper."""

import torch
from torch import Tensor, nn

from glimpse.gait.models.gaitset import STRIPS, map_strips, strip_pool
from glimpse.gait.models.recogniser import Recogniser


def layer(before: int, after: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(before, after, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(after))


class Residual(nn.Module):
    """Two convolutions, added to their input (He, Zhang, Ren and Sun, CVPR 2016)."""

    def __init__(self, before: int, after: int, stride: int = 1) -> None:
        super().__init__()
        self.change = nn.Sequential(layer(before, after, 3, stride), nn.ReLU(inplace=True), layer(after, after))
        self.shortcut = nn.Identity() if (before, stride) == (after, 1) else layer(before, after, 1, stride)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu_(self.change(maps) + self.shortcut(maps))


def stem(channels: int) -> list[nn.Module]:
    """Five convolutions: (B, 1, H, W) -> (B, 2 × channels, H / 4, W / 4)."""
    return [
        layer(1, channels, 5, stride=2),
        nn.ReLU(inplace=True),
        Residual(channels, channels),
        Residual(channels, 2 * channels, stride=2),
    ]


class DirectNet(Recogniser):
    def __init__(self, channels: int, strip_features: int) -> None:
        super().__init__()
        self.settings = {"channels": channels, "strip_features": strip_features}
        self.largest_map = channels * 32 * 22
        self.blocks = nn.Sequential(*stem(channels), Residual(2 * channels, 4 * channels))
        self.strip_maps = nn.Parameter(torch.empty(sum(STRIPS), 4 * channels, strip_features))
        nn.init.normal_(self.strip_maps, std=self.strip_maps.numel() ** -0.5)  # distances start near the margin

    def forward(self, silhouettes: Tensor) -> Tensor:
        """(B, 64, 64) -> (B, 31, strip_features)"""
        maps = self.blocks(silhouettes[..., 10:-10].reshape(-1, 1, 64, 44))
        return map_strips(strip_pool(maps), self.strip_maps)
