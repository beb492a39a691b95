"""Who is in a recording, among some people who agreed to be enrolled. A match is not evidence of identity."""

from glimpse.identify.gallery import Gallery, read, read_all
from glimpse.identify.sheet import contact_sheet
from glimpse.identify.thresholds import FARS, pair_distances, threshold_for

__all__ = ["FARS", "Gallery", "contact_sheet", "pair_distances", "read", "read_all", "threshold_for"]
