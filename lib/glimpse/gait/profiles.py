"""One code path, four sizes: each profile's numbers, and the table of its trainings. docs/method.md has the reasons."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

from glimpse.files.places import PROFILE_NAMES
from glimpse.gait import losses, models
from glimpse.gait.datasets.dataset import Described
from glimpse.gait.datasets.synthetic import Population, crowd, large, small, treadmill
from glimpse.gait.recipes.embedding import EmbeddingRecipe, FineTuningRecipe
from glimpse.gait.recipes.itcnet import LINKS, ITCNetRecipe
from glimpse.gait.recipes.pagcrnet import JointRecipe, PhaseRecipe, ReconstructionRecipe
from glimpse.gait.training import Training
from glimpse.training.schedule import Schedule, one_cycle

# fmt: off
SIZES = {                                    # smoke  quick  standard    paper
    "large set, training people":                (24,  1500,     1500,    5153),
    "large set, test people":                    (12,   200,      400,    5154),
    "small set, training people":                ( 6,    24,       24,      24),
    "small set, test people":                    ( 6,    50,      100,     100),
    "treadmill, training people":                ( 4,    24,       24,      85),
    "treadmill, test people":                    ( 4,    50,      100,     100),
    "crowd, people":                             ( 0,     0,     6144,       0),  # none: pre-train on the large set
    "crowd, people rehearsed":                   ( 0,     0,     1024,       0),
    "draws of frames":                           ( 2,    10,       10,      10),

    "large set, width":                          ( 8,    16,       16,      64),
    "large set, phase steps":                    (30,  1000,     1000,  50_000),
    "large set, first-stage steps":              (20,   600,      600,  30_000),
    "large set, second-stage steps":             (10,  1600,     1600, 250_000),
    "large set, GaitSet steps":                  ( 5,   800,      800, 250_000),

    "small set, width":                          ( 8,    16,       16,      64),
    "small set, phase steps":                    (10,   250,      250,  50_000),
    "small set, first-stage steps":              ( 5,   200,      500,  20_000),
    "small set, second-stage steps":             ( 5,   200,      250,  50_000),
    "small set, GaitSet steps":                  ( 5,   200,      250,  50_000),

    "crowd, width":                              ( 0,     0,       24,       0),
    "crowd, phase steps":                        ( 0,     0,     1000,       0),
    "crowd, first-stage steps":                  ( 0,     0,     5000,       0),
    "crowd, second-stage steps":                 ( 0,     0,     1200,       0),
    "fine-tuning steps, real set":               (10,   400,      600,  50_000),
    "fine-tuning steps, synthetic set":          (10,   400,       90,  50_000),

    # But for the paper's, these steps give every row of Table 3 the same arithmetic. A test counts it.
    "Table 3, width":                            ( 8,    16,       16,      64),
    "Table 3, phase steps":                      (30,  1000,     1000,  50_000),
    "Table 3, first-stage steps":                (20,   250,      400,  30_000),
    "Table 3, second-stage steps":               (10,   250,      400, 250_000),
    "Table 3, GaitSet steps":                    ( 9,   230,      369, 250_000),
    "Table 3, one-frame GaitSet steps":          (57,  1019,     1630, 250_000),
    "Table 3, separate steps":                   (14,   349,      558, 250_000),
    "Table 3, direct steps":                     (43,   751,     1201, 250_000),

    "ITCNet, width":                             ( 8,    16,       16,     128),
    "ITCNet, steps of a link":                   ( 2,    40,       40,    5000),
    "ITCNet, steps of the chain":                ( 5,   400,      400,    5000),

    "StripNet, channels":                        ( 8,    16,       32,      32),
    "StripNet, subjects":                        (32,    32,       48,      32),
    "StripNet, steps":                           (10,   800,     5000,    6000),
    "StripNet, fine-tuning steps, real set":     ( 5,   200,      800,    1000),
    "StripNet, fine-tuning steps, synthetic set":( 5,   200,      120,    1000),
}
# fmt: on

# The notebooks run these on every dataset, these on the small ones, and all other trainings on the large ones.
FOR_EVERY_SET = ("phase", "reconstruction", "joint", "gaitset")
FOR_SMALL_SETS = ("itcnet", "cross-dataset", "fine-tune", "stripnet-cross-dataset", "stripnet-fine-tune")


def sizes(profile: str) -> dict[str, int]:
    return {name: row[PROFILE_NAMES.index(profile)] for name, row in SIZES.items()}


def draws(profile: str) -> int:
    """How many times a test draws its frames."""
    return sizes(profile)["draws of frames"]


def populations(profile: str) -> list[Population]:
    size = sizes(profile)
    return [
        large(size["large set, training people"], size["large set, test people"]),
        small(size["small set, training people"], size["small set, test people"]),
        treadmill(size["treadmill, training people"], size["treadmill, test people"]),
    ]


def table(profile: str, data: Described, pretraining: Described | None = None) -> dict[str, Training]:
    """Every training on one dataset, by name. Other datasets' models come from `pretraining`, or from the large set."""
    size = sizes(profile)
    kind = "synthetic set" if data.is_synthetic else "real set"
    plan = _plan(profile, "large set" if data.is_large else "small set")
    carried = _plan(profile, "crowd" if size["crowd, people"] else "large set")
    fine_tune = _fine_tuning(profile, carried.joint, size[f"fine-tuning steps, {kind}"])
    stripnet = EmbeddingRecipe(
        network=partial(models.StripNet, channels=size["StripNet, channels"], strip_features=32),
        schedule=one_cycle(size["StripNet, steps"], 6e-3),
        subjects=size["StripNet, subjects"],
        weight_decay=0.05,
    )
    strip_fine_tune = FineTuningRecipe(schedule=one_cycle(size[f"StripNet, fine-tuning steps, {kind}"], 1.5e-3))
    pretraining = pretraining or populations(profile)[0]
    source = _or_crowd(pretraining, size["crowd, people"])
    rehearsed = _or_crowd(pretraining, size["crowd, people rehearsed"])

    return {
        "phase": Training(plan.phase, data),
        "reconstruction": plan.first_stage(data),
        "joint": plan.on(data),
        "gaitset": Training(plan.gaitset, data),
        "itcnet": _itcnet(profile, data),
        "pa-gcrnet": carried.on(_or_crowd(data, size["crowd, people"])),
        "cross-dataset": carried.on(source),
        "fine-tune": Training(fine_tune, data, carried.on(source), rehearsed),
        "stripnet": Training(stripnet, _or_crowd(data, size["crowd, people"])),
        "stripnet-cross-dataset": Training(stripnet, source),
        "stripnet-fine-tune": Training(strip_fine_tune, data, Training(stripnet, source), rehearsed),
        **ablations(profile, data),
    }


