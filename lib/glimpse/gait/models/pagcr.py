"""PA-GCR, the phase-aware gait cycle reconstructor (Section 3.2). The paper's `width` is 64."""

from itertools import pairwise
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError
from glimpse.gait.models.inference import in_batches
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES

CODE = 100  # the length of the encoded feature

type Phase = Literal["estimated", "true", "none"]  # what the feature transformer is told
PHASES: tuple[Phase, ...] = ("estimated", "true", "none")


def phase_vector(theta: Tensor) -> Tensor:
    """A gait phase as a point on the unit circle, so that 0 and 2π agree (Eq. 1)."""
    return torch.stack([theta.cos(), theta.sin()], dim=-1)  # (..., 2)


def angle_of(vectors: Array) -> Array:
    """Back from the circle: (..., 2) -> (...), from 0 to 2π."""
    theta: Array = np.arctan2(vectors[..., 1], vectors[..., 0]) % (2 * np.pi)
    return theta


class Encoder(nn.Module):
    """Eq. 2: (B, 64, 64) -> (B, 100)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential()
        for before, after in pairwise([1, width, 2 * width, 4 * width, 8 * width]):
            halve = nn.Conv2d(before, after, 4, stride=2, padding=1, bias=False)  # batch norm has the bias
            self.convolutions.extend([halve, nn.BatchNorm2d(after), nn.ReLU(inplace=True)])
        self.linear = nn.Linear(8 * width * 4 * 4, CODE)

    def forward(self, silhouettes: Tensor) -> Tensor:
        code: Tensor = self.linear(self.convolutions(silhouettes[:, None]).flatten(1))
        return code


class PhaseEstimator(nn.Module):
    """Eq. 3: (B, 64, 64) -> (B, 2), of length 1."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.settings = {"width": width}
        self.encoder = Encoder(width)
        self.linear = nn.Linear(CODE, 2)

    def forward(self, silhouettes: Tensor) -> Tensor:
        hidden = self.encoder(silhouettes).relu()
        return functional.normalize(self.linear(hidden).float(), dim=1)

    def phase(self, silhouettes: Pixels) -> Array:
        """θ of each NumPy silhouette, in radians from 0 to 2π: (T, 64, 64) -> (T,)."""
        return angle_of(in_batches(self, self, silhouettes))


class Decoder(nn.Module):
    """Eq. 7: (B, 100) -> (B, 25, 64, 64), one channel for each phase, or only the channels in `frames`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(CODE, 8 * width * 4 * 4)
        self.deconvolutions = nn.Sequential(nn.BatchNorm2d(8 * width), nn.ReLU(inplace=True))
        for before, after in pairwise([8 * width, 4 * width, 2 * width, width]):
            double = nn.ConvTranspose2d(before, after, 4, stride=2, padding=1, bias=False)
            self.deconvolutions.extend([double, nn.BatchNorm2d(after), nn.ReLU(inplace=True)])
        self.last = nn.ConvTranspose2d(width, CYCLE_FRAMES, 4, stride=2, padding=1)
        # Start mostly dark, and with a mark on each place; or it spends hundreds of steps finding where the body is.
        assert self.last.bias is not None
        nn.init.constant_(self.last.bias, -1.5)
        nn.init.normal_(self.linear.bias)

    def forward(self, code: Tensor, frames: slice = slice(None)) -> Tensor:
        seed = self.linear(code).view(len(code), 4, 4, -1).permute(0, 3, 1, 2)  # (B, 8 × width, 4, 4)
        maps = self.deconvolutions(seed)  # (B, width, 32, 32)
        assert self.last.bias is not None
        weight = self.last.weight[:, frames].clone()  # Apple's MPS misreads a mere slice
        bias = self.last.bias[frames].clone()
        logits = functional.conv_transpose2d(maps, weight, bias, stride=2, padding=1)
        return logits.contiguous().float().sigmoid()


class PAGCR(nn.Module):
    """One silhouette in, a whole gait cycle out. The ablations tell it the true `phase`, or none."""

    def __init__(self, width: int, phase_width: int, phase: Phase = "estimated") -> None:
        super().__init__()
        if phase not in PHASES:
            raise GlimpseError(f"no kind of phase {phase!r}; choose from {', '.join(PHASES)}")
        self.settings: dict[str, Any] = {"width": width, "phase_width": phase_width, "phase": phase}
        if phase == "estimated":
            self.phase_estimator = PhaseEstimator(phase_width).requires_grad_(False).eval()  # it is trained apart
        self.encoder = Encoder(width)
        self.transformer = nn.Identity() if phase == "none" else nn.Linear(CODE + 2, CODE)
        self.decoder = Decoder(width)

    def train(self, mode: bool = True) -> "PAGCR":
        super().train(mode)
        if self.settings["phase"] == "estimated":
            self.phase_estimator.eval()  # or its batch statistics would still move
        return self

    def encode(self, silhouettes: Tensor, true_phases: Tensor | None = None) -> Tensor:
        """The phase-independent feature: (B, 64, 64) -> (B, 100)."""
        known = [self.encoder(silhouettes)]
        if self.settings["phase"] == "estimated":
            known.append(self.phase_estimator(silhouettes))
        elif self.settings["phase"] == "true":
            if true_phases is None:
                raise GlimpseError("this model must be told the true phase of each silhouette")
            known.append(phase_vector(true_phases))
        code: Tensor = self.transformer(torch.cat(known, dim=1))  # Eq. 5
        return code.float()

    def forward(
        self, silhouettes: Tensor, frames: slice = slice(None), true_phases: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The phase-independent feature, and the cycle decoded from it."""
        code = self.encode(silhouettes, true_phases)
        return code, self.decoder(code, frames)

    def reconstruct(self, silhouettes: Pixels) -> Array:
        """The cycle drawn from each NumPy silhouette: (T, 64, 64) -> (T, 25, 64, 64), from 0 to 1."""
        return in_batches(self, lambda images: self(images)[1], silhouettes)

    def phase(self, silhouettes: Pixels) -> Array:
        """θ of each NumPy silhouette, in radians from 0 to 2π: (T, 64, 64) -> (T,)."""
        if self.settings["phase"] != "estimated":
            raise GlimpseError("this ablation has no phase estimator")
        return angle_of(in_batches(self, self.phase_estimator, silhouettes))
