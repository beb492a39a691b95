"""From a real dataset's files to silhouettes, and from those to synchronised cycles with phase labels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from glimpse.arrays import Pixels
from glimpse.cache.stages import Stages
from glimpse.errors import GlimpseError
from glimpse.gait.datasets.dataset import Dataset, Described, PreparedWalk, open_dataset, write_dataset
from glimpse.gait.datasets.source import Recording, Source
from glimpse.gait.datasets.synthetic import TREADMILL, Population, silhouettes_at, write_population
from glimpse.gait.silhouettes.cycles import COMMON_FRAMES, central_cycle, shift_differences
from glimpse.gait.silhouettes.reading import Segmentation, read_walk
from glimpse.runtime.progress import parallel

STANDARD_CANDIDATES = 24  # training walks
REFERENCE_PEOPLE = 12


def prepare(source: Described, stages: Stages) -> Dataset:
    """A population or a source, ready to train on and to score; from the cache, if it is there."""
    if isinstance(source, Population):
        return open_dataset(stages.get(source.name, write_population, source), source)
    assert isinstance(source, Source)
    bare = open_dataset(stages.get(f"{source.name} silhouettes", _write_silhouettes, source), source)
    return open_dataset(stages.get(f"{source.name} cycles", _write_cycles, bare), source)


def reference_cycle() -> Pixels:
    """The mean cycle of some synthetic walkers, starting as the near heel strikes: (100, 64, 64)."""
    walks = [Population("reference", TREADMILL, 0, 0, walks=1).film(index)[0] for index in range(REFERENCE_PEOPLE)]
    cycles = [silhouettes_at(walk, walk.cycle_times(COMMON_FRAMES), exact=True) for walk in walks]
    mean: Pixels = np.mean(cycles, axis=0).round().astype(np.uint8)
    return mean


def standard_cycle(dataset: Dataset) -> Pixels:
    """The standard subject's cycle: the training walk most like the reference, started where the reference starts.

    So phase 0 means the same in every dataset, which a model that moves between datasets needs.
    """
    reference = reference_cycle()
    candidates = []
    train = dataset.walks.index[dataset.walks.role == "train"]
    for index in train[:: max(len(train) // STANDARD_CANDIDATES, 1)]:
        walk = dataset.prepared(index)
        try:
            candidates.append(central_cycle(walk.frames, walk.times, walk.fps).synchronised(reference).frames)
        except GlimpseError:
            continue  # it is reported when its own turn comes
    return min(candidates, key=lambda cycle: shift_differences(cycle, reference)[0], default=reference)


def labelled(bare: Dataset, standard: Pixels) -> Iterator[PreparedWalk]:
    """Each walk with its period, its phases and its cycle, synchronised with the standard."""
    walks = (bare.prepared(index) for index in bare.walks.index)
    return parallel(partial(_label, standard), walks, f"{bare.name}: cycles", len(bare.walks))


def _write_silhouettes(folder: Path, source: Source) -> None:
    walks = parallel(_read, source.recordings, f"{source.name}: silhouettes", len(source.recordings))
    write_dataset(folder, walks, source.skipped)


def _read(recording: Recording) -> PreparedWalk:
    walk = read_walk(recording.files, Segmentation(recording.segmenter, whole_cycles=True))
    labels = recording.subject, recording.walk, recording.role, recording.fps
    return PreparedWalk(*labels, walk.frames, walk.times, walk.skipped)


def _write_cycles(folder: Path, bare: Dataset) -> None:
    write_dataset(folder, labelled(bare, standard_cycle(bare)), list(bare.skipped.itertuples(index=False, name=None)))


def _label(standard: Pixels, walk: PreparedWalk) -> PreparedWalk:
    try:
        cycle = central_cycle(walk.frames, walk.times, walk.fps).synchronised(standard)
    except GlimpseError as error:
        return replace(walk, skipped=[(f"the cycle of {walk.subject}/{walk.walk}", str(error))])
    return replace(walk, period=cycle.period, phases=cycle.phases(walk.times), cycle=cycle.ground_truth)
