"""A grid of queries, worked out tile by tile.

Neighbouring pixels have nearly the same neighbours, so one search at a tile's centre serves all of them. The tile is
filled at once if its answer provably cannot change. If not, a small tile measures each pixel against its shortlist,
and a large one is split. Only pixels whose tile's shortlist stays too short search for themselves.

A batch of tiles is laid out as (entries, y, x, tiles).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import gamma, prod

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints, pick
from knnviz.core.neighbours import Neighbours
from knnviz.core.norms import lp_combine
from knnviz.core.parallel import BLOCK_CELLS, CORES, Progress, parallel_map
from knnviz.core.proof import Spans
from knnviz.core.routes import best_route
from knnviz.core.search import Index
from knnviz.core.slices import Placed, Slice

Decide = Callable[[Neighbours], Array]  # -> (queries,)
Prove = Callable[[Spans], tuple[Bools, Array]]  # -> (tiles,): which have one value throughout, and that value

LARGEST, MEASURED, SMALLEST = 32, 8, 4  # sides of tiles, in pixels


class Tiling:
    """`lines` holds the ascending values along x and y. `shape` is the (height, width) of a batch's tiles."""

    def __init__(
        self, index: Index, cut: Slice, lines: Sequence[Floats], k: int, decide: Decide, progress: Progress
    ) -> None:
        self.index, self.cut, self.k, self.decide, self.progress = index, cut, k, decide, progress
        self.x, self.y = lines
        self.norm = norm = index.norm
        self._metric = replace(norm, p=max(norm.p, 1.0))  # obeys the triangle inequality, and is never longer
        self._route = index.route(BLOCK_CELLS, k) if norm.p >= 1 else best_route(index.points, self._metric)
        self._done = 0  # pixels

    def fill(self, dtype: np.dtype[np.generic], prove: Prove | None, flat: Sequence[bool]) -> Array:
        """(y, x). Along a `flat` axis, tiles are one pixel long."""
        height, width = len(self.y), len(self.x)
        size = LARGEST if prove else MEASURED
        shape = (1 if flat[1] else size, 1 if flat[0] else size)
        waiting = np.ones((-(-height // shape[0]), -(-width // shape[1])), bool)
        values = np.empty((len(waiting) * shape[0], waiting.shape[1] * shape[1]), dtype)
        while shape != (1, 1) and waiting.any():
            tiles, listed = np.argwhere(waiting), self._list_width(size)
            count = -(-len(tiles) // self._batch(listed))
            count = count if count == 1 and len(tiles) < 512 else count + -count % CORES
            settle = partial(self._settle, values, waiting, shape, listed, prove if size > SMALLEST else None)
            parallel_map(settle, [tiles[start::count] for start in range(min(count, len(tiles)))])
            size = size // 2 if size > SMALLEST else 1
            whole, shape = shape, (min(shape[0], size), min(shape[1], size))
            waiting = waiting.repeat(whole[0] // shape[0], axis=0).repeat(whole[1] // shape[1], axis=1)
            waiting = waiting[: -(-height // shape[0]), : -(-width // shape[1])]
        if waiting.any():
            rows, columns = np.divmod(np.flatnonzero(waiting), width)
            values[rows, columns] = self._search(self.cut.place([self.x[columns], self.y[rows]]))
        return values[:height, :width]

    def _list_width(self, size: int) -> int:
        width = (self.k + self.k // 4 + 8) * (2 if size == SMALLEST else 1)
        if self.norm.p < 1:  # the list is of the nearest in L1, whose ball is this much larger
            p, coordinates = self.norm.p, self.index.points.shape[1]
            width = int(width * gamma(1 + coordinates / p) / gamma(1 + 1 / p) ** coordinates / gamma(1 + coordinates))
        return width if self._route and 2 * width < len(self.index.points) else len(self.index.points)

    def _batch(self, listed: int) -> int:
        most = max(BLOCK_CELLS // 2 // listed, 1)
        return min(most, self._route.block(listed)) if self._route and listed < len(self.index.points) else most

    def _settle(
        self, values: Array, waiting: Bools, shape: tuple[int, int], listed: int, prove: Prove | None, tiles: Ints
    ) -> None:
        """Fill those of the `tiles` (tiles, 2) that can be, and mark them as no longer `waiting`."""
        by_tile = values.reshape(-1, shape[0], values.shape[1] // shape[1], shape[1]).swapaxes(1, 2)

        def finish(chosen: Bools | Ints, pixels: Array) -> None:
            rows, columns = tiles[chosen].T
            by_tile[rows, columns], waiting[rows, columns] = pixels, False
            self._done += len(rows) * shape[0] * shape[1]
            self.progress(min(self._done / values.size, 1.0))

        y = self.y.take(tiles[:, 0] * shape[0] + np.arange(shape[0])[:, None], mode="clip")[:, None]
        x = self.x.take(tiles[:, 1] * shape[1] + np.arange(shape[1])[:, None], mode="clip")[None]
        spans = self._spans(x, y, listed)
        proved, answers = prove(spans) if prove else (np.zeros(len(tiles), bool), np.empty(len(tiles), values.dtype))
        finish(proved, answers[proved, None, None])
        if max(shape) > MEASURED:
            return
        needs = spans.possible.sum(axis=1)
        rest = np.flatnonzero(spans.complete & ~proved)
        rest = rest[np.argsort(-needs[rest])]  # so that the tiles of a batch need about equally many entries
        entries = pick(spans.entries[rest], spans.least[rest].argsort(axis=1))
        while len(rest):
            need = needs[rest[0]]
            count = max(BLOCK_CELLS // (need * shape[0] * shape[1]), 1)
            chosen, rest = rest[:count], rest[count:]
            finish(chosen, self._measure(x.take(chosen, 2), y.take(chosen, 2), entries[:count, :need].T))
            entries = entries[count:]

    def _spans(self, x: Floats, y: Floats, listed: int) -> Spans:
        """Shortlist each tile from its centre, and bound the distances within it."""
        norm, points = self.norm, self.index.points
        outline = self.cut.place([x, y] if self.cut.separable else [x[:, [0, -1]], y[[0, -1]]])
        middle = self.cut.place([(x[0, 0] + x[0, -1]) / 2, (y[0, 0] + y[-1, 0]) / 2]).coordinates
        centres = _stack(middle, x.shape[-1])
        offsets = [norm.gap(axis, part, centres[:, axis]) for axis, part in enumerate(outline.coordinates)]
        if self.cut.separable:
            offsets = [offset.max(axis=(0, 1), keepdims=True) if offset.ndim == 3 else offset for offset in offsets]
        step = lp_combine(offsets, self._metric.p).max(axis=(0, 1))[:, None] * (1 + 1e-12)
        if norm.shift is not None:
            step[step > 0.7] = 2  # the corners bound only a narrow cone, which the origin is outside of

        lengths = None
        if self._route and listed < len(points):
            entries, bound, lengths = self._route.open(centres)(np.arange(len(centres)), listed)
        else:
            entries, bound = self.index.all_entries(len(centres)), np.full(len(centres), np.inf)
        if self.cut.separable:
            nearest, farthest = [], []
            for axis, part in enumerate(outline.coordinates):
                low, high = (np.reshape(end, (-1, 1)) for end in _ends(part))
                own = points[entries, axis]
                nearest.append(norm.gap(axis, own, own.clip(low, high)))
                farthest.append(np.maximum(norm.gap(axis, own, low), norm.gap(axis, own, high)))
            least, most = lp_combine(nearest, norm.p), lp_combine(farthest, norm.p)
        else:
            lengths = self.index.measure(entries, centres) if lengths is None else lengths
            least, most = np.maximum(lengths - step, 0), lengths + step
        least, most, unlisted = map(norm.distances, (least, most, np.maximum(bound[:, None] - step, 0)))
        counts = None if self.index.counts is None else self.index.counts[entries]
        floors = 2 * _ends(outline.floors)[1][:, None]
        return Spans(self.k, entries, self.index.targets[entries], counts, least, most, unlisted, floors)

    def _measure(self, x: Floats, y: Floats, entries: Ints) -> Array:
        """(tiles, y, x), from the tiles' `entries` (entries, tiles)."""
        placed, entries = self.cut.place([x, y]), np.ascontiguousarray(entries)[:, None, None]
        gaps = [self.norm.gap(j, self.index.points[entries, j], part) for j, part in enumerate(placed.coordinates)]
        pixels = (len(y), x.shape[1], x.shape[2])

        def by_pixel(part: Array) -> Array:
            return np.broadcast_to(part, (len(entries), *pixels)).reshape(len(entries), -1).T

        found = Neighbours(
            entries=np.broadcast_to(0, (prod(pixels), len(entries))),
            distances=by_pixel(self.norm.distances(lp_combine(gaps[::-1], self.norm.p))),
            targets=by_pixel(self.index.targets[entries]),
            counts=None if self.index.counts is None else by_pixel(self.index.counts[entries]),
            floors=np.broadcast_to(placed.floors, pixels).ravel(),
        )
        return self.decide(found).reshape(pixels).transpose(2, 0, 1)

    def _search(self, placed: Placed) -> Array:
        count, done = len(placed.floors), min(self._done / (len(self.x) * len(self.y)), 1.0)

        def report(share: float) -> None:
            self.progress(done + share * (1 - done))

        return self.index.map(_stack(placed.coordinates, count), placed.floors, self.k, self.decide, report)


def _stack(coordinates: list[Floats], count: int) -> Floats:
    """(count, coordinates)"""
    return np.column_stack([np.broadcast_to(part, count) for part in coordinates])


def _ends(part: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest value in each tile."""
    return (part.min(axis=(0, 1)), part.max(axis=(0, 1))) if part.ndim == 3 else (part, part)
