"""The paper's Tables 1 to 3, and our own tables, made from results.csv."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from glimpse.gait.protocols import SETTINGS, Setting
from glimpse.gait.report import published
from glimpse.metrics import Scores
from glimpse.report.results import Row, data_description, read_results, read_runs
from glimpse.report.tables import cell, escape, markdown

TITLES = {
    "gait_table1": "Table 1: a large population",
    "gait_table2": "Table 2: small training sets",
    "gait_table3": "Table 3: ablations",
    "gait_triplet_weight": "The weight of the triplet loss",
    "gait_body_or_walk": "Body shape or way of walking",
    "gait_frames": "Recognition by the number of frames",
    "gait_phase_probe": "Phase error of a linear probe, Eq. 4",
    "gait_phase": "Phase error, Eq. 4",
    "gait_reconstruction": "Reconstruction error, Eq. 12",
}
LEGEND = (
    "In percent, with 95% intervals over subjects and draws of frames. *Frames* is how many the method sees of each "
    "walk. *Any* draws from the whole walk, as the paper does; *central* draws from its middle second."
)
PIVOT_LEGEND = "Frames from the whole walk, with 95% intervals. Rank-1 and EER are in percent."

Printed = Mapping[str, tuple[float | None, float | None]]


def score_rows(
    dataset: str, method: str, scores: Mapping[Setting, Scores], pretraining: str = "", frames: int = 1, table: str = ""
) -> Iterator[Row]:
    """Rows for the table in which the paper has this dataset, unless another is named."""
    table = table or published.table_of(dataset)
    printed = _printed(published.scores(dataset, table), method, frames)
    for setting, score in scores.items():
        for metric, value, paper in zip(("rank1", "eer"), (score.rank1, score.eer), printed, strict=True):
            yield Row(table, dataset, method, metric, value, setting, pretraining, frames, paper)


def _printed(scores: Printed, method: str, frames: int) -> tuple[float | None, float | None]:
    return scores.get(method, (None, None)) if frames == published.FRAMES.get(method, 1) else (None, None)


def recognition_table(folder: Path, table: str, profile: str) -> str:
    """A section for each of the paper's datasets in this table, for its stand-in, and for any other that has rows."""
    rows, runs = read_results(folder).query("table == @table"), read_runs(folder)
    expected = [name for pair in published.STANDS_IN_FOR.items() for name in pair if published.scores(name, table)]
    sections = [f"### {TITLES[table]} (profile `{profile}`)", LEGEND]
    if profile != "paper":
        sections.append("The networks are narrower than the paper's, and trained by a shorter recipe.")
        if table == "gait_table3":
            sections[-1] += " Every row gets the same arithmetic, which may be less than Table 1's model had."
    for dataset in dict.fromkeys([*expected, *rows.dataset]):
        mine, original = rows[rows.dataset == dataset], published.original(dataset)
        heading = f"**{escape(dataset)}**: {data_description(runs, mine) or 'not run'}."
        if mine.empty:
            heading += " It was not in the data folder." if dataset == original else ""
        elif original in published.SPLITS:
            heading += " The paper's figures are for {}, with {:,} and {:,}.".format(
                original, *published.SPLITS[original]
            )
        if (mine.pretraining.str.startswith("synthetic")).any():
            heading += " The paper pre-trains on OU-MVLP; these rows do not."
        sections += [heading, _section(mine, published.scores(dataset, table), table).rstrip()]
    return "\n\n".join(sections) + "\n"


def _section(rows: pd.DataFrame, printed: Printed, table: str) -> str:
    lines = []
    for method in dict.fromkeys([*printed, *rows.method]):
        for (pretraining, frames), mine in rows[rows.method == method].groupby(["pretraining", "frames"], sort=False):
            measured = [cell(mine, metric, setting) for setting in SETTINGS for metric in ("rank1", "eer")]
            lines.append([method, pretraining, frames, *measured, *_printed(printed, method, frames)])
        if method not in set(rows.method):
            notebook = "05" if table == "gait_table3" else "07" if method in published.FRAMES else "04"
            why = "no data" if rows.empty else f"see notebook {notebook}"
            lines.append([method, "", published.FRAMES.get(method, 1), f"not run: {why}", "", "", "", *printed[method]])
    header = ["Method", "Pre-training", "Frames", "Rank-1, any", "EER, any", "Rank-1, central", "EER, central"]
    return markdown([*header, "Paper's rank-1", "Paper's EER"], ([it or "" for it in line] for line in lines))


def pivot_table(folder: Path, table: str, profile: str, across: str) -> str:
    """Any-frame results, with a column for each value of `across`, which is a column of results.csv."""
    rows = read_results(folder).query("table == @table")
    down = [name for name in ("dataset", "method", "metric") if name != across]
    columns, lines = list(rows[across].unique()), []
    for labels, mine in rows.groupby(down, sort=False):
        found = [mine[mine[across] == column] for column in columns]
        lines.append([*labels, *map(_estimate, found)])
    body = markdown([*map(str.capitalize, down), *map(str, columns)], lines)
    return f"### {TITLES[table]} (profile `{profile}`)\n\n{PIVOT_LEGEND}\n\n{body}"


def _estimate(rows: pd.DataFrame) -> str:
    if rows.empty:
        return ""
    return cell(rows, rows.metric.iloc[0], "any-frame", ".4f" if rows.metric.iloc[0] == "mse" else ".1f")


def error_table(folder: Path, table: str, profile: str) -> str:
    """A table of one measure of error, with a column for each setting."""
    rows = read_results(folder).query("table == @table")
    settings, lines = list(rows.setting.unique()), []
    for labels, mine in rows.groupby(["dataset", "method", "pretraining"], sort=False):
        measured = [cell(mine, mine.metric.iloc[0], setting, ".4f") for setting in settings]
        lines.append([*labels, *measured, mine.paper.max() if mine.paper.notna().any() else ""])
    header = ["Dataset", "Method", "Pre-training", *settings, "Paper (ou-mvlp)"]
    columns = len(header) - bool(rows.paper.isna().all())
    body = markdown(header[:columns], (line[:columns] for line in lines))
    return f"### {TITLES[table]} (profile `{profile}`)\n\nOn test subjects, with 95% intervals.\n\n{body}"
