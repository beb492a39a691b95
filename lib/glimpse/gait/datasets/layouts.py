"""The paper's three datasets and their protocols (Section 4.1). To add a dataset, add its layout here."""

import re
from pathlib import Path

from glimpse.cache.stages import Stages
from glimpse.files.search import Report, find_files
from glimpse.gait.datasets.source import FRAME, ID_LIST, Layout, Source
from glimpse.runtime.progress import say

OU_MVLP = Layout(
    "ou-mvlp",
    fps=25,
    subjects=10_307,
    walks=2,
    patterns=(
        rf"/Silhouette_090-(?P<walk>0[01])/(?P<subject>\d{{5}})/{FRAME}",
        rf"/(?P<subject>\d{{5}})/(?P<walk>0[01])/090/{FRAME}",  # as OpenGait arranges it
    ),
    is_gallery=lambda walk: walk == "01",
    trains=lambda subjects: [subject for subject in subjects if int(subject) % 2 and int(subject) <= 10305],
    id_list_above=4,
    is_large=True,
)
CASIA_B = Layout(
    "casia-b",
    fps=25,
    subjects=124,
    walks=6,
    patterns=(rf"/(?P<subject>\d{{3}})/(?P<walk>nm-0[1-6])/090/{FRAME}",),
    is_gallery=lambda walk: walk == "nm-01",
    trains=lambda subjects: [subject for subject in subjects if int(subject) <= 24],
)
OUTD_D = Layout(
    "outd-d",
    fps=60,
    subjects=185,
    walks=2,
    patterns=(rf"/(?P<subject>\d+)/(?P<walk>(gallery|probe)(?![^/]*km)[^/]*)/{FRAME}",),  # `_2km` is Treadmill A's
    is_gallery=lambda walk: walk.startswith("gallery"),
    trains=lambda subjects: subjects[: round(len(subjects) * 85 / 185)],
    id_list_above=1,
)
LAYOUTS = (OU_MVLP, CASIA_B, OUTD_D)


def find_sources(folder: Path, stages: Stages, report: Report = say) -> list[Source]:
    """Whichever of the datasets are in `folder`, packed or not, under any name."""
    patterns = [re.sub(r"\?P<\w+>", "", pattern) for layout in LAYOUTS for pattern in layout.patterns]
    files = find_files(folder, re.compile("|".join([*patterns, ID_LIST]), re.IGNORECASE), stages, report)
    return [source for layout in LAYOUTS if (source := layout.read(files))]
