"""The trainings. A recipe's defaults are the paper's on OU-MVLP (Section 4.2), and any field can be replaced."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import reduce
from operator import add
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from glimpse.errors import GlimpseError
from glimpse.gait.contrastive import TEMPERATURE, strip_contrastive_loss
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.sampling import Batch, Sampler
from glimpse.gait.losses import UnifiedLoss, estimation_loss, strip_triplet_loss, triplet_loss
from glimpse.gait.models.direct import DirectNet
from glimpse.gait.models.gaitset import GaitSet
from glimpse.gait.models.pagcr import PAGCR, Phase, PhaseEstimator, phase_vector
from glimpse.gait.models.pagcrnet import PAGCRNet
from glimpse.gait.models.recogniser import as_input, predict
from glimpse.gait.models.stripnet import StripNet
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES
from glimpse.runtime.devices import mixed_precision, placed, sent
from glimpse.runtime.distributed import gathered, share
from glimpse.training.loop import Task, spread
from glimpse.training.schedule import Schedule

Loss = Callable[[Tensor, Tensor, Tensor, Tensor | None, Tensor], dict[str, Tensor]]  # see `UnifiedLoss`
VALIDATION_SHARE = 0.1  # of the training subjects
VALIDATION_SAMPLES = 512


@dataclass(frozen=True, kw_only=True)
class Recipe:
    label: ClassVar[str]
    schedule: Schedule
    subjects: int = 8  # S
    samples: int = 16  # K
    mixed_precision: bool = True  # 16 bits, where the device computes in them natively
    seed: int = 0

    def __post_init__(self) -> None:
        if self.subjects < 2 or self.samples < 2:
            raise GlimpseError(f"a batch needs at least 2 subjects × 2 samples, not {self.subjects} × {self.samples}")

    def outputs(self, network: Callable[[Batch], Sequence[Tensor]], batch: Batch, device: torch.device) -> list[Tensor]:
        """The network's outputs for a whole batch, of which each process under torchrun computes a share."""
        with mixed_precision(device, self.mixed_precision):
            return [gathered(output, len(batch)) for output in network(batch[share(len(batch))])]


