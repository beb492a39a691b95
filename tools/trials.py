"""The trials that tools/develop.py can run. To add one, add a line to `TRIALS`."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from glimpse.gait import FineTuningRecipe, profiles
from glimpse.gait.datasets.dataset import Described, PreparedWalk
from glimpse.gait.datasets.synthetic import ANYWHERE, Crowd, silhouettes_at
from glimpse.gait.models import StripNet
from glimpse.gait.models.direct import Residual
from glimpse.gait.training import Training
from glimpse.synthetic.body import body_model
from glimpse.synthetic.walkers import STRIDE, Person, Walk
from glimpse.training import Schedule, one_cycle

STANDARD = profiles.table("standard", Described("a real dataset"))["stripnet-fine-tune"]
WHITENING = FineTuningRecipe(schedule=Schedule(1, 0), step_back=1, rehearsed_subjects=0)  # and no other change
LEGS, KNEE, ARMS = slice(0, 3), 1, slice(3, 5)  # among a gait's curves


@dataclass(frozen=True)
class Trial:
    pretraining: Training = STANDARD.start
    tuning: FineTuningRecipe = WHITENING
    rehearsed: Described = STANDARD.rehearsed


@dataclass(frozen=True)
class AlteredCrowd(Crowd):
    """The crowd, with changes to try. Its cycles are not drawn, since StripNet needs none."""

    either_side: bool = False  # half of the walks show the other side of the body
    ends: float = 1.0  # below 1, more frames come from the ends of a walk
    knee: float = 0.0  # degrees, added to everyone's
    arm_swing: float = 1.0  # times everyone's
    leg_variation: float = 1.0  # times how much a person's legs differ from walk to walk
    arm_variation: float = 1.0

    def film(self, index: int) -> list[Walk]:
        usual = self.person(self.generator(index)).gait.limbs
        walks = []
        for number, walk in enumerate(super().film(index)):
            limbs = walk.person.gait.limbs.copy()
            for curves, factor in ((LEGS, self.leg_variation), (ARMS, self.arm_variation)):
                limbs[:, curves] += (factor - 1) * (limbs - usual)[:, curves]
            limbs[:, KNEE, 0] += self.knee
            limbs[:, ARMS, 1:] *= self.arm_swing
            gait = replace(walk.person.gait, limbs=limbs[::-1] if self.either_side and number % 2 else limbs)
            walks.append(replace(walk, person=Person(walk.person.body, gait)))
        return walks

    def prepared(self, index: int) -> list[PreparedWalk]:
        rng = self.generator(index, 2)
        frames = []
        for walk in self.film(index):
            places = rng.uniform(-1, 1, self.glimpses)
            metres = np.sign(places) * abs(places) ** self.ends * rng.uniform(0.3, 0.55) * walk.room.distance
            frames.append(silhouettes_at(walk, (self.scene.frames - 1) / 2 + metres / STRIDE * walk.period))
        seen = np.concatenate(frames)
        return [PreparedWalk(f"{index + 1:05}", "1", "train", 25, seen, np.arange(len(seen)), period=walk.period)]


class DeeperNet(StripNet):
    """Ten convolutions, in place of six."""

    def __init__(self, channels: int, strip_features: int) -> None:
        super().__init__(channels, strip_features)
        for _ in range(2):
            self.blocks.insert(-2, Residual(2 * channels, 2 * channels))


@dataclass(frozen=True)
class Booted(AlteredCrowd):
    """Everyone's shoes are a centimetre thicker all round."""

    def person(self, rng: np.random.Generator) -> Person:
        person = super().person(rng)
        outwards = body_model().normals(person.body.vertices) * body_model().share("foot")[:, None]
        return Person(replace(person.body, vertices=person.body.vertices + 0.01 * outwards), person.gait)


def brief(
    network: type[StripNet] = StripNet, steps: int = 1500, seed: int = 0, crowd: type = AlteredCrowd, **changes: Any
) -> Trial:
    """Half of StripNet's width, for a fifth of its samples, on a crowd with these changes; and then only whitened."""
    narrow = partial(network, channels=16, strip_features=32)
    recipe = replace(STANDARD.start.recipe, network=narrow, schedule=one_cycle(steps, 6e-3), subjects=32, seed=seed)
    people = crowd("synthetic-crowd", ANYWHERE, 2048, 0, walks=4, roommates=16)
    return Trial(Training(recipe, replace(people, **changes)))


TRIALS = {
    # The shipped StripNet, fine-tuned in five ways.
    "no-tuning": Trial(tuning=replace(WHITENING, whiten=False)),
    "whitening": Trial(),
    "real-batches": Trial(tuning=replace(STANDARD.recipe, rehearsed_subjects=0, step_back=0, whiten=False)),
    "mixed-batches": Trial(tuning=replace(STANDARD.recipe, step_back=0, whiten=False)),
    "fine-tuning": Trial(tuning=STANDARD.recipe),
    # The simulator.
    "brief": brief(),
    "second-seed": brief(seed=1),
    "either-side": brief(either_side=True),
    "more-ends": brief(ends=0.5),
    "straighter-knees": brief(knee=-4),
    "quieter-arms": brief(arm_swing=0.7),
    "varied-legs": brief(leg_variation=1.6),
    "varied-arms": brief(arm_variation=1.6),
    "thicker-shoes": brief(crowd=Booted),
    "worse-masks": brief(scene=replace(ANYWHERE, severity=2.0)),
    "cleaner-masks": brief(scene=replace(ANYWHERE, severity=0.5)),
    "more-sizes": brief(scene=replace(ANYWHERE, stature=(50, 250))),
    "more-people": brief(train=6144, glimpses=2),
    # The network.
    "deeper": brief(DeeperNet),
    "longer": brief(steps=6000),
}
