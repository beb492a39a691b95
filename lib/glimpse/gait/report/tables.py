"""The paper's Tables 1 to 3, and our own tables, made from results.csv. Each is shown, and saved under its name."""

import pandas as pd

from glimpse.gait import profiles
from glimpse.gait.protocols import TABLED_SETTINGS
from glimpse.gait.report import published
from glimpse.lab import Lab
from glimpse.report.tables import cell, escape, markdown

TITLES = {
    "gait_table1": "Table 1: a large population",
    "gait_table2": "Table 2: small training sets",
    "gait_table3": "Table 3: ablations",
    "gait_triplet_weight": "The weight of the triplet loss",
    "gait_body_or_walk": "Body shape or way of walking",
    "gait_settings": "Recognition by which frames are drawn",
    "gait_frames": "Recognition by the number of frames",
    "gait_phase_probe": "Phase error of a linear probe, Eq. 4",
    "gait_phase": "Phase error, Eq. 4",
    "gait_reconstruction": "Reconstruction error, Eq. 12",
}
LEGEND = (
    "In percent, with 95% intervals over subjects and draws of frames. *Frames* is how many the method sees of each "
    "walk. *Any* draws from the whole walk; *central* draws from its middle second."
)
PIVOT_LEGEND = "with 95% intervals. Rank-1 and EER are in percent."


def recognition_table(lab: Lab, table: str) -> None:
    """A section for each of the paper's datasets in this table, for its stand-in, and for any other that has rows."""
    rows = lab.results.rows(table)
    originals: dict[str, str] = {}  # of each dataset that is expected, the paper's name
    for population in profiles.populations(lab.profile):
        if published.scores(population.stands_for, table):
            originals |= dict.fromkeys([population.name, population.stands_for], population.stands_for)
    sections = [_title(lab, table), LEGEND]
    if lab.profile != "paper":
        sections.append("The networks are narrower than the paper's, and trained by a shorter recipe.")
        if table == "gait_table3":
            sections[-1] += " Every row gets the same arithmetic, which may be less than Table 1's model had."
    for dataset in dict.fromkeys([*originals, *rows.dataset]):
        original = originals.get(dataset, "")
        mine = rows[rows.dataset == dataset]
        # Rows that were measured on different people stand apart.
        for people, some in mine.groupby("people", sort=False) if len(mine) else [("not run", mine)]:
            sections += [_heading(dataset, people, original, some), _section(some, original, table).rstrip()]
    lab.table("\n\n".join(sections) + "\n", table)


def _title(lab: Lab, table: str) -> str:
    return f"### {escape(TITLES.get(table, table))} (profile `{lab.profile}`)"


def _heading(dataset: str, people: str, original: str, rows: pd.DataFrame) -> str:
    heading = f"**{escape(dataset)}**: {escape(people)}."
    if rows.empty and dataset == original:
        heading += " It was not in the data folder."
    if len(rows) and original:
        train, test = published.SPLITS[original]
        heading += f" The paper's figures are for {original}, with {train:,} and {test:,}."
    if not set(rows.pretraining) <= {"", "ou-mvlp"}:
        heading += " The paper pre-trains on OU-MVLP; these rows do not."
    return heading


def _section(rows: pd.DataFrame, original: str, table: str) -> str:
    printed = published.scores(original, table)
    lines = []
    for method in dict.fromkeys([*printed, *rows.method]):
        for (pretraining, frames), mine in rows[rows.method == method].groupby(["pretraining", "frames"], sort=False):
            measured = [cell(mine, metric, setting) for setting in TABLED_SETTINGS for metric in ("rank1", "eer")]
            lines.append([method, pretraining, frames, *measured, *published.figures(original, table, method, frames)])
        if method not in set(rows.method):
            notebook = "05" if table == "gait_table3" else "07" if method in published.FRAMES else "04"
            why = "no data" if rows.empty else f"see notebook {notebook}"
            lines.append([method, "", published.FRAMES.get(method, 1), f"not run: {why}", "", "", "", *printed[method]])
    header = ["Method", "Pre-training", "Frames", "Rank-1, any", "EER, any", "Rank-1, central", "EER, central"]
    return markdown([*header, "Paper's rank-1", "Paper's EER"], ([it or "" for it in line] for line in lines))


def pivot_table(lab: Lab, table: str, across: str, quiet: bool = False) -> None:
    """Results with a column for each value of `across`, which is a column of results.csv."""
    rows = lab.results.rows(table)
    down = [name for name in ("dataset", "method", "metric") if name != across]
    columns = list(rows[across].unique())
    lines = []
    for labels, mine in rows.groupby(down, sort=False):
        lines.append([*labels, *(_estimate(mine[mine[across] == column]) for column in columns)])
    body = markdown([*map(str.capitalize, down), *map(str, columns)], lines)
    frames = "Frames as each column says" if across == "setting" else "Frames from the whole walk"
    lab.table(f"{_title(lab, table)}\n\n{frames}, {PIVOT_LEGEND}\n\n{body}", table, quiet)


def _estimate(rows: pd.DataFrame) -> str:
    if rows.empty:
        return ""
    metric = rows.metric.iloc[0]
    return cell(rows, metric, rows.setting.iloc[0], ".4f" if metric == "mse" else ".1f")


def error_table(lab: Lab, table: str) -> None:
    """A table of one measure of error, with a column for each setting."""
    rows = lab.results.rows(table)
    settings = list(rows.setting.unique())
    has_paper = rows.paper.notna().any()
    lines = []
    for labels, mine in rows.groupby(["dataset", "method", "pretraining"], sort=False):
        lines.append([*labels, *(cell(mine, mine.metric.iloc[0], setting, ".4f") for setting in settings)])
        if has_paper:
            lines[-1].append(mine.paper.max() if mine.paper.notna().any() else "")
    header = ["Dataset", "Method", "Pre-training", *settings]
    body = markdown([*header, "Paper (ou-mvlp)"] if has_paper else header, lines)
    lab.table(f"{_title(lab, table)}\n\nOn test subjects, with 95% intervals.\n\n{body}", table)
