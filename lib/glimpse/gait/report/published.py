"""What the paper prints."""

from collections.abc import Mapping

Figures = tuple[float | None, float | None]  # rank-1 and EER
PHASE_MSE = 0.02  # on OU-MVLP (Section 4.5)

# Rank-1 and EER, in percent: Table 1, then the two halves of Table 2.
SCORES = {
    "ou-mvlp": {"DM": (4.4, 41.3), "GaitSet": (14.0, 19.6), "PA-GCRNet": (80.3, 1.3)},
    "casia-b": {
        "DM": (14.1, 39.7),
        "GaitSet": (33.3, 17.7),
        "PA-GCRNet (scratch)": (39.4, 14.7),
        "PA-GCRNet (cross-dataset)": (74.7, 9.9),
        "PA-GCRNet (fine-tune)": (74.7, 8.1),
        "ITCNet": (50.0, 22.8),
    },
    "outd-d": {
        "DM": (17.0, 39.0),
        "GaitSet": (42.0, 13.0),
        "PA-GCRNet (scratch)": (73.0, 6.4),
        "PA-GCRNet (cross-dataset)": (75.0, 4.1),
        "PA-GCRNet (fine-tune)": (91.0, 3.5),
        "NoTSR": (51.0, 15.0),
        "Morph": (52.0, 14.0),
        "TSR": (44.0, 16.5),
        "Unified TSR": (87.0, 3.5),
    },
}
# Table 3, on OU-MVLP, has rank-1 alone.
ABLATIONS = {
    "GaitSet (trained on 30 frames)": 14.0,
    "GaitSet (trained on 1 frame)": 34.4,
    "PA-GCR + GaitSet": 50.5,
    "GCRNet": 77.4,
    "PA-GCRNet": 80.3,
    "PA-GCRNet (GT phase)": 80.6,
    "GaitSet (GT cycle)": 97.7,
}
# How many frames of each walk a method is given, where that is not one.
FRAMES = {"ITCNet": 14, "NoTSR": 6, "Morph": 6, "TSR": 6, "Unified TSR": 6, "GaitSet (GT cycle)": 25}
SPLITS = {"ou-mvlp": (5153, 5154), "casia-b": (24, 100), "outd-d": (85, 100)}  # training and test subjects


def scores(dataset: str, table: str) -> Mapping[str, Figures]:
    """Each method's figures, if the paper has this dataset in this table."""
    if (dataset, table) == ("ou-mvlp", "gait_table3"):
        return {method: (rank1, None) for method, rank1 in ABLATIONS.items()}
    its_table = "gait_table1" if dataset == "ou-mvlp" else "gait_table2"
    return SCORES.get(dataset, {}) if table == its_table else {}


def figures(dataset: str, table: str, method: str, frames: int) -> Figures:
    """One method's, if the paper gave it so many frames."""
    is_as_in_the_paper = frames == FRAMES.get(method, 1)
    return scores(dataset, table).get(method, (None, None)) if is_as_in_the_paper else (None, None)
