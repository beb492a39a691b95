"""The face tables, made from results.csv. The paper prints no numbers to set beside them."""

from collections.abc import Iterator, Mapping

from glimpse.arrays import Array
from glimpse.face.datasets.tracks import SIZE
from glimpse.lab import Lab
from glimpse.metrics import Scores, estimate
from glimpse.report.results import Row
from glimpse.report.tables import cell, escape, markdown

MATCHERS = {"correlation": "correlation", "lbp": "LBP"}
TITLES = {
    "face_methods": "Each way of enlarging a face, from one reference frame of each walk, as in the paper",
    "face_windows": "Each way of enlarging a face, from many reference frames of each walk",
    "face_frames": "How many frames, among the subjects who have 20 in every sequence",
    "face_original_gallery": "Enlarged probes against a gallery of originals",
}
REMEDIES = {
    "Single-frame SR": "SR from one frame",
    "Multi-frame SR": "SR from five",
    "Fused scores": "five frames' scores fused",
}
LEGEND = "Rank-1 and EER in percent over every ordered pair of sequences, and PSNR in decibels, with 95% intervals."


def score_rows(table: str, dataset: str, method: str, frames: int, setting: str, scores: Scores) -> Iterator[Row]:
    yield Row(table, dataset, method, "rank1", scores.rank1, setting, frames=frames)
    yield Row(table, dataset, method, "eer", scores.eer, setting, frames=frames)


def answer(rank1: Mapping[tuple[int, str, str], Array], people: str) -> str:
    """Whether to super-resolve, in a few lines, from resampled rank-1 by scale, matcher and method."""
    lines = [f"**{escape(people)}**, in points of rank-1 over bilinear interpolation of one frame:\n"]
    for scale, matcher in dict.fromkeys(key[:2] for key in rank1):
        baseline = rank1[scale, matcher, "Bilinear"]
        gains = {name: estimate(rank1[scale, matcher, method] - baseline) for method, name in REMEDIES.items()}
        helpful = [name for name in list(gains)[:2] if gains[name].low > 0]
        best = max(gains, key=lambda name: gains[name].value)
        word = "No" if not helpful else "Yes" if best in helpful else "It helps, but fusing scores helps more"
        figures = "; ".join(f"{name} {gain:+.1f}" for name, gain in gains.items())
        lines.append(f"- {SIZE // scale} pixels wide, by {MATCHERS[matcher]}: **{word}.** {escape(figures)}.")
    return "\n".join(lines)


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
