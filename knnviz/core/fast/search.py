"""Exact neighbour search, with every row that ties at the k-th distance included."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.fast.arrays import gather, lengthwise
from knnviz.core.fast.duplicates import find_duplicates
from knnviz.core.fast.neighbours import Neighbours
from knnviz.core.fast.shortlists import Algorithm, Lookup, best_algorithm
from knnviz.core.fast.threads import BLOCK_CELLS, CORES, blocks, checkpoint, map_rows, parallel_map, reporting
from knnviz.core.norms import Norm, lp_length
from knnviz.core.progress import Progress, ignore_progress
from knnviz.lazy import lazy

Decide = Callable[[Neighbours], Array]  # one result for each query of a batch


class Index:
    """Training points. Where many are identical they are stored once, as an entry with a count.

    With `averaged`, rows at one point become one entry whatever their targets, and it takes their mean.
    """

    def __init__(self, points: Floats, norm: Norm, targets: Array, averaged: bool = False) -> None:
        self.norm, self.points, self.targets = norm, points, targets
        self._row_targets, self._averaged = targets, averaged
        self.counts: Ints | None = None
        self._entry_of_row: Ints | None = None
        self._algorithms: dict[object, Algorithm] = {}
        if len(points) >= 256 and (duplicates := find_duplicates(points, None if averaged else targets)):
            first, self._entry_of_row = duplicates
            self.points, self.counts = points[first], np.bincount(self._entry_of_row)
            self.targets = np.bincount(self._entry_of_row, targets) / self.counts if averaged else targets[first]

    def points_of(self, rows: Ints | slice) -> Floats:
        return self.points[rows] if self._entry_of_row is None else self.points.take(self._entry_of_row[rows], axis=0)

    def reduced(self, reduce: Callable[[Floats], Floats], norm: Norm) -> "Index":
        """The same rows, as other points."""
        points = map_rows(reduce, self.points)
        points = points if self._entry_of_row is None else points.take(self._entry_of_row, axis=0)
        return Index(points, norm, self._row_targets, self._averaged)

    def shortlist(self, query: Floats, floor: Floats, k: int) -> Ints:
        """For a batch of one query, ascending: rows that include all of its neighbours."""
        if self.norm.function or len(self._row_targets) <= 512:
            return np.arange(len(self._row_targets))
        found = self.nearest(query, floor, k)
        entries = found.entries[found.distances <= found.kth(k) + 2 * found.margin(found.kth(k))]
        if self.counts is None:
            return np.sort(entries)
        (rows, ends), counts = self._rows_by_entry, self.counts[entries]
        listed = rows[np.arange(counts.sum()) + np.repeat(ends[entries] - counts.cumsum(), counts)]
        return np.sort(listed, kind="stable")

    @lazy
    def _rows_by_entry(self) -> tuple[Ints, Ints]:
        """The rows, grouped by entry, and where each entry's group ends."""
        assert self._entry_of_row is not None and self.counts is not None
        small = self._entry_of_row.astype(np.min_scalar_type(len(self.points)))  # sorts far faster
        return np.argsort(small, kind="stable"), self.counts.cumsum()

    def map(
        self,
        queries: Floats,
        floors: Floats,
        k: int,
        decide: Decide,
        progress: Progress = ignore_progress,
        cost: int = 1,
        truths: Ints | None = None,
    ) -> Array:
        """`decide` on the k nearest of all queries. It goes over each neighbour `cost` times."""
        discrete = self.counts is not None or self.norm.categorical.all()
        if discrete and len(queries) >= 64:
            asked = queries if truths is None else np.column_stack([queries, truths])
            if duplicates := find_duplicates(asked, floors):
                first, copies = duplicates
                truths = None if truths is None else truths[first]
                return self.map(queries[first], floors[first], k, decide, progress, cost, truths)[copies]

        def run(block: slice) -> list[tuple[Ints, Array]]:
            with reporting(lambda: progress(block.start / len(queries))):
                batches = self._search(queries[block], floors[block], k, algorithm, cost)
                if truths is not None:
                    batches = ((at, replace(found, truths=truths[block][at])) for at, found in batches)
                return [(block.start + chosen, decide(found)) for chosen, found in batches]

        algorithm = self.algorithm(len(queries), k)
        most = algorithm.block(k) if algorithm else 256 if self.norm.function else len(queries)
        size = min(most, max(-(-len(queries) // CORES), 2**15 // (k + 10), 1))
        with reporting(None):  # each block reports for itself
            batches = [batch for done in parallel_map(run, blocks(len(queries), size)) for batch in done]
        results = np.empty((len(queries), *batches[0][1].shape[1:]), batches[0][1].dtype)
        for chosen, result in batches:
            results[chosen] = result
        return results

    def nearest(self, query: Floats, floor: Floats, k: int) -> Neighbours:
        """For a batch of one query."""
        return next(self._search(query, floor, k, self.algorithm(1, k)))[1]

    def _search(
        self, queries: Floats, floors: Floats, k: int, algorithm: Algorithm | None, cost: int = 1
    ) -> Iterator[tuple[Ints, Neighbours]]:
        """Batches of (positions in `queries`, their neighbours). Only queries with a tie at the edge search again.

        The lists double until they hold every entry, and those are complete whatever their distances. So this ends.
        """
        lookup = algorithm.open(queries) if algorithm and not np.isinf(queries).any() else None
        width = 3 * k + 8 if self.norm.categorical.all() else k + 1  # counts of differences nearly always tie
        pending = np.arange(len(queries))
        while len(pending):
            if not lookup or 2 * width >= len(self.points):
                lookup, width = None, len(self.points)
            unresolved = []
            for batch in blocks(len(pending), BLOCK_CELLS // (width * max(queries.shape[1] // 4, cost))):
                checkpoint()
                chosen = pending[batch]
                found, bound = self._candidates(queries, floors, chosen, width, lookup)
                complete = (bound > (found.kth(k) + found.margin(found.kth(k)))[:, 0]) | (lookup is None)
                if complete.any():
                    yield chosen[complete], found if complete.all() else found.select(np.flatnonzero(complete))
                unresolved.append(chosen[~complete])
            pending = np.concatenate(unresolved)
            width = 2 * width + 8

    def _candidates(
        self, queries: Floats, floors: Floats, chosen: Ints, width: int, lookup: Lookup | None
    ) -> tuple[Neighbours, Floats]:
        """`width` entries near each chosen query, or all of them, and a distance that no other entry is under."""
        if lookup:
            entries, bound, lengths = lookup(chosen, width)
        else:
            entries, bound, lengths = self.all_entries(len(chosen)), np.full(len(chosen), np.inf), None
        ascending = lengths is not None
        if lengths is None:
            lengths = self.measure(entries, queries[chosen])
        distances, counts = self.norm.distances(lengths), None if self.counts is None else self.counts[entries]
        found = Neighbours(entries, distances, self.targets[entries], counts, floors[chosen], ascending)
        return found, self.norm.distances(bound)

    def all_entries(self, queries: int) -> Ints:
        return lengthwise(np.broadcast_to(np.arange(len(self.points)), (queries, len(self.points))))

    def algorithm(self, queries: int, k: int) -> Algorithm | None:
        """None when it is best to measure every entry."""
        size = len(self.points)
        if self.norm.function or size <= 2 * k + 16 or queries * size <= 2048:
            return None
        kind = best_algorithm(self.points, self.norm, queries, k)
        if kind not in self._algorithms:
            self._algorithms[kind] = kind(self.points, self.norm)
        return self._algorithms[kind]

    def measure(self, entries: Ints, queries: Floats) -> Floats:
        """The exact lengths from each query to its `entries`."""
        if self.norm.function:  # it is only ever asked about all entries, and sees them at once
            return np.array([self.norm.call(self.points, query) for query in queries])

        def lengths(part: slice) -> Floats:
            return lp_length(self.norm.gaps(gather(self.points, entries[:, part]), queries[:, None]), self.norm.p)

        if len(entries) > entries.shape[1]:
            return lengths(slice(None))
        return np.hstack(parallel_map(lengths, blocks(entries.shape[1], 2 * BLOCK_CELLS // queries.size)))
