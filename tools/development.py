"""The development measure, and the real people on whom models and settings may be chosen.

They are CASIA-B's subjects 001 to 024, and CASIA-A. Nothing here reads a frame of CASIA-B's test subjects.
"""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd
import torch

from glimpse import gait
from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.files.search import find_files
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.layouts import find_sources
from glimpse.gait.datasets.source import Recording, Source
from glimpse.gait.models import Recogniser, l2_distances
from glimpse.workspace import Workspace

GALLERY = 100  # people, as in CASIA-B's test
BROKEN = "005"  # five of this subject's six walks have only a few frames
CASIA_A = re.compile(r"/(?P<subject>[a-z]+)/(?P<walk>00_[1-4])/[^/]+\.png$")


def casia_b(lab: Workspace) -> Dataset:
    """Everyone in it is a probe, until `halves` says otherwise."""
    for source in find_sources(lab.places.data, lab.stages):
        if source.name == "casia-b":
            allowed = [it for it in source.recordings if it.role == "train" and it.subject != BROKEN]
            dataset = gait.load(lab, Source("casia-b-development", allowed))
            return replace(dataset, walks=dataset.walks.assign(role="probe"))
    raise GlimpseError(f"{lab.places.data}: holds no CASIA-B")


def casia_a(lab: Workspace) -> Dataset:
    """Its four walks from the side."""
    files = find_files(lab.places.data, CASIA_A, lab.stages)
    walks = groupby(files, lambda file: CASIA_A.search(file.name).groups())
    recordings = [Recording(subject, walk, "probe", 25, list(frames)) for (subject, walk), frames in walks]
    if not recordings:
        raise GlimpseError(f"{lab.places.data}: holds no CASIA-A, whose frames are named as fyc/00_1/fyc-00_1-001.png")
    return gait.load(lab, Source("casia-a", recordings))


def both(lab: Workspace) -> dict[str, Dataset]:
    """By their columns in the tables. If either is missing, the tool stops with one line."""
    try:
        return {"CASIA-A": casia_a(lab), "CASIA-B": casia_b(lab)}
    except GlimpseError as error:
        raise SystemExit(str(error)) from None


def halves(dataset: Dataset, seed: int) -> list[Dataset]:
    """The dataset twice: with a random half of its subjects to train on and the rest as probes, and the other way."""
    subjects = np.random.default_rng(seed).permutation(sorted(set(dataset.walks.subject)))
    is_first = dataset.walks.subject.isin(subjects[::2])
    roles = (np.where(trains, "train", "probe") for trains in (is_first, ~is_first))
    return [replace(dataset, walks=dataset.walks.assign(role=role)) for role in roles]


def measured(model: Recogniser, dataset: Dataset) -> pd.DataFrame:
    """Every frame of the subjects who are not trained on: its subject, walk, row, place in the walk and `rank1`."""
    walks = dataset.walks[dataset.walks.role != "train"]
    frames = walks[["subject"]].assign(walk=walks.index).loc[walks.index.repeat(walks.length)]
    number = frames.groupby("walk").cumcount()
    frames["row"] = walks.start[frames.walk].to_numpy() + number.to_numpy()
    frames["place"] = (number.to_numpy() + 0.5) / walks.length[frames.walk].to_numpy()
    features = model.embed(dataset.frames[frames.row])
    frames["rank1"] = rank1_of_each(features, frames.subject.to_numpy(), frames.walk.to_numpy())
    return frames.reset_index(drop=True)


def rank1_of_each(features: Array, subjects: Array, walks: Array) -> Array:
    """Each frame's chance, in percent, of finding its owner first in a gallery of one frame each from 100 people.

    If a share p of all the strangers' frames is as near as the owner's, then 99 strangers all lose with a chance of
    (1 − p)⁹⁹. That is averaged over every frame of the owner's other walks, so no frame is drawn at random.
    """
    chances = np.empty(len(features))
    for walk in np.unique(walks):
        probes = walks == walk
        is_owner = subjects == subjects[probes][0]
        distances = torch.from_numpy(l2_distances(features[probes], features))
        imposter = distances[:, ~is_owner].sort().values
        genuine = distances[:, is_owner & ~probes]
        nearer = torch.searchsorted(imposter, genuine, right=True) / imposter.shape[1]
        chances[probes] = 100 * ((1 - nearer) ** (GALLERY - 1)).mean(dim=1).numpy()
    return chances
