"""A recipe holds every setting of one training: the network, the loss, the batch and the schedule."""

from glimpse.gait.recipes.embedding import EmbeddingRecipe, FineTuningRecipe
from glimpse.gait.recipes.itcnet import ITCNetRecipe
from glimpse.gait.recipes.pagcrnet import JointRecipe, PhaseRecipe, ReconstructionRecipe
from glimpse.gait.recipes.recipe import Recipe

__all__ = [
    "EmbeddingRecipe",
    "FineTuningRecipe",
    "ITCNetRecipe",
    "JointRecipe",
    "PhaseRecipe",
    "Recipe",
    "ReconstructionRecipe",
]
