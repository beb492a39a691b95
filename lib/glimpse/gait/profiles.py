"""How many synthetic people each profile makes, and its recipes. docs/method.md gives the reasons."""

from dataclasses import dataclass, replace

from glimpse.gait.adaptation import AdaptationRecipe
from glimpse.gait.contrastive import TEMPERATURE, contrastive_loss, strip_contrastive_loss
from glimpse.gait.datasets.synthetic import Population, crowd, large, small, treadmill
from glimpse.gait.losses import UnifiedLoss
from glimpse.gait.low_frame_rate.itcnet import ITCNetRecipe
from glimpse.gait.recipes import GaitSetRecipe, JointRecipe, PhaseRecipe, ReconstructionRecipe, StripRecipe
from glimpse.gait.report.published import is_large
from glimpse.training.schedule import Schedule


@dataclass(frozen=True)
class Plan:
    """Everything that is trained from nothing on one dataset."""

    phase: PhaseRecipe
    reconstruction: ReconstructionRecipe
    joint: JointRecipe
    gaitset: GaitSetRecipe


@dataclass(frozen=True)
class GaitProfile:
    populations: tuple[Population, ...]
    large: Plan  # for OU-MVLP and its stand-in
    small: Plan  # for the others
    fine_tune: JointRecipe
    ablation: Plan  # Table 3's proposed model, which its other rows vary
    itcnet: tuple[ITCNetRecipe, ITCNetRecipe]  # each link, and then their chain
    pretraining: Plan  # of the PA-GCRNet that goes to other datasets
    strips: StripRecipe  # StripNet's pre-training
    strip_fine_tune: AdaptationRecipe
    crowd: Population | None = None  # whom both are pre-trained on, if not the large set's people
    rehearsed_people: int = 1024  # of the crowd, while fine-tuning
    equal_budget: bool = True  # whether Table 3's rows get equal arithmetic, or keep their own steps
    draws: int = 10  # of one frame from every test walk

    def plan(self, dataset: str) -> Plan:
        return self.large if is_large(dataset) else self.small


