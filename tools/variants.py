"""Networks and recipes that tools/trials.py tries, and that are not part of the library."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from sklearn.decomposition import PCA
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from glimpse.gait import EmbeddingRecipe, losses
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.sampling import Sampler
from glimpse.gait.datasets.synthetic import Crowd
from glimpse.gait.models import Recogniser, StripNet, as_input
from glimpse.gait.models.direct import Residual
from glimpse.gait.models.inference import device_of
from glimpse.gait.models.stripnet import STRIPS
from glimpse.training.loop import Task, Terms

BODY_COMPONENTS = 32


class FinerNet(StripNet):
    """Twice the strips, with half the features each."""

    def __init__(self, channels: int, strip_features: int) -> None:
        super().__init__(channels, strip_features)
        self.blocks[3] = Residual(channels, 2 * channels, stride=(1, 2))
        maps = torch.randn(2 * STRIPS, 8 * channels, strip_features // 2)
        self.strip_maps = nn.Parameter(maps / (8 * channels) ** 0.5)


class HeadedNet(StripNet):
    """With two more outputs for training: the body from the feature, and the view from the last maps."""

    def __init__(self, channels: int, strip_features: int) -> None:
        super().__init__(channels, strip_features)
        self.body = nn.Linear(STRIPS * strip_features, BODY_COMPONENTS)
        self.view = nn.Linear(4 * channels, 1)


@dataclass(frozen=True, kw_only=True, repr=False)
class HeadedRecipe(EmbeddingRecipe):
    """A `HeadedNet` also learns what the simulator knows of each of a crowd's frames."""

    def task(self, model: Recogniser, dataset: Dataset, rehearsed: Dataset | None) -> Task:
        crowd = dataset.origin
        assert isinstance(crowd, Crowd) and isinstance(model, HeadedNet)
        device = device_of(model)
        sampler = Sampler(dataset)
        bodies = torch.tensor(_bodies(crowd), device=device)
        views = np.concatenate([crowd.views(index).ravel() for index in range(crowd.train)], dtype=np.float32)
        views = torch.tensor(views / views.std(), device=device)  # by the rows of the dataset's frames

        def step(rng: np.random.Generator) -> Terms:
            subjects = sampler.choose_subjects(rng, self.subjects).repeat(self.samples)
            rows = sampler.starts[subjects] + rng.integers(sampler.lengths[subjects])
            maps = []
            with model.blocks.register_forward_hook(lambda _, __, output: maps.append(output)):
                features = model(as_input(dataset.frames[rows], device))
            body = functional.mse_loss(model.body(features.flatten(1)), bodies[subjects])
            view = functional.mse_loss(model.view(maps[0].mean(dim=(2, 3)))[:, 0], views[rows])
            return {"loss": self.loss(features, torch.from_numpy(subjects)) + 2 * body + view / 2}

        return replace(super().task(model, dataset, rehearsed), step=step)


def _bodies(crowd: Crowd) -> np.ndarray:
    """The principal components of everyone's dressed body, at one height, each of unit variance."""
    bodies = (crowd.person(crowd.generator(index)).body.vertices for index in range(crowd.train))
    shapes = np.stack([(body / np.ptp(body[:, 2])).ravel() for body in bodies])
    return PCA(BODY_COMPONENTS, whiten=True, random_state=0).fit_transform(shapes)


@dataclass(frozen=True, kw_only=True, repr=False)
class AveragedRecipe(EmbeddingRecipe):
    """The result is a running mean of the weights. A checkpoint does not hold it, so resuming starts it again."""

    memory: float = 0.995

    def task(self, model: Recogniser, dataset: Dataset, rehearsed: Dataset | None) -> Task:
        task = super().task(model, dataset, rehearsed)
        average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(self.memory), use_buffers=True)

        def step(rng: np.random.Generator) -> Terms:
            average.update_parameters(model)
            return task.step(rng)

        def finish() -> None:
            model.load_state_dict(average.module.state_dict())

        return replace(task, step=step, finish=finish)


@dataclass(frozen=True, kw_only=True, repr=False)
class DistilledRecipe(EmbeddingRecipe):
    """A new network also learns whom the trained ones of its `start`, together, take each sample for."""

    temperature: float = 0.14

    def build(self, start: Any) -> Recogniser:
        model = super().build(None)
        model.teachers = list(start)  # a plain list is neither trained nor saved
        return model

    def task(self, model: Recogniser, dataset: Dataset, rehearsed: Dataset | None) -> Task:
        draw = self.batches(dataset, rehearsed)

        def step(rng: np.random.Generator) -> Terms:
            batch = draw(rng)
            silhouettes = as_input(batch.silhouettes[:, 0], device_of(model))
            with torch.no_grad():
                taught = torch.cat([teacher(silhouettes).flatten(1) for teacher in model.teachers], dim=1)
            features = model(silhouettes)
            agreement = functional.cross_entropy(self.odds(features.flatten(1)), self.odds(taught).softmax(dim=1))
            return {"loss": self.loss(features, torch.from_numpy(batch.subjects)) + 2 * agreement}

        return replace(super().task(model, dataset, rehearsed), step=step)

    def odds(self, features: Tensor) -> Tensor:
        """The log-odds that each other sample is the same person: (B, D) -> (B, B − 1)."""
        distances = losses.squared_distances(features)
        others = ~torch.eye(len(features), dtype=torch.bool, device=features.device)
        return -distances[others].view(len(features), -1) / (self.temperature * distances.mean())
