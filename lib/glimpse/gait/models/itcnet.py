"""ITCNet, after Babaee, Li and Rigoll (Neurocomputing 2019): from an incomplete gait energy image to a complete one.

Six autoencoders each learn one step, from the mean of a few frames to the mean of a few more. They are then chained,
and the chain is trained from one frame to the whole cycle.
"""

from itertools import pairwise

from torch import Tensor, nn

from glimpse.gait.models.recogniser import Recogniser
from glimpse.gait.silhouettes.normalising import SIZE


def convolution(before: int, after: int) -> list[nn.Module]:
    return [nn.ZeroPad2d((1, 2, 1, 2)), nn.Conv2d(before, after, 4)]


class ITCNet(Recogniser):
    """Its feature is the image that it draws. The authors' `width` is 128. With one of `steps`, it is one link."""

    def __init__(self, width: int, steps: int = 1) -> None:
        super().__init__()
        self.settings = {"width": width, "steps": steps}
        self.largest_map = width * SIZE**2
        code = width // 4
        self.encoder = nn.Sequential()
        self.decoder = nn.Sequential()
        for before, after in pairwise([1, width, width // 2, code]):
            self.encoder.extend([*convolution(before, after), nn.MaxPool2d(2), nn.ReLU(), nn.BatchNorm2d(after)])
        self.steps = nn.Sequential(*(nn.Sequential(*convolution(code, code)) for _ in range(steps)))
        for before, after in pairwise([code, code, width // 2, width]):
            self.decoder.extend([*convolution(before, after), nn.ReLU(), nn.BatchNorm2d(after)])
            self.decoder.append(nn.Upsample(scale_factor=2))
        self.decoder.extend(convolution(width, 1))

    def forward(self, images: Tensor) -> Tensor:
        """(B, 64, 64) -> (B, 64, 64)"""
        code = self.encoder(images[:, None])
        for step in self.steps:
            code = code + step(code)  # each adds a little, so that a chain of six starts near one link
        logits: Tensor = self.decoder(code)
        return logits[:, 0].float().sigmoid()
