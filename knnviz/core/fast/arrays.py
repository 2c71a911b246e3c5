"""A few operations that NumPy is slow at or lacks.

NumPy is quick along an array's contiguous axis and slow when that axis is short. So a (queries, neighbours) array is
stored with its longer axis contiguous, which the helpers here keep.
"""

from itertools import pairwise

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.fast.threads import parallel_map, row_blocks


def lengthwise(matrix: Array) -> Array:
    """The same matrix, with its longer axis contiguous."""
    return np.asarray(matrix, order="F" if len(matrix) > matrix.shape[1] else "C")


def pick(matrix: Array, columns: Ints) -> Array:
    """`np.take_along_axis(matrix, columns, 1)`."""
    rows = np.arange(len(matrix))[:, None]
    if len(matrix) == 1:
        flat, places = matrix[0], columns
    elif matrix.flags.f_contiguous:
        flat, places = matrix.T.ravel(), columns * len(matrix) + rows
    else:
        flat, places = matrix.ravel(), columns + rows * matrix.shape[1]
    return np.asarray(flat[places])


def take_rows(matrix: Array, rows: Ints) -> Array:
    """`matrix[rows]`."""
    return matrix.T.take(rows, axis=1).T if matrix.flags.f_contiguous else matrix[rows]


def gather(points: Floats, entries: Ints) -> Floats:
    """`points[entries]`, with the longer axis of `entries` innermost."""
    if len(entries) > entries.shape[1]:
        return points.take(entries.T, axis=0).swapaxes(0, 1)
    return points.take(entries, axis=0)


def flatten_alike(first: Array, second: Array) -> tuple[Array, Array]:
    """Two matrices of one shape, flattened in the order that suits the second."""
    return (first.T.ravel(), second.T.ravel()) if second.flags.f_contiguous else (first.ravel(), second.ravel())


def accumulate(layers: Array) -> Array:
    """`np.cumsum` along the first axis, in place."""
    if layers[0].size < 256:
        return np.cumsum(layers, axis=0, out=layers)
    for before, layer in pairwise(layers):
        layer += before
    return layers


def count_rows(marked: Bools) -> Array:
    """`marked.sum(axis=1)`, in the narrowest type that holds it."""
    return np.asarray(marked.view(np.uint8).sum(axis=1, dtype=np.min_scalar_type(marked.shape[1])))


def column_ranges(rows: Floats) -> tuple[Floats, Floats]:
    """Each column's lowest and highest value, NaN aside; 0 where it has none."""

    def ends(part: slice) -> tuple[Floats, Floats]:
        block = np.asfortranarray(rows[part]) if rows.shape[1] < 32 else rows[part]
        return np.fmin.reduce(block), np.fmax.reduce(block)

    found = np.concatenate(parallel_map(ends, row_blocks(rows)))
    found[:, np.isnan(found).all(axis=0)] = 0
    return np.fmin.reduce(found), np.fmax.reduce(found)


def kth_smallest(values: Floats, counts: Ints | None, k: Ints | int) -> Floats:
    """Of each row, where a value stands for `counts` copies; infinite when there are fewer than k."""
    if counts is not None:
        order = lengthwise(values.argsort(axis=1))
        too_few = (accumulate(pick(counts, order).T) < k).sum(axis=0)
        last = np.minimum(too_few, values.shape[1] - 1)
        return np.where(too_few == last, pick(values, pick(order, last[:, None]))[:, 0], np.inf)
    rank, (rows, width) = int(np.max(k)), values.shape
    padding = rank - int(np.min(k))
    if rank > width + padding:
        return np.full(rows, np.inf)
    is_short = not padding and min(rank, width - rank + 1) <= 7
    if is_short and rows >= 512 and values.flags.f_contiguous and values.min() >= 0:
        return _by_insertion(values, rank)
    copy = np.empty((rows, width + padding))
    copy[:, :width] = values
    if padding:  # each row has a k of its own: what comes before the values moves them all to one rank
        copy[:, width:] = np.where(np.arange(padding) < np.reshape(rank - k, (-1, 1)), -np.inf, np.inf)
    copy.partition(rank - 1, axis=1)
    return copy[:, rank - 1].copy()


def _by_insertion(values: Floats, k: int) -> Floats:
    """An insertion sort of all rows at once, of only those places that can still reach the k-th.

    The values are not negative, so they sort as their bits do, and a browser compares integers much faster.
    """
    rows, width = values.shape
    ranked = np.full((k + 1, rows), np.inf).view(np.int64)
    ranked[0] = 0
    for seen, column in enumerate(values.T.view(np.int64), 1):
        first, last = max(k - (width - seen), 1), min(seen, k)
        places = ranked[first : last + 1]
        np.minimum(places, np.maximum(ranked[first - 1 : last], column), out=places)
    return np.asarray(ranked[k].view(float))


def smallest(matrix: Array, count: int) -> tuple[Ints, Floats]:
    """The columns of about the `count` smallest entries of each row, and a value that no other entry is under.

    Negative entries count as zero. `count` is less than the number of columns.
    """
    rows, columns = matrix.shape
    depth = min(int(np.sqrt(columns / count)), 16)
    if depth < 4:
        return _smallest_by_keys(matrix, count)
    # Deal the columns into groups. The smallest entries lie in the groups with the smallest minima, or are left over.
    groups = columns // depth
    best, bound = smallest(matrix[:, : groups * depth].reshape(rows, depth, groups).min(axis=1), count)
    members = np.empty((depth * count + columns % depth, rows), np.intp)
    members[: depth * count] = (best.T + groups * np.arange(depth)[:, None, None]).reshape(-1, rows)
    members[depth * count :] = np.arange(groups * depth, columns)[:, None]
    found, inner_bound = _smallest_by_keys(pick(matrix, members.T), count)
    return pick(members.T, found), np.minimum(bound, inner_bound)


def _smallest_by_keys(matrix: Array, count: int) -> tuple[Ints, Floats]:
    """`partition` is four times as fast as `argpartition`, so each entry carries its column in its last bits."""
    columns = matrix.shape[1]
    narrow = matrix.itemsize <= 4 and columns <= 1024
    floats, ints = (np.float32, np.int32) if narrow else (np.float64, np.int64)
    column_bits = 2 ** (columns - 1).bit_length() - 1
    keys: Array = matrix.astype(floats, order="C").view(ints)  # positive floats sort as their bits do
    keys &= ~column_bits
    keys |= np.arange(columns, dtype=ints)
    keys.partition(count, axis=1)
    bound = (keys[:, count] & ~column_bits).view(floats).astype(float)
    return lengthwise(keys[:, :count]).astype(np.intp) & column_bits, np.maximum(bound, 0)
