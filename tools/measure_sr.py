"""Measure both super-resolution methods' PSNR and time, for docs/results.md and docs/performance.md.

    python tools/measure_sr.py DATA

DATA holds, packed or not, ChokePoint; `set5/x2/img_001_SRF_2_{LR,HR}.png` and so on, as Huang, Singh and Ahuja
publish them; and the video "city" as `city/input/001.png` onwards, with some frames of `city/original/`.
"""

import re
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from glimpse import face
from glimpse.arrays import Array
from glimpse.cache.stages import Stages
from glimpse.face import evaluation
from glimpse.face.datasets.chokepoint import find_portals, write_portal
from glimpse.face.datasets.tracks import open_tracks
from glimpse.files.places import Places
from glimpse.files.search import find_files

data, stages = Path(sys.argv[1]).resolve(), Stages(Places.resolve("quick").runs / "stages")
files = find_files(data, re.compile(r"/(set5|city)/.*\.png$"), stages)


def lumas(pattern: str) -> dict[str, Array]:
    """BT.601 luma, from 16/255 to 235/255, as the field reports it."""
    images = {Path(file.name).stem: Image.open(file.path) for file in files if re.search(pattern, file.name)}
    return {
        name: (16 + np.asarray(it.convert("RGB")) / 255 @ [65.481, 128.553, 24.966]) / 255
        for name, it in images.items()
    }


def psnr(made: Array, true: Array, border: int) -> float:
    return float(evaluation.psnr(made[border:-border, border:-border], true[border:-border, border:-border], peak=1))


for scale in (2, 4):
    low, true = (lumas(f"/set5/x{scale}/.*{kind}").values() for kind in ("LR", "HR"))
    start = time.perf_counter()
    scores = [psnr(face.self_exemplar_sr(a, scale), b, scale) for a, b in zip(low, true, strict=True)]
    print(f"Set5 ×{scale}: {np.mean(scores):.2f} dB, {time.perf_counter() - start:.0f} s")

video = np.stack(list(lumas("/city/input/").values()))
for name, original in lumas("/city/original/").items():
    start, middle = time.perf_counter(), int(name) - 1
    made = face.bayesian_sr(video[middle - 7 : middle + 8], 4, offset=-1.5)
    print(f"city {name}, from 15 frames: {psnr(made, original, 8):.2f} dB, {time.perf_counter() - start:.0f} s")

portal = find_portals(data, stages)[0]
faces = open_tracks(portal.name, stages.get(portal.name, write_portal, portal))
for scale in (2, 4):
    for upscaler, frames in ((evaluation.bicubic, 1), (evaluation.single_frame, 1), (evaluation.multi_frame, 5)):
        start = time.perf_counter()
        scores = evaluation.psnr(evaluation.shrink_and_upscale(faces, upscaler, scale, frames, None), faces.originals)
        each, untuned = 1000 * (time.perf_counter() - start) / len(scores), scores[faces.sequences != "P1E_S1_C1"]
        print(f"{portal.name} ×{scale}, {upscaler.__name__}: {untuned.mean():.2f} dB (untuned), {each:.0f} ms a face")
