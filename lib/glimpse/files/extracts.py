"""What is taken from a recording of someone, and how two such extracts are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from glimpse.arrays import Array, Pixels


@dataclass(frozen=True)
class Extract:
    """One crossing, or one recording's looks at a face."""

    keys: Array  # what is compared
    pictures: Pixels  # (N, H, W): some of what they were made from, for the contact sheet
    caption: str
    amount: int  # how much there was to go by: frames of a walk, or pixels across a face


class Method(Protocol):
    name: str
    scant: int  # the amount up to which an extract has a threshold of its own
    is_calibrated: bool  # whether the shipped thresholds were measured with it

    def extract(self, recording: Path) -> tuple[list[Extract], list[str]]:
        """The extracts, and anything that the user should know. If there are none it raises `GlimpseError`."""

    def fuse(self, extracts: Sequence[Extract]) -> tuple[Array, int]:
        """One person's keys from all their extracts, and the amount that those rest on."""

    def distances(self, probe: Array, gallery: Sequence[Array]) -> Array:
        """From one person's keys to each of several people's."""
