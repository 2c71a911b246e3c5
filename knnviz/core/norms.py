"""Distances between embedded points: the one kernel that every search route is checked by."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knnviz.core.arrays import Bools, Floats
from knnviz.errors import InputError

DistanceFunction = Callable[[Floats, Floats], Floats]


def lp_length(gaps: Floats, p: float) -> Floats:
    """The Lp length of non-negative gaps, along the last axis."""
    if p == 1:
        return np.einsum("...i->...", gaps)  # type: ignore[no-any-return]
    if p == 2:
        return np.sqrt(np.einsum("...i,...i->...", gaps, gaps))  # type: ignore[no-any-return]
    longest: Floats = gaps.max(axis=-1)
    if p == np.inf:
        return longest
    unit = np.where(longest > 0, longest, 1.0)[..., None]  # so that no power overflows
    return longest * lp_length((gaps / unit) ** p, 1) ** (1 / p)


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

    def lengths(self, points: Floats, queries: Floats) -> Floats:
        """(queries, points) from points (queries or 1, points, coordinates) and queries (queries, coordinates)."""
        return lp_length(self.gaps(points, queries[:, None]), self.p)

    def distances(self, lengths: Floats) -> Floats:
        return lengths if self.shift is None else lengths**2 / 2 + self.shift

    def drift(self, distances: Floats, step: Floats) -> tuple[Floats, Floats]:
        """The least and the most that distances can become when the query moves by a length of `step`."""
        lengths = distances if self.shift is None else np.sqrt(2 * np.maximum(distances - self.shift, 0))
        power = min(self.p, 1.0)  # below 1, only the p-th powers obey the triangle inequality
        lengths, step = lengths**power, step**power
        least, most = np.maximum(lengths - step, 0) ** (1 / power), (lengths + step) ** (1 / power)
        return self.distances(least), self.distances(most)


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
