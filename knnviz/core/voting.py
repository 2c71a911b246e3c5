"""From neighbours to predictions: shared seats, weights, tied votes, means and medians.

Everything works on a batch of queries and on many values of k at once.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.search import TOLERANCE, Neighbours

TIE_BREAKS = ("nearest member", "more training rows", "label order")


class Seats(NamedTuple):
    """(queries, ks): the first `inside` entries have a whole seat, and the rest up to `edge` have `share` of one."""

    inside: Ints
    edge: Ints
    share: Floats

    def shares(self, width: int, column: int = 0) -> Floats:
        """(queries, width): the seat that each row of each entry gets, at one k."""
        position = np.arange(width)
        inside, edge, share = (part[:, column, None] for part in self)
        return np.where(position < inside, 1.0, share * (position < edge))


def allot_seats(found: Neighbours, ks: Ints) -> Seats:
    """Rows at the k-th distance share the seats that nearer rows leave."""
    shape = (len(found.distances), len(ks))
    seats = Seats(np.full(shape, ks - 1), np.full(shape, ks), np.ones(shape))
    tied = np.arange(shape[0])
    if found.counts is None:
        near = found.distances[:, : ks[-1] + 1]
        tied = np.flatnonzero((np.diff(near) <= 2 * found.margin(near[:, 1:])).any(axis=1))
        if not len(tied):
            return seats
        found = found.select(tied)
    rows_before = _running_sum(np.ones(found.distances.shape) if found.counts is None else found.counts)
    last = np.full((len(tied), len(ks)), ks - 1) if found.counts is None else _rank(rows_before[:, 1:], ks, "left")
    kth = np.take_along_axis(found.distances, last, 1)
    margin = found.margin(kth)
    inside, edge = _rank(found.distances, kth - margin, "left"), _rank(found.distances, kth + margin, "right")
    seated, contending = np.take_along_axis(rows_before, inside, 1), np.take_along_axis(rows_before, edge, 1)
    seats.inside[tied], seats.edge[tied], seats.share[tied] = inside, edge, (ks - seated) / (contending - seated)
    return seats


def _rank(ascending: Floats, values: Array, side: str) -> Ints:
    """`np.searchsorted`, row by row. Complex numbers sort by their real part first, which keeps the rows apart."""
    row = np.arange(len(ascending))[:, None]
    found = np.searchsorted((row + 1j * ascending).ravel(), row + 1j * values, "left" if side == "left" else "right")
    return found - row * ascending.shape[1]


def _running_sum(amounts: Array) -> Floats:
    """Column j holds the sum of the first j amounts."""
    sums = np.zeros((len(amounts), amounts.shape[1] + 1))
    np.cumsum(amounts, axis=1, out=sums[:, 1:])
    return sums


def _seated_sums(amounts: Iterable[Floats], seats: Seats) -> Floats:
    """(amounts, queries, ks): the sum of each (queries, width) amount over the seats."""
    sums = []
    for amount in amounts:
        running = _running_sum(amount)
        start = np.arange(len(running))[:, None] * running.shape[1]
        inside, edge = running.take(start + seats.inside), running.take(start + seats.edge)
        sums.append(inside + seats.share * (edge - inside))
    return np.array(sums)


@dataclass(frozen=True)
class Voter:
    by_distance: bool

    def strengths(self, found: Neighbours) -> Floats:
        """(queries, width): the weight of one row with a whole seat. Exact matches take it all."""
        if not self.by_distance:
            return np.ones(found.distances.shape)
        exact = found.distances <= found.floors[:, None]
        return np.where(exact[:, :1], exact, 1 / np.where(exact, 1.0, found.distances))

    def weights(self, found: Neighbours) -> Floats:
        """(queries, width): the weight of all the rows of an entry, with whole seats."""
        return self.strengths(found) if found.counts is None else self.strengths(found) * found.counts

    def tolerance(self, found: Neighbours) -> Floats:
        """(queries, 1): the relative difference within which two totals of weight are equal."""
        nearest, floors = found.distances[:, :1], found.floors[:, None]
        blurred = (nearest > floors) & self.by_distance
        return TOLERANCE + np.divide(floors, nearest, out=np.zeros(floors.shape), where=blurred).clip(max=1e-3)

    def predict(self, found: Neighbours, ks: Ints) -> Array:
        """(queries, ks), for ascending ks."""
        raise NotImplementedError


@dataclass(frozen=True)
class ClassVoter(Voter):
    class_sizes: Ints  # training rows per class

    def tally(self, found: Neighbours, ks: Ints) -> Floats:
        """(classes, queries, ks): the votes."""
        seats, weights, classes = allot_seats(found, ks), self.weights(found), len(self.class_sizes)
        if len(ks) > 1:
            return _seated_sums((weights * (found.targets == label) for label in range(classes)), seats)
        queries, width = weights.shape
        cells = found.targets * queries + np.arange(queries)[:, None]
        votes = np.bincount(cells.ravel(), (weights * seats.shares(width)).ravel(), classes * queries)
        return votes.reshape(classes, queries, 1)  # type: ignore[return-value]

    def leaders(self, found: Neighbours, votes: Floats) -> Bools:
        """(classes, queries, ks): which classes have the most votes."""
        return votes >= votes.max(axis=0) * (1 - self.tolerance(found))  # type: ignore[no-any-return]

    def break_ties(self, found: Neighbours, queries: Ints, leaders: Bools) -> tuple[Bools, Bools]:
        """Of `leaders` (ties, classes): those with the nearest member, and of these, those with the most rows."""
        count, width = found.distances.shape
        nearest = np.full(count * len(self.class_sizes), np.inf)
        cells = np.arange(count)[:, None] * len(self.class_sizes) + found.targets
        np.minimum.at(nearest, cells.ravel(), found.distances.reshape(count * width))
        nearest = np.where(leaders, nearest.reshape(count, -1)[queries], np.inf)
        best = nearest.min(axis=1, keepdims=True)
        closest = nearest <= best + TOLERANCE * np.abs(best) + found.floors[queries, None]
        sizes = closest * self.class_sizes
        return closest, sizes == sizes.max(axis=1, keepdims=True)

    def winners(self, found: Neighbours, votes: Floats) -> Array:
        leaders = self.leaders(found, votes)
        winners = leaders.argmax(axis=0).astype(np.min_scalar_type(len(self.class_sizes)))
        queries, columns = np.nonzero(leaders.sum(axis=0) > 1)
        if len(queries):
            _, largest = self.break_ties(found, queries, leaders[:, queries, columns].T)
            winners[queries, columns] = largest.argmax(axis=1)  # the label that sorts first
        return winners  # type: ignore[no-any-return]

    def predict(self, found: Neighbours, ks: Ints) -> Array:
        return self.winners(found, self.tally(found, ks))


class MeanVoter(Voter):
    def predict(self, found: Neighbours, ks: Ints) -> Array:
        weights, base = self.weights(found), found.targets[:, :1]
        total, weight = _seated_sums([weights * (found.targets - base), weights], allot_seats(found, ks))
        return base + total / weight  # type: ignore[no-any-return]


class MedianVoter(Voter):
    def predict(self, found: Neighbours, ks: Ints) -> Array:
        """The two middle values are averaged when the weight splits exactly in half."""
        seats, weights, tolerance = allot_seats(found, ks), self.weights(found), self.tolerance(found)
        order = np.argsort(found.targets, axis=1)
        values, query = np.take_along_axis(found.targets, order, 1), np.arange(len(order))
        medians = np.empty(seats.share.shape)
        for column in range(len(ks)):
            running = np.take_along_axis(weights * seats.shares(order.shape[1], column), order, 1).cumsum(axis=1)
            half = running[:, -1:] / 2
            lower = (running >= half * (1 - tolerance)).argmax(axis=1)
            upper = (running > half * (1 + tolerance)).argmax(axis=1)
            medians[:, column] = (values[query, lower] + values[query, upper]) / 2
        return medians
