"""k-nearest neighbours in four steps: measure, sort, take k, vote. Start reading here.

Every explained prediction runs this code. `rows` are the training rows and `query` is the new one, both already
scaled. Classes are numbered from 0, in the order of their labels.
"""

from typing import Any, NamedTuple

import numpy as np

from knnviz.core.arrays import Floats, Ints
from knnviz.core.norms import Norm, lp_length
from knnviz.core.weights import Weighting, call_weights

TOLERANCE = 1e-9  # distances, and totals of votes, within this relative difference are equal
MOST_BLUR = 1e-3  # how much rounding may add to that, where votes are weighted by distance


class Nearest(NamedTuple):
    """The rows that have a say, nearest first."""

    rows: Ints  # their positions
    distances: Floats
    shares: Floats  # of a seat
    weights: Floats
    k: int
    weighting: Weighting
    floor: float  # the distance that rounding alone can explain
    tolerance: float  # the relative difference within which two totals of weight are equal


class Vote(NamedTuple):
    winner: int | None  # None: it abstains
    totals: Floats  # for each class
    leaders: Ints  # the classes with the most votes
    settled_by: str | None  # the step that chose, if there are several leaders


def find_nearest(rows: Floats, query: Floats, k: int, norm: Norm, weighting: Weighting, floor: float) -> Nearest:
    """The first three steps. The fourth is `vote` for a class, and `mean` or `median` for a number."""
    distances = measure(rows, query, norm)
    order = sort(distances)
    return seat(order, distances[order], k, weighting, floor)


def seat(rows: Ints, ascending: Floats, k: int, weighting: Weighting, floor: float) -> Nearest:
    """Those of the sorted rows that have a say, with their weights."""
    shares = take(ascending, k, floor)
    rows, ascending = rows[: len(shares)], ascending[: len(shares)]
    strengths, tolerance = weigh(ascending, k, weighting, floor)
    return Nearest(rows, ascending, shares, shares * strengths, k, weighting, floor, tolerance)


def measure(rows: Floats, query: Floats, norm: Norm) -> Floats:
    """Step 1: the distance from the query to every row."""
    if norm.function:
        return norm.call(rows, query)
    gaps = norm.gaps(rows, query)  # |row − query|, feature by feature
    lengths = lp_length(gaps, norm.p)  # (Σ gap^p)^(1/p): Euclidean at p = 2, Manhattan at p = 1
    return norm.distances(lengths)


def sort(distances: Floats) -> Ints:
    """Step 2: the rows' positions, nearest first."""
    return np.argsort(distances, kind="stable")


def take(ascending: Floats, k: int, floor: float) -> Floats:
    """Step 3: the k nearest rows get a seat each. Rows that tie for the last seats share them equally."""
    kth = ascending[k - 1]
    nearer = np.count_nonzero(ascending < kth - margin(kth, floor))
    seated = np.count_nonzero(ascending <= kth + margin(kth, floor))
    shares = np.ones(seated)
    shares[nearer:] = (k - nearer) / (seated - nearer)
    return shares


def vote(classes: Ints, nearest: Nearest, class_sizes: Ints, ties: str = "nearest") -> Vote:
    """Step 4: each neighbour adds its weight to its class, and the largest total wins. `ties` settles a tie."""
    totals, leaders = count(classes, nearest, len(class_sizes))
    if len(leaders) == 1:
        return Vote(int(leaders[0]), totals, leaders, None)
    if ties == "abstain":
        return Vote(None, totals, leaders, "abstaining")
    if ties == "first":
        return Vote(int(leaders[0]), totals, leaders, "first label")

    tied, fewer = leaders, nearest
    while ties == "smaller-k" and fewer.k > 1:
        fewer = seat(fewer.rows, fewer.distances, fewer.k - 1, fewer.weighting, fewer.floor)
        _, tied = count(classes[: len(fewer.rows)], fewer, len(class_sizes))
        if len(tied) == 1:
            return Vote(int(tied[0]), totals, leaders, "smaller k")

    first_member = np.array([nearest.distances[classes == one][0] for one in tied])
    closest = tied[first_member <= first_member.min() + margin(first_member.min(), nearest.floor)]
    largest = closest[class_sizes[closest] == class_sizes[closest].max()]
    step = "nearest member" if len(closest) == 1 else "more training rows" if len(largest) == 1 else "label order"
    return Vote(int(largest[0]), totals, leaders, step)


def count(classes: Ints, nearest: Nearest, size: int) -> tuple[Floats, Ints]:
    """Each class's votes, and the classes with the most."""
    totals = np.bincount(classes, nearest.weights, minlength=size).astype(float)
    return totals, np.flatnonzero(totals >= totals.max() * (1 - nearest.tolerance))


def mean(values: Floats, nearest: Nearest) -> float:
    """The weighted mean. Summing offsets from the first value makes the mean of equal values exactly theirs."""
    return float(values[0] + (nearest.weights / nearest.weights.sum()) @ (values - values[0]))


def median(values: Floats, nearest: Nearest) -> float:
    """The value with half of the weight on each side, or the mean of the two between which it splits."""
    order = np.argsort(values)
    running = np.cumsum(nearest.weights[order])
    half, tolerance = running[-1] / 2, nearest.tolerance
    lower = np.count_nonzero(running < half * (1 - tolerance))
    upper = np.count_nonzero(running <= half * (1 + tolerance))
    return float(values[order[lower]] + values[order[upper]]) / 2


def weigh(ascending: Floats, k: int, weighting: Weighting, floor: float) -> tuple[Floats, float]:
    """The weight of a whole seat at each distance, and how precise it is."""
    if not weighting:
        return np.ones(len(ascending)), TOLERANCE
    if callable(weighting):  # it sees k distances; equally near rows weigh as the first of them
        seats = np.searchsorted(ascending[: k - 1], ascending - margin(ascending, floor))
        return call_weights(weighting, ascending[None, :k])[0, seats], TOLERANCE
    shortest = float(ascending[0])
    if shortest <= floor:  # exact matches take all the weight
        return (ascending <= floor).astype(float), TOLERANCE
    return (shortest / ascending) ** weighting, TOLERANCE + min(weighting * floor / shortest, MOST_BLUR)


def margin(distance: Any, floor: Any) -> Any:
    """How close to `distance` another one must be to equal it."""
    return TOLERANCE * abs(distance) + floor
