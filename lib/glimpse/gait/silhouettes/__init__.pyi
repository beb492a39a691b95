from . import ffd
from .cycles import central_cycle, shift_differences
from .normalising import normalise
from .period import autocorrelation, find_period
from .reading import register
from .screening import faults
from .segmentation.background import Background
from .segmentation.footage import video_masks

__all__ = [
    "Background", "autocorrelation", "central_cycle", "faults", "ffd", "find_period", "normalise",
    "register", "shift_differences", "video_masks",
]  # fmt: skip
