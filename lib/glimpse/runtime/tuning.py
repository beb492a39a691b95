"""What makes Glimpse fast without changing its results. GLIMPSE_TUNING=off turns all of it off."""

import ctypes
import os
import platform
from collections.abc import Iterator

SWITCH = "GLIMPSE_TUNING"
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX = -1, -3, -4  # from glibc's malloc.h


def is_tuned() -> bool:
    return os.environ.get(SWITCH) != "off"


def batches(count: int, size: int) -> Iterator[slice]:
    """`count` items, `size` at a time."""
    size = max(size, 1) if is_tuned() else 1
    return (slice(start, start + size) for start in range(0, count, size))


def keep_freed_memory(training: bool = False) -> None:
    """Tell glibc to reuse freed tensors' memory. Left alone it hands it back, and each batch faults it in again.

    It keeps blocks of up to 32 MB, or while training any block.
    """
    if is_tuned() and platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 2**25)
        mallopt(M_MMAP_MAX, 0 if training else 2**16)
        mallopt(M_TRIM_THRESHOLD, -1 if training else 2**28)  # −1 is never
