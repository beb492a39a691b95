"""ITCNet, after Babaee, Li and Rigoll (Neurocomputing 2019): from an incomplete gait energy image to a complete one.

Six autoencoders each learn one step, from the mean of a few frames to the mean of a few more. They are then chained,
and the chain is trained to draw the mean of the whole cycle.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from glimpse.gait.models.recogniser import Recogniser
from glimpse.gait.silhouettes.normalising import SIZE


def convolution(before: int, after: int) -> list[nn.Module]:
    return [nn.ZeroPad2d((1, 2, 1, 2)), nn.Conv2d(before, after, 4)]


class ITCNet(Recogniser):
    """Its feature is the image that it draws. With one of `steps`, it is one link.

    The authors' `width` is 128, which is halved twice on the way to the code. Halving a small one leaves too few
    channels to tell people apart, so it stops at `least_width`.

    `gated` is our change: each pixel keeps a learnt share of the given image. Without it, all that tells people apart
    must pass through the code, and from many frames the plain mean does better.
    """

    def __init__(self, width: int, steps: int = 1, least_width: int = 1, gated: bool = False) -> None:
        super().__init__()
        self.settings = {"width": width, "steps": steps, "least_width": least_width, "gated": gated}
        self.gated = gated
        self.largest_map = width * SIZE**2
        middle = max(width // 2, least_width)
        code = max(width // 4, least_width)
        self.encoder = nn.Sequential()
        self.decoder = nn.Sequential()
        for before, after in pairwise([1, width, middle, code]):
            self.encoder.extend([*convolution(before, after), nn.MaxPool2d(2), nn.ReLU(), nn.BatchNorm2d(after)])
        self.steps = nn.Sequential(*(nn.Sequential(*convolution(code, code)) for _ in range(steps)))
        for before, after in pairwise([code, code, middle, width]):
            self.decoder.extend([*convolution(before, after), nn.ReLU(), nn.BatchNorm2d(after)])
            self.decoder.append(nn.Upsample(scale_factor=2))
        self.decoder.extend(convolution(width, 2 if gated else 1))

    def forward(self, images: Tensor) -> Tensor:
        """(B, 64, 64) -> (B, 64, 64)"""
        code = self.encoder(images[:, None])
        for step in self.steps:
            code = code + step(code)  # each adds a little, so that a chain of six starts near one link
        logits: Tensor = self.decoder(code)
        drawn = logits[:, 0].float().sigmoid()
        if not self.gated:
            return drawn
        kept = logits[:, 1].float().sigmoid()
        return torch.lerp(drawn, images, kept)

    def fuse(self, sets: Tensor) -> Tensor:
        """The frames' mean is an incomplete energy image, so it is completed once: (B, T, 64, 64) -> (B, 64, 64)."""
        return self.forward(sets.mean(dim=1))
