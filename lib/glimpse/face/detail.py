"""Which of a face's detail tells people apart, from the coarse to the fine."""

import numpy as np
from scipy import fft

from glimpse.arrays import Array, Pixels
from glimpse.face.datasets.tracks import SIZE

BANDS = ((0.5, 2.5), (2.5, 5), (5, 7.5), (7.5, 10), (10, 15), (15, 20))  # cycles across a face


def band_of(faces: Pixels, low: float, high: float) -> Array:
    """Only the detail between two frequencies, from 0 to 1 about mid-grey: (N, 40, 40).

    The cosine transform mirrors a picture at its borders, so they are not taken for edges.
    """
    cycles = np.hypot(*np.ogrid[:SIZE, :SIZE]) / 2
    spectrum = fft.dctn(faces / 255, axes=(1, 2)) * ((low < cycles) & (cycles <= high))
    return np.asarray(0.5 + fft.idctn(spectrum, axes=(1, 2)), np.float32)
