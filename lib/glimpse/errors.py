"""The errors that a user can cause and mend."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

# How PyTorch, NumPy, OpenCV and joblib say so. The system kills a worker that takes too much.
OUT_OF_MEMORY = re.compile(
    r"MemoryError|out of memory|(can't|cannot) allocate memory|Insufficient memory|bad_alloc|SIGKILL", re.I
)
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")  # the last turn the direction of writing


class GlimpseError(ValueError):
    """A mistake in what Glimpse was given. Its message is one line that names the file or setting, and the cause."""


class TrainingError(GlimpseError):
    """A training whose loss is no longer finite, or whose features have collapsed."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put a file's name before the cause of any mistake that is found in it."""
    try:
        yield
    except GlimpseError as error:
        raise GlimpseError(f"{source}: {error}") from None


def one_line(error: BaseException) -> str:
    """What to tell the user of an error that is not a defect of Glimpse's. It is empty for one that may be."""
    if isinstance(error, GlimpseError):
        return str(error)
    if OUT_OF_MEMORY.search(f"{type(error).__name__} {error}"):
        return "out of memory; close other programs, or choose a smaller profile or input"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}the disk is full; `glimpse cache` shows what can be cleared"
    return str(error) if isinstance(error, OSError) else ""


def printable(text: str) -> str:
    """With control characters spelt out, since a terminal would obey those in a file's name."""
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
