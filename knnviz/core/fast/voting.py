"""`knn.vote`, `knn.mean` and `knn.median`, for a batch of queries and many values of k at once."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.fast.arrays import accumulate, count_rows, flatten_alike, pick, take_rows
from knnviz.core.fast.neighbours import Held, Neighbours
from knnviz.core.fast.seats import allot_seats, seat_distances, shares
from knnviz.core.knn import MOST_BLUR, TOLERANCE, margin
from knnviz.core.weights import Weighting, call_weights


@dataclass(frozen=True)
class Voter:
    weighting: Weighting

    def strengths(self, found: Neighbours, k: int | None) -> Floats:
        """(queries, width): the weight of one row with a whole seat. Only a weight function needs k."""
        if not self.weighting:
            return np.ones_like(found.distances)
        if callable(self.weighting):
            assert k
            distances, seats = seat_distances(found, k)
            return pick(call_weights(self.weighting, distances), seats)
        matched = found.nearest <= found.floors[:, None]
        if matched.any():  # exact matches take all the weight
            exact = found.distances <= found.floors[:, None]
            inverse = np.where(matched, exact, found.nearest / np.where(exact, 1.0, found.distances))
        else:
            inverse = found.nearest / found.distances
        return inverse if self.weighting == 1 else inverse**self.weighting

    def weights(self, found: Neighbours, k: int | None = None) -> Floats:
        """(queries, width): the weight of all the rows of an entry, at one k or else with whole seats."""
        weights = self.strengths(found, k) if k is None else shares(found, k)
        if k is not None and self.weighting:
            weights = weights * self.strengths(found, k)
        return weights if found.counts is None else weights * found.counts

    def tolerance(self, found: Neighbours) -> Floats | float:
        """(queries, 1): the relative difference within which two totals of weight are equal."""
        if not self.weighting or callable(self.weighting):
            return TOLERANCE
        floors = found.floors[:, None]
        blur = np.divide(floors, found.nearest, out=np.zeros(floors.shape), where=found.nearest > floors)
        return np.asarray(TOLERANCE + np.minimum(self.weighting * blur, MOST_BLUR))

    def predict(self, found: Neighbours, ks: Ints) -> Array:
        """(queries, ks), for ascending ks."""
        raise NotImplementedError


class Decision(NamedTuple):
    """Where the vote abstains, the winner is the number after the last class."""

    winners: Array  # (queries, ks)
    ties: tuple[Ints, Ints]  # where in `winners` the votes were tied
    leaders: Bools  # (classes, ties)
    labels: Array | None = None  # (classes, queries), where each query numbers the classes of `leaders` its own way

    @property
    def tied(self) -> Bools:
        tied = np.zeros_like(self.winners, bool)
        tied[self.ties] = True
        return tied

    def odds(self, truths: Ints) -> Array:
        """(queries, ks): 0 without a tie; among how many classes the true one ties; or 1 if only others tie."""
        odds, queries = np.zeros_like(self.winners), self.ties[0]
        if self.labels is None:
            has_truth = self.leaders[truths[queries], np.arange(len(queries))]
        else:
            has_truth = (self.leaders & (self.labels == truths)[:, queries]).any(axis=0)
        odds[self.ties] = np.where(has_truth, self.leaders.sum(axis=0, dtype=odds.dtype), 1)
        return odds


@dataclass(frozen=True)
class ClassVoter(Voter):
    class_sizes: Ints  # training rows per class; (classes, queries) where each query numbers the classes its own way
    ties: str = "nearest"

    def tally(self, found: Neighbours, ks: Ints) -> Floats:
        """(classes, queries, ks): the votes."""
        if len(ks) == 1:
            votes = class_totals(found.targets, self.weights(found, int(ks[0])), len(self.class_sizes))
            return np.asarray(votes + found.held.summary if found.held else votes)[:, :, None]
        found = found.in_order()
        if callable(self.weighting):
            return np.concatenate([self.tally(found, k) for k in ks[:, None]], axis=2)
        return allot_seats(found, ks).totals(self.weights(found), found.targets, len(self.class_sizes))

    def vote_shares(self, found: Neighbours, k: int) -> Floats:
        """(classes, queries)"""
        votes = self.tally(found, np.array([k]))[:, :, 0]
        return np.asarray(votes / votes.sum(axis=0))

    def leaders(self, found: Neighbours, votes: Floats) -> Bools:
        """(classes, queries, ks): which classes have the most votes."""
        return np.asarray(votes >= votes.max(axis=0) * (1 - self.tolerance(found)))

    def _nearest(self, found: Neighbours, queries: Ints, leaders: Bools) -> Bools:
        """Of `leaders` (classes, ties): those with the nearest member, and of these, those with the most rows."""
        classes, (asked, places) = len(self.class_sizes), _runs(queries)
        nearest = class_minima(take_rows(found.targets, asked), take_rows(found.distances, asked), classes)
        nearest = np.where(leaders, nearest.take(places, axis=1), np.inf)
        best = nearest.min(axis=0)
        closest = nearest <= best + margin(best, found.floors[queries])
        if np.count_nonzero(closest) == len(queries):
            return np.asarray(closest)
        sizes = np.broadcast_to(self.class_sizes.reshape(classes, -1), (classes, len(found.floors)))[:, queries]
        return np.asarray(closest * sizes == (closest * sizes).max(axis=0))

    def _at_smaller_k(self, found: Neighbours, queries: Ints, ks: Ints) -> Bools:
        """(classes, ties): for each tie, the leader at the next smaller k that has only one, or else those at k = 1."""
        asked, places = _runs(queries)
        found, steps = found.select(asked), np.arange(ks.max())
        leaders = self.leaders(found, self.tally(found, steps + 1))
        last_clear = np.maximum.accumulate((leaders.sum(axis=0) == 1) * steps, axis=1)
        return np.asarray(leaders[:, places, last_clear[places, ks - 1]])

    def settle(self, found: Neighbours, ks: Ints, votes: Floats) -> Decision:
        leaders = self.leaders(found, votes)
        winners = _first(leaders)  # the label that sorts first
        queries, columns = np.divmod(
            np.flatnonzero(leaders.view(np.uint8).sum(axis=0, dtype=winners.dtype) > 1), len(ks)
        )
        leaders = np.ascontiguousarray(leaders[:, queries, columns])
        if self.ties == "abstain":
            winners[queries, columns] = len(votes)
        elif len(queries) and self.ties != "first":
            tied = self._at_smaller_k(found, queries, ks[columns]) if self.ties == "smaller-k" else leaders
            winners[queries, columns] = _first(self._nearest(found, queries, tied))
        return Decision(winners, (queries, columns), leaders)

    def outcome(self, found: Neighbours, ks: Ints) -> Decision:
        classes = len(self.class_sizes)
        if found.held or classes <= (16 if len(ks) > 1 else 4 * found.targets.shape[1]):
            return self.settle(found, ks, self.tally(found, ks))
        numbers, labels = _renumber(found.targets.astype(np.intp, copy=False), classes)
        voter, found = replace(self, class_sizes=self.class_sizes[labels]), replace(found, targets=numbers)
        own = voter.settle(found, ks, voter.tally(found, ks))
        answers = np.vstack([labels, np.full_like(labels[:1], classes)])
        return own._replace(winners=pick(answers.T, own.winners.astype(np.intp)), labels=labels)

    def predict(self, found: Neighbours, ks: Ints) -> Array:
        return self.outcome(found, ks).winners


def class_totals(targets: Ints, amounts: Floats, classes: int) -> Floats:
    """(classes, queries): the sum of `amounts` (queries, width) over each class's entries."""
    if amounts.dtype == bool and classes <= 8:  # counting bytes is quicker
        voters = (targets.astype(np.uint8, copy=False) + 1) * amounts.view(np.uint8)
        return np.array([count_rows(voters == one) for one in range(1, classes + 1)], float)
    totals = np.bincount(*_class_cells(targets, amounts), minlength=classes * len(targets))
    return totals.astype(float, copy=False).reshape(classes, -1)


