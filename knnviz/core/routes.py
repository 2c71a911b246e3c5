"""Ways to shortlist neighbours quickly.

A route never decides anything. It proposes `width` candidates for each query, with a length that no other point can
be under. The search widens the list until that bound clears the k-th distance.

SciPy takes a quarter of a second to import, so only the routes that need it do so.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from knnviz.core.arrays import Floats, Ints, lengthwise, smallest, take_rows
from knnviz.core.estimates import best_estimate
from knnviz.core.norms import Norm, powers_fit
from knnviz.core.parallel import IMPORTING
from knnviz.core.virtual import Matrix


class Shortlist(NamedTuple):
    points: Ints  # (queries, width)
    bound: Floats  # (queries,)
    lengths: Floats | None = None  # exact and ascending, where the route has them anyway


# (positions in the block, width) -> their shortlists
Lookup = Callable[[Ints, int], Shortlist]


class Route(Protocol):
    def block(self, k: int) -> int:
        """How many queries to open at once: a few hundredths of a second of work, at most."""

    def open(self, queries: Floats) -> Lookup: ...


def best_route(points: Matrix, norm: Norm) -> Route:
    """A matrix's work grows with the rows, and a tree's by some factor with each coordinate."""
    rows, coordinates, p = len(points), points.shape[1] - (norm.shift is not None), norm.p  # a sphere has one fewer
    if norm.categorical.any() or coordinates > 16:
        return MatrixRoute(points, norm)
    if p < 1:  # the tree's bound gets ever looser
        break_even = 512 * (2 * coordinates ** ((1 / p - 1) / 2)) ** coordinates
    else:  # only Euclidean matrices are really quick
        break_even = (128 if p == 2 else 8) * (2 if p >= 2 else 3) ** coordinates
    return TreeRoute(points[:], norm) if rows > break_even else MatrixRoute(points, norm)


class TreeRoute:
    """A k-d tree, for a few numeric coordinates."""

    def __init__(self, points: Floats, norm: Norm) -> None:
        with IMPORTING:
            from scipy.spatial import KDTree

        leaf = 24 if points.shape[1] <= 4 else 64
        self._tree = KDTree(points, leafsize=leaf, balanced_tree=False, compact_nodes=False)
        self._norm = norm
        self._p = max(norm.p, 1.0) if powers_fit(points, norm.p) else np.inf  # lengths only shrink as p grows

    def block(self, k: int) -> int:
        return max(2**19 // ((k + 10) << self._tree.m), 1)

    def open(self, queries: Floats) -> Lookup:
        p = self._p if powers_fit(np.abs(queries) + 1, self._p) else np.inf

        def lookup(chosen: Ints, width: int) -> Shortlist:
            lengths, points = (lengthwise(np.asarray(found)) for found in self._tree.query(queries[chosen], width, p=p))
            return Shortlist(points, lengths[:, -1], lengths if p == self._norm.p else None)

        return lookup


class MatrixRoute:
    """An estimate of every length, for a block of queries at once."""

    def __init__(self, points: Matrix, norm: Norm) -> None:
        self._estimate = best_estimate(points, norm)

    def block(self, k: int) -> int:
        return self._estimate.block

    def open(self, queries: Floats) -> Lookup:
        powers, p = self._estimate.powers(queries), self._estimate.p

        def lookup(chosen: Ints, width: int) -> Shortlist:
            points, bound = smallest(powers if len(chosen) == len(powers) else take_rows(powers, chosen), width)
            bound *= 1 - (2e-7 if powers.dtype == np.float32 else 1e-12)  # the last sum's rounding
            return Shortlist(points, bound if p == np.inf else bound ** (1 / p))

        return lookup
