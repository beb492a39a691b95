"""Measure the thresholds of `glimpse identify`, into lib/glimpse/identify/thresholds.json.

    python tools/calibrate.py --gait DIR ... --face DIR ...

Each DIR is one camera's, with a folder for each person: of masks for gait, and of cropped faces for faces. Only pairs
of two different people count. For each false-accept rate, the lowest threshold of any folder is kept.
With --check nothing is written, and the shipped thresholds are tried on the folders instead.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from glimpse.face.identification import ByFace
from glimpse.files.atomic import write_text
from glimpse.files.extracts import Method
from glimpse.files.recordings import files_of, people_in
from glimpse.gait.identification import ByGait
from glimpse.identify.gallery import read
from glimpse.identify.thresholds import FARS, THRESHOLDS_FILE, People, pair_distances, threshold_for

SMALL_FACE = 16  # pixels


def scant_copies(method: Method, recording: Path, folder: Path) -> Iterator[Path]:
    """Three single masks of a walk, or a face's frames shrunk."""
    files = files_of(recording)
    if method.name == "gait":
        yield from (files[len(files) * quarter // 4] for quarter in (1, 2, 3))
        return
    copy = Path(tempfile.mkdtemp(dir=folder))
    for file in files:
        Image.open(file).resize((SMALL_FACE, SMALL_FACE), Image.Resampling.BOX).save(copy / f"{file.stem}.png")
    yield copy


def read_people(method: Method, folder: Path) -> dict[str, list[People]]:
    """For each amount, everyone's first recording, and then their others."""
    sides: dict[str, list[People]] = {"ample": [], "scant": []}
    with tempfile.TemporaryDirectory() as scratch:
        for some in (slice(1), slice(1, None)):
            whole = {name: recordings[some] for name, recordings in people_in(folder).items()}
            scant = {n: [it for r in whole[n] for it in scant_copies(method, r, Path(scratch))] for n in whole}
            for amount, people in (("ample", whole), ("scant", scant)):
                found = {name: [it for r in people[name] for it in read(r, method).extracts] for name in people}
                sides[amount].append({name: extracts for name, extracts in found.items() if extracts})
    return sides


def calibrate(method: Method, folder: Path) -> dict[str, np.ndarray]:
    """A scant probe is tried against both kinds of gallery. People with one recording are their own probes."""
    sides = read_people(method, folder)
    probes = {amount: others or first for amount, (first, others) in sides.items()}
    poor = {name: extracts[:1] for name, extracts in sides["scant"][0].items()}
    galleries = {"ample": [sides["ample"][0]], "scant": [sides["ample"][0], poor]}
    levels = {}
    for amount, mine in galleries.items():
        imposters = (pair_distances(method, probes[amount], gallery)[1] for gallery in mine)
        levels[amount] = np.min([np.percentile(distances, FARS) for distances in imposters], axis=0)
    return levels


def check(method: Method, folder: Path) -> None:
    sides = read_people(method, folder)
    for amount, size in (("ample", method.scant + 1), ("scant", method.scant)):
        genuine, imposter = pair_distances(method, sides[amount][1], sides["ample"][0])
        for far in FARS[::2]:
            rates = [100 * np.mean(it <= threshold_for(method, size, far)) for it in (imposter, genuine)]
            print(f"{folder.name}, {amount} probes, stated {far:g}%: FAR {rates[0]:.2f}%, GAR {rates[1]:.1f}%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option in ("--gait", "--face"):
        parser.add_argument(option, metavar="DIR", nargs="+", type=Path, default=[])
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    table = json.loads(THRESHOLDS_FILE.read_bytes())
    for method, folders in ((ByGait.load(), options.gait), (ByFace("cpu"), options.face)):
        if options.check:
            for folder in folders:
                check(method, folder)
        elif folders:
            each = [calibrate(method, folder) for folder in folders]
            lowest = {amount: np.min([it[amount] for it in each], axis=0).astype(float) for amount in each[0]}
            table[method.name] = {"on": [folder.name for folder in folders]}
            table[method.name] |= {amount: levels.round(3).tolist() for amount, levels in lowest.items()}
            write_text(THRESHOLDS_FILE, json.dumps(table, indent=1) + "\n")


if __name__ == "__main__":
    main()
