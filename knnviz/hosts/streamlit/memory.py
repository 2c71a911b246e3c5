"""The server's memory: its budget, and giving back what visitors leave."""

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from knnviz.errors import InputError

_SHARE = 0.6  # of the memory; the rest is for the libraries, the cache and the machine's other work
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_SETTLING = 2.0  # seconds for dropped jobs to let go of their data
_pending = threading.Lock()  # held while a release is on its way, which serves all who leave meanwhile


def budget() -> float:
    """In bytes: the megabytes that KNNVIZ_MEMORY gives, or else a share of what this process may use."""
    if megabytes := os.environ.get("KNNVIZ_MEMORY"):
        if not megabytes.isdecimal():
            raise InputError(f"KNNVIZ_MEMORY must be a whole number of megabytes, not {megabytes!r}.")
        return int(megabytes) * 2**20
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return _SHARE * min(limits)


def keep(thing: object, seconds: float) -> None:
    """Hold on to it for that long."""
    _later(seconds, lambda _: release_later(), thing)


def release_later() -> None:
    """Give freed memory back to the system in a while."""
    if _pending.acquire(blocking=False):
        _later(_SETTLING, _release)


def _later(seconds: float, work: Callable[..., None], *arguments: object) -> None:
    timer = threading.Timer(seconds, work, arguments)
    timer.daemon = True
    timer.start()


def _release() -> None:
    _pending.release()
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
