"""What an experiment needs: a profile, a device, the data and the cache. None of it needs Jupyter."""

import sys

from glimpse.cache.stages import Stages
from glimpse.files.places import DEFAULT_PROFILE, Place, Places
from glimpse.profiles import get_profile
from glimpse.report.results import Provenance
from glimpse.runtime.devices import choose_device
from glimpse.runtime.distributed import own_device


class Workspace:
    """Without `data`, only synthetic people are used. `out` and `runs` default to figures/<profile>/ and runs/.

    With `retrain`, shipped weights never stand in for a training.
    """

    def __init__(
        self,
        profile: str = DEFAULT_PROFILE,
        data: Place = None,
        out: Place = None,
        runs: Place = None,
        device: str | None = None,
        retrain: bool = False,
    ) -> None:
        self.profile, self.retrain = get_profile(profile), retrain
        self.device = own_device(choose_device(device))
        self.places = Places.resolve(profile, data, out, runs)
        self.stages = Stages(self.places.stages)
        self.provenance = Provenance(self.stages.seconds)

    def say(self, text: str) -> None:
        print(text, file=sys.stderr)