def ablations(profile: str, data: Described) -> dict[str, Training]:
    """Table 3's rows, and notebook 05's other models."""
    size = sizes(profile)
    width = size["Table 3, width"]
    plan = _plan(profile, "Table 3")
    joint, first = plan.joint, plan.first
    loss = cast(losses.UnifiedLoss, joint.loss)

    def lasting(row: str) -> Schedule:
        return replace(joint.schedule, steps=size[f"Table 3, {row} steps"])

    def varied(**recipes: Any) -> Training:
        return plan._replace(**recipes).on(data)

    like_joint = replace(
        plan.gaitset, frames=1, loss=losses.triplet_loss, subjects=joint.subjects, samples=joint.samples
    )
    direct = partial(models.DirectNet, channels=width, strip_features=256 if profile == "paper" else 2 * width)
    return {
        "gaitset-30": Training(replace(plan.gaitset, frames=30), data),
        "gaitset-1": Training(replace(like_joint, schedule=lasting("one-frame GaitSet")), data),
        "separate": varied(joint=replace(joint, reconstructor_rate=0, schedule=lasting("separate"))),
        "no-phase": varied(first=replace(first, phase="none")),
        "proposed": varied(),
        "true-phase": varied(first=replace(first, phase="true")),
        "direct": Training(replace(like_joint, network=direct, schedule=lasting("direct")), data),
        "second-seed": varied(first=replace(first, seed=1), joint=replace(joint, seed=1)),
        "weak-triplets": varied(joint=replace(joint, loss=replace(loss, w_trip=0.01))),
        "strong-triplets": varied(joint=replace(joint, loss=replace(loss, w_trip=100.0))),
    }


def all_trainings(profile: str, datasets: Iterable[Described]) -> Iterator[tuple[Described, str, Training]]:
    """What the notebooks train on each of these datasets."""
    for data in datasets:
        for name, training in table(profile, data).items():
            if name in FOR_EVERY_SET or (name in FOR_SMALL_SETS) != data.is_large:
                yield data, name, training


class _Plan(NamedTuple):
    """The recipes of PA-GCRNet from nothing, and of the GaitSet that it is set against."""

    phase: PhaseRecipe
    first: ReconstructionRecipe
    joint: JointRecipe
    gaitset: EmbeddingRecipe

    def first_stage(self, data: Described) -> Training:
        estimator = Training(self.phase, data) if self.first.phase == "estimated" else None
        return Training(self.first, data, estimator)

    def on(self, data: Described) -> Training:
        return Training(self.joint, data, self.first_stage(data))


