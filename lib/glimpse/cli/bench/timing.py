"""Timing the jobs. Each side of each has a new process, since what ran before changes how memory is allocated."""

import io
import json
import multiprocessing
import os
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from glimpse.arrays import Array
from glimpse.cli.bench.jobs import JOBS, Bench
from glimpse.errors import GlimpseError
from glimpse.runtime.devices import choose_device, describe_device, half_precision
from glimpse.runtime.tuning import SWITCH

LEAST_ROUNDS, MOST_ROUNDS = 3, 15
LEAST_SECONDS = 0.1  # a shorter job is repeated, or waking the threads would be much of its time
SECONDS_A_JOB = 3.0  # rounds go on until they have taken this long


@dataclass(frozen=True)
class Timing:
    name: str
    ours: float  # seconds
    baseline: float
    difference: float  # between their results, as a share of the baseline's size

    @property
    def ratio(self) -> float:
        return self.baseline / self.ours


def bench(as_json: bool, only: Sequence[str] | None, profile: str, device: str | None) -> None:
    if unknown := [name for name in only or () if name not in JOBS]:
        raise GlimpseError(f"no job {unknown[0]!r}; choose from {', '.join(JOBS)}")
    chosen = choose_device(device)
    timings = []
    if not as_json:
        precision = str(half_precision(chosen) or "float32").removeprefix("torch.")
        print(f"{describe_device(chosen)}; training in {precision}; profile {profile}")
        print(f"{'':22}{'ours, s':>10}{'baseline, s':>13}{'ratio':>8}{'difference':>12}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in JOBS if name in (only or JOBS)):
            timings.append(it := measure(name, Bench(Path(folder), chosen, profile)))
            if not as_json:
                print(f"{name:22}{it.ours:10.4f}{it.baseline:13.4f}{it.ratio:8.2f}{it.difference:12.0e}", flush=True)
    if as_json:
        print(json.dumps([{"name": t.name, "ours": t.ours, "baseline": t.baseline, "ratio": t.ratio} for t in timings]))
    for it in timings:
        if not it.difference <= (tolerance := JOBS[it.name].tolerance_on(chosen)):
            raise GlimpseError(f"{it.name}: ours and the baseline differ by {it.difference:.1e}, over {tolerance:.0e}")


def measure(name: str, setting: Bench) -> Timing:
    """Medians of rounds in which the two take turns. A first round warms up, and its results are compared."""
    with ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        sides = [stack.enter_context(ProcessPoolExecutor(1, spawn, _start, (tuning,))) for tuning in ("on", "off")]
        for side in sides:
            stack.callback(_finish, side)
        wait([side.submit(os.getpid) for side in sides])  # both import PyTorch at once
        ours, baseline = (side.submit(_result, name, setting).result() for side in sides)
        rounds: list[list[float]] = []
        while len(rounds) < LEAST_ROUNDS or (len(rounds) < MOST_ROUNDS and np.sum(rounds) < SECONDS_A_JOB):
            rounds.append([side.submit(_seconds, name, setting).result() for side in sides])
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    return Timing(name, medians[0], medians[1], float(np.linalg.norm(ours - baseline) / np.linalg.norm(baseline)))


def _start(tuning: str) -> None:
    os.environ[SWITCH] = tuning
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the command reports an interruption, once
    sys.stderr = io.StringIO()  # no progress bars; an error still reaches the command


def _finish(side: ProcessPoolExecutor) -> None:
    with suppress(BrokenExecutor):
        side.submit(_stop_workers).result()


def _stop_workers() -> None:
    """Or the process would wait for them to time out before it ends."""
    for worker in multiprocessing.active_children():
        worker.terminate()


@lru_cache(maxsize=1)
def _ready(name: str, setting: Bench) -> Callable[[], Array]:
    return JOBS[name].ready(setting)


def _result(name: str, setting: Bench) -> Array:
    return np.asarray(_ready(name, setting)(), np.float64)


def _seconds(name: str, setting: Bench) -> float:
    job = _ready(name, setting)
    time.sleep(0.05)  # the other process's threads spin for a moment after their work
    start = time.perf_counter()
    calls = 0
    while time.perf_counter() - start < LEAST_SECONDS:
        job()
        calls += 1
    return (time.perf_counter() - start) / calls
