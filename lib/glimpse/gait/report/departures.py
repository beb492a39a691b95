"""Which losses a model was trained with, read from its recipes, so that no label claims the paper's in error."""

from collections.abc import Callable
from typing import Any

from glimpse.gait import losses
from glimpse.gait.recipes import EmbeddingRecipe, FineTuningRecipe, Recipe
from glimpse.gait.recipes.pagcrnet import JointRecipe, ReconstructionRecipe
from glimpse.gait.training import Training

PAPERS = {
    "similarity_loss": "similarity loss, Eq. 6",
    "reconstruction_loss": "reconstruction loss, Eq. 8",
    "triplet_loss": "triplet loss, Eq. 10",
}
GAITSETS = {"strip_triplet_loss": "GaitSet's triplet loss"}
CONTRASTIVE = dict.fromkeys(["contrastive_loss", "strip_contrastive_loss"], "contrastive loss")
UNKNOWN = "loss of your own"
PLACES = {"similarity": "codes", "reconstruction": "cycles", "triplet": "features"}  # what each term is of


def loss_labels(recipe: Recipe) -> dict[str, str]:
    """What each term in the history of a recipe's training is, as `plots.training_curves` takes it."""
    labels = {}
    for term, function in _terms(recipe).items():
        label = _label(function)
        is_plain = label in PAPERS.values() or term not in PLACES
        labels[term] = label if is_plain else f"{label}, on the {PLACES[term]}"
    return labels


def other_losses(training: Training) -> str:
    """A note for a model that any stage trained with a loss other than the paper's; for any other, nothing."""
    others: set[str] = set()
    for link in training.chain():
        if isinstance(link.recipe, FineTuningRecipe) and link.recipe.step_back == 1:
            continue  # it only whitens
        papers = PAPERS | GAITSETS if isinstance(link.recipe, EmbeddingRecipe) else PAPERS
        others |= set(map(_label, _terms(link.recipe).values())) - set(papers.values())
    if not others:
        return ""
    return "with contrastive losses" if others <= set(CONTRASTIVE.values()) else "with other losses than the paper's"


def _terms(recipe: Recipe) -> dict[str, Callable[..., Any]]:
    """The function behind each column of the history."""
    loss: Any = getattr(recipe, "loss", None)
    if not isinstance(loss, losses.UnifiedLoss):
        return {"loss": loss} if isinstance(recipe, EmbeddingRecipe | JointRecipe | ReconstructionRecipe) else {}
    terms: dict[str, Callable[..., Any]] = {"reconstruction": loss.reconstruction, "similarity": loss.similarity}
    return {"triplet": loss.triplet, **terms} if isinstance(recipe, JointRecipe) else terms


def _label(loss: Callable[..., Any]) -> str:
    function = getattr(loss, "func", loss)  # a partial only sets a margin or a temperature
    if getattr(function, "__module__", "") != losses.__name__:
        return UNKNOWN
    return (PAPERS | GAITSETS | CONTRASTIVE).get(function.__name__, UNKNOWN)
