"""Training any network from silhouettes to features, and fine-tuning it."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor, nn

from glimpse.errors import GlimpseError
from glimpse.gait import losses
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.sampling import Batch, Sampler
from glimpse.gait.models.inference import as_input, device_of, evaluating
from glimpse.gait.models.recogniser import Recogniser, as_recogniser, unwrapped
from glimpse.gait.models.whitened import Whitened, whitening
from glimpse.gait.recipes.recipe import Recipe
from glimpse.gait.silhouettes.normalising import SIZE
from glimpse.training.loop import Task, Terms, spread
from glimpse.training.schedule import Schedule

MOST_WHITENED = 16_384  # values in a feature; the whitening has the square of that


@dataclass(frozen=True, kw_only=True, repr=False)
class EmbeddingRecipe(Recipe):
    """A `network` from silhouettes (B, 64, 64) to features (B, ...), under a `loss` of those and their subjects."""

    loss: Callable[[Tensor, Tensor], Tensor] = field(default_factory=lambda: losses.strip_contrastive_loss)
    schedule: Schedule = Schedule(1000, 3e-3, one_cycle=True)
    subjects: int = 32
    samples: int = 2
    frames: int = 1  # of each sample; with more, the network is given sets (B, frames, 64, 64)

    def build(self, start: nn.Module | None) -> Recogniser:
        if start is not None or self.network is None:
            raise GlimpseError("an EmbeddingRecipe trains a new network; a FineTuningRecipe goes on from a start")
        model = as_recogniser(self.network())
        feature_size(model)
        return model

    def task(self, model: Recogniser, dataset: Dataset, rehearsed: Dataset | None) -> Task:
        device = device_of(model)
        draw = self.batches(dataset, rehearsed)

        def network(batch: Batch) -> list[Tensor]:
            silhouettes = batch.silhouettes if self.frames > 1 else batch.silhouettes[:, 0]
            return [model(as_input(silhouettes, device)).float()]

        def step(rng: np.random.Generator) -> Terms:
            batch = draw(rng, frames=self.frames)
            (features,) = self.outputs(network, batch, device)
            subjects = torch.from_numpy(batch.subjects)
            return {"loss": self.loss(features, subjects), **spread(features)}

        return Task(model, [(model, 1.0)], step, heaviest=model, weight_decay=self.weight_decay)


@dataclass(frozen=True, kw_only=True, repr=False)
class FineTuningRecipe(EmbeddingRecipe):
    """Fitting a trained network to a few people before one camera: train on, step back a little, and whiten."""

    label = "fine-tuning"
    network: None = None  # it is the start's
    schedule: Schedule = Schedule(800, 1.5e-3, one_cycle=True)
    subjects: int = 24
    rehearsed_subjects: int = 16
    weight_decay: float = 0.05
    step_back: float = 0.25  # the share of the way back to the pre-trained weights, which few people have not bent
    whiten: bool = True
    shrinkage: float = 6.0
    whitening_samples: int = 8192

    def build(self, start: nn.Module | None) -> Recogniser:
        if start is None or self.network is not None:
            raise GlimpseError("fine-tuning takes its network from a trained `start`, and from nowhere else")
        model = as_recogniser(deepcopy(unwrapped(start)))
        size = feature_size(model)
        if self.whiten and size > MOST_WHITENED:
            raise GlimpseError(f"a feature of {size:,} values is too long to whiten; set whiten to False")
        return Whitened(unwrapped(model), size) if self.whiten else model

    def task(self, model: Recogniser, dataset: Dataset, rehearsed: Dataset | None) -> Task:
        pretrained = deepcopy(unwrapped(model).state_dict())

        def finish() -> None:
            for name, value in unwrapped(model).state_dict().items():
                if value.is_floating_point():
                    value.lerp_(pretrained[name], self.step_back)
            if isinstance(model, Whitened):
                self.fit_whitening(model, Sampler(dataset))

        return replace(super().task(model, dataset, rehearsed), finish=finish)

    def fit_whitening(self, model: Whitened, sampler: Sampler) -> None:
        people = min(len(sampler.walks_of), self.whitening_samples // 2)
        batch = sampler.draw(np.random.default_rng(self.seed), people, self.whitening_samples // people)
        features = torch.from_numpy(model.embed(batch.silhouettes[:, 0]))
        weight, bias = whitening(features.view(-1, self.whitening_samples // people, features.shape[1]), self.shrinkage)
        model.whitening.load_state_dict({"weight": weight, "bias": bias})


def feature_size(model: Recogniser) -> int:
    """From a trial on three blank silhouettes, which also finds a network of the wrong shape before it is trained."""
    name = type(unwrapped(model)).__name__
    try:
        with evaluating(model), torch.no_grad():
            features = unwrapped(model)(torch.zeros(3, SIZE, SIZE, device=device_of(model)))
    except (RuntimeError, ValueError) as error:
        advice = "a convolution needs silhouettes[:, None]"
        raise GlimpseError(f"{name} fails on silhouettes of shape (B, 64, 64), of which {advice}: {error}") from error
    if not isinstance(features, Tensor) or features.ndim < 2 or len(features) != 3:
        given = tuple(features.shape) if isinstance(features, Tensor) else f"a {type(features).__name__}"
        raise GlimpseError(f"{name} must give a tensor of features (B, ...); for 3 silhouettes it gave {given}")
    if not any(parameter.requires_grad for parameter in model.parameters()):
        raise GlimpseError(f"{name} has no parameters to train")
    return features[0].numel()
