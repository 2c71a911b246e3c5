"""Ways to shortlist neighbours quickly.

A shortlist never decides anything. It proposes `width` candidates for each query, with a length that no other point
can be under. The search widens the list until that bound clears the k-th distance.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.fast.arrays import lengthwise, pick, smallest, take_rows
from knnviz.core.fast.lower_bounds import LowerBound, lower_bound
from knnviz.core.fast.threads import BLOCK_CELLS, CORES, checkpoint
from knnviz.core.norms import Norm, lp_length, shortest_safe


class Shortlist(NamedTuple):
    entries: Ints  # (queries, width)
    bound: Floats  # (queries,)
    lengths: Floats | None = None  # exact and ascending, where they come for free


Lookup = Callable[[Ints, int], Shortlist]  # (positions in the block, width) -> their shortlists


class Algorithm(Protocol):
    def block(self, k: int) -> int:
        """How many queries to open at once: about a hundredth of a second of work, at most."""

    def open(self, queries: Floats) -> Lookup: ...


@cache
def scipy_tree() -> Any:
    """The core's only import of SciPy, which takes a quarter of a second. None where there is no SciPy."""
    with suppress(ImportError):
        from scipy.spatial import KDTree

        return KDTree


def best_algorithm(points: Floats, norm: Norm, queries: int, k: int) -> Callable[[Floats, Norm], Algorithm]:
    """The one that should take the fewest microseconds, by formulas that were fitted to timings."""
    rows, coordinates, p = len(points), points.shape[1] - (norm.shift is not None), norm.p  # a sphere has one fewer
    if norm.categorical.any() or coordinates > 16:
        return BruteForce
    if p < 1:  # the tree's bound gets ever looser
        break_even = 512 * (2 * coordinates ** ((1 / p - 1) / 2)) ** coordinates
    else:  # only Euclidean brute force is really quick
        break_even = (128 if p == 2 else 8) * (2 if p >= 2 else 3) ** coordinates
    uses = queries if queries > 1 else 2000  # one query is a click, and more will follow
    times: dict[Callable[[Floats, Norm], Algorithm], float] = {}
    times[BruteForce] = uses * (0.15 + rows * (0.00035 if p == 2 else 0.0003 + 0.00015 * coordinates) + 0.03 * k)
    if p >= 1 and coordinates <= 4 and queries > 1:
        each = 0.018 * rows**0.5 * 1.5 ** (coordinates - 2) + 0.02 * k * 2 ** (coordinates - 2)
        times[Leaves] = 300 + 0.1 * rows + uses * each
    if rows > break_even:
        nodes, to_import = (1.55 if p >= 2 else 1.85) ** coordinates, 250_000 * ("scipy.spatial" not in sys.modules)
        each = (0.24 * nodes + 0.053 * k * nodes**0.5) / min(CORES, 2)  # only the tree gains much from threads
        times[KDTree] = to_import + 0.11 * rows + uses * each
    return next(kind for kind in sorted(times, key=times.__getitem__) if kind is not KDTree or scipy_tree())


