"""What a search finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.fast.arrays import kth_smallest, lengthwise, pick, take_rows
from knnviz.core.knn import margin
from knnviz.lazy import lazy


class Held(NamedTuple):
    """Rows that are sure of a whole seat, and so are summed up instead of listed. Only for uniform weights."""

    rows: Ints  # (queries,)
    summary: Floats  # their votes (classes, queries), or in a regression their mean (1, queries)

    def select(self, queries: Ints) -> "Held":
        return Held(self.rows.take(queries), self.summary.take(queries, axis=1))


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For a batch of queries, the nearest entries and maybe more: all (queries, width), but `floors` (queries,).

    One value of k needs no sorting, so the entries are in order only if `ascending` says so.
    """

    entries: Ints
    distances: Floats
    targets: Array
    counts: Ints | None  # the rows that each entry stands for; None: one each
    floors: Floats
    ascending: bool = False
    kths: dict[int, Floats] = field(default_factory=dict, repr=False)  # remembered by `kth`
    truths: Ints | None = None  # (queries,): their true classes, in a test
    held: Held | None = None  # only for one value of k

    def seats(self, k: int) -> Ints | int:
        """(queries,): how many the listed entries compete for."""
        return k - self.held.rows if self.held else k

    def select(self, queries: Ints) -> "Neighbours":
        entries, distances, targets = (
            take_rows(part, queries) for part in (self.entries, self.distances, self.targets)
        )
        counts = None if self.counts is None else take_rows(self.counts, queries)
        kths = {k: kth[queries] for k, kth in self.kths.items()}
        truths, held = None if self.truths is None else self.truths[queries], self.held and self.held.select(queries)
        return Neighbours(entries, distances, targets, counts, self.floors[queries], self.ascending, kths, truths, held)

    def in_order(self) -> "Neighbours":
        """Nearest first."""
        return self if self.ascending else self.sorted_by(self.distances)

    def sorted_by(self, keys: Array) -> "Neighbours":
        order = lengthwise(keys.argsort(axis=1))
        entries, distances, targets = (pick(part, order) for part in (self.entries, self.distances, self.targets))
        counts = None if self.counts is None else pick(self.counts, order)
        rest = self.kths, self.truths, self.held
        return Neighbours(entries, distances, targets, counts, self.floors, keys is self.distances, *rest)

    def kth(self, k: int) -> Floats:
        """(queries, 1): the distance of the k-th row; infinite when the list is too short to tell."""
        if self.ascending and self.counts is None:
            return self.distances[:, k - 1, None]
        if k not in self.kths:
            self.kths[k] = kth_smallest(self.distances, self.counts, self.seats(k))[:, None]
        return self.kths[k]

    @lazy
    def nearest(self) -> Floats:
        """(queries, 1): the shortest distance."""
        return self.distances[:, :1] if self.ascending else self.distances.min(axis=1, keepdims=True)

    def margin(self, distances: Floats) -> Floats:
        """For `distances` (queries, any)."""
        return np.asarray(margin(distances, self.floors[:, None]))
