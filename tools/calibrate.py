"""Measure the thresholds of `glimpse identify`, into lib/glimpse/identify/thresholds.json.

    python tools/calibrate.py --gait DIR ... --face DIR ...

Each DIR is one camera's, with a folder for each of ten or more people: of videos or masks for gait, and of cropped
faces for faces. Galleries are drawn from each, and the people who are left out are the strangers.
With --check nothing is written, and the shipped thresholds are tried on the folders instead.
"""

import argparse
import itertools
import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from glimpse.arrays import Array
from glimpse.cache.stages import Stages
from glimpse.face.identification import ByFace
from glimpse.files.atomic import write_text
from glimpse.files.extracts import Extract, Method
from glimpse.files.places import DEFAULT_PROFILE, Places
from glimpse.files.recordings import files_of, people_in
from glimpse.gait.identification import ByGait
from glimpse.gait.silhouettes.segmentation.learned import GOLDEN
from glimpse.identify.gallery import Gallery, Reading, read
from glimpse.identify.thresholds import THRESHOLDS_FILE, is_mixed, standing

SIZES = (1, 2, 3, 4, 5, 9, 20)  # of the galleries, as far as every folder leaves a stranger
GALLERIES = 30  # of each size and amount, from each folder
PROBES = 24  # of each amount, for each gallery
RELIANCE = {"gait": 0.5, "face": 1.0}  # on the runners-up
FRAMES = (24, 4, 2, 1)
SMALL_FACE = 16  # pixels
OWNERS = 0.995  # of pairs of one person's walks, which are not to be taken for two people

rng = np.random.default_rng(0)
type People = list[list[Extract]]


def read_people(method: Method, folder: Path, stages: Stages | None) -> People:
    each = (
        [it for path in paths for it in read(path, method, stages).extracts] for paths in people_in(folder).values()
    )
    return [extracts for extracts in each if extracts]


def shrunk(folder: Path, into: Path) -> Path:
    for file in (file for paths in people_in(folder).values() for path in paths for file in files_of(path)):
        copy = into / file.relative_to(folder).with_suffix(".png")
        copy.parent.mkdir(parents=True, exist_ok=True)
        Image.open(file).resize((SMALL_FACE, SMALL_FACE), Image.Resampling.BOX).save(copy)
    return into


def amounts(method: Method, folder: Path, stages: Stages) -> list[tuple[People, int | None]]:
    """The folder's people, with the most to go by and then with less; and how many frames are kept of each extract."""
    people = read_people(method, folder, stages)
    if method.name == "gait":
        return [(people, count) for count in FRAMES]
    with tempfile.TemporaryDirectory() as scratch:
        small = read_people(method, shrunk(folder, Path(scratch)), None)
    if len(small) < len(people):
        raise SystemExit(f"{folder}: someone's face is not found at {SMALL_FACE} pixels")
    return [(people, None), (small, None)]


def cut_to(extract: Extract, frames: int | None) -> Extract:
    """So many frames, from all over the walk."""
    if frames is None or frames >= len(extract.keys):
        return extract
    places = (rng.random() + GOLDEN * np.arange(frames)) % 1 * len(extract.keys)
    return replace(extract, keys=extract.keys[places.astype(int)])


def drawn(people: People, frames: int | None, person: int, which: int | None = None) -> Extract:
    mine = people[person]
    return cut_to(mine[rng.integers(len(mine)) if which is None else which % len(mine)], frames)


def strangers(method: Method, kinds: list[tuple[People, int | None]], size: int) -> Array:
    """Their standings: (probe's amount, gallery's amount, trials)."""
    found = np.zeros((len(kinds), len(kinds), GALLERIES, PROBES))
    for (column, enrolled), trial in itertools.product(enumerate(kinds), range(GALLERIES)):
        known, others = np.split(rng.permutation(len(enrolled[0])), [size])
        distances_from = method.against([drawn(*enrolled, person, trial).keys for person in known])
        for row, kind in enumerate(kinds):
            probes = (drawn(*kind, person) for person in np.resize(others, PROBES))
            found[row, column, trial] = [standing(distances_from(it.keys), RELIANCE[method.name]) for it in probes]
    return found.reshape(len(kinds), len(kinds), -1)


