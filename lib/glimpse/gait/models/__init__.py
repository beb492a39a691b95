"""The networks, and how any network is run on silhouettes."""

from glimpse.gait.models.direct import DirectNet, stem
from glimpse.gait.models.distances import direct_matching, l2_distances
from glimpse.gait.models.gaitset import GaitSet
from glimpse.gait.models.inference import as_input, in_batches
from glimpse.gait.models.itcnet import ITCNet
from glimpse.gait.models.pagcr import PAGCR, Decoder, Encoder, PhaseEstimator, phase_vector
from glimpse.gait.models.pagcrnet import PAGCRNet
from glimpse.gait.models.recogniser import Recogniser, Wrapped, as_recogniser
from glimpse.gait.models.stripnet import StripNet
from glimpse.gait.models.whitened import Whitened, whitening

__all__ = [
    "PAGCR",
    "Decoder",
    "DirectNet",
    "Encoder",
    "GaitSet",
    "ITCNet",
    "PAGCRNet",
    "PhaseEstimator",
    "Recogniser",
    "StripNet",
    "Whitened",
    "Wrapped",
    "as_input",
    "as_recogniser",
    "direct_matching",
    "in_batches",
    "l2_distances",
    "phase_vector",
    "stem",
    "whitening",
]
