"""Table 2's older methods, each of which makes a whole cycle, or its mean, from a few frames.

They are written after their authors' descriptions, and are not checked against their results. The fifth, ITCNet, is
among the models.
"""

from glimpse.gait.low_frame_rate.eigenspace import Eigenspace
from glimpse.gait.low_frame_rate.matching import aligned
from glimpse.gait.low_frame_rate.means import mean_images, no_tsr
from glimpse.gait.low_frame_rate.morphing import morph, morphed_cycles
from glimpse.gait.low_frame_rate.tsr import TSR
from glimpse.gait.low_frame_rate.unified_tsr import UnifiedTSR

__all__ = ["TSR", "Eigenspace", "UnifiedTSR", "aligned", "mean_images", "morph", "morphed_cycles", "no_tsr"]