def _plan(profile: str, use: str) -> _Plan:
    size = {name.removeprefix(f"{use}, "): value for name, value in sizes(profile).items()}
    width = size["width"]
    strips: dict[str, Any] = {"channels": width // 2, "strip_features": 2 * width}
    if profile == "paper":
        strips = {"channels": 32 if use == "small set" else 64, "strip_features": 256}
    plan = _Plan(
        PhaseRecipe(network=partial(models.PhaseEstimator, width=width if profile == "paper" else width // 2)),
        ReconstructionRecipe(network=partial(models.PAGCR, width=width)),
        JointRecipe(network=partial(models.PAGCRNet, **strips)),
        EmbeddingRecipe(network=partial(models.GaitSet, **strips), loss=losses.strip_triplet_loss, subjects=8),
    )
    if profile == "paper":
        return _as_in_the_paper(plan, size, is_large=use != "small set")
    return _contrastive(_faster(plan, size)) if use == "crowd" else _faster(plan, size)


def _as_in_the_paper(plan: _Plan, size: dict[str, int], is_large: bool) -> _Plan:
    second_stage = Schedule(size["second-stage steps"], 1e-4, slow_steps=100_000 if is_large else 0)
    first_rate = 1e-4 if is_large else 1e-5
    reconstructor_rate = 0.1 * (first_rate / second_stage.rate)  # a tenth of its own first rate, and not of GaitSet's
    return _Plan(
        replace(plan.phase, schedule=replace(plan.phase.schedule, steps=size["phase steps"])),
        replace(plan.first, schedule=Schedule(size["first-stage steps"], first_rate)),
        replace(plan.joint, schedule=second_stage, reconstructor_rate=reconstructor_rate),
        replace(plan.gaitset, schedule=replace(second_stage, steps=size["GaitSet steps"]), samples=16, frames=30),
    )


def _faster(plan: _Plan, size: dict[str, int]) -> _Plan:
    """Ours, for narrow models on a processor."""
    batch: dict[str, Any] = {"subjects": 32, "samples": 2}
    first = replace(plan.first, frame_step=5, encoder_rate=0.05)
    loss = losses.UnifiedLoss(w_sim=5e-8, w_recon=1e-4)
    joint = replace(plan.joint, loss=loss, frame_step=12, reconstructor_rate=0.5)
    return _Plan(
        replace(plan.phase, schedule=one_cycle(size["phase steps"], 4e-3), **batch),
        replace(first, schedule=one_cycle(size["first-stage steps"], 1e-2), **batch),
        replace(joint, schedule=one_cycle(size["second-stage steps"], 3e-3), **batch),
        replace(plan.gaitset, schedule=one_cycle(size.get("GaitSet steps", 1), 4e-3), frames=8),
    )


def _contrastive(plan: _Plan) -> _Plan:
    """The paper's network, with contrastive losses for Eqs. 6 and 10, so that both stages tell people apart."""
    loss = losses.UnifiedLoss(1, 2e-3, similarity=losses.contrastive_loss, triplet=losses.strip_contrastive_loss)
    schedule = replace(plan.first.schedule, rate=6e-3)
    return plan._replace(
        first=replace(plan.first, loss=loss, schedule=schedule, frame_step=12, encoder_rate=0.5),
        joint=replace(plan.joint, loss=replace(loss, w_sim=0.5, w_recon=1e-3), reconstructor_rate=0.3),
    )


def _fine_tuning(profile: str, pretraining: JointRecipe, steps: int) -> JointRecipe:
    """The paper trains a new GaitSet. We keep it, and rehearse the pre-training so that a few people do not undo it."""
    if profile == "paper":
        return replace(_plan(profile, "small set").joint, schedule=Schedule(steps, 1e-4))
    people = 16 if profile == "standard" else 8
    schedule = one_cycle(steps, 1e-3)
    return replace(pretraining, schedule=schedule, subjects=people, rehearsed_subjects=people, keep_gaitset=True)


def _itcnet(profile: str, data: Described) -> Training:
    size = sizes(profile)

    def recipe(steps: int) -> ITCNetRecipe:
        network = partial(models.ITCNet, width=size["ITCNet, width"])
        if profile == "paper":
            return ITCNetRecipe(network=network, schedule=Schedule(steps, 1e-3))
        return ITCNetRecipe(network=network, schedule=one_cycle(steps, 1e-2), subjects=8, samples=2)

    link = recipe(size["ITCNet, steps of a link"])
    links = tuple(Training(replace(link, given=given, wanted=wanted), data) for given, wanted in LINKS)
    return Training(recipe(size["ITCNet, steps of the chain"]), data, links)


def _or_crowd(data: Described, people: int) -> Described:
    """The crowd, if the profile has one, takes the place of the large synthetic set."""
    return crowd(people) if people and data.is_synthetic and data.is_large else data
