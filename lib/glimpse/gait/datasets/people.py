"""A dataset of one's own: a folder for each person."""

import os
from pathlib import Path

from glimpse.errors import GlimpseError
from glimpse.files.clips import files_at
from glimpse.files.places import SEGMENTERS
from glimpse.files.recordings import people_in, strays_in
from glimpse.files.video import is_video, stated_length_and_rate
from glimpse.gait.datasets.dataset import Role
from glimpse.gait.datasets.layouts import LAYOUTS
from glimpse.gait.datasets.source import Recording, Source
from glimpse.gait.silhouettes.reading import Segmentation


def read_people(
    folder: str | os.PathLike[str], train_share: float = 0.5, fps: float = 25, segmenter: str = SEGMENTERS[0]
) -> Source:
    """Each video, pickle or folder of masks in a person's folder is a walk; masks lying loose in it are one more.

    The first `train_share` of the people, by name, train. Of each other person the first walk is the gallery entry and
    the rest are probes. `fps` is the rate of masks; a video states its own.
    """
    Segmentation(segmenter)  # which checks the name
    root = Path(folder).expanduser().resolve()
    people = people_in(root)
    skipped = [(str(root / name), "no masks or videos in it") for name, walks in people.items() if not walks]
    skipped += [(str(path), "it is in no one's folder") for path in strays_in(root)]
    people = {name: walks for name, walks in people.items() if walks}
    if not 0 <= train_share <= 1:
        raise GlimpseError(f"train_share is {train_share}, and must be from 0 to 1")
    recordings = []
    for place, (name, walks) in enumerate(people.items()):
        for number, walk in enumerate(walks):
            role: Role = "train" if place < round(train_share * len(people)) else "probe" if number else "gallery"
            label = walk.relative_to(root / name).as_posix()
            rate = stated_length_and_rate(walk)[1] if is_video(walk) else fps
            recordings.append(Recording(name, label, role, rate, files_at(walk), segmenter))
    # In results.csv a name is all that tells datasets apart.
    is_taken = root.name.startswith(("synthetic", "chokepoint", *(layout.name for layout in LAYOUTS)))
    return Source(f"own-{root.name}" if is_taken else root.name, recordings, skipped)