def class_minima(targets: Ints, distances: Floats, classes: int) -> Floats:
    """(classes, queries): the least of `distances` (queries, width) over each class's entries."""
    minima = np.full(classes * len(targets), np.inf)
    np.minimum.at(minima, *_class_cells(targets, distances))
    return minima.reshape(classes, -1)


def hold(held: Held | None, targets: Array, rows: Array, classes: int) -> Held:
    """Those `held` already, and these `rows` (queries, width) of each entry. A regression has no `classes`."""
    count = rows.sum(axis=1)
    votes = class_totals(targets, rows, classes) if classes else _mean(targets, rows.astype(float))[None]
    if not held:
        return Held(count, votes)
    return Held(held.rows + count, held.summary + votes if classes else _with_held(votes[0], count, held)[None])


def _mean(values: Floats, weights: Floats) -> Floats:
    """(queries,), or 0 with no weight. Offsets from a first guess make the mean of equal values exactly theirs."""
    total = np.maximum(weights.sum(axis=1), 5e-324)
    guess = np.einsum("ij,ij->i", weights, values) / total
    return np.asarray(guess + np.einsum("ij,ij->i", weights, values - guess[:, None]) / total)


def _with_held(means: Floats, rows: Ints | int, held: Held) -> Floats:
    """The `means` of that many rows, once the held ones join them."""
    return np.asarray(means + (held.summary[0] - means) * (held.rows / np.maximum(held.rows + rows, 1)))