@dataclass(frozen=True, kw_only=True)
class PhaseRecipe(Recipe):
    """The phase estimator, alone. The paper gives no schedule, so it runs until held-out subjects' error settles."""

    label = "phase estimator"
    schedule: Schedule = Schedule(50_000, 1e-4, validate_every=500, patience=10)
    width: int = 64
    loss: Callable[[Tensor, Tensor], Tensor] = estimation_loss

    def task(self, device: torch.device, dataset: Dataset) -> Task:
        model, walks = placed(PhaseEstimator(self.width), device), dataset.with_cycles("train")
        people = walks.subject.unique()
        held_out = walks.subject.isin(people[: max(round(VALIDATION_SHARE * len(people)), 2)])
        sampler = Sampler(dataset, walks[~held_out])
        count = min(walks[held_out].subject.nunique(), VALIDATION_SAMPLES)
        unseen = Sampler(dataset, walks[held_out]).draw(np.random.default_rng(0), count, VALIDATION_SAMPLES // count)

        def step(rng: np.random.Generator) -> dict[str, Tensor]:
            batch = sampler.draw(rng, self.subjects, self.samples)
            (estimated,) = self.outputs(lambda some: [model(_images(some, device))], batch, device)
            return {"loss": self.loss(estimated, phase_vector(_phases(batch, device))), "spread": spread(estimated)}

        def validate() -> float:
            estimated = torch.from_numpy(predict(model, unseen.silhouettes[:, 0]))
            return float(estimation_loss(estimated, phase_vector(_phases(unseen, estimated.device))))

        return Task(model, [(model, 1.0)], step, validate)


@dataclass(frozen=True, kw_only=True)
class ReconstructionRecipe(Recipe):
    """The first stage: PA-GCR with no triplet loss, round a frozen phase estimator."""

    label = "PA-GCR"
    schedule: Schedule = Schedule(30_000, 1e-4)
    width: int = 64
    frame_step: int = 1  # a step decodes every so-manyth frame of the cycle, from a random first one
    loss: Loss = UnifiedLoss()
    phase: Phase = "estimated"
    encoder_rate: float = 1.0  # times the schedule's, for the encoder and the transformer

    def task(self, device: torch.device, dataset: Dataset, estimator: PhaseEstimator | None = None) -> Task:
        model, sampler = (
            PAGCR(self.width, estimator.settings["width"] if estimator else 0, self.phase),
            Sampler(dataset),
        )
        if self.phase == "estimated":
            if estimator is None:
                raise GlimpseError("PA-GCR needs a trained phase estimator, unless its phase is 'true' or 'none'")
            model.phase_estimator.load_state_dict(estimator.state_dict())
        model = placed(model, device)

        def step(rng: np.random.Generator) -> dict[str, Tensor]:
            frames = _some_frames(rng, self.frame_step)
            batch = sampler.draw(rng, self.subjects, self.samples, cycle=frames)
            codes, cycles = self.outputs(lambda some: _reconstruct(model, some, frames, device), batch, device)
            terms = self.loss(codes, cycles, as_input(batch.cycles, device), None, torch.from_numpy(batch.subjects))
            return {**terms, "spread": spread(codes)}

        encoding = nn.ModuleList([model.encoder, model.transformer])
        return Task(model, [(encoding, self.encoder_rate), (model.decoder, 1.0)], step)


@dataclass(frozen=True, kw_only=True)
class TunableRecipe(Recipe):
    """One that can start from a trained model, and keep it in mind of the people whom it was trained on."""

    rehearsed_subjects: int = 0  # more subjects in each batch, from the dataset of the pre-training

    def batches(self, dataset: Dataset, pretraining: Dataset | None) -> Callable[[np.random.Generator, slice], Batch]:
        """A function of a generator, and of which frames of the true cycles are wanted."""
        sources = [(Sampler(dataset), self.subjects)]
        if self.rehearsed_subjects:
            if pretraining is None:
                raise GlimpseError("rehearsed_subjects needs the dataset of the pre-training")
            sources.append((Sampler(pretraining), self.rehearsed_subjects))
        return lambda rng, cycle: reduce(add, (it.draw(rng, count, self.samples, cycle=cycle) for it, count in sources))


@dataclass(frozen=True, kw_only=True)
class JointRecipe(TunableRecipe):
    """The second stage: PA-GCR and GaitSet together, under Eq. 11. Started from a PA-GCRNet, it is fine-tuning."""

    label = "PA-GCRNet"
    schedule: Schedule = Schedule(250_000, 1e-4, slow_steps=100_000)
    reconstructor_rate: float = 0.1  # times the schedule's; at 0 PA-GCR is frozen, and the two are trained separately
    channels: int = 64
    strip_features: int = 256
    frame_step: int = 1
    loss: Loss = UnifiedLoss()
    keep_gaitset: bool = False  # when fine-tuning; the paper trains it anew

    def task(
        self, device: torch.device, dataset: Dataset, start: PAGCR | PAGCRNet, pretraining: Dataset | None = None
    ) -> Task:
        reconstructor = start.reconstructor if isinstance(start, PAGCRNet) else start
        sizes: dict[str, Any] = {
            "channels": self.channels,
            "strip_features": self.strip_features,
            "frame_step": self.frame_step,
        }
        model = PAGCRNet(**(reconstructor.settings | sizes))
        model.reconstructor.load_state_dict(reconstructor.state_dict())
        if self.keep_gaitset:
            if not isinstance(start, PAGCRNet) or start.gaitset.settings != model.gaitset.settings:
                raise GlimpseError("keep_gaitset needs a PA-GCRNet to start from, with this recipe's GaitSet widths")
            model.gaitset = deepcopy(start.gaitset)
        model, draw = placed(model, device), self.batches(dataset, pretraining)
        if frozen := self.reconstructor_rate == 0:
            model.reconstructor.requires_grad_(False)

        def network(batch: Batch, frames: slice) -> list[Tensor]:
            codes, cycles = _reconstruct(model.reconstructor.train(not frozen), batch, frames, device)
            return [codes, cycles, model.gaitset(cycles)]

        def step(rng: np.random.Generator) -> dict[str, Tensor]:
            frames = _some_frames(rng, self.frame_step)
            batch = draw(rng, frames)
            codes, cycles, features = self.outputs(lambda some: network(some, frames), batch, device)
            truth, subjects = as_input(batch.cycles, device), torch.from_numpy(batch.subjects)
            return {**self.loss(codes, cycles, truth, features, subjects), "spread": spread(features)}

        parts = [] if frozen else [(model.reconstructor, self.reconstructor_rate)]
        return Task(model, [*parts, (model.gaitset, 1.0)], step, heaviest=model.gaitset)


@dataclass(frozen=True, kw_only=True)
class GaitSetRecipe(Recipe):
    """The baseline: GaitSet alone, trained on sets of real frames with its authors' loss, and tested on one frame."""

    label = "GaitSet"
    network: ClassVar[type[GaitSet | DirectNet]] = GaitSet
    schedule: Schedule = Schedule(250_000, 1e-4, slow_steps=100_000)
    channels: int = 64
    strip_features: int = 256
    frames: int = 30
    margin: float = 0.2
    loss: Callable[[Tensor, Tensor, float], Tensor] = strip_triplet_loss

    def task(self, device: torch.device, dataset: Dataset) -> Task:
        model, sampler = placed(self.network(self.channels, self.strip_features), device), Sampler(dataset)

        def step(rng: np.random.Generator) -> dict[str, Tensor]:
            batch = sampler.draw(rng, self.subjects, self.samples, self.frames)
            (features,) = self.outputs(lambda some: [model(as_input(some.silhouettes, device))], batch, device)
            loss = self.loss(features, torch.from_numpy(batch.subjects), self.margin)
            return {"loss": loss, "spread": spread(features)}

        return Task(model, [(model, 1.0)], step, heaviest=model)


@dataclass(frozen=True, kw_only=True)
class DirectRecipe(GaitSetRecipe):
    """The direct embedding, trained on single frames with the paper's triplet loss."""

    label = "direct embedding"
    network = DirectNet
    frames: int = field(default=1, init=False)
    loss: Callable[[Tensor, Tensor, float], Tensor] = triplet_loss


@dataclass(frozen=True, kw_only=True)
class StripRecipe(TunableRecipe):
    """StripNet, on single frames."""

    label = "StripNet"
    subjects: int = 32
    samples: int = 2
    channels: int = 32
    strip_features: int = 32
    temperature: float = TEMPERATURE
    weight_decay: float = 0.05
    loss: Callable[[Tensor, Tensor, float], Tensor] = strip_contrastive_loss

    def task(self, device: torch.device, dataset: Dataset) -> Task:
        return self.task_for(placed(StripNet(self.channels, self.strip_features), device), dataset)

    def task_for(self, model: StripNet, dataset: Dataset, pretraining: Dataset | None = None) -> Task:
        device, draw = model.strip_maps.device, self.batches(dataset, pretraining)

        def step(rng: np.random.Generator) -> dict[str, Tensor]:
            batch = draw(rng, slice(0))
            (features,) = self.outputs(lambda some: [model(_images(some, device))], batch, device)
            loss = self.loss(features, torch.from_numpy(batch.subjects), self.temperature)
            return {"loss": loss, "spread": spread(features)}

        return Task(model, [(model, 1.0)], step, heaviest=model, weight_decay=self.weight_decay)


def _some_frames(rng: np.random.Generator, step: int) -> slice:
    if not 1 <= step <= CYCLE_FRAMES:
        raise GlimpseError(f"frame_step is {step}, and must be from 1 to {CYCLE_FRAMES}")
    return slice(int(rng.integers(step)), None, step)


def _reconstruct(model: PAGCR, batch: Batch, frames: slice, device: torch.device) -> tuple[Tensor, Tensor]:
    outputs: tuple[Tensor, Tensor] = model(_images(batch, device), frames, _phases(batch, device))
    return outputs


def _images(batch: Batch, device: torch.device) -> Tensor:
    return as_input(batch.silhouettes[:, 0], device)


def _phases(batch: Batch, device: torch.device) -> Tensor:
    return sent(torch.from_numpy(batch.phases[:, 0]), device)
