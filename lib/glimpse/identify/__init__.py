"""Who is in a recording, among some people who agreed to be enrolled. A match is not evidence of identity."""

from glimpse.identify.gallery import Gallery, read, read_all
from glimpse.identify.sheet import contact_sheet
from glimpse.identify.thresholds import pair_distances, standing, threshold_for

__all__ = ["Gallery", "contact_sheet", "pair_distances", "read", "read_all", "standing", "threshold_for"]
