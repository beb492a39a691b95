"""Tracks of faces: ChokePoint, and the synthetic heads that stand in for it."""

from glimpse.face.datasets.synthetic import Heads
from glimpse.face.datasets.tracks import FRAME_COUNTS, SIZE, FaceSet, shrink

__all__ = ["FRAME_COUNTS", "SIZE", "FaceSet", "Heads", "shrink"]
