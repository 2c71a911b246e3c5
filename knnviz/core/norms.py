"""Distances between embedded points: the one kernel that every search route is checked by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from knnviz.core.arrays import Bools, Floats
from knnviz.errors import InputError

DistanceFunction = Callable[[Floats, Floats], Floats]


def lp_length(gaps: Floats, p: float) -> Floats:
    """The Lp length of non-negative gaps, along the last axis."""
    if gaps.ndim > 1 and 0 < gaps.shape[-1] <= (16 if p == np.inf else 3) and gaps.size > 1024:
        return lp_combine(list(np.moveaxis(gaps, -1, 0)), p)
    lengths: Floats
    if p == 1:
        lengths = np.einsum("...i->...", gaps)
    elif p == 2:
        lengths = np.sqrt(np.einsum("...i,...i->...", gaps, gaps))
    elif p == np.inf:
        lengths = gaps.max(axis=-1)
    else:
        unit = 1.0 if powers_fit(gaps, p) else np.maximum(gaps.max(axis=-1), 1e-300)
        lengths = unit * lp_length((gaps / np.expand_dims(unit, -1)) ** p, 1) ** (1 / p)
    return lengths


def lp_combine(gaps: Sequence[Floats], p: float) -> Floats:
    """`lp_length` of one array for each coordinate. They broadcast, so a grid's rows and columns are raised once."""
    if p == np.inf:
        return reduce(np.maximum, gaps)
    if p == 1:
        return reduce(np.add, gaps)
    if all(powers_fit(gap, p) for gap in gaps):
        powers: Floats = reduce(np.add, [gap**p for gap in gaps])
        powers **= 1 / p
        return powers
    unit = np.maximum(lp_combine(gaps, np.inf), 1e-300)
    return unit * lp_combine([(gap / unit) ** p for gap in gaps], 1) ** (1 / p)


def powers_fit(values: Floats, p: float) -> bool:
    """Whether the p-th powers of such values, and of their differences, stay well within float64."""
    return p <= 2 or bool(p <= 8 and 1e-15 < np.abs(values).max(initial=0) < 1e15)


@dataclass(frozen=True, eq=False)
class Norm:
    """An Lp length of coordinate gaps, where a categorical coordinate differs by 0 or 1.

    Angular metrics embed on the unit sphere. For them, `shift` is set, and distance = length² / 2 + shift.
    """

    p: float
    categorical: Bools
    shift: float | None = None

    def gaps(self, points: Floats, queries: Floats) -> Floats:
        gaps = points - queries
        np.abs(gaps, out=gaps)
        if self.categorical.any():
            np.minimum(gaps, np.where(self.categorical, 1.0, np.inf), out=gaps)  # codes are whole numbers
        if np.isinf(queries).any():
            gaps[np.isinf(gaps)] = 1.0  # an unranked category
        return gaps

    def gap(self, coordinate: int, ours: Floats, theirs: Floats) -> Floats:
        """`gaps` along one coordinate."""
        return Norm(self.p, self.categorical[coordinate : coordinate + 1]).gaps(ours, theirs)

    def lengths(self, points: Floats, queries: Floats) -> Floats:
        """(queries, points) from points (queries or 1, points, coordinates) and queries (queries, coordinates)."""
        return lp_length(self.gaps(points, queries[:, None]), self.p)

    def distances(self, lengths: Floats) -> Floats:
        return lengths if self.shift is None else lengths**2 / 2 + self.shift


@dataclass(frozen=True, eq=False, kw_only=True)
class FunctionNorm(Norm):
    """The caller's own `(rows, query) -> distances`."""

    function: DistanceFunction

    def lengths(self, points: Floats, queries: Floats) -> Floats:
        points = np.broadcast_to(points, (len(queries), *points.shape[1:]))
        found = [np.asarray(self.function(rows, query), float) for rows, query in zip(points, queries, strict=True)]
        if any(row.shape != points.shape[1:2] or not np.isfinite(row).all() for row in found):
            raise InputError(f"The metric function must return one finite distance for each of {points.shape[1]} rows.")
        return np.array(found)
