"""Time and memory at OU-MVLP's size and at a tenth of it, on synthetic walks written as PNGs in its layout.

    python tools/measure_scale.py DIR [PEOPLE ...]

DIR is scratch space, and needs 12 GB. Memory is the greatest sum, over the process and its workers, of what is
resident, mapped files included. The network is narrow and untrained, but its feature is of the paper's length.
"""

import multiprocessing
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import cv2
import psutil
from joblib.externals.loky import get_reusable_executor

from glimpse.gait.datasets.synthetic import large
from glimpse.runtime.progress import parallel

OU_MVLP_PEOPLE = 10_307


def write_person(folder: Path, index: int) -> None:
    if not (done := folder / f"Silhouette_090-01/{index + 1:05}/.written").exists():
        for number, walk in enumerate(large(0, 0).film(index)):
            (place := folder / f"Silhouette_090-0{number}/{index + 1:05}").mkdir(parents=True, exist_ok=True)
            for frame, mask in enumerate(walk.masks(), 1):
                cv2.imwrite(place / f"{frame:04}.png", mask)
        done.touch()


@contextmanager
def measured(label: str) -> Iterator[None]:
    peak, finished, me = 0, threading.Event(), psutil.Process()

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(process.memory_info().rss for process in [me, *me.children()]))

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    yield
    finished.set()
    print(f"  {label:32}{time.perf_counter() - start:7.1f} s{peak / 1e9:6.1f} GB", flush=True)


def measure(data: Path, cache: Path) -> None:
    from glimpse.cache.fingerprint import fingerprint
    from glimpse.cache.stages import Stages
    from glimpse.gait.datasets.layouts import find_sources
    from glimpse.gait.datasets.preparation import prepare
    from glimpse.gait.evaluation import recognition
    from glimpse.gait.models.gaitset import GaitSet
    from glimpse.runtime.devices import placed  # here, so that the workers that only draw people do not load PyTorch

    stages = Stages(cache)
    for label in ("find and prepare", "open again, from the cache"):
        with measured(label):
            dataset = prepare(find_sources(data, stages)[0], stages)
            fingerprint(dataset)
    with measured("embed and score, 10 draws"):
        recognition(placed(GaitSet(4, 256), "cpu").distances, dataset, "any-frame", 10)
    size = sum(path.stat().st_size for path in cache.rglob("*"))
    print(f"  {dataset}, {len(dataset.frames):,} frames, {dataset.walks.period.count():,} cycles, {size / 1e9:.1f} GB")
    get_reusable_executor().shutdown()


def main(folder: str, *sizes: str) -> None:
    for people in list(map(int, sizes)) or (OU_MVLP_PEOPLE // 10, OU_MVLP_PEOPLE):
        data, cache = Path(folder, f"data-{people}"), Path(folder, f"cache-{people}")
        list(parallel(partial(write_person, data), range(people), "writing", people))
        shutil.rmtree(cache, ignore_errors=True)
        print(f"{people:,} people", flush=True)
        process = multiprocessing.get_context("spawn").Process(target=measure, args=(data, cache))
        process.start()
        process.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
