"""Exact neighbour search, with every row that ties at the k-th distance included."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.norms import FunctionNorm, Norm
from knnviz.core.parallel import CORES, Progress, ignore_progress, parallel_map
from knnviz.core.routes import Lookup, Route, Shortlist, TreeRoute, best_route

TOLERANCE = 1e-9  # distances, and vote totals, within this relative difference are equal
_BATCH_CELLS = 2**18


@dataclass(frozen=True)
class Neighbours:
    """For a batch of queries, the nearest entries in order: all (queries, width), but `floors` (queries,)."""

    entries: Ints
    distances: Floats
    targets: Array
    counts: Ints | None  # the rows that each entry stands for; None: one each
    floors: Floats

    def select(self, queries: Bools | Ints) -> "Neighbours":
        counts = None if self.counts is None else self.counts[queries]
        return Neighbours(
            self.entries[queries], self.distances[queries], self.targets[queries], counts, self.floors[queries]
        )

    def kth(self, k: int) -> Floats:
        """The distance of each query's k-th row; infinite when the list is too short to tell."""
        if self.counts is None:
            return self.distances[:, k - 1]
        return np.where(self.counts.cumsum(axis=1) >= k, self.distances, np.inf).min(axis=1)  # type: ignore[no-any-return]

    def margin(self, distances: Floats) -> Floats:
        """How close to `distances` (queries, any) another distance must be to equal it."""
        return TOLERANCE * np.abs(distances) + self.floors[:, None]


class Index:
    """Training points. Where many are identical they are stored once, as an entry with a count.

    With `averaged`, rows at one point become one entry whatever their targets, and it takes their mean.
    """

    def __init__(self, points: Floats, norm: Norm, targets: Array, averaged: bool = False) -> None:
        self.norm, self.points, self.targets = norm, points, targets
        self.counts: Ints | None = None
        self._entry_of_row: Ints | None = None
        self._route: Route | None = None
        if repeats := _find_repeats(points if averaged else np.column_stack([points, targets])):
            first, self._entry_of_row = repeats
            self.points, self.counts = points[first], np.bincount(self._entry_of_row)
            self.targets = np.bincount(self._entry_of_row, targets) / self.counts if averaged else targets[first]

    def rows_of(self, entries: Ints) -> tuple[Ints, Ints]:
        """The rows that `entries` stand for, in that order, and each one's position in `entries`."""
        if self._entry_of_row is None:
            return entries, np.arange(len(entries))
        position = np.full(len(self.points), -1, np.int32)
        position[entries] = np.arange(len(entries))
        position = position[self._entry_of_row]
        rows = np.flatnonzero(position >= 0)
        rows = rows[np.argsort(position[rows], kind="stable")]
        return rows, position[rows].astype(np.intp)

    def map(
        self,
        queries: Floats,
        floors: Floats,
        k: int,
        decide: Callable[[Neighbours], Array],
        progress: Progress = ignore_progress,
    ) -> Array:
        """`decide`, which gives one result per query of a batch, on the k nearest of all queries."""
        if self.counts is not None and (repeats := _find_repeats(queries)):
            first, copies = repeats
            return self.map(queries[first], floors[first], k, decide, progress)[copies]
        size = self.route().block if self._worth_a_route(queries) else len(queries)
        size = min(size, max(-(-len(queries) // CORES), 2**14 // k, 1))

        def run(start: int) -> list[tuple[Ints, Array]]:
            done = []
            for chosen, found in self.search(queries[start : start + size], floors[start : start + size], k):
                progress(start / len(queries))
                done.append((start + chosen, decide(found)))
            return done

        batches = [batch for block in parallel_map(run, range(0, len(queries), size)) for batch in block]
        results = np.empty((len(queries), *batches[0][1].shape[1:]), batches[0][1].dtype)
        for chosen, result in batches:
            results[chosen] = result
        return results

    def search(self, queries: Floats, floors: Floats, k: int) -> Iterator[tuple[Ints, Neighbours]]:
        """Batches of (positions in `queries`, their neighbours). Only queries with a tie at the edge search again."""
        lookup = self.route().open(queries) if self._worth_a_route(queries) else None
        width = k + 1 if lookup else len(self.points)
        pending = np.arange(len(queries))
        while len(pending):
            size = max(_BATCH_CELLS // (min(width, len(self.points)) * max(queries.shape[1] // 8, 1)), 1)
            unresolved = []
            for start in range(0, len(pending), size):
                chosen = pending[start : start + size]
                found, bound = self.nearest(queries, floors, chosen, width, lookup)
                kth = found.kth(k)
                complete = bound > kth + found.margin(kth[:, None])[:, 0]
                if complete.any():
                    yield chosen[complete], found if complete.all() else found.select(complete)
                unresolved.append(chosen[~complete])
            pending = np.concatenate(unresolved)
            width = 2 * width + 8

    def nearest(
        self, queries: Floats, floors: Floats, chosen: Ints, width: int, lookup: Lookup | None
    ) -> tuple[Neighbours, Floats]:
        """At least `width` entries near each chosen query, and a distance that no other entry is under."""
        if lookup and 2 * width < len(self.points):
            entries, bound, lengths = lookup(chosen, width)
        else:
            entries, bound, lengths = self._everything(queries[chosen])
        if lengths is None:
            lengths = self.norm.lengths(self.points[entries], queries[chosen])
            order = np.argsort(lengths, axis=1)
            entries, lengths = np.take_along_axis(entries, order, 1), np.take_along_axis(lengths, order, 1)
        counts = None if self.counts is None else self.counts[entries]
        found = Neighbours(entries, self.norm.distances(lengths), self.targets[entries], counts, floors[chosen])
        return found, self.norm.distances(bound)

    def route(self) -> Route:
        self._route = self._route or best_route(self.points, self.norm)
        return self._route

    def _worth_a_route(self, queries: Floats) -> bool:
        if isinstance(self.norm, FunctionNorm) or np.isinf(queries).any():
            return False
        return len(queries) * len(self.points) > 4096 or isinstance(self._route, TreeRoute)

    def _everything(self, queries: Floats) -> Shortlist:
        lengths = self.norm.lengths(self.points[None], queries)
        entries = np.argsort(lengths, axis=1)
        return Shortlist(entries, np.full(len(queries), np.inf), np.take_along_axis(lengths, entries, 1))


def _find_repeats(rows: Floats) -> tuple[Ints, Ints] | None:
    """One row of each distinct kind, and the kind of every row; None when too few repeat for it to pay."""
    if len(rows) < 256:
        return None
    bits = np.ascontiguousarray(rows).view(np.uint64)
    multipliers = np.random.default_rng(0).integers(2**63, size=rows.shape[1], dtype=np.uint64) | np.uint64(1)
    hashes = (bits ^ (bits >> np.uint64(32))) @ multipliers
    ordered = np.sort(hashes)
    if np.count_nonzero(ordered[1:] == ordered[:-1]) < max(len(rows) // 10, 1):
        return None
    _, first, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    return (first, kinds) if np.array_equal(rows[first][kinds], rows) else None
