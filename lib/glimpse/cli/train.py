"""`glimpse train`: one training by name, and whatever it starts from, into the cache. It needs no Jupyter."""

from collections.abc import Callable

from glimpse.errors import GlimpseError
from glimpse.files.places import Place, data_folder
from glimpse.gait.ablations import ablations
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.experiment import find_datasets, pretraining_name, train
from glimpse.gait.lineage import Trained
from glimpse.gait.trainings import ablated, both_stages, chained_itcnet, fine_tuned, first_stage, pretrained
from glimpse.runtime.distributed import is_leader, joined
from glimpse.workspace import Workspace

FINE_TUNINGS = ("fine-tune", "stripnet-fine-tune")
FOR_SMALL_SETS = (*FINE_TUNINGS, "itcnet")


def train_by_name(
    recipe: str, dataset: str | None, profile: str, data: Place, runs: Place, device: str | None, retrain: bool
) -> None:
    name = dataset or ("synthetic-small" if recipe in FOR_SMALL_SETS else "synthetic-large")
    folder = data_folder(data)
    real = data or (folder.is_dir() and not name.startswith("synthetic"))
    lab = Workspace(profile, folder if real else None, runs=runs, device=device, retrain=retrain)
    sources = find_datasets(lab)
    if name not in sources:
        raise GlimpseError(f"no dataset {name!r}; choose from {', '.join(sources)}, or name its folder with --data")
    people, plan = prepare(sources[name], lab.stages), lab.profile.gait.plan(name)
    source = prepare(sources[pretraining_name(sources, people)], lab.stages) if recipe in FINE_TUNINGS else people
    trainings: dict[str, Callable[[], Trained]] = {
        "phase": lambda: train(lab, plan.phase, people),
        "reconstruction": lambda: first_stage(lab, plan, people),
        "joint": lambda: both_stages(lab, plan, people),
        "fine-tune": lambda: fine_tuned(lab, people, source),
        "gaitset": lambda: train(lab, plan.gaitset, people),
        "itcnet": lambda: chained_itcnet(lab, people),
        "pa-gcrnet": lambda: pretrained(lab, people),
        "stripnet": lambda: pretrained(lab, people, lab.profile.gait.strips),
        "stripnet-fine-tune": lambda: fine_tuned(lab, people, source, lab.profile.gait.strip_fine_tune),
    }
    with joined(lab.device):  # only now: one process prepares the data, and the others may wait long for it
        if recipe in trainings:
            trained = trainings[recipe]()
        else:
            trained = ablated(lab, ablations(lab.profile.gait, people)[recipe], people)
        if is_leader():
            print(trained.path)
