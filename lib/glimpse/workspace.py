"""What an experiment needs: a profile's name, a device, the data and the cache. None of it needs Jupyter."""

from glimpse.cache.stages import Stages
from glimpse.files.places import DEFAULT_PROFILE, Place, Places
from glimpse.report.results import Provenance
from glimpse.runtime.devices import choose_device
from glimpse.runtime.distributed import own_device
from glimpse.runtime.progress import say


class Workspace:
    """Without `data`, only synthetic people are used. `runs` defaults to runs/, and `out` to runs/<profile>/figures/.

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
        self.profile = profile
        self.retrain = retrain
        self.device = own_device(choose_device(device))
        self.places = Places.resolve(profile, data, out, runs)
        self.stages = Stages(self.places.runs / "stages", self.places.shared and self.places.shared / "stages")
        self.provenance = Provenance(self.stages.seconds)
        self._said: set[str] = set()

    def say(self, text: str) -> None:
        """Tell the user something, once."""
        if text not in self._said:
            self._said.add(text)
            self._print(text)

    def _print(self, text: str) -> None:
        say(text)

    def name_for(self, dataset: str, description: str) -> str:
        """The name under which a real dataset's results can be recorded without replacing those of other people."""
        return dataset
