"""Spread blocks of work over the cores. NumPy and SciPy release the GIL, so threads suffice."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# Told the finished share of the work, from 0 to 1. It may raise to abandon the work.
Progress = Callable[[float], object]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_worker = threading.local()
_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


def ignore_progress(_share: float) -> None:
    """The default `Progress`."""


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item, in order. Nested calls stay on their worker's thread."""
    if len(items) < 2 or CORES < 2 or getattr(_worker, "busy", False):
        return [work(item) for item in items]
    with (
        _single_threaded_blas(),
        ThreadPoolExecutor(CORES, initializer=setattr, initargs=(_worker, "busy", True)) as pool,
    ):
        return list(pool.map(work, items))


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


@contextmanager
def _single_threaded_blas() -> Iterator[None]:
    """The limit is process-wide, so the first caller in sets it and the last one out lifts it."""
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()
