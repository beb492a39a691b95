"""Datasets: synthetic stand-ins, the published ones, and a folder for each person."""

from glimpse.gait.datasets import synthetic
from glimpse.gait.datasets.examples import DOUBLE_SUPPORT, SINGLE_SUPPORT, example_pairs, frames_at

__all__ = ["DOUBLE_SUPPORT", "SINGLE_SUPPORT", "example_pairs", "frames_at", "synthetic"]
