"""Work in blocks: spread over the cores where there are threads, with a checkpoint before each block."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

import numpy as np

from knnviz.core.arrays import Array

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
BLOCK_CELLS = 2**18  # of an array that is worked on at once; with smaller ones, threads queue for the GIL

_errors: ContextVar[list[BaseException] | None] = ContextVar("errors", default=None)  # of the map that is running
_report: ContextVar[Callable[[], object] | None] = ContextVar("report", default=None)
_blas_lock, _blas_limit, _blas_users = threading.Lock(), ExitStack(), 0


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item, in order. Nested calls stay on their thread, and an error stops every worker."""
    _keep_freed_blocks()
    results: list[Any] = [None] * len(items)
    waiting = iter(list(enumerate(items)))

    def serve() -> None:
        for position, item in waiting:
            checkpoint()
            results[position] = work(item)

    if min(CORES, len(items)) < 2 or _errors.get() is not None:
        serve()
    else:
        _on_cores(serve, min(CORES, len(items)))
    return results


@cache
def _keep_freed_blocks() -> None:
    """glibc returns freed arrays to the system, to fault their pages in again, until it has once freed a larger one.

    Without this, a small batch takes twice as long. The array is never touched, so it takes no memory.
    """
    np.empty(17 * 2**20, np.uint8)


def _on_cores(serve: Callable[[], None], cores: int) -> None:
    def guarded() -> None:
        try:
            serve()
        except BaseException as error:
            errors.append(error)

    with one_thread() as errors:
        helpers = [threading.Thread(target=copy_context().run, args=[guarded]) for _ in range(cores - 1)]
        with suppress(RuntimeError):  # a browser has no threads, which leaves all to this one
            for helper in helpers:
                helper.start()
        guarded()
        for helper in filter(threading.Thread.is_alive, helpers):
            helper.join()
        try:
            if errors:
                raise errors[0]
        finally:
            errors.clear()  # an error's frames refer to the list, and that cycle would keep their arrays alive


@contextmanager
def one_thread() -> Iterator[list[BaseException]]:
    """Keep this thread's work off the other cores. BLAS has one limit for all threads: the last one out lifts it."""
    global _blas_users
    errors: list[BaseException] = []
    with _blas_lock:
        if not _blas_users and blas_pools():
            _blas_limit.enter_context(blas_pools().limit(limits=1, user_api="blas"))
        _blas_users += 1
    try:
        with _setting(_errors, errors):
            yield errors
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


@cache
def blas_pools() -> Any:
    with suppress(ImportError):
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()


def reporting(report: Callable[[], object] | None) -> AbstractContextManager[None]:
    """Meanwhile, every checkpoint calls `report`."""
    return _setting(_report, report)


def checkpoint() -> None:
    """Where long work reports, waits or ends."""
    if errors := _errors.get():
        raise errors[0]
    if report := _report.get():
        with reporting(None):  # it may do other work while this waits
            report()


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def blocks(length: int, most: int) -> list[slice]:
    """Even parts of a range, none longer than `most`."""
    count = -(-length // max(most, 1))
    if count > 1:
        count = min(count + -count % CORES, length)
    return [slice(length * part // count, length * (part + 1) // count) for part in range(count)]


def row_blocks(rows: Array) -> list[slice]:
    return blocks(len(rows), BLOCK_CELLS // rows.shape[1])


def map_rows(work: Callable[[Array], Array], rows: Array, width: int = 0) -> Array:
    """`work(rows)` in blocks that fit the cache, for rows of that `width`. A large table needs no large temporaries."""
    width = width or rows.shape[1]
    if len(rows) * width <= 2 * BLOCK_CELLS:
        return np.ascontiguousarray(work(rows))
    sample = work(rows[:1])
    results = np.empty((len(rows), *sample.shape[1:]), sample.dtype)
    parallel_map(lambda part: np.copyto(results[part], work(rows[part])), blocks(len(rows), BLOCK_CELLS // width))
    return results
