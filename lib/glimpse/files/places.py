"""Where data is read from and where outputs go."""

import os
from dataclasses import dataclass
from pathlib import Path

from glimpse.errors import GlimpseError

PACKAGE = Path(__file__).resolve().parents[1]
CHECKOUT = None if (PACKAGE / "notebooks").is_dir() else PACKAGE.parents[1]  # a wheel has the notebooks inside
NOTEBOOKS = (CHECKOUT or PACKAGE) / "notebooks"
PROFILE_NAMES = ("smoke", "quick", "standard", "paper")
DEFAULT_PROFILE = "standard"
DEFAULT_FAR = 0.1  # percent
RECIPE_NAMES = (
    "phase",
    "reconstruction",
    "joint",
    "fine-tune",
    "gaitset",
    "itcnet",
    "pa-gcrnet",
    "stripnet",
    "stripnet-fine-tune",
)
ABLATION_NAMES = (
    *("gaitset-30", "gaitset-1", "separate", "no-phase", "proposed", "true-phase"),
    *("direct", "second-seed", "weak-triplets", "strong-triplets"),
)

Place = str | os.PathLike[str] | None


def home() -> Path:
    """The checkout, or the working directory if Glimpse is installed apart from one."""
    return CHECKOUT or Path.cwd()


@dataclass(frozen=True)
class Places:
    data: Path | None
    out: Path
    runs: Path

    @property
    def stages(self) -> Path:
        return self.runs / "stages"

    @classmethod
    def resolve(cls, profile: str, data: Place = None, out: Place = None, runs: Place = None) -> "Places":
        """Absolute paths, checked before any work is done."""
        places = cls(
            _absolute(data) if data else None,
            _absolute(out or home() / "figures" / profile),
            _absolute(runs or home() / "runs"),
        )
        if places.data and not places.data.exists():
            raise GlimpseError(f"{data}: no such folder")
        make_folder(places.runs)
        return places


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GlimpseError(f"{folder}: cannot be made a folder ({error.strerror})") from None


def data_folder(data: Place) -> Path:
    """Where the commands look for real datasets."""
    return Path(data).expanduser() if data else home() / "data"


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().resolve()
