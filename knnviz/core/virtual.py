"""Matrices too large to hold. A table's folds, encoding and scaled points would each be as large as the table.

What is made from an array is an array. What is made from a `Virtual` stays virtual while it is large.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints

MOST_HELD = 2**23  # cells
_COLUMN_BLOCK = 2**21  # cells


@dataclass(frozen=True, eq=False)
class Virtual:
    """Its cells are worked out whenever they are read: as `m[rows]`, `m[rows, columns]` or `m.take(rows, axis=0)`."""

    shape: tuple[int, int]
    read: Callable[[Any, Any], Floats]  # (rows, columns), which are not both lists

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def __getitem__(self, index: Any) -> Floats:
        return self.read(*index) if isinstance(index, tuple) else self.read(index, slice(None))

    def take(self, rows: Ints, axis: Literal[0]) -> Floats:
        return self[rows.ravel()].reshape(*rows.shape, self.shape[1])


Matrix = Floats | Virtual


def side_by_side(columns: Sequence[Array]) -> Matrix:
    """`np.column_stack`. The columns must not change afterwards."""
    numbers = np.arange(len(columns))

    def read(rows: Any, chosen: Any) -> Floats:
        return np.array([columns[j][rows] for j in numbers[chosen].tolist()], float).T

    return _held_if_small(Virtual((len(columns[0]), len(columns)), read))


def select(matrix: Matrix, positions: Ints) -> Matrix:
    """`matrix[positions]`."""
    if not isinstance(matrix, Virtual):
        return matrix.take(positions, axis=0)
    shape = len(positions), matrix.shape[1]
    return _held_if_small(Virtual(shape, lambda rows, columns: matrix[positions[rows], columns]))


def derived(work: Callable[[Floats], Floats], matrix: Virtual) -> Virtual:
    """`work(matrix)`, where each row's result follows from that row alone."""
    return Virtual((len(matrix), work(matrix[:1]).shape[1]), lambda rows, columns: work(matrix[rows])[:, columns])


def column_blocks(matrix: Matrix) -> list[slice]:
    """As many whole columns at a time as may be held."""
    step = max(_COLUMN_BLOCK // len(matrix), 1) if isinstance(matrix, Virtual) else matrix.shape[1]
    return [slice(start, start + step) for start in range(0, matrix.shape[1], step)]


def _held_if_small(matrix: Virtual) -> Matrix:
    return matrix if matrix.size > MOST_HELD else np.ascontiguousarray(matrix[:])
