"""From a method to its rows of results.csv."""

from collections.abc import Iterator, Mapping, Sequence

from torch import nn

from glimpse.gait.datasets.dataset import Dataset, Described
from glimpse.gait.evaluation import Method
from glimpse.gait.experiment import evaluate, load
from glimpse.gait.protocols import TABLED_SETTINGS, Setting, Shown, as_protocol, one_frame
from glimpse.gait.report import published
from glimpse.lab import Lab
from glimpse.metrics import Scores
from glimpse.report.results import Row


def record(
    lab: Lab,
    name: str,
    method: Method | nn.Module,
    dataset: Described,
    sees: Shown = one_frame,
    pretraining: str = "",
    table: str = "",
    settings: Sequence[Setting] = TABLED_SETTINGS,
) -> Scores:
    """Evaluate a method in each setting, and record it under a `name`. Returns the first setting's scores.

    The rows go into Table 1 if the dataset is large and into Table 2 if it is not, unless another `table` is named.
    """
    dataset = load(lab, dataset)
    scores = {setting: evaluate(lab, method, dataset, setting, sees) for setting in settings}
    frames = as_protocol(sees).frames or round(dataset.walks.length.mean())
    lab.provenance.note_data(dataset.name, dataset.describe(), dataset.frames)
    lab.results.record(score_rows(dataset, name, scores, pretraining, frames, table))
    return scores[settings[0]]


def score_rows(
    dataset: Dataset,
    method: str,
    scores: Mapping[Setting, Scores],
    pretraining: str = "",
    frames: int = 1,
    table: str = "",
) -> Iterator[Row]:
    table = table or ("gait_table1" if dataset.is_large else "gait_table2")
    rank1, eer = published.figures(dataset.stands_for, table, method, frames)
    for setting, score in scores.items():
        yield Row(table, dataset.name, method, "rank1", score.rank1, setting, pretraining, frames, rank1)
        yield Row(table, dataset.name, method, "eer", score.eer, setting, pretraining, frames, eer)