def owners(method: Method, kinds: list[tuple[People, int | None]]) -> Array:
    """The distances between two walks of one person: (amount, amount, trials)."""
    people = kinds[0][0]
    pairs = [pair for extracts in people for pair in itertools.permutations(extracts, 2)]
    pairs = [pairs[place] for place in rng.integers(len(pairs), size=GALLERIES * PROBES)]

    def distances(one: int | None, other: int | None) -> list[float]:
        return [method.against([cut_to(a, one).keys])(cut_to(b, other).keys).item() for a, b in pairs]

    return np.array([[distances(one, other) for _, other in kinds] for _, one in kinds])


def calibrate(method: Method, folders: list[Path], stages: Stages) -> dict[str, Any]:
    cameras = [amounts(method, folder, stages) for folder in folders]
    scarcities = [
        [np.mean([method.scarcity(drawn(*kind, person)) for person in range(len(kind[0]))]) for kind in kinds]
        for kinds in cameras
    ]
    sizes = [size for size in SIZES if all(size < len(kinds[0][0]) for kinds in cameras)]
    standings = [np.concatenate([strangers(method, kinds, size) for kinds in cameras], axis=2) for size in sizes]
    levels, tenths = np.percentile(standings, [1, 10], axis=3)
    slopes = (tenths - levels) / np.log(10)
    table = {"scarcities": np.mean(scarcities, axis=0), "levels": levels, "slopes": slopes}
    if method.name == "gait":
        table["owners"] = np.quantile(np.concatenate([owners(method, it) for it in cameras], axis=2), OWNERS, axis=2)
    about = {"on": [folder.name for folder in folders], "reliance": RELIANCE[method.name], "sizes": sizes}
    return about | {name: np.round(values, 3).tolist() for name, values in table.items()}


def check(method: Method, folder: Path, stages: Stages, sizes: list[int]) -> None:
    """Each person's first recording is enrolled, and the others are probes, at the default rate."""
    kinds = amounts(method, folder, stages)
    people = kinds[0][0]
    for size in sorted({min(size, len(people) - 1) for size in sizes}):
        named = np.zeros((len(kinds), 2, 2))  # by amount; strangers and owners; named and tried
        for turn in range(len(people) * -(-GALLERIES // len(people))):
            order = np.roll(np.arange(len(people)), -turn)
            known = np.r_[order[1], rng.permutation(order[2:])][:size]  # each is the stranger in turn, and the owner
            gallery = Gallery(method, {str(person): Reading(people[person][:1], []) for person in known})
            for (row, kind), (is_owner, person) in itertools.product(enumerate(kinds), enumerate([order[0], known[0]])):
                for which in range(1, len(kind[0][person])):
                    best = gallery.rank([drawn(*kind, person, which)])[0]
                    named[row, is_owner] += best.accepted and (best.name == str(person) or not is_owner), 1
        labels = [f"{count} frames" for count in FRAMES] if method.name == "gait" else ["whole", "shrunk"]
        for label, (strange, own) in zip(labels, 100 * named[..., 0] / named[..., 1], strict=True):
            print(f"{folder.name}, {size} enrolled, {label}: strangers named {strange:.1f}%, owners {own:.1f}%")
    alone = [is_mixed(method, [extract]) for extracts in people for extract in extracts]
    together = [is_mixed(method, extracts) for extracts in people]
    mixed = [is_mixed(method, [one[0], other[-1]]) for one, other in itertools.pairwise(people)]
    shares = (100 * np.mean(refusals) for refusals in (alone, together, mixed))
    print("Taken for two people: one walk {:.1f}%, one person's walks {:.1f}%, two people's {:.1f}%".format(*shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option in ("--gait", "--face"):
        parser.add_argument(option, metavar="DIR", nargs="+", type=Path, default=[])
    parser.add_argument("--check", metavar="SIZE", type=int, nargs="+", help="with galleries of so many people")
    parser.add_argument("--runs", metavar="DIR")
    options = parser.parse_args()
    stages = Stages(Places.resolve(DEFAULT_PROFILE, runs=options.runs).runs / "stages")
    table = json.loads(THRESHOLDS_FILE.read_bytes())
    for method, folders in ((ByGait.load(), options.gait), (ByFace("cpu"), options.face)):
        if options.check:
            for folder in folders:
                check(method, folder, stages, options.check)
        elif folders:
            table[method.name] = calibrate(method, folders, stages)
            text = re.sub(r"\[[^\[\]]*\]", lambda row: json.dumps(json.loads(row[0])), json.dumps(table, indent=1))
            write_text(THRESHOLDS_FILE, text + "\n")


if __name__ == "__main__":
    main()
