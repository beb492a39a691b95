"""PA-GCRNet's three trainings. Their defaults are the paper's on OU-MVLP (Section 4.2)."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glimpse.errors import GlimpseError
from glimpse.gait import losses
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.sampling import Batch, Sampler
from glimpse.gait.models.inference import as_input, device_of, in_batches
from glimpse.gait.models.pagcr import PAGCR, Phase, PhaseEstimator, phase_vector
from glimpse.gait.models.pagcrnet import PAGCRNet
from glimpse.gait.recipes.recipe import Recipe
from glimpse.gait.silhouettes.normalising import CYCLE_FRAMES
from glimpse.runtime.devices import sent
from glimpse.training.loop import Task, Terms, spread
from glimpse.training.schedule import Schedule

Loss = Callable[[Tensor, Tensor, Tensor, Tensor | None, Tensor], Terms]  # see `UnifiedLoss`
VALIDATION_SHARE = 0.1  # of the training subjects
VALIDATION_SAMPLES = 512


@dataclass(frozen=True, kw_only=True, repr=False)
class PhaseRecipe(Recipe):
    """The phase estimator, alone. The paper gives no schedule, so it runs until held-out subjects' error settles."""

    label = "phase estimator"
    network: Callable[[], nn.Module] = field(default_factory=lambda: partial(PhaseEstimator, width=64))
    loss: Callable[[Tensor, Tensor], Tensor] = field(default_factory=lambda: losses.estimation_loss)
    schedule: Schedule = Schedule(50_000, 1e-4, validate_every=500, patience=10)

    def build(self, start: nn.Module | None) -> nn.Module:
        return self.network() if start is None else deepcopy(start)

    def task(self, model: nn.Module, dataset: Dataset, rehearsed: Dataset | None) -> Task:
        device = device_of(model)
        walks = dataset.with_phases("train")
        people = walks.subject.unique()
        held_out = people[: max(round(VALIDATION_SHARE * len(people)), 2)]
        is_held_out = walks.subject.isin(held_out)
        draw = self.batches(dataset, rehearsed, walks=walks[~is_held_out])
        count = min(len(held_out), VALIDATION_SAMPLES)
        unseen = Sampler(dataset, walks[is_held_out]).draw(np.random.default_rng(0), count, VALIDATION_SAMPLES // count)

        def step(rng: np.random.Generator) -> Terms:
            batch = draw(rng)
            (estimated,) = self.outputs(lambda some: [model(_images(some, device)).float()], batch, device)
            true = phase_vector(_phases(batch, device))
            return {"loss": self.loss(estimated, true), **spread(estimated)}

        def validate() -> float:
            estimated = torch.from_numpy(in_batches(model, model, unseen.silhouettes[:, 0]))
            true = phase_vector(_phases(unseen, estimated.device))
            return float(losses.estimation_loss(estimated, true))

        return Task(model, [(model, 1.0)], step, validate, weight_decay=self.weight_decay)


@dataclass(frozen=True, kw_only=True, repr=False)
class ReconstructionRecipe(Recipe):
    """The first stage: PA-GCR with no triplet loss. Its start is the phase estimator, which stays frozen."""

    label = "PA-GCR"
    network: Callable[..., PAGCR] = field(default_factory=lambda: partial(PAGCR, width=64))
    loss: Loss = field(default_factory=lambda: losses.UnifiedLoss())
    schedule: Schedule = Schedule(30_000, 1e-4)
    phase: Phase = "estimated"
    frame_step: int = 1  # a step decodes every so-manyth frame of the cycle, from a random first one
    encoder_rate: float = 1.0  # times the schedule's, for the encoder and the transformer

    def build(self, start: PhaseEstimator | None) -> PAGCR:
        if self.phase != "estimated":
            return self.network(phase_width=0, phase=self.phase)
        if start is None:
            raise GlimpseError("PA-GCR starts from a trained phase estimator, unless its phase is 'true' or 'none'")
        model = self.network(phase_width=getattr(start, "settings", {}).get("width", 1), phase=self.phase)
        model.phase_estimator = deepcopy(start).requires_grad_(False)
        return model

    def task(self, model: PAGCR, dataset: Dataset, rehearsed: Dataset | None) -> Task:
        device = device_of(model)
        draw = self.batches(dataset, rehearsed)

        def step(rng: np.random.Generator) -> Terms:
            frames = _some_frames(rng, self.frame_step)
            batch = draw(rng, cycle=frames)
            codes, cycles = self.outputs(lambda some: _reconstruct(model, some, frames), batch, device)
            truth = as_input(batch.cycles, device)
            subjects = torch.from_numpy(batch.subjects)
            return self.loss(codes, cycles, truth, None, subjects) | spread(codes)

        encoding = nn.ModuleList([model.encoder, model.transformer])
        return Task(model, [(encoding, self.encoder_rate), (model, 1.0)], step, weight_decay=self.weight_decay)


@dataclass(frozen=True, kw_only=True, repr=False)
class JointRecipe(Recipe):
    """The second stage: PA-GCR and GaitSet together, under Eq. 11. Started from a PA-GCRNet, it is fine-tuning."""

    label = "PA-GCRNet"
    network: Callable[..., PAGCRNet] = field(default_factory=lambda: partial(PAGCRNet, channels=64, strip_features=256))
    loss: Loss = field(default_factory=lambda: losses.UnifiedLoss())
    schedule: Schedule = Schedule(250_000, 1e-4, slow_steps=100_000)
    frame_step: int = 1
    reconstructor_rate: float = 0.1  # times the schedule's; at 0 PA-GCR is frozen, and the two are trained separately
    keep_gaitset: bool = False  # when fine-tuning, go on with the whole of the start; the paper trains GaitSet anew

    def build(self, start: Any) -> PAGCRNet:
        if start is None:
            raise GlimpseError("the second stage starts from a trained PA-GCR or PA-GCRNet")
        reconstructor = getattr(start, "reconstructor", start)
        model = self.network(**reconstructor.settings, frame_step=self.frame_step)
        model.reconstructor = deepcopy(reconstructor)
        if not self.keep_gaitset:
            return model
        if type(start) is not type(model) or start.settings != model.settings:
            raise GlimpseError(f"keep_gaitset needs a start of this recipe's network, and widths: {model.settings}")
        whole: PAGCRNet = deepcopy(start)
        return whole

    def task(self, model: PAGCRNet, dataset: Dataset, rehearsed: Dataset | None) -> Task:
        device = device_of(model)
        draw = self.batches(dataset, rehearsed)
        is_frozen = self.reconstructor_rate == 0
        if is_frozen:
            model.reconstructor.requires_grad_(False)

        def network(batch: Batch, frames: slice) -> list[Tensor]:
            model.reconstructor.train(not is_frozen)
            codes, cycles = _reconstruct(model.reconstructor, batch, frames)
            return [codes, cycles, model.gaitset(cycles)]

        def step(rng: np.random.Generator) -> Terms:
            frames = _some_frames(rng, self.frame_step)
            batch = draw(rng, cycle=frames)
            codes, cycles, features = self.outputs(lambda some: network(some, frames), batch, device)
            truth = as_input(batch.cycles, device)
            subjects = torch.from_numpy(batch.subjects)
            return self.loss(codes, cycles, truth, features, subjects) | spread(features)

        parts = [(model.reconstructor, self.reconstructor_rate), (model, 1.0)]
        return Task(model, parts, step, heaviest=model.gaitset, weight_decay=self.weight_decay)


def _some_frames(rng: np.random.Generator, step: int) -> slice:
    if not 1 <= step <= CYCLE_FRAMES:
        raise GlimpseError(f"frame_step is {step}, and must be from 1 to {CYCLE_FRAMES}")
    return slice(int(rng.integers(step)), None, step)


def _reconstruct(model: PAGCR, batch: Batch, frames: slice) -> tuple[Tensor, Tensor]:
    device = device_of(model)
    outputs: tuple[Tensor, Tensor] = model(_images(batch, device), frames, _phases(batch, device))
    return outputs


def _images(batch: Batch, device: torch.device) -> Tensor:
    return as_input(batch.silhouettes[:, 0], device)


def _phases(batch: Batch, device: torch.device) -> Tensor:
    return sent(torch.from_numpy(batch.phases[:, 0]), device)
