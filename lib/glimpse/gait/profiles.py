"""How many synthetic people each profile makes, and its recipes. docs/method.md gives the reasons."""

from dataclasses import dataclass, replace

from glimpse.gait.datasets.synthetic import Population, large, small, treadmill
from glimpse.gait.losses import UnifiedLoss
from glimpse.gait.low_frame_rate.itcnet import ITCNetRecipe
from glimpse.gait.published import is_large
from glimpse.gait.recipes import GaitSetRecipe, JointRecipe, PhaseRecipe, ReconstructionRecipe
from glimpse.schedule import Schedule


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
    equal_budget: bool = True  # whether Table 3's rows get equal arithmetic, or keep their own steps
    draws: int = 10  # of one frame from every test walk

    def plan(self, dataset: str) -> Plan:
        return self.large if is_large(dataset) else self.small


_PAPER_SMALL = Plan(
    PhaseRecipe(),
    ReconstructionRecipe(schedule=Schedule(20_000, 1e-5)),
    JointRecipe(schedule=Schedule(50_000, 1e-4), channels=32),
    GaitSetRecipe(schedule=Schedule(50_000, 1e-4), channels=32),
)
_PAPER_LARGE = Plan(PhaseRecipe(), ReconstructionRecipe(), JointRecipe(), GaitSetRecipe())
PAPER = GaitProfile(
    (large(5153, 5154), small(24, 100), treadmill(85, 100)),
    large=_PAPER_LARGE,
    small=_PAPER_SMALL,
    fine_tune=_PAPER_SMALL.joint,
    ablation=_PAPER_LARGE,
    itcnet=(ITCNetRecipe(), ITCNetRecipe()),
    equal_budget=False,
)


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


def fast_itcnet(width: int, link: int, chain: int) -> tuple[ITCNetRecipe, ITCNetRecipe]:
    recipe = ITCNetRecipe(schedule=_one_cycle(link, 1e-2), subjects=8, samples=2, width=width)
    return recipe, replace(recipe, schedule=_one_cycle(chain, 1e-2))


def fast_profile(
    populations: tuple[Population, ...],
    large: Plan,
    small: Plan,
    itcnet: tuple[ITCNetRecipe, ITCNetRecipe],
    ablation: Plan | None = None,
    draws: int = 10,
) -> GaitProfile:
    """Fine-tuning keeps GaitSet, and rehearses people of the pre-training so that a few subjects do not undo it."""
    schedule = _one_cycle(2 * small.joint.schedule.steps, 1e-3)
    fine_tune = replace(small.joint, schedule=schedule, keep_gaitset=True, subjects=8, rehearsed_subjects=8)
    return GaitProfile(populations, large, small, fine_tune, ablation or large, itcnet, draws=draws)


def _one_cycle(steps: int, rate: float) -> Schedule:
    return Schedule(steps, rate, one_cycle=True, validate_every=max(steps // 10, 1))


SMOKE = fast_profile(
    (large(train=24, test=12), small(train=6, test=6), treadmill(train=4, test=4)),
    large=fast_plan(width=8, phase=30, reconstruction=20, joint=10, gaitset=5),
    small=fast_plan(width=8, phase=10, reconstruction=5, joint=5, gaitset=5),
    itcnet=fast_itcnet(width=8, link=2, chain=5),
    draws=2,
)
QUICK = fast_profile(
    (large(train=1500, test=200), small(train=24, test=50), treadmill(train=24, test=50)),
    large=fast_plan(width=16, phase=1000, reconstruction=600, joint=1600, gaitset=800),
    small=fast_plan(width=16, phase=250, reconstruction=200, joint=200, gaitset=200),
    itcnet=fast_itcnet(width=16, link=40, chain=400),
    ablation=fast_plan(width=16, phase=1000, reconstruction=250, joint=250, gaitset=200),
)
STANDARD = fast_profile(
    (large(train=5153, test=1000), small(train=24, test=100), treadmill(train=85, test=100)),
    large=fast_plan(width=32, phase=8000, reconstruction=8000, joint=10_000, gaitset=8000),
    small=fast_plan(width=32, phase=1000, reconstruction=1000, joint=1000, gaitset=1000),
    itcnet=fast_itcnet(width=32, link=200, chain=2000),
)
