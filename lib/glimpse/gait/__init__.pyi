from . import datasets, losses, models, profiles, protocols, report, silhouettes
from .datasets.people import read_people
from .experiment import evaluate, find_datasets, load, load_datasets, pretraining_set, train, trainings
from .recipes import EmbeddingRecipe, FineTuningRecipe
from .report.rows import record
from .saving import load_model, save_model
from .shipped import load_pretrained
from .silhouettes.reading import read_silhouettes

__all__ = [
    "EmbeddingRecipe", "FineTuningRecipe", "datasets", "evaluate", "find_datasets", "load", "load_datasets",
    "load_model", "load_pretrained", "losses", "models", "pretraining_set", "profiles", "protocols", "read_people",
    "read_silhouettes", "record", "report", "save_model", "silhouettes", "train", "trainings",
]  # fmt: skip
