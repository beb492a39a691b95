"""GaitSet (Chao, He, Zhang and Feng, AAAI 2019): a feature from an unordered set of silhouettes (Eq. 9)."""

import torch
from torch import Tensor, nn

from glimpse.gait.models.inference import frames_at_once
from glimpse.gait.models.recogniser import Recogniser
from glimpse.runtime.devices import full_precision

STRIPS = (1, 2, 4, 8, 16)


def block(before: int, after: int, first_kernel: int = 3, pool: bool = True) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(before, after, first_kernel, padding=first_kernel // 2, bias=False),
        nn.LeakyReLU(inplace=True),
        nn.Conv2d(after, after, 3, padding=1, bias=False),
        nn.MaxPool2d(2) if pool else nn.Identity(),  # before the activation: the same result from a quarter of the work
        nn.LeakyReLU(),
    )


def maximum(values: Tensor, dim: int) -> Tensor:
    """Noting where it lies takes time, which only a backward pass wins back."""
    return values.max(dim).values if values.requires_grad else values.amax(dim)


def set_pool(maps: Tensor, sets: int) -> Tensor:
    """The maximum over each set's frames: (B × T, C, H, W) -> (B, C, H, W)."""
    if maps.is_contiguous():
        return maximum(torch.unflatten(maps, 0, (sets, -1)), 1)
    pixels = maps.permute(0, 2, 3, 1)  # channels-last maps are read in the order in which they lie
    return maximum(torch.unflatten(pixels, 0, (sets, -1)), 1).permute(0, 3, 1, 2)


def strip_pool(maps: Tensor) -> Tensor:
    """The mean plus the maximum of 1, 2, 4, 8 and 16 horizontal strips: (B, C, 16, W) -> (B, 31, C)."""
    rows = maps.permute(0, 2, 3, 1).float()
    means = rows.mean(dim=2)  # (B, 16, C); a strip is a run of rows
    maxima = maximum(rows, 2)
    scales = []
    for count in STRIPS:
        mean = means.unflatten(1, (count, -1)).mean(dim=2)  # (B, count, C)
        scales.append(mean + maximum(maxima.unflatten(1, (count, -1)), 2))
    return torch.cat(scales, dim=1)


def map_strips(strips: Tensor, matrices: Tensor) -> Tensor:
    """Each strip through a matrix of its own: (B, S, C), (S, C, F) -> (B, S, F)."""
    with full_precision(strips.device):  # people differ by less than 16 bits resolve
        return torch.einsum("bsc,scf->bsf", strips, matrices)


class GaitSet(Recogniser):
    """The paper's `channels` is 32, or 64 on OU-MVLP, and its `strip_features` 256."""

    def __init__(self, channels: int, strip_features: int) -> None:
        super().__init__()
        self.settings = {"channels": channels, "strip_features": strip_features}
        self.largest_map = channels * 64 * 44
        c1, c2, c3 = channels, 2 * channels, 4 * channels
        self.frame_blocks = nn.ModuleList([block(1, c1, 5), block(c1, c2), block(c2, c3, pool=False)])
        self.set_blocks = nn.ModuleList([block(c1, c2), block(c2, c3, pool=False)])
        self.strip_maps = nn.Parameter(torch.empty(2 * sum(STRIPS), c3, strip_features))
        for weights in self.parameters():
            nn.init.xavier_uniform_(weights)

    def forward(self, silhouettes: Tensor) -> Tensor:
        """Sets (B, T, 64, 64), or single frames (B, 64, 64) -> (B, 62, strip_features)."""
        return self.describe(*self.pooled_maps(silhouettes))

    def pooled_maps(self, silhouettes: Tensor) -> list[Tensor]:
        """The maps of each of the three blocks, at their maximum over a set's frames."""
        x1 = self.frame_blocks[0](silhouettes[..., 10:-10].reshape(-1, 1, 64, 44))
        x2 = self.frame_blocks[1](x1)
        x3 = self.frame_blocks[2](x2)
        return [set_pool(maps, len(silhouettes)) for maps in (x1, x2, x3)]

    def describe(self, x1: Tensor, x2: Tensor, x3: Tensor) -> Tensor:
        """A second branch runs on the pooled maps, and both branches' strips make the feature."""
        whole = self.set_blocks[0](x1) + x2
        whole = self.set_blocks[1](whole) + x3
        strips = torch.cat([strip_pool(x3), strip_pool(whole)], dim=1)  # (B, 62, C)
        return map_strips(strips, self.strip_maps)

    def fuse(self, sets: Tensor) -> Tensor:
        """As `forward`, a few frames at a time."""
        first, *others = sets.split(frames_at_once(self), dim=1)
        pooled = self.pooled_maps(first)
        for frames in others:
            pooled = list(map(torch.maximum, pooled, self.pooled_maps(frames)))
        return self.describe(*pooled)
