import cv2
import numpy as np
import pandas as pd
import pytest

from glimpse.face.datasets.synthetic import Heads
from glimpse.face.datasets.tracks import FaceSet


@pytest.fixture(scope="session")
def heads():
    return FaceSet(
        "synthetic-heads", [track for subject in range(25) for track in Heads().tracks(subject)], pd.DataFrame()
    )


@pytest.fixture(scope="session")
def scene():
    """Overlapping discs, whose spectrum is like a photograph's: (160, 160)."""
    rng, image = np.random.default_rng(0), np.full((640, 640), 0.5, np.float32)
    for _ in range(300):
        cv2.circle(image, rng.integers(640, size=2).tolist(), int(rng.integers(8, 70)), rng.uniform(0.2, 0.8), -1)
    return cv2.resize(image, (160, 160), interpolation=cv2.INTER_AREA)
