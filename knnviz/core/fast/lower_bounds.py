"""Quick lower bounds on all lengths between queries and points, in float32 where that is precise enough.

They are lowered by the most that their rounding can add, so a shortlist made from them cannot lose a neighbour.
"""

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.core.fast.threads import BLOCK_CELLS, CORES, blocks, checkpoint, map_rows, parallel_map, row_blocks
from knnviz.core.norms import Norm, lp_length

_CELLS = 2**21  # of one matrix, which should stay in the cache
_LARGEST = 1e30  # of a power that float32 is trusted with, and the inverse of the smallest


class LowerBound:
    """It measures in a `unit` that keeps the points within float32, from a centre that no outlier can drag away."""

    block: int  # how many queries to take at once
    far = 3e3  # a gap this many times the usual one parts clusters

    def __init__(self, points: Floats, p: float, beside_categories: bool = False) -> None:
        self.p = p if p <= 16 else np.inf  # lengths only shrink as p grows
        self._power = self.p if 1 < self.p < np.inf else 1
        span = float(np.ptp(parallel_map(lambda part: (points[part].min(), points[part].max()), row_blocks(points))))
        digits = np.log10(span or 1) * self._power
        self.unit = span if digits > 20 or (digits < -20 and not beside_categories) else 1.0
        sample = np.sort(points[:: len(points) // 32 + 1], axis=0)
        self._centre, self._beside_categories = sample[len(sample) // 2], beside_categories
        # Between clusters that lie far apart, float32 would blur all that tells neighbours from other rows.
        gaps = np.sort(np.diff(sample, axis=0), axis=None)
        usual_gap = gaps[(len(gaps) + np.count_nonzero(gaps == 0) - 1) // 2] if len(gaps) else 0
        self.floats: type[np.floating] = np.float64 if gaps.max(initial=0) > self.far * usual_gap else np.float32
        self._epsilon = max(float(np.finfo(self.floats).eps), 1e-15)  # float64 has more steps that round

    def powers(self, queries: Floats) -> Array:
        """(queries, points): at most the p-th power of each length; at p = ∞, at most the length."""
        raise NotImplementedError

    def centred(self, points: Floats, clip: bool = False) -> Floats:
        """Clipping a far query only brings it nearer to all points."""
        centred: Floats = points - self._centre
        if clip:
            reach = self.unit * 1e24 ** (1 / self._power)
            np.clip(centred, -reach, reach, out=centred)
        return centred if self.unit == 1 else centred / self.unit

    def slack(self, centred: Array) -> Array:
        """How far rounding may move a query's gaps. Rounding a point does no more than rounding query and gap would."""
        return np.asarray(2 * self._epsilon * np.abs(centred) + 1e-7 / _LARGEST)

    def length(self, powers: Floats) -> Floats:
        return self.unit * (powers if self.p == np.inf else powers ** (1 / self.p))


def lower_bound(points: Floats, norm: Norm, beside_categories: bool = False) -> LowerBound:
    if norm.categorical.any():
        return WithCategories(points, norm)
    return (Product if norm.p == 2 else Gaps)(points, norm.p, beside_categories)


class Product(LowerBound):
    """Euclidean: |x - q|² = |x|² - 2 x·q + |q|², in one matrix product."""

    def __init__(self, points: Floats, p: float, beside_categories: bool) -> None:
        super().__init__(points, p, beside_categories)
        rows, coordinates = points.shape
        share = 1 if CORES > 1 else 2  # threads want few calls, and a lone one must pause often
        self.block = max(min(_CELLS // rows, 2**30 // points.size) // share, min(32, 2**24 // rows), 1)
        self._discount = 1 - (coordinates + 8) * self._epsilon
        self._factors = map_rows(lambda part: self._factors_of(self.centred(part), 1, -2), points)

    def powers(self, queries: Floats) -> Array:
        factors = self._factors_of(self.centred(queries, clip=True), -2, -1)
        powers: Array = factors @ self._factors.T if self._beside_categories else (self._factors @ factors.T).T
        return powers

    def _factors_of(self, centred: Floats, multiple: int, square_at: int) -> Array:
        factors = np.ones((len(centred), centred.shape[1] + 2), self.floats)
        np.multiply(centred, multiple, out=factors[:, :-2], casting="same_kind")
        factors[:, square_at] = self._discount * np.einsum("ij,ij->i", centred, centred) - 1 / _LARGEST
        return factors


class Gaps(LowerBound):
    """Any other p, gap by gap."""

    far = 1e7  # nothing is squared, and with many coordinates even neighbours are far apart

    def __init__(self, points: Floats, p: float, beside_categories: bool) -> None:
        super().__init__(points, p, beside_categories)
        self._is_plain = self.p in (1, np.inf)
        self.block = max(min(_CELLS // len(points), (2**25 if self._is_plain else 2**22) // points.size), 1)
        self._parts = blocks(len(points), max(BLOCK_CELLS // points.shape[1], 1024))
        self._columns = parallel_map(
            lambda part: np.ascontiguousarray(self.centred(points[part]).T, self.floats), self._parts
        )

    def powers(self, queries: Floats) -> Array:
        centred = self.centred(queries, clip=True).astype(self.floats)
        slack = self.slack(centred)
        totals = np.empty((len(queries), self._parts[-1].stop), self.floats)
        ones = np.ones(queries.shape[1], self.floats)

        @np.errstate(divide="ignore")
        def measure(at: int) -> None:
            np.setbufsize(512)  # or else NumPy copies what it broadcasts; `errstate` puts the size back
            for batch in blocks(len(queries), 2 * BLOCK_CELLS // self._columns[at].size):
                checkpoint()
                terms = self._columns[at] - centred[batch, :, None]
                np.abs(terms, out=terms)
                if not self._is_plain:
                    self._raise(terms, slack[batch, :, None])
                totals[batch, self._parts[at]] = terms.max(axis=1) if self.p == np.inf else ones @ terms

        parallel_map(measure, range(len(self._parts)))
        totals *= self.floats(1 - (queries.shape[1] + (4 if self._is_plain else 500)) * self._epsilon)
        totals -= lp_length(slack, self.p)[:, None] if self._is_plain else queries.shape[1] / _LARGEST
        return totals

    def _raise(self, gaps: Array, slack: Array) -> None:
        """In place. exp(p log gap) is four times as fast as a power."""
        gaps -= slack
        np.maximum(gaps, 0, out=gaps)
        if self.p == 3:  # the usual choices have shortcuts, which count most in a browser
            gaps *= gaps * gaps
        elif self.p == 0.5:
            np.sqrt(gaps, out=gaps)
        else:
            np.log(gaps, out=gaps)
            gaps *= self.floats(self.p)
            np.exp(gaps, out=gaps)


class WithCategories(LowerBound):
    """Counts the categories that differ, as bytes, and adds the numbers' part."""

    def __init__(self, points: Floats, norm: Norm) -> None:
        self._categorical = categorical = norm.categorical
        self._codes = np.ascontiguousarray(map_rows(lambda part: _small_codes(part[:, categorical]), points).T)
        self._numbers: LowerBound | None = None
        self.p, self.unit, self.block = norm.p, 1.0, max(min(_CELLS // len(points), 2**25 // points.size), 1)
        if not categorical.all():
            numbers = map_rows(lambda part: part[:, ~categorical], points)
            self._numbers = lower_bound(numbers, Norm(norm.p, categorical[~categorical]), beside_categories=True)
            self.p, self.unit, self.block = self._numbers.p, self._numbers.unit, min(self._numbers.block, self.block)

    def powers(self, queries: Floats) -> Array:
        counts = np.zeros((len(queries), self._codes.shape[1]), np.min_scalar_type(len(self._codes)))
        for theirs, ours in zip(_small_codes(queries[:, self._categorical]).T, self._codes, strict=True):
            counts += (theirs[:, None] != ours).view(np.uint8)
        if self.p == np.inf:
            np.minimum(counts, 1, out=counts)
        if self._numbers is None:
            return counts
        powers = self._numbers.powers(queries[:, ~self._categorical])
        if self.unit == 1:  # beside huge numbers, the categories add next to nothing
            (np.maximum if self.p == np.inf else np.add)(powers, counts, out=powers)
        return powers


def _small_codes(codes: Floats) -> Array:
    """As bytes. Codes that wrap around onto each other only lower the bound."""
    return codes.astype(np.int64).astype(np.uint8)
