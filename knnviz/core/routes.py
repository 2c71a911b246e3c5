"""Ways to shortlist neighbours quickly.

A route never decides anything. It proposes `width` candidates for each query, with a length that no other point can
be under. The search widens the list until that bound clears the k-th distance.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.norms import Norm

TREE_COORDINATES = 10  # past this, a tree visits most of its leaves
_BLOCK_CELLS = 2**20


class Shortlist(NamedTuple):
    points: Ints  # (queries, width)
    bound: Floats  # (queries,)
    lengths: Floats | None = None  # exact and ascending, where the route has them anyway


# (positions in the block, width) -> their shortlists
Lookup = Callable[[Ints, int], Shortlist]


class Route(Protocol):
    block: int  # how many queries to open at once

    def open(self, queries: Floats) -> Lookup: ...


def _safe_p(points: Floats, p: float) -> float:
    """`p` itself if its powers stay in range, or else infinity, whose lengths are never longer."""
    return p if p <= 2 or (p <= 10 and 1e-15 < np.abs(points).max() < 1e15) else np.inf


class TreeRoute:
    """A k-d tree, for a few numeric coordinates."""

    block = 4096

    def __init__(self, points: Floats, norm: Norm) -> None:
        self._tree = KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)
        self._p = max(_safe_p(points, norm.p), 1.0)  # lengths only shrink as p grows
        self._exact = self._p == norm.p

    def open(self, queries: Floats) -> Lookup:
        p = self._p if self._p in (1, 2) else _safe_p(np.abs(queries) + 1, self._p)

        def lookup(chosen: Ints, width: int) -> Shortlist:
            lengths, points = map(np.asarray, self._tree.query(queries[chosen], width, p=p))
            return Shortlist(points, lengths[:, -1], lengths if self._exact and p == self._p else None)

        return lookup


class MatrixRoute:
    """A lower bound on the p-th power of every length, for a block of queries at once."""

    def __init__(self, points: Floats, norm: Norm) -> None:
        self.block = int(np.clip(_BLOCK_CELLS // len(points), 8, 1024))
        self._categorical = norm.categorical
        self._numbers = np.ascontiguousarray(points[:, ~norm.categorical])
        self._codes = _small_codes(points[:, norm.categorical])
        self._p = _safe_p(points, norm.p)
        self._product = _Product.fit(self._numbers) if norm.p == 2 else None

    def open(self, queries: Floats) -> Lookup:
        p = self._p if self._p <= 2 else _safe_p(np.abs(queries) + 1, self._p)
        powers, constant = self._numeric_powers(queries[:, ~self._categorical], p)
        if len(self._codes):
            differing = self._count_differences(_small_codes(queries[:, self._categorical]))
            powers = np.maximum(powers, differing > 0) if p == np.inf else np.add(powers, differing, out=powers)
            constant = constant - 1e-6 * len(self._codes) * (self._product is not None)

        def lookup(chosen: Ints, width: int) -> Shortlist:
            points, largest = _smallest(powers if len(chosen) == len(powers) else powers[chosen], width)
            bound = np.maximum(largest + constant[chosen], 0)
            return Shortlist(points, (bound if p == np.inf else bound ** (1 / p)) * (1 - 1e-12))

        return lookup

    def _numeric_powers(self, queries: Floats, p: float) -> tuple[Array, Floats]:
        """A matrix (queries, points), and a constant for each query that is still to be added."""
        if self._product:
            return self._product.powers(queries)
        constant = np.zeros(len(queries))
        if not queries.shape[1]:
            return np.zeros((len(queries), len(self._numbers)), np.float32), constant
        lengths = cdist(queries, self._numbers, "minkowski", p=p)
        return (lengths if p in (1, np.inf) else lengths**p), constant

    def _count_differences(self, codes: Array) -> Array:
        counts = np.zeros((codes.shape[1], self._codes.shape[1]), np.min_scalar_type(len(codes)))
        for theirs, ours in zip(codes, self._codes, strict=True):
            counts += (theirs[:, None] != ours).view(np.uint8)
        return counts


class _Product:
    """Squared Euclidean lengths from one float32 matrix product, lowered by the most that its rounding can add."""

    def __init__(self, centre: Floats, centred: Floats) -> None:
        self._centre = centre
        self._discount = 1 - 2 * (centred.shape[1] + 8) * float(np.finfo(np.float32).eps)
        self._factors = np.empty((len(centred), centred.shape[1] + 1), np.float32)
        self._factors[:, :-1] = centred
        self._factors[:, -1] = self._discount * np.einsum("ij,ij->i", centred, centred)

    @classmethod
    def fit(cls, points: Floats) -> "_Product | None":
        """None when float32 cannot hold the squares."""
        centre = points.mean(axis=0)
        centred = points - centre
        return cls(centre, centred) if points.size and 1e-10 < np.abs(centred).max() < 1e12 else None

    def powers(self, queries: Floats) -> tuple[Array, Floats]:
        centred = np.clip(queries - self._centre, -1e12, 1e12)  # moving towards every point keeps it a lower bound
        factors = np.ones((len(queries), self._factors.shape[1]), np.float32)
        factors[:, :-1] = -2 * centred
        return factors @ self._factors.T, self._discount * np.einsum("ij,ij->i", centred, centred) - 1e-30


def _small_codes(codes: Floats) -> Array:
    """(features, rows) as bytes. Codes that wrap around onto each other only lower the bound."""
    return np.ascontiguousarray(codes.T).astype(np.int64).astype(np.uint8)


def _smallest(matrix: Array, count: int) -> tuple[Ints, Floats]:
    """The columns of each row's `count` smallest entries, and the largest of those entries."""
    rows, columns = matrix.shape
    row = np.arange(rows)[:, None]
    depth = int(np.sqrt(columns / count) / 2)
    if depth < 2:
        found = np.argpartition(matrix, count - 1, axis=1)[:, :count]
    else:  # the smallest entries lie in the groups with the smallest minima, or in the ungrouped rest
        groups = columns // depth
        minima = matrix[:, : groups * depth].reshape(rows, depth, groups).min(axis=1)
        best = np.argpartition(minima, count - 1, axis=1)[:, :count]
        members = (best[:, None, :] + groups * np.arange(depth)[:, None]).reshape(rows, -1)
        members = np.hstack([members, np.tile(np.arange(groups * depth, columns), (rows, 1))])
        found = members[row, np.argpartition(matrix[row, members], count - 1, axis=1)[:, :count]]
    return found, matrix[row[:, 0], found[:, -1]].astype(float)


def best_route(points: Floats, norm: Norm) -> Route:
    few = TREE_COORDINATES if norm.p >= 1 else 3  # below p = 1, the tree's bound is loose
    if points.shape[1] <= few and not norm.categorical.any():
        return TreeRoute(points, norm)
    return MatrixRoute(points, norm)
