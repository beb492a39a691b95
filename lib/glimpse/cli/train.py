"""`glimpse train`: one training by name, and whatever it starts from, into the cache. It needs no Jupyter."""

from glimpse.errors import GlimpseError
from glimpse.files.places import Place, absolute, data_folder
from glimpse.gait import profiles
from glimpse.gait.datasets.dataset import Described
from glimpse.gait.datasets.people import read_people
from glimpse.gait.experiment import evaluate, find_datasets, train
from glimpse.gait.models import Recogniser
from glimpse.gait.protocols import SETTINGS
from glimpse.gait.training import Trained
from glimpse.runtime.distributed import is_leader, joined
from glimpse.workspace import Workspace


def train_by_name(
    recipe: str,
    dataset: str | None,
    profile: str,
    data: Place,
    runs: Place,
    device: str | None,
    retrain: bool,
    score: bool,
) -> None:
    lab = Workspace(profile, data_folder(data), runs=runs, device=device, retrain=retrain)
    large, small, _ = populations = profiles.populations(profile)
    name = dataset or (small if recipe in profiles.FOR_SMALL_SETS else large).name
    people = next((it for it in populations if it.name == name), None) or _real_dataset(lab, name)
    with joined(lab.device):
        trained = train(lab, recipe, people)
        leads = is_leader()
    if leads:
        print(trained.path, flush=True)
    if leads and score:
        _print_scores(lab, trained, people)


def _print_scores(lab: Workspace, trained: Trained, people: Described) -> None:
    if not isinstance(trained.model, Recogniser):
        raise GlimpseError(f"{trained.training.label}: does not recognise people, so it has no rank-1 to score")
    for setting in SETTINGS:
        scores = evaluate(lab, trained.model, people, setting)
        print(f"{people.name}, profile {lab.profile}, {setting}: rank-1 {scores.rank1:.1f}, EER {scores.eer:.1f}")


def _real_dataset(lab: Workspace, name: str) -> Described:
    """A published one, or else one's own: the data folder, or a folder in it or anywhere, that is so named."""
    known = find_datasets(lab)
    if name in known:
        return known[name]
    folders = [absolute(name)]
    if data := lab.places.data:
        folders = [data / name, *([data] if data.name == name else []), *folders]
    for folder in folders:
        if folder.is_dir():
            return read_people(folder)
    where = f"in {data}" if data else "here or in --data"
    raise GlimpseError(f"no dataset {name!r}; choose from {', '.join(known)}, or name a folder of people {where}")
