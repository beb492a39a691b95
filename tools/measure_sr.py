"""Measure both super-resolution methods' PSNR and time, for docs/results.md and docs/performance.md.

    python tools/measure_sr.py DATA [set5] [city] [faces] [camera]

DATA holds, packed or not, ChokePoint; `set5/x2/img_001_SRF_2_{LR,HR}.png` and so on, as Huang, Singh and Ahuja
publish them; and the video "city" as `city/input/001.png` onwards, with some frames of `city/original/`.
"""

import re
import sys
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage

from glimpse import face
from glimpse.arrays import Array
from glimpse.cache.stages import Stages
from glimpse.face import evaluation
from glimpse.face.datasets.chokepoint import find_portals, write_portal
from glimpse.face.datasets.tracks import open_tracks
from glimpse.files.images import read_grey
from glimpse.files.places import Places
from glimpse.files.search import find_files

LONGEST = 25  # frames
CAMERAS = [  # the scale, the lens's σ in output pixels, the noise in grey levels, and the number of frames
    *((4, sigma, noise, 15) for sigma in (0, 0.9, 1.6) for noise in (0, 2)),
    *((4, 0.9, 0, frames) for frames in (5, 9, LONGEST)),
    *((scale, sigma, noise, 15) for scale in (2, 3) for sigma, noise in ((0, 0), (1.6, 2))),
]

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
    inside = np.s_[..., border:-border, border:-border]
    return float(evaluation.psnr(made[inside], true[inside], peak=1).mean())


def set5() -> None:
    for scale in (2, 4):
        low, true = (lumas(f"/set5/x{scale}/.*{kind}").values() for kind in ("LR", "HR"))
        start = time.perf_counter()
        scores = [psnr(face.self_exemplar_sr(a, scale), b, scale) for a, b in zip(low, true, strict=True)]
        print(f"Set5 ×{scale}: {np.mean(scores):.2f} dB, {time.perf_counter() - start:.0f} s")


def city() -> None:
    video = np.stack(list(lumas("/city/input/").values()))
    for name, original in lumas("/city/original/").items():
        start, middle = time.perf_counter(), int(name) - 1
        made = face.bayesian_sr(video[middle - 7 : middle + 8], 4, offset=-1.5)
        print(f"city {name}, from 15 frames: {psnr(made, original, 8):.2f} dB, {time.perf_counter() - start:.0f} s")


def faces() -> None:
    portal = find_portals(data, stages)[0]
    tracks = open_tracks(portal.name, stages.get(portal.name, write_portal, portal))
    for scale in (2, 4):
        for upscaler, frames in ((evaluation.bicubic, 1), (evaluation.single_frame, 1), (evaluation.multi_frame, 5)):
            start = time.perf_counter()
            made = evaluation.shrink_and_upscale(tracks, upscaler, scale, frames, None)
            each = 1000 * (time.perf_counter() - start) / len(made)
            untuned = evaluation.psnr(made, tracks.originals)[tracks.sequences != "P1E_S1_C1"].mean()
            print(f"{portal.name} ×{scale}, {upscaler.__name__}: {untuned:.2f} dB (untuned), {each:.0f} ms a face")


def camera() -> None:
    """Real video as a plain camera would record it: blurred, shrunk by pixel means, noisy, and in 8 bits."""
    portal = find_portals(data, stages)[-1]
    crops = []
    for frames in list(portal.faces.values())[::16]:
        first = sorted(frames)[max(len(frames) - LONGEST, 0) // 2]
        if all(first + n in frames for n in range(LONGEST)):
            crops.append([read_grey(frames[first + n].path) / 255 for n in range(LONGEST)])
    town = np.stack(list(lumas("/city/input/").values()))[None, 4 : 4 + LONGEST, :, :168]
    for scale, sigma, noise, count in CAMERAS:
        gains = [gain(videos, scale, sigma, noise, count) for videos in (town, np.array(crops))]
        print(f"×{scale}, σ {sigma}, noise {noise}, {count} frames: city {gains[0]:+.1f} dB, ", end="")
        print(f"{len(crops)} of {portal.name} {gains[1]:+.1f} dB over bicubic", flush=True)


def gain(videos: Array, scale: int, sigma: float, noise: float, count: int) -> float:
    first = (LONGEST - count) // 2
    sharp = videos[:, first : first + count]
    blurred = ndimage.gaussian_filter(sharp, (0, 0, sigma, sigma), mode="mirror")
    small = blurred.reshape(*sharp.shape[:2], sharp.shape[2] // scale, scale, -1, scale).mean(axis=(3, 5))
    small = np.rint(255 * small + np.random.default_rng(0).normal(0, noise, small.shape)).clip(0, 255) / 255
    plain = [cv2.resize(it, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC) for it in small[:, count // 2]]
    truth = sharp[:, count // 2]
    return psnr(face.bayesian_sr(small, scale), truth, 8) - psnr(np.stack(plain), truth, 8)


for part in (set5, city, faces, camera):
    if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
        part()
