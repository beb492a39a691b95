"""Progress bars, and work spread over the processor's cores."""

import sys
from collections.abc import Callable, Iterable, Iterator

import cv2
import joblib
from tqdm import tqdm

from glimpse.errors import printable
from glimpse.runtime.tuning import is_tuned

LEAST_JOBS_A_WORKER = 32  # a worker takes a second or two to start


def say(text: str) -> None:
    """A remark, kept apart from a command's results."""
    print(printable(text), file=sys.stderr, flush=True)


def progress[Item](items: Iterable[Item], label: str, total: int, done: int = 0) -> Iterator[Item]:
    """`items`, with a plain-text bar once they have taken a second; it shows alike in terminals and notebooks."""
    yield from tqdm(items, printable(label), total, initial=done, delay=1, mininterval=1, ncols=100, file=sys.stderr)


def parallel[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], label: str, total: int
) -> Iterator[Result]:
    """`function` of each item, in order, holding only a few results at a time."""
    workers = max(min(joblib.cpu_count(), total // LEAST_JOBS_A_WORKER), 1) if is_tuned() else 1
    jobs = (joblib.delayed(_on_one_core)(function, item) for item in items)
    return progress(joblib.Parallel(workers, return_as="generator")(jobs), label, total)


def _on_one_core[Item, Result](function: Callable[[Item], Result], item: Item) -> Result:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        return function(item)
    finally:
        cv2.setNumThreads(threads)
