"""Fitting StripNet to one camera, from a few people filmed by it: fine-tune, step back a little, and whiten."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.sampling import Sampler
from glimpse.gait.models.stripnet import STRIPS, StripNet
from glimpse.gait.recipes import StripRecipe
from glimpse.runtime.devices import full_precision, placed
from glimpse.training.loop import Task


class WhitenedStripNet(StripNet):
    """It turns down the directions in which one person's frames differ before this camera."""

    def __init__(self, channels: int, strip_features: int) -> None:
        super().__init__(channels, strip_features)
        self.whitening = nn.Linear(STRIPS * strip_features, STRIPS * strip_features).requires_grad_(False)
        nn.init.eye_(self.whitening.weight)
        nn.init.zeros_(self.whitening.bias)

    def forward(self, silhouettes: Tensor) -> Tensor:
        features = super().forward(silhouettes)
        with full_precision(features.device):
            return functional.normalize(self.whitening(features.flatten(1))).view(features.shape)


def whitening(features: Tensor, shrinkage: float) -> tuple[Tensor, Tensor]:
    """The weight and bias that whiten each person's scatter about their own mean: (people, samples, D).

    A few people show only the largest directions well, so every variance is raised by `shrinkage` times their mean.
    """
    residuals = (features - features.mean(dim=1, keepdim=True)).flatten(0, 1).double()
    variances, directions = torch.linalg.eigh(residuals.T @ residuals / len(residuals))
    weight = ((directions * (variances + shrinkage * variances.mean() + 1e-12).rsqrt()) @ directions.T).float()
    return weight, -weight @ features.mean(dim=(0, 1))


@dataclass(frozen=True, kw_only=True)
class AdaptationRecipe(StripRecipe):
    """StripNet's fine-tuning."""

    label = "StripNet fine-tuning"
    step_back: float = 0.25  # the share of the way back to the pre-trained weights, which few people have not bent
    shrinkage: float = 6.0
    whitening_samples: int = 8192

    def task(
        self, device: torch.device, dataset: Dataset, start: StripNet | None = None, pretraining: Dataset | None = None
    ) -> Task:
        model = WhitenedStripNet(self.channels, self.strip_features)
        if not isinstance(start, StripNet) or start.settings != model.settings:
            raise GlimpseError(
                f"fine-tuning needs a StripNet to start from, with this recipe's widths: {model.settings}"
            )
        before = {name: value.to(device) for name, value in start.state_dict().items() if "whitening" not in name}
        model.load_state_dict(model.state_dict() | before)
        model, sampler = placed(model, device), Sampler(dataset)

        def finish() -> None:
            for name, value in model.state_dict().items():
                if name in before and value.is_floating_point():
                    value.lerp_(before[name], self.step_back)
            people = min(len(sampler.walks_of), self.whitening_samples // 2)
            batch = sampler.draw(np.random.default_rng(self.seed), people, self.whitening_samples // people)
            features = torch.from_numpy(model.embed(batch.silhouettes[:, 0])).unflatten(0, (people, -1))
            weight, bias = whitening(features, self.shrinkage)
            model.whitening.load_state_dict({"weight": weight, "bias": bias})

        return replace(self.task_for(model, dataset, pretraining), finish=finish)
