"""One code path, four sizes."""

from dataclasses import dataclass, field

from glimpse.errors import GlimpseError
from glimpse.face.datasets.synthetic import Heads
from glimpse.gait import profiles as gait


@dataclass(frozen=True)
class Profile:
    name: str
    gait: gait.GaitProfile
    brief: bool  # trained too briefly to judge the paper by
    heads: Heads = field(default_factory=Heads)


PROFILES = (
    Profile("smoke", gait.SMOKE, brief=True, heads=Heads(subjects=5, sequences=2)),
    Profile("quick", gait.QUICK, brief=True),
    Profile("standard", gait.STANDARD, brief=False),
    Profile("paper", gait.PAPER, brief=False),
)


def get_profile(name: str) -> Profile:
    for profile in PROFILES:
        if profile.name == name:
            return profile
    raise GlimpseError(f"no profile {name!r}; choose from {', '.join(profile.name for profile in PROFILES)}")