class KDTree:
    """SciPy's. Where powers would not fit in a float it measures at p = ∞, as lengths only shrink as p grows."""

    def __init__(self, points: Floats, norm: Norm) -> None:
        leaf = 24 if points.shape[1] <= 4 else 64
        self._tree, self._p = scipy_tree()(points, leaf, balanced_tree=False, compact_nodes=False), norm.p
        self._size = max(-self._tree.mins.min(), self._tree.maxes.max())

    def block(self, k: int) -> int:
        return max(2**18 // ((k + 10) << self._tree.m), 1)

    def open(self, queries: Floats) -> Lookup:
        safe = shortest_safe(self._p)
        fits = safe * 1e15 <= self._size and safe * 32 * (self._size + np.abs(queries).max()) < 1
        p = max(self._p, 1.0) if fits else np.inf

        def lookup(chosen: Ints, width: int) -> Shortlist:
            lengths, entries = (lengthwise(found) for found in self._tree.query(queries[chosen], width, p=p))
            if lengths[:, 0].min() < shortest_safe(p):  # it may have underflowed
                return Shortlist(entries, np.where(lengths[:, -1] < safe, 0, lengths[:, -1]))
            return Shortlist(entries, lengths[:, -1], lengths if p == self._p else None)

        return lookup


class Leaves:
    """The leaves of a k-d tree, on NumPy alone. A query measures the points in the few boxes that are nearest to it."""

    def __init__(self, points: Floats, norm: Norm) -> None:
        self._bound = LowerBound(points, norm.p)
        self._around: int = 2 ** (points.shape[1] - (norm.shift is not None))  # the boxes that meet at a corner
        depth = int(np.log2(4 * len(points) ** 0.5))
        size = -(-len(points) // 2**depth)
        order = np.arange(size * 2**depth)
        columns = np.full((points.shape[1], len(order)), np.nan, self._bound.floats)  # the padding sorts last
        columns[:, : len(points)] = self._bound.centred(points).T
        for level in range(depth):  # halve each node along its widest coordinate
            checkpoint()
            nodes = columns.take(order.reshape(2**level, -1), axis=1)
            widest = np.nan_to_num(np.fmax.reduce(nodes, axis=2) - np.fmin.reduce(nodes, axis=2)).argmax(axis=0)
            halves = nodes[widest, np.arange(2**level)].argpartition(nodes.shape[2] // 2, axis=1)
            order = pick(order.reshape(2**level, -1), halves)
        self._members = order.reshape(-1, size)[: -(-len(points) // size)]
        self._columns = columns.take(self._members, axis=1)  # (coordinates, leaves, size)
        self._low, self._high = np.fmin.reduce(self._columns, axis=2), np.fmax.reduce(self._columns, axis=2)
        self._columns[np.isnan(self._columns)] = np.inf

    def _leaves_for(self, width: int) -> int:
        return self._around + 3 * width // len(self._members[0])

    def block(self, k: int) -> int:
        return max(BLOCK_CELLS // 2 // (len(self._members) + self._leaves_for(k) * len(self._members[0])), 1)

    def open(self, queries: Floats) -> Lookup:
        centred, p = self._bound.centred(queries, clip=True).astype(self._bound.floats), self._bound.p
        slack = self._bound.unit * lp_length(self._bound.slack(centred).astype(float), 1)

        def powers(gaps: Array) -> Array:
            if p == 2:
                return np.asarray(np.einsum("ijk,ijk->jk", gaps, gaps))
            np.abs(gaps, out=gaps)
            return np.asarray(gaps.max(axis=0) if p == np.inf else (gaps if p == 1 else gaps**p).sum(axis=0))

        def lookup(chosen: Ints, width: int) -> Shortlist:
            ours, count = centred[chosen].T[:, :, None], self._leaves_for(width)
            if count < len(self._members):
                gaps = np.maximum(ours, self._low[:, None])
                np.minimum(gaps, self._high[:, None], out=gaps)
                leaves, to_other_leaves = smallest(powers(np.subtract(gaps, ours, out=gaps)), count)
            else:
                leaves, to_other_leaves = np.indices((len(chosen), len(self._members)))[1], np.array(np.inf)
            gaps = self._columns.take(leaves, axis=1).reshape(*ours.shape[:2], -1)
            found, bound = smallest(powers(np.subtract(gaps, ours, out=gaps)), width)
            bound = np.maximum(np.minimum(bound, to_other_leaves) * (1 - 1e-5) - 1e-30, 0)
            members = self._members.take(leaves, axis=0).reshape(len(chosen), -1)
            return Shortlist(pick(members, found), np.maximum(self._bound.length(bound) - slack[chosen], 0))

        return lookup


class BruteForce:
    """A lower bound on every length, for a block of queries at once."""

    def __init__(self, points: Floats, norm: Norm) -> None:
        self._bound = lower_bound(points, norm)

    def block(self, k: int) -> int:
        return self._bound.block

    def open(self, queries: Floats) -> Lookup:
        powers = self._bound.powers(queries)

        def lookup(chosen: Ints, width: int) -> Shortlist:
            entries, bound = smallest(powers if len(chosen) == len(powers) else take_rows(powers, chosen), width)
            return Shortlist(entries, self._bound.length(bound * (1 - 2e-7)))  # less the last sum's rounding

        return lookup
