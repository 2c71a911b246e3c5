"""Giving memory back to the system. Left alone, the allocators keep whatever each thread has once needed."""

import ctypes
import gc
import os
import sys
import threading
import time
from functools import cache
from pathlib import Path

_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_M_ARENA_MAX = -8
_SETTLING = 1.0  # seconds for dropped background work to let go of its data
_TIGHT = 2**30  # bytes in use, from which freed memory goes back at once
_WATCH = 0.1  # seconds


@cache
def manage() -> None:
    """Call before threads start and before Arrow loads."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)  # one heap for all threads
        threading.Thread(target=_watch, daemon=True).start()


def release_soon() -> None:
    """Call after letting go of a file. Reference cycles, such as an exception's, may still hold it."""
    timer = threading.Timer(_SETTLING, _release)
    timer.daemon = True
    timer.start()


def _watch() -> None:
    """Trimming makes later work fault its pages in again, so it waits until memory is tight."""
    while True:
        is_tight = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") > _TIGHT
        if is_tight:
            _trim()
        time.sleep(_WATCH if is_tight else 5 * _WATCH)


def _release() -> None:
    gc.collect()
    _trim()


def _trim() -> None:
    if malloc_trim := getattr(_LIBC, "malloc_trim", None):
        malloc_trim(0)