def _class_cells(targets: Ints, amounts: Floats) -> tuple[Ints, Floats]:
    """Each entry's place in a flat (classes, queries) table, and its amount."""
    return flatten_alike(targets * np.intp(len(targets)) + np.arange(len(targets))[:, None], amounts)


def _runs(ascending: Ints) -> tuple[Ints, Ints]:
    """`np.unique(ascending, return_inverse=True)`, without its sort."""
    is_new = np.diff(ascending, prepend=-1) > 0
    return ascending[is_new], is_new.cumsum() - 1


def _first(chosen: Bools) -> Array:
    """`chosen.argmax(axis=0)`, many times faster."""
    count = len(chosen)
    countdown = np.arange(count, 0, -1, dtype=np.min_scalar_type(count)).reshape(-1, *(1,) * (chosen.ndim - 1))
    return np.asarray(count - (chosen * countdown).max(axis=0))


def _renumber(targets: Ints, classes: int) -> tuple[Ints, Array]:
    """A query meets few of many classes. Those numbered from 0, in order, and the way back: (numbers, queries)."""
    query = np.arange(len(targets))[:, None]
    met = np.zeros((classes, len(targets)), np.min_scalar_type(classes))
    met.ravel()[targets * len(targets) + query] = 1
    numbers = pick(accumulate(met).T, targets).astype(np.intp) - 1
    labels = np.zeros((met[-1].max(), len(targets)), met.dtype)
    labels.ravel()[numbers * len(targets) + query] = targets
    return numbers, labels


class MeanVoter(Voter):
    def predict(self, found: Neighbours, ks: Ints) -> Array:
        """Values are summed as offsets from a `base` among them, so that the mean of equal values is exactly theirs."""
        if len(ks) > 1:
            found = found.in_order()
            if callable(self.weighting):
                return np.hstack([self.predict(found, k) for k in ks[:, None]])
            seats, weights, base = allot_seats(found, ks), self.weights(found), found.targets[:, :1]
            return np.asarray(base + seats.totals(weights * (found.targets - base))[0] / seats.totals(weights)[0])
        k = int(ks[0])
        means = _mean(found.targets, np.asarray(self.weights(found, k), float))
        return (_with_held(means, found.seats(k), found.held) if found.held else means)[:, None]


class MedianVoter(Voter):
    def predict(self, found: Neighbours, ks: Ints) -> Array:
        """The two middle values are averaged when the weight splits exactly in half."""
        tolerance, medians = self.tolerance(found), np.empty((len(found.floors), len(ks)))
        found = found.in_order() if len(ks) > 1 else found
        by_value = found.sorted_by(found.targets)
        for column, k in enumerate(ks.tolist()):
            by_value.kths[k] = found.kth(k)
            running = accumulate(np.asarray(self.weights(by_value, k), float).T).T
            half = running[:, -1:] / 2
            lower = (running < half * (1 - tolerance)).sum(axis=1, keepdims=True)
            upper = (running <= half * (1 + tolerance)).sum(axis=1, keepdims=True)
            medians[:, column, None] = (pick(by_value.targets, lower) + pick(by_value.targets, upper)) / 2
        return medians
