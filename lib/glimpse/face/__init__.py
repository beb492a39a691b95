"""Faces from low-resolution video: single- against multi-frame super-resolution (Apicella, Isgrò and Riccio, 2017)."""

from glimpse.face.bayesian import bayesian_sr
from glimpse.face.evaluation import psnr
from glimpse.face.matchers import lbp_similarity, spatial_correlation
from glimpse.face.self_exemplar import self_exemplar_sr

__all__ = ["bayesian_sr", "lbp_similarity", "psnr", "self_exemplar_sr", "spatial_correlation"]
