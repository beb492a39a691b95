"""Trainings that start from other trainings. The notebooks, `glimpse train` and the shipped weights all use these."""

from dataclasses import replace

from glimpse.gait.ablations import Variant
from glimpse.gait.adaptation import AdaptationRecipe
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.synthetic import Population
from glimpse.gait.experiment import run
from glimpse.gait.lineage import Trained, Training
from glimpse.gait.low_frame_rate.itcnet import STEPS
from glimpse.gait.profiles import GaitProfile, Plan
from glimpse.gait.recipes import JointRecipe, StripRecipe
from glimpse.workspace import Workspace

Data = Dataset | Population
SYNTHETIC_SHARE = 0.15  # of fine-tuning's steps, for a set that is as synthetic as the pre-training was


def reconstruction(plan: Plan, data: Data) -> Training:
    estimator = (Training(plan.phase, data),) if plan.reconstruction.phase == "estimated" else ()
    return Training(plan.reconstruction, data, estimator)


def from_nothing(variant: Variant | StripRecipe, data: Data) -> Training:
    """PA-GCRNet's two stages, or one network alone."""
    if isinstance(variant, Plan):
        return Training(variant.joint, data, (reconstruction(variant, data),))
    return Training(variant, data)


def itcnet_chain(profile: GaitProfile, data: Data) -> Training:
    link, chain = profile.itcnet
    return Training(chain, data, ([Training(replace(link, given=n, wanted=more), data) for n, more in STEPS],))


def pretraining_data(profile: GaitProfile, source: Data) -> Data:
    """The profile's crowd, if it has one, takes the place of the large synthetic set."""
    return profile.crowd if profile.crowd and source.name == "synthetic-large" else source


def first_stage(lab: Workspace, plan: Plan, dataset: Dataset) -> Trained:
    return run(lab, reconstruction(plan, dataset))


def ablated(lab: Workspace, variant: Variant, dataset: Dataset) -> Trained:
    return run(lab, from_nothing(variant, dataset))


def both_stages(lab: Workspace, plan: Plan, dataset: Dataset) -> Trained:
    """PA-GCRNet, with nothing taken away."""
    return ablated(lab, plan, dataset)


def chained_itcnet(lab: Workspace, dataset: Dataset) -> Trained:
    return run(lab, itcnet_chain(lab.profile.gait, dataset))


def pretrained(lab: Workspace, source: Dataset, recipe: Plan | StripRecipe | None = None) -> Trained:
    """What goes to other datasets: PA-GCRNet, unless the recipe is StripNet's."""
    return run(lab, from_nothing(recipe or lab.profile.gait.pretraining, pretraining_data(lab.profile.gait, source)))


def fine_tuned(
    lab: Workspace, dataset: Dataset, source: Dataset, recipe: JointRecipe | AdaptationRecipe | None = None
) -> Trained:
    """A model that was pre-trained for `source`, trained further on `dataset`: PA-GCRNet, or the recipe's."""
    profile = lab.profile.gait
    recipe, data = recipe or profile.fine_tune, pretraining_data(profile, source)
    start = from_nothing(profile.strips if isinstance(recipe, AdaptationRecipe) else profile.pretraining, data)
    if isinstance(data, Population):
        data = replace(data, train=min(data.train, profile.rehearsed_people))
        if dataset.is_synthetic:
            recipe = replace(recipe, schedule=recipe.schedule.scaled(SYNTHETIC_SHARE))
    return run(lab, Training(recipe, dataset, (start, data)))