def fast_plan(width: int, phase: int, reconstruction: int, joint: int, gaitset: int) -> Plan:
    """Our recipe for narrow models on a processor. The last four arguments are each training's steps."""
    channels, strip_features = width // 2, 2 * width
    return Plan(
        PhaseRecipe(schedule=_one_cycle(phase, 4e-3), subjects=32, samples=2, width=width // 2),
        ReconstructionRecipe(
            schedule=_one_cycle(reconstruction, 1e-2),
            encoder_rate=0.05,
            subjects=32,
            samples=2,
            width=width,
            frame_step=5,
        ),
        JointRecipe(
            schedule=_one_cycle(joint, 3e-3),
            subjects=32,
            samples=2,
            reconstructor_rate=0.5,
            channels=channels,
            strip_features=strip_features,
            frame_step=12,
            loss=UnifiedLoss(w_sim=5e-8, w_recon=1e-4),
        ),
        GaitSetRecipe(
            schedule=_one_cycle(gaitset, 4e-3),
            subjects=8,
            samples=2,
            channels=channels,
            strip_features=strip_features,
            frames=8,
        ),
    )


def contrastive_plan(width: int, phase: int, reconstruction: int, joint: int, subjects: int) -> Plan:
    """The paper's network, with contrastive losses for Eqs. 6 and 10, so that both stages tell people apart."""
    plan = fast_plan(width, phase, reconstruction, joint, gaitset=1)
    loss = UnifiedLoss(1, 2e-3, margin=TEMPERATURE, similarity=contrastive_loss, triplet=strip_contrastive_loss)
    first = replace(plan.reconstruction, schedule=_one_cycle(reconstruction, 6e-3), encoder_rate=0.5, frame_step=12)
    return replace(
        plan,
        reconstruction=replace(first, subjects=subjects, loss=loss),
        joint=replace(
            plan.joint, subjects=subjects, reconstructor_rate=0.3, loss=replace(loss, w_sim=0.5, w_recon=1e-3)
        ),
    )


def fast_itcnet(width: int, link: int, chain: int) -> tuple[ITCNetRecipe, ITCNetRecipe]:
    recipe = ITCNetRecipe(schedule=_one_cycle(link, 1e-2), subjects=8, samples=2, width=width)
    return recipe, replace(recipe, schedule=_one_cycle(chain, 1e-2))


def fast_strips(channels: int, steps: int, fine_tune: int, subjects: int = 32) -> tuple[StripRecipe, AdaptationRecipe]:
    return (
        StripRecipe(schedule=_one_cycle(steps, 6e-3), subjects=subjects, channels=channels),
        AdaptationRecipe(schedule=_one_cycle(fine_tune, 1.5e-3), subjects=24, rehearsed_subjects=16, channels=channels),
    )


def fast_profile(
    populations: tuple[Population, ...],
    large: Plan,
    small: Plan,
    itcnet: tuple[ITCNetRecipe, ITCNetRecipe],
    strips: tuple[StripRecipe, AdaptationRecipe],
    ablation: Plan | None = None,
    draws: int = 10,
) -> GaitProfile:
    """Fine-tuning keeps GaitSet, and rehearses people of the pre-training so that a few subjects do not undo it."""
    schedule = _one_cycle(2 * small.joint.schedule.steps, 1e-3)
    fine_tune = replace(small.joint, schedule=schedule, keep_gaitset=True, subjects=8, rehearsed_subjects=8)
    return GaitProfile(populations, large, small, fine_tune, ablation or large, itcnet, large, *strips, draws=draws)


def _one_cycle(steps: int, rate: float) -> Schedule:
    return Schedule(steps, rate, one_cycle=True, validate_every=max(steps // 10, 1))


_PAPER_SMALL = Plan(
    PhaseRecipe(),
    ReconstructionRecipe(schedule=Schedule(20_000, 1e-5)),
    JointRecipe(schedule=Schedule(50_000, 1e-4), channels=32),
    GaitSetRecipe(schedule=Schedule(50_000, 1e-4), channels=32),
)
_PAPER_LARGE = Plan(PhaseRecipe(), ReconstructionRecipe(), JointRecipe(), GaitSetRecipe())
_STRIPS = fast_strips(channels=32, steps=6000, fine_tune=1000)
PAPER = GaitProfile(
    (large(5153, 5154), small(24, 100), treadmill(85, 100)),
    large=_PAPER_LARGE,
    small=_PAPER_SMALL,
    fine_tune=_PAPER_SMALL.joint,
    ablation=_PAPER_LARGE,
    itcnet=(ITCNetRecipe(), ITCNetRecipe()),
    pretraining=_PAPER_LARGE,
    strips=_STRIPS[0],
    strip_fine_tune=_STRIPS[1],
    equal_budget=False,
)
SMOKE = fast_profile(
    (large(train=24, test=12), small(train=6, test=6), treadmill(train=4, test=4)),
    large=fast_plan(width=8, phase=30, reconstruction=20, joint=10, gaitset=5),
    small=fast_plan(width=8, phase=10, reconstruction=5, joint=5, gaitset=5),
    itcnet=fast_itcnet(width=8, link=2, chain=5),
    strips=fast_strips(channels=8, steps=10, fine_tune=5),
    draws=2,
)
QUICK = fast_profile(
    (large(train=1500, test=200), small(train=24, test=50), treadmill(train=24, test=50)),
    large=fast_plan(width=16, phase=1000, reconstruction=600, joint=1600, gaitset=800),
    small=fast_plan(width=16, phase=250, reconstruction=200, joint=200, gaitset=200),
    itcnet=fast_itcnet(width=16, link=40, chain=400),
    strips=fast_strips(channels=16, steps=800, fine_tune=200),
    ablation=fast_plan(width=16, phase=1000, reconstruction=250, joint=250, gaitset=200),
)
_CARRIED = contrastive_plan(width=24, phase=1000, reconstruction=5000, joint=1200, subjects=32)
STANDARD = replace(
    fast_profile(
        (large(train=1500, test=400), small(train=24, test=100), treadmill(train=24, test=100)),
        large=fast_plan(width=16, phase=1000, reconstruction=600, joint=1600, gaitset=800),
        small=fast_plan(width=16, phase=250, reconstruction=500, joint=250, gaitset=250),
        itcnet=fast_itcnet(width=16, link=40, chain=400),
        strips=fast_strips(channels=32, steps=5000, fine_tune=800, subjects=48),
        ablation=fast_plan(width=16, phase=1000, reconstruction=400, joint=400, gaitset=200),
    ),
    crowd=crowd(6144),
    pretraining=_CARRIED,
    fine_tune=replace(
        _CARRIED.joint, schedule=_one_cycle(600, 1e-3), keep_gaitset=True, subjects=16, rehearsed_subjects=16
    ),
)
