"""Lengths between embedded points, which neither overflow nor underflow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from knnviz.core.arrays import Bools, Floats
from knnviz.errors import InputError

DistanceFunction = Callable[[Floats, Floats], Floats]


def lp_length(gaps: Floats, p: float) -> Floats:
    """The Lp length along the last axis. Gaps may be negative only at p = 2."""
    if gaps.ndim > 1 and 0 < gaps.shape[-1] <= (16 if p == np.inf else 3) and gaps.size > 1024:
        return lp_combine(list(np.moveaxis(gaps, -1, 0)), p)  # NumPy is slow along a short axis
    return _mended(_plain_length(gaps, p), p, lambda chosen: gaps[chosen])


@np.errstate(over="ignore")
def lp_combine(gaps: Sequence[Floats], p: float) -> Floats:
    """`lp_length` of one array for each coordinate. They broadcast, so a grid's rows and columns are raised once."""
    if p in (1, np.inf):
        return reduce(np.add if p == 1 else np.maximum, gaps)
    lengths: Floats = reduce(np.add, [gap**p for gap in gaps])
    lengths **= 1 / p
    return _mended(lengths, p, lambda chosen: np.stack([gap[chosen] for gap in np.broadcast_arrays(*gaps)], axis=-1))


def shortest_safe(p: float) -> float:
    """The p-th powers of lengths between this and its inverse fit in a float."""
    return 1e-290 ** (1 / p) if 1 < p < np.inf else 0.0


def _plain_length(gaps: Floats, p: float) -> Floats:
    if p == 2:
        return np.asarray(np.sqrt(np.einsum("...i,...i->...", gaps, gaps)))
    if p in (1, np.inf):
        return np.asarray(np.einsum("...i->...", gaps) if p == 1 else gaps.max(axis=-1))
    with np.errstate(over="ignore"):
        return np.asarray(np.einsum("...i->...", gaps**p) ** (1 / p))


def _mended(lengths: Floats, p: float, gaps_at: Callable[[Any], Floats]) -> Floats:
    """Lengths whose powers did not fit are measured again, in units of their longest gap."""
    safe = shortest_safe(p)
    if safe and lengths.size and not safe < lengths.min() <= lengths.max() < 1 / safe:
        unsafe = (lengths <= safe) | (lengths >= 1 / safe)
        chosen = np.unravel_index(np.flatnonzero(unsafe), unsafe.shape) if unsafe.ndim > 1 else unsafe
        gaps = np.abs(gaps_at(chosen))
        if gaps.any():
            unit = np.maximum(gaps.max(axis=-1), 5e-324)
            lengths[chosen] = unit * _plain_length(gaps / unit[:, None], p)
    return lengths


@dataclass(frozen=True, eq=False)
class Norm:
    """An Lp length of coordinate gaps, where a categorical coordinate differs by 0 or 1; or else a `function`.

    Angular metrics embed on the unit sphere. For them, `shift` is set, and distance = length² / 2 + shift.
    """

    p: float
    categorical: Bools
    shift: float | None = None
    function: DistanceFunction | None = None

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

    def distances(self, lengths: Floats) -> Floats:
        return lengths if self.shift is None else lengths**2 / 2 + self.shift

    def lengths(self, distances: Floats) -> Floats:
        return distances if self.shift is None else np.sqrt(2 * (distances - self.shift))

    def call(self, points: Floats, query: Floats) -> Floats:
        assert self.function
        distances = np.asarray(self.function(points, query), float)
        if distances.shape != (len(points),) or not np.isfinite(distances).all():
            raise InputError(f"The metric function must return one finite distance for each of {len(points)} rows.")
        return distances
