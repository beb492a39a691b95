"""Gait recognition from a single silhouette: PA-GCRNet (Xu, Makihara, Li, Yagi and Lu, ECCV 2020).

__init__.pyi lists the names here. Each is imported on first use, so that workers which only read or draw
silhouettes never load PyTorch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
