"""StripNet, our most accurate recogniser: a small residual network that describes 16 strips of one silhouette."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from glimpse.gait.models.direct import Residual, layer, stem
from glimpse.gait.models.gaitset import map_strips, maximum
from glimpse.gait.models.recogniser import Recogniser

STRIPS = 16


class StripNet(Recogniser):
    """It has six convolutions, and two more for each of its `extra_blocks`."""

    def __init__(self, channels: int, strip_features: int, extra_blocks: int = 0) -> None:
        super().__init__()
        self.settings = {"channels": channels, "strip_features": strip_features, "extra_blocks": extra_blocks}
        self.largest_map = channels * 32 * 24
        self.blocks = nn.Sequential(*stem(channels))
        self.blocks.extend(Residual(2 * channels, 2 * channels) for _ in range(extra_blocks))
        self.blocks.extend([layer(2 * channels, 4 * channels), nn.ReLU(inplace=True)])
        self.strip_maps = nn.Parameter(torch.randn(STRIPS, 8 * channels, strip_features) / (8 * channels) ** 0.5)
        self.norm = nn.BatchNorm2d(STRIPS * strip_features)

    def forward(self, silhouettes: Tensor) -> Tensor:
        """(B, 64, 64) -> (B, 16, strip_features), of length 1 in all."""
        maps = self.blocks(silhouettes[:, None, :, 8:-8])  # (B, C, 16, 12)
        rows = maps.permute(0, 2, 3, 1).float()
        strips = torch.cat([rows.mean(dim=2), maximum(rows, 2)], dim=2)  # (B, 16, 2 × C)
        features = map_strips(strips, self.strip_maps)
        evened = self.norm(features.reshape(len(features), -1, 1, 1))
        return functional.normalize(evened).view(features.shape)

    def fuse(self, sets: Tensor) -> Tensor:
        """The mean of the frames' features, at length 1 again, so that sets of any size can be compared."""
        return functional.normalize(super().fuse(sets), dim=(1, 2))
