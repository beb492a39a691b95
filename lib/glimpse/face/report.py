"""The face tables, made from results.csv. The paper prints no numbers to set beside them."""

from collections.abc import Iterator

from glimpse.lab import Lab
from glimpse.metrics import Scores
from glimpse.report.results import Row
from glimpse.report.tables import cell, escape, markdown

MATCHERS = {"correlation": "correlation", "lbp": "LBP"}
TITLES = {
    "face_methods": "Each way of enlarging a face",
    "face_frames": "How many frames, among the subjects who have 20 in every sequence",
    "face_original_gallery": "Enlarged probes against a gallery of originals",
}
LEGEND = "Rank-1 and EER in percent over every ordered pair of sequences, and PSNR in decibels, with 95% intervals."


def score_rows(table: str, dataset: str, method: str, frames: int, setting: str, scores: Scores) -> Iterator[Row]:
    yield Row(table, dataset, method, "rank1", scores.rank1, setting, frames=frames)
    yield Row(table, dataset, method, "eer", scores.eer, setting, frames=frames)


def face_table(lab: Lab, table: str) -> None:
    """A section for each dataset. A row's setting is its scale and, but for PSNR, its matcher: x4-lbp."""
    rows = lab.results.rows(table)
    sections = [f"### {TITLES[table]} (profile `{lab.profile}`)", LEGEND]
    header = ["Scale", "Method", "Frames", *(f"{m}, {name}" for name in MATCHERS.values() for m in ("Rank-1", "EER"))]
    rows["scale"] = [setting.partition("-")[0] for setting in rows.setting]
    for (dataset, people), mine in rows.groupby(["dataset", "people"], sort=False):
        with_psnr = bool((mine.metric == "psnr").any())
        lines = []
        for (scale, method, frames), some in mine.groupby(["scale", "method", "frames"], sort=False):
            scores = [cell(some, metric, f"{scale}-{matcher}") for matcher in MATCHERS for metric in ("rank1", "eer")]
            psnr = cell(some, "psnr", scale, ".2f") if (some.metric == "psnr").any() else ""
            lines.append([scale.replace("x", "×"), method, frames, *scores, *[psnr] * with_psnr])
        sections += [f"**{escape(dataset)}**: {people}.", markdown(header + ["PSNR"] * with_psnr, lines).rstrip()]
    if "chokepoint" not in set(rows.dataset):
        sections.append("**chokepoint**: not run. It was not in the data folder.")
    lab.table("\n\n".join(sections) + "\n", table)
