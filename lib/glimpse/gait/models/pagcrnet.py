"""PA-GCRNet: GaitSet on the cycle that PA-GCR reconstructs (Section 3.3)."""

from torch import Tensor

from glimpse.arrays import Array, Pixels
from glimpse.gait.models.gaitset import GaitSet
from glimpse.gait.models.pagcr import PAGCR, Phase
from glimpse.gait.models.recogniser import Recogniser
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES


class PAGCRNet(Recogniser):
    """GaitSet is shown every `frame_step`th frame of the cycle. In the paper it sees them all."""

    def __init__(
        self,
        width: int,
        phase_width: int,
        channels: int,
        strip_features: int,
        frame_step: int = 1,
        phase: Phase = "estimated",
    ) -> None:
        super().__init__()
        self.reconstructor = PAGCR(width, phase_width, phase)
        self.gaitset = GaitSet(channels, strip_features)
        self.frames = slice(0, None, frame_step)
        self.settings = {**self.reconstructor.settings, **self.gaitset.settings, "frame_step": frame_step}
        self.largest_map = self.gaitset.largest_map * len(range(CYCLE_FRAMES)[self.frames])

    def forward(self, silhouettes: Tensor, true_phases: Tensor | None = None) -> Tensor:
        """(B, 64, 64) -> (B, 62, strip_features)"""
        _, cycles = self.reconstructor(silhouettes, self.frames, true_phases)
        features: Tensor = self.gaitset(cycles)
        return features

    def fuse(self, sets: Tensor) -> Tensor:
        """Several frames give one cycle, from the mean of their phase-independent features: (B, T, 64, 64)."""
        codes = self.mean_over_frames(self.reconstructor.encode, sets)
        features: Tensor = self.gaitset(self.reconstructor.decoder(codes, self.frames))
        return features

    def reconstruct(self, silhouettes: Pixels) -> Array:
        """The cycle drawn from each NumPy silhouette: (T, 64, 64) -> (T, 25, 64, 64), from 0 to 1."""
        return self.reconstructor.reconstruct(silhouettes)

    def phase(self, silhouettes: Pixels) -> Array:
        """θ of each NumPy silhouette, in radians from 0 to 2π: (T, 64, 64) -> (T,)."""
        return self.reconstructor.phase(silhouettes)
