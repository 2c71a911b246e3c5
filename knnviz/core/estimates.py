"""Quick estimates of all lengths between queries and points, which are never too long.

They are lowered by the most that their rounding can add, so a shortlist made from them cannot lose a neighbour.
"""

from typing import Literal, Protocol

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.core.norms import Norm, lp_length
from knnviz.core.parallel import BLOCK_CELLS, IMPORTING, blocks, derive, map_rows, parallel_map, row_blocks
from knnviz.core.virtual import Matrix

_EPSILON = float(np.finfo(np.float32).eps)
_CELLS = 2**21  # of one matrix, which should stay in the cache
_LARGEST = 1e30  # of a power that float32 is trusted with, and the inverse of the smallest
_LOOPS: dict[float, Literal["cityblock", "euclidean", "chebyshev"]] = {
    1: "cityblock",
    2: "euclidean",
    np.inf: "chebyshev",
}


class Estimate(Protocol):
    p: float
    block: int  # how many queries to take at once

    def powers(self, queries: Floats) -> Array:
        """(queries, points): at most the p-th power of each length; at p = ∞, at most the length."""


def best_estimate(points: Matrix, norm: Norm, by_query: bool = False) -> Estimate:
    """`by_query` asks for matrices whose rows are contiguous."""
    if norm.categorical.any():
        return WithCategories(points, norm)
    p = norm.p if norm.p <= 16 else np.inf  # lengths only shrink as p grows
    span = float(np.ptp(parallel_map(lambda part: _ends(points[part]), row_blocks(points))))
    if span == 0 or abs(np.log10(span)) * (p if 1 < p < np.inf else 1) > 20:  # beyond float32
        return Pairwise(points, p)
    return Product(points, by_query) if p == 2 else Gaps(points, p)


