"""The halfway stage of every format: named columns of text, not yet typed."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from knnviz.tables.dataset import Doubt, Reading

Cells: TypeAlias = Any  # a pyarrow array of strings, chunked or not; pyarrow has no type hints
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
_In = TypeVar("_In")
_Out = TypeVar("_Out")
_PARALLEL_ROWS = 10_000


@dataclass
class Findings:
    """What the user is to be told, collected while reading."""

    notes: list[str] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


@dataclass(frozen=True)
class Declared:
    """What a file says about its own columns, as ARFF, Orange and the built-ins do."""

    target: str | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    ignored: Mapping[str, str] = field(default_factory=dict)  # column -> why


@dataclass(frozen=True)
class Table:
    columns: dict[str, Cells]
    lines: Indices
    reading: Reading
    declared: Declared = field(default_factory=Declared)
    findings: Findings = field(default_factory=Findings)


@lru_cache(maxsize=16)
def spread(count: int, most: int) -> Indices:
    """Up to `most` row numbers in order: a fixed sample from the whole table, since files are often sorted."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def in_parallel(work: Callable[[_In], _Out], columns: Sequence[_In], rows: int) -> list[_Out]:
    """pyarrow and NumPy release the GIL, so long columns gain from threads."""
    if rows < _PARALLEL_ROWS:
        return [work(column) for column in columns]
    with ThreadPoolExecutor(min(4, pa.cpu_count())) as pool:
        # Labels take longest and tend to come last, where they would leave the other threads idle.
        futures = [pool.submit(work, column) for column in reversed(columns)]
        return [future.result() for future in reversed(futures)]


def to_mask(truths: Any) -> Mask:
    return np.asarray(pc.fill_null(truths, False), dtype=bool)


def matches(cells: Cells, pattern: str) -> Mask:
    return to_mask(pc.match_substring_regex(cells, pattern))


def texts(values: Any) -> Cells:
    return pa.array(values, pa.string())


def pick(cells: Cells, rows: Indices) -> Cells:
    """A few rows, given in order. pyarrow's own `take` would first join all the chunks."""
    chunks = chunks_of(cells)
    if len(chunks) == 1:
        return chunks[0].take(rows)
    starts = np.cumsum([0, *map(len, chunks)])
    cuts = np.searchsorted(rows, starts)
    parts = [
        chunk.take(rows[cuts[i] : cuts[i + 1]] - starts[i]) for i, chunk in enumerate(chunks) if cuts[i] < cuts[i + 1]
    ]
    return pa.concat_arrays(parts) if parts else texts([])


def chunks_of(cells: Cells) -> list[Cells]:
    return list(cells.chunks) if isinstance(cells, pa.ChunkedArray) else [cells]


def flat(cells: Cells) -> Cells:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
