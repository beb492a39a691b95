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
DEFAULT_FAR = 1.0  # percent
SEGMENTERS = ("learned", "graph-cut")  # the first is the default
SHARED = "GLIMPSE_SHARED_RUNS"  # the environment variable that names someone else's runs/

Place = str | os.PathLike[str] | None


def home() -> Path:
    """The checkout, or the working directory if there is none or it is someone else's."""
    return CHECKOUT if CHECKOUT and os.access(CHECKOUT, os.W_OK) else Path.cwd()


@dataclass(frozen=True)
class Places:
    data: Path | None
    out: Path
    runs: Path
    shared: Path | None  # another runs/, whose cache is only read

    @classmethod
    def resolve(cls, profile: str, data: Place = None, out: Place = None, runs: Place = None) -> "Places":
        """Absolute paths, checked before any work is done."""
        if profile not in PROFILE_NAMES:
            raise GlimpseError(f"no profile {profile!r}; choose from {', '.join(PROFILE_NAMES)}")
        if data and not absolute(data).exists():
            raise GlimpseError(f"{data}: no such folder")
        own, shared = cache_folders(runs)
        # A folder that was there before may hold the user's other files, which git must go on seeing.
        for folder in [own / "stages", own / profile] if runs and own.exists() else [own]:
            make_private_folder(folder)
        return cls(absolute(data) if data else None, absolute(out or own / profile / "figures"), own, shared)


def cache_folders(runs: Place) -> tuple[Path, Path | None]:
    """One's own runs/, and a shared one if there is any. A folder that cannot be written is taken to be shared."""
    asked = absolute(runs or (CHECKOUT or Path.cwd()) / "runs")
    if any(folder.exists() and not os.access(folder, os.W_OK) for folder in (asked, asked / "stages")):
        return home() / "runs", asked
    shared = os.environ.get(SHARED)
    if shared and not (absolute(shared) / "stages").is_dir():
        raise GlimpseError(f"{shared}: {SHARED} names it, but it holds no stages/")
    return asked if runs else home() / "runs", absolute(shared) if shared else None


def data_folder(data: Place) -> Place:
    """Where the commands look for real datasets: in the folder that is named, or else in data/ if there is one."""
    default = home() / "data"
    return data or (default if default.is_dir() else None)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GlimpseError(f"{folder}: cannot be made a folder ({error.strerror})") from None


def make_private_folder(folder: Path) -> None:
    """A folder that tells git to ignore it, since it may come to hold pictures of real people."""
    make_folder(folder)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")


def absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().resolve()
