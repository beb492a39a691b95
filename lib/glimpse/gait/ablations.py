"""What Table 3 trains, and notebook 05's additions to it. Each is a setting of the same parts."""

from dataclasses import replace
from typing import Any, TypeAlias

from glimpse.gait.budget import operations, within
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.losses import UnifiedLoss
from glimpse.gait.models.pagcr import PAGCR, PhaseEstimator
from glimpse.gait.profiles import GaitProfile, Plan
from glimpse.gait.recipes import DirectRecipe, GaitSetRecipe

Variant: TypeAlias = Plan | GaitSetRecipe  # PA-GCRNet's two stages, or one network alone
TRIPLET_FACTORS = {"weak-triplets": 0.01, "strong-triplets": 100.0}


def variants(plan: Plan) -> dict[str, Variant]:
    first, joint, loss = plan.reconstruction, plan.joint, plan.joint.loss
    assert isinstance(loss, UnifiedLoss)
    like_joint: dict[str, Any] = {"schedule": joint.schedule, "subjects": joint.subjects, "samples": joint.samples}
    return {
        "gaitset-30": replace(plan.gaitset, frames=30),
        "gaitset-1": replace(plan.gaitset, frames=1, loss=loss.triplet, **like_joint),
        "separate": replace(plan, joint=replace(joint, reconstructor_rate=0)),
        "no-phase": replace(plan, reconstruction=replace(first, phase="none")),
        "proposed": plan,
        "true-phase": replace(plan, reconstruction=replace(first, phase="true")),
        "direct": DirectRecipe(channels=first.width, strip_features=joint.strip_features, **like_joint),
        "second-seed": replace(plan, reconstruction=replace(first, seed=1), joint=replace(joint, seed=1)),
        **{
            name: replace(plan, joint=replace(joint, loss=replace(loss, w_trip=factor * loss.w_trip)))
            for name, factor in TRIPLET_FACTORS.items()
        },
    }


def ablations(profile: GaitProfile, dataset: Dataset) -> dict[str, Variant]:
    """The variants, each given the arithmetic of the proposed model's two stages, unless the paper's steps are kept.

    Those that differ from it only in their phase, seed or weights keep its steps, and come within a few percent.
    """
    plan, chosen = profile.ablation, variants(profile.ablation)
    if not profile.equal_budget:
        return chosen
    start = PAGCR(plan.reconstruction.width, plan.phase.width)
    second_stage = operations(plan.joint, dataset, start)
    budget = operations(plan.reconstruction, dataset, PhaseEstimator(plan.phase.width)) + second_stage
    for name, variant in chosen.items():
        if isinstance(variant, GaitSetRecipe):
            chosen[name] = within(budget, variant, dataset)
        elif variant.joint.reconstructor_rate == 0:
            chosen[name] = replace(variant, joint=within(second_stage, variant.joint, dataset, start))
    return chosen
