"""Trainings that start from other trainings. The notebooks and `glimpse train` ask for the same stages."""

from dataclasses import replace

from glimpse.gait.ablations import Variant
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.experiment import Trained, train
from glimpse.gait.low_frame_rate.itcnet import STEPS
from glimpse.gait.profiles import Plan
from glimpse.workspace import Workspace


def first_stage(lab: Workspace, plan: Plan, dataset: Dataset) -> Trained:
    estimator = [train(lab, plan.phase, dataset).model] if plan.reconstruction.phase == "estimated" else []
    return train(lab, plan.reconstruction, dataset, *estimator)


def both_stages(lab: Workspace, plan: Plan, dataset: Dataset) -> Trained:
    """PA-GCRNet from nothing."""
    return train(lab, plan.joint, dataset, first_stage(lab, plan, dataset).model)


def fine_tuned(lab: Workspace, dataset: Dataset, source: Dataset) -> Trained:
    """PA-GCRNet, trained on `source` and then on `dataset`."""
    pretrained = both_stages(lab, lab.profile.gait.plan(source.name), source).model
    return train(lab, lab.profile.gait.fine_tune, dataset, pretrained, source)


def ablated(lab: Workspace, variant: Variant, dataset: Dataset) -> Trained:
    return both_stages(lab, variant, dataset) if isinstance(variant, Plan) else train(lab, variant, dataset)


def chained_itcnet(lab: Workspace, dataset: Dataset) -> Trained:
    link, chain = lab.profile.gait.itcnet
    links = [train(lab, replace(link, given=given, wanted=wanted), dataset).model for given, wanted in STEPS]
    return train(lab, chain, dataset, links)
