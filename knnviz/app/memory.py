"""Giving memory back to the system. Left alone, the allocators keep whatever each thread has once needed."""

import ctypes
import gc
import os
import sys
import threading

_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_M_ARENA_MAX = -8
_SETTLING = 1.0  # seconds for dropped background work to let go of its data


def use_one_heap() -> None:
    """Call before threads start and before Arrow loads."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if mallopt := getattr(_LIBC, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def release_soon() -> None:
    """Call after letting go of a file. Reference cycles, such as an exception's, may still hold it."""
    timer = threading.Timer(_SETTLING, _release)
    timer.daemon = True
    timer.start()


def _release() -> None:
    gc.collect()
    if malloc_trim := getattr(_LIBC, "malloc_trim", None):
        malloc_trim(0)