class Product:
    """Euclidean: |x - q|² = |x|² - 2 x·q + |q|², in one float32 matrix product."""

    p = 2.0

    def __init__(self, points: Matrix, by_query: bool) -> None:
        rows, coordinates = points.shape
        self.block = max(min(_CELLS // 2 // rows, 2**31 // points.size), min(32, 2**24 // rows), 1)
        self._centre, self._by_query = _centre(points), by_query
        self._discount = 1 - (coordinates + 8) * _EPSILON
        self._factors = map_rows(lambda part: self._factors_of(part - self._centre, 1, -2), points)

    def powers(self, queries: Floats) -> Array:
        factors = self._factors_of(np.clip(queries - self._centre, -1e12, 1e12), -2, -1)  # only nearer to all points
        powers: Array = factors @ self._factors.T if self._by_query else (self._factors @ factors.T).T
        return powers

    def _factors_of(self, centred: Floats, multiple: int, square_at: int) -> Array:
        factors = np.ones((len(centred), centred.shape[1] + 2), np.float32)
        np.multiply(centred, multiple, out=factors[:, :-2], casting="same_kind")
        factors[:, square_at] = self._discount * np.einsum("ij,ij->i", centred, centred) - 1 / _LARGEST
        return factors


class Gaps:
    """Any other p, in float32, gap by gap."""

    def __init__(self, points: Matrix, p: float) -> None:
        self.p, self._centre = p, _centre(points)
        self._is_plain = p in (1, np.inf)
        self.block = max(min(_CELLS // len(points), (2**27 if self._is_plain else 2**24) // points.size), 1)
        self._parts = blocks(len(points), max(BLOCK_CELLS // points.shape[1], 1024))
        self._columns = parallel_map(
            lambda part: np.ascontiguousarray((points[part] - self._centre).T, np.float32), self._parts
        )

    def powers(self, queries: Floats) -> Array:
        reach = _LARGEST if self._is_plain else _LARGEST ** (1 / max(self.p, 1))
        centred = np.clip(queries - self._centre, -reach, reach).astype(np.float32)  # only nearer to all points
        # Rounding a point moves a gap by no more than rounding the query and the gap would.
        slack = 2 * _EPSILON * np.abs(centred) + 1e-7 / _LARGEST
        totals = np.empty((len(queries), self._parts[-1].stop), np.float32)
        ones = np.ones(queries.shape[1], np.float32)

        @np.errstate(divide="ignore")
        def measure(at: int) -> None:
            np.setbufsize(512)  # or else NumPy copies what it broadcasts; `errstate` puts the size back
            for batch in blocks(len(queries), 2 * BLOCK_CELLS // self._columns[at].size):
                terms = self._columns[at] - centred[batch, :, None]
                np.abs(terms, out=terms)
                if not self._is_plain:
                    self._raise(terms, slack[batch, :, None])
                totals[batch, self._parts[at]] = terms.max(axis=1) if self.p == np.inf else ones @ terms

        parallel_map(measure, range(len(self._parts)))
        totals *= np.float32(1 - (queries.shape[1] + (4 if self._is_plain else 500)) * _EPSILON)
        totals -= lp_length(slack, self.p)[:, None] if self._is_plain else queries.shape[1] / _LARGEST
        return totals

    def _raise(self, gaps: Array, slack: Array) -> None:
        """In place. exp(p log gap) is four times as fast as a power."""
        gaps -= slack
        np.maximum(gaps, 0, out=gaps)
        np.log(gaps, out=gaps)
        gaps *= np.float32(self.p)
        np.exp(gaps, out=gaps)


class Pairwise:
    """SciPy's loops, in float64. They measure with a p of their own, whose lengths are no longer."""

    def __init__(self, points: Matrix, p: float) -> None:
        self._points, self._measured = points, 1 if p <= 1 else 2 if p <= 2 else np.inf
        self.p = p if p <= 2 else np.inf
        self.block = max(min(_CELLS // 2 // len(points), 2**26 // points.size), 1)

    def powers(self, queries: Floats) -> Array:
        with IMPORTING:
            from scipy.spatial.distance import cdist

        lengths = map_rows(lambda part: cdist(part, queries, _LOOPS[self._measured]), self._points).T
        return lengths if self.p in (1, np.inf) else lengths**self.p


class WithCategories:
    """Counts the categories that differ, as bytes, and adds the numbers' part."""

    def __init__(self, points: Matrix, norm: Norm) -> None:
        self._categorical = categorical = norm.categorical
        self._codes = np.ascontiguousarray(map_rows(lambda part: _small_codes(part[:, categorical]), points).T)
        self._numbers: Estimate | None = None
        self.p, self.block = norm.p, max(min(_CELLS // len(points), 2**27 // points.size), 1)
        if not categorical.all():
            numbers = derive(lambda part: part[:, ~categorical], points)
            self._numbers = best_estimate(numbers, Norm(norm.p, categorical[~categorical]), by_query=True)
            self.p, self.block = self._numbers.p, min(self._numbers.block, self.block)

    def powers(self, queries: Floats) -> Array:
        counts = np.zeros((len(queries), self._codes.shape[1]), np.min_scalar_type(len(self._codes)))
        for theirs, ours in zip(_small_codes(queries[:, self._categorical]).T, self._codes, strict=True):
            counts += (theirs[:, None] != ours).view(np.uint8)
        if self.p == np.inf:
            np.minimum(counts, 1, out=counts)
        if self._numbers is None:
            return counts
        powers = self._numbers.powers(queries[:, ~self._categorical])
        (np.maximum if self.p == np.inf else np.add)(powers, counts, out=powers)
        return powers


def _ends(points: Floats) -> tuple[float, float]:
    return points.min(), points.max()


def _centre(points: Matrix) -> Floats:
    """A rough median, which an outlier cannot drag away from the other points."""
    sample = np.sort(points[:: len(points) // 32 + 1], axis=0)
    centre: Floats = sample[len(sample) // 2]
    return centre


def _small_codes(codes: Floats) -> Array:
    """As bytes. Codes that wrap around onto each other only lower the estimate."""
    return codes.astype(np.int64).astype(np.uint8)
