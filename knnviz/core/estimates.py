"""Quick estimates of all lengths between queries and points, which are never too long.

They are lowered by the most that their rounding can add, so a shortlist made from them cannot lose a neighbour.
"""

from typing import Literal, Protocol

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.core.norms import Norm
from knnviz.core.parallel import IMPORTING, map_rows

_EPSILON = float(np.finfo(np.float32).eps)
_CELLS = 2**22  # of one matrix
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


def best_estimate(points: Floats, norm: Norm, by_query: bool = False) -> Estimate:
    """`by_query` asks for matrices whose rows are contiguous."""
    if norm.categorical.any():
        return WithCategories(points, norm)
    if norm.p in (1, np.inf):
        return Pairwise(points, norm.p)
    span = float(points.max() - points.min())
    if span == 0 or abs(np.log10(span)) * max(norm.p, 1) > 20 or norm.p > 16:  # beyond float32
        return Pairwise(points, 1 if norm.p < 1 else 2 if norm.p <= 2 else np.inf, norm.p)
    return Product(points, by_query) if norm.p == 2 else Logarithms(points, norm.p)


class Product:
    """Euclidean: |x - q|² = |x|² - 2 x·q + |q|², in one float32 matrix product."""

    p = 2.0

    def __init__(self, points: Floats, by_query: bool) -> None:
        rows, coordinates = points.shape
        self.block = max(min(_CELLS // rows, 2**31 // points.size), min(32, 2**24 // rows), 1)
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


class Pairwise:
    """SciPy's loops, in float64. They measure with `measured`, whose lengths are no longer than those of `p`."""

    def __init__(self, points: Floats, measured: float, p: float | None = None) -> None:
        self._points, self._measured = points, measured
        self.p = p if p and p <= 2 else measured
        self.block = max(min(_CELLS // 2 // len(points), 2**26 // points.size), 1)

    def powers(self, queries: Floats) -> Array:
        with IMPORTING:
            from scipy.spatial.distance import cdist

        lengths: Array = cdist(queries, self._points, _LOOPS[self._measured])
        return lengths if self.p in (1, np.inf) else lengths**self.p


class Logarithms:
    """Any other p. In float32, exp(p log gap) is four times as fast as a power."""

    def __init__(self, points: Floats, p: float) -> None:
        self.p, self._columns = p, np.ascontiguousarray(points.T)
        self.block = max(min(2**18 // len(points), 2**23 // points.size), 1)
        reach = _LARGEST ** (1 / max(p, 1))
        self._limits = points.min() - reach, points.max() + reach

    def powers(self, queries: Floats) -> Array:
        totals = np.zeros((len(queries), self._columns.shape[1]), np.float32)
        terms = np.empty_like(totals)
        for theirs, ours in zip(np.clip(queries, *self._limits).T, self._columns, strict=True):
            np.subtract(theirs[:, None], ours, out=terms, casting="same_kind")
            with np.errstate(divide="ignore"):
                np.log(np.abs(terms, out=terms), out=terms)
            terms *= np.float32(self.p)
            totals += np.exp(terms, out=terms)
        totals *= np.float32(1 - (len(self._columns) + 500) * _EPSILON)
        totals -= np.float32(len(self._columns) * _LARGEST ** -min(self.p, 1))
        return totals


class WithCategories:
    """Counts the categories that differ, as bytes, and adds the numbers' part."""

    def __init__(self, points: Floats, norm: Norm) -> None:
        self._categorical = categorical = norm.categorical
        self._codes = _small_codes(points[:, categorical])
        self._numbers: Estimate | None = None
        self.p, self.block = norm.p, max(min(_CELLS // len(points), 2**27 // points.size), 1)
        if not categorical.all():
            numbers = np.ascontiguousarray(points[:, ~categorical])
            self._numbers = best_estimate(numbers, Norm(norm.p, categorical[~categorical]), by_query=True)
            self.p, self.block = self._numbers.p, min(self._numbers.block, self.block)

    def powers(self, queries: Floats) -> Array:
        counts = np.zeros((len(queries), self._codes.shape[1]), np.min_scalar_type(len(self._codes)))
        for theirs, ours in zip(_small_codes(queries[:, self._categorical]), self._codes, strict=True):
            counts += (theirs[:, None] != ours).view(np.uint8)
        if self.p == np.inf:
            np.minimum(counts, 1, out=counts)
        if self._numbers is None:
            return counts
        powers = self._numbers.powers(queries[:, ~self._categorical])
        (np.maximum if self.p == np.inf else np.add)(powers, counts, out=powers)
        return powers


def _centre(points: Floats) -> Floats:
    """A rough median, which an outlier cannot drag away from the other points."""
    sample = np.sort(points[:: len(points) // 32 + 1], axis=0)
    centre: Floats = sample[len(sample) // 2]
    return centre


def _small_codes(codes: Floats) -> Array:
    """(features, rows) as bytes. Codes that wrap around onto each other only lower the estimate."""
    return codes.T.astype(np.int64).astype(np.uint8, order="C")
