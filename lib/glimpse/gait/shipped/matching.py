"""Whether shipped weights stand in for a training: its recipe must be the recorded one, and behave as recorded."""

from typing import Any

import pandas as pd

from glimpse.cache.fingerprint import fingerprint
from glimpse.files.places import DEFAULT_PROFILE
from glimpse.files.weights import load_tensors
from glimpse.gait import shipped
from glimpse.gait.datasets.dataset import Dataset, Described
from glimpse.gait.datasets.synthetic import Population
from glimpse.gait.models.inference import device_of
from glimpse.gait.recipes.settings import LIBRARY, as_data
from glimpse.gait.saving import load_model
from glimpse.gait.shipped.behaviour import behaviour, changes
from glimpse.gait.training import Trained, Training
from glimpse.runtime.distributed import agreed, alone
from glimpse.workspace import Workspace

MOST_NAMED = 6  # settings; a recipe that differs in more is another one altogether


def standing_in(lab: Workspace, training: Training) -> Trained | None:
    """The shipped result of this training, if there is one. If there nearly is, the lab is told what differs."""
    plain = _plain(training)
    if not isinstance(plain.data, Population) or plain.rehearsed:  # nothing real or fine-tuned is shipped
        return None
    settings = as_data(plain)
    unlike = {name: differences(settings, record["recipe"]) for name, record in shipped.index().items()}
    name = min(unlike, key=lambda name: len(unlike[name]))
    causes = unlike[name]
    if not causes:
        with alone():
            causes = changes(behaviour(plain, lab.stages), shipped.index()[name]["behaviour"])
        causes = agreed(causes)
    elif len(causes) > MOST_NAMED or lab.profile != DEFAULT_PROFILE:
        return None
    if causes:
        lab.say(f"{training.label}: not using the shipped weights {name!r}: {'; '.join(causes)}")
        return None
    lab.say(f"{training.label}: using the shipped weights {name!r}, made by this recipe")
    lab.provenance.seeds[f"shipped/{name}"] = training.recipe.seed
    path = shipped.weights_file(name)
    history = pd.DataFrame(load_tensors(path)[1]["history"]).set_index("step")
    return Trained(load_model(path, lab.device), history, path, training)


def differences(settings: dict[str, object], recorded: dict[str, object]) -> list[str]:
    """Which of our functions a recipe names is left to its behaviour to tell, so that they can be renamed."""
    found: dict[str, str] = {}
    for name in sorted(settings | recorded):
        now = settings.get(name, "absent")
        then = recorded.get(name, "as it was shipped")
        are_ours = str(now).startswith(LIBRARY) and str(then).startswith(LIBRARY)
        is_part_of_another = any(name.startswith(f"{whole}.") for whole in found)
        if now != then and not are_ours and not is_part_of_another:
            found[name] = f"{name.replace('recipe.', '')} is {now}, not {then}"
    return list(found.values())


def _plain(value: Any) -> Any:
    """The same in terms of recipes and populations, with a few words in the place of whatever is neither."""
    match value:
        case Training():
            return Training(value.recipe, _plain(value.data), _plain(value.start), _plain(value.rehearsed))
        case Trained() if _is_as_shipped(value):
            return _plain(value.training)
        case Dataset(origin=Population()):
            return value.origin
        case tuple() | list():
            return tuple(map(_plain, value))
        case Population() | None:
            return value
    return "another dataset" if isinstance(value, Described) else "a model of your own, or an edited one"


def _is_as_shipped(trained: Trained) -> bool:
    """Someone may have edited the model in place: its weights, or its layers."""
    is_shipped = trained.path.parent == shipped.FOLDER
    return is_shipped and fingerprint(trained.model) == fingerprint(load_model(trained.path, device_of(trained.model)))
