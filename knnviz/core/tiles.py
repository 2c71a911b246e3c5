"""A grid of queries, worked out tile by tile.

Neighbouring pixels have nearly the same neighbours, so one search at a tile's centre serves all of them. The tile is
filled at once if its answer provably cannot change. If not, a small tile measures each pixel against its shortlist,
and a large one is split. Only pixels whose tile's shortlist stays too short search for themselves.

A batch of tiles is laid out as (entries, y, x, tiles).
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from math import gamma, prod

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints, pick
from knnviz.core.neighbours import Neighbours
from knnviz.core.norms import lp_combine
from knnviz.core.parallel import BLOCK_CELLS, CORES, Progress, blocks, parallel_map
from knnviz.core.plane import Plane
from knnviz.core.proof import Spans
from knnviz.core.routes import Route, best_route
from knnviz.core.slices import Placed
from knnviz.core.voting import MeanVoter, MedianVoter

Decide = Callable[[Neighbours], Array]  # -> (queries,)
Prove = Callable[[Spans], tuple[Bools, Array]]  # -> (tiles,): which have one value throughout, and that value

LARGEST, MEASURED, SMALLEST = 32, 8, 4  # sides of tiles, in pixels
MERGED_K = 64  # from here on, it pays to merge the entries that are always seated


class Tiling:
    """`x` and `y` ascend. `decide` gives the value of a pixel, and `prove` that of a whole tile."""

    def __init__(
        self, plane: Plane, x: Floats, y: Floats, k: int, decide: Decide, prove: Prove | None, progress: Progress
    ) -> None:
        self.x, self.y, self.k, self.decide, self.prove, self.progress = x, y, k, decide, prove, progress
        self.index, self.cut = plane.reduced
        self.norm = norm = self.index.norm
        self._voter = plane.engine.voter
        self._metric = replace(norm, p=max(norm.p, 1.0))  # obeys the triangle inequality, and is never longer
        # Two categories are never near, so along their axis a tile is one pixel long. Of very many categories, though,
        # each has so few rows that it is better to share a list of all rows.
        categorical = [*plane.engine.space.norm.categorical[plane.axes], False]
        self._flat = [len(line) == 1 or (categorical[axis] and len(line) <= 100) for axis, line in enumerate((x, y))]
        self._route: Route | None = None
        if all(self._flat[axis] for axis in (0, 1) if categorical[axis]):
            self._route = (
                self.index.route(BLOCK_CELLS, k) if norm.p >= 1 else best_route(self.index.points, self._metric)
            )
        self._done = 0  # pixels

    def fill(self, dtype: np.dtype[np.generic]) -> Array:
        """(y, x)"""
        height, width = len(self.y), len(self.x)
        size = LARGEST if self.prove else MEASURED
        shape = self._shape(size)
        waiting = np.ones((-(-height // shape[0]), -(-width // shape[1])), bool)
        values = np.empty((len(waiting) * shape[0], waiting.shape[1] * shape[1]), dtype)
        alone = np.full(values.shape, shape == (1, 1))  # the pixels that must search for themselves
        while shape != (1, 1) and waiting.any():
            tiles, listed = np.argwhere(waiting), self._list_width(size)
            most = min(BLOCK_CELLS // 2 // listed, max(len(tiles) // CORES + 1, 256))
            count = len(blocks(len(tiles), min(most, self._route.block(listed)) if self._route else most))
            settle = partial(self._settle, _by_tile(values, shape), _by_tile(alone, shape), waiting, listed)
            parallel_map(settle, [tiles[start::count] for start in range(count)])
            size, whole, shape = size // 2, shape, self._shape(size // 2)
            waiting = waiting.repeat(whole[0] // shape[0], axis=0).repeat(whole[1] // shape[1], axis=1)
            waiting = waiting[: -(-height // shape[0]), : -(-width // shape[1])]
        rows, columns = np.divmod(np.flatnonzero(alone[:height, :width]), width)
        if len(rows):
            values[rows, columns] = self._search(self.cut.place([self.x[columns], self.y[rows]]))
        return values[:height, :width]

    def _shape(self, size: int) -> tuple[int, int]:
        return 1 if self._flat[1] else size, 1 if self._flat[0] else size

    def _list_width(self, size: int) -> int:
        width = (self.k + self.k // 4 + 8) * (2 if size == SMALLEST else 1)
        if self.norm.p < 1:  # the list is of the nearest in L1, whose ball is this much larger
            p, coordinates = self.norm.p, self.index.points.shape[1]
            width = int(width * gamma(1 + coordinates / p) / gamma(1 + 1 / p) ** coordinates / gamma(1 + coordinates))
        return width if self._route and 2 * width < len(self.index.points) else len(self.index.points)

    def _settle(self, values: Array, alone: Bools, waiting: Bools, listed: int, tiles: Ints) -> None:
        """Deal with those of the `tiles` (tiles, 2) that need no splitting, and mark them as no longer `waiting`."""
        height, width = values.shape[2:]
        size, (rows, columns) = max(height, width), tiles.T

        def finish(chosen: Bools | Ints, pixels: Array) -> None:
            values[rows[chosen], columns[chosen]] = pixels
            self._done += len(pixels) * height * width
            self.progress(min(self._done / values.size, 1.0))

        y = self.y.take(rows * height + np.arange(height)[:, None], mode="clip")[:, None]
        x = self.x.take(columns * width + np.arange(width)[:, None], mode="clip")[None]
        spans, still_open = self._spans(x, y, listed), np.ones(len(tiles), bool)
        if self.prove and size > SMALLEST:
            proved, answers = self.prove(spans)
            finish(proved, answers[proved, None, None])
            still_open = ~proved
        if size <= MEASURED:
            for chosen, shortlists in self._shortlists(spans, still_open & spans.complete, height * width):
                finish(chosen, self._measure(x.take(chosen, 2), y.take(chosen, 2), *shortlists))
            still_open &= ~spans.complete
            crowded = still_open & ((spans.unlisted <= self.norm.distances(np.zeros(1)))[:, 0] | (size == SMALLEST))
            alone[rows[crowded], columns[crowded]] = True
            still_open &= ~crowded
            self.progress(min(self._done / values.size, 1.0))
        waiting[rows, columns] = still_open

    def _shortlists(self, spans: Spans, chosen: Bools, pixels: int) -> Iterator[tuple[Ints, list[Array]]]:
        """Batches of tiles that need about equally many entries, with those entries, their targets and any counts."""
        targets, counts, needed = spans.targets, spans.counts, spans.possible
        if self.k >= MERGED_K and not self._voter.by_distance and not isinstance(self._voter, MedianVoter):
            targets, counts = spans.merged(averaged=isinstance(self._voter, MeanVoter))
            needed = counts > 0
        needs, tiles = needed.sum(axis=1), np.flatnonzero(chosen)
        tiles = tiles[np.argsort(-needs[tiles])]
        parts = [spans.entries, targets] if counts is None else [spans.entries, targets, counts]
        while len(tiles):
            need = needs[tiles[0]]
            batch, tiles = np.split(tiles, [max(BLOCK_CELLS // (need * pixels), 1)])
            order = np.argsort(~needed[batch], axis=1, kind="stable")[:, :need]
            yield batch, [np.ascontiguousarray(pick(part[batch], order).T)[:, None, None] for part in parts]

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

    def _measure(self, x: Floats, y: Floats, entries: Ints, targets: Array, counts: Ints | None = None) -> Array:
        """(tiles, y, x): every pixel, from its tile's shortlist."""
        placed = self.cut.place([x, y])
        gaps = [self.norm.gap(j, self.index.points[entries, j], part) for j, part in enumerate(placed.coordinates)]
        pixels = (len(y), x.shape[1], x.shape[2])

        def by_pixel(part: Array) -> Array:
            return np.broadcast_to(part, (len(entries), *pixels)).reshape(len(entries), -1).T

        found = Neighbours(
            entries=np.broadcast_to(0, (prod(pixels), len(entries))),
            distances=by_pixel(self.norm.distances(lp_combine(gaps[::-1], self.norm.p))),
            targets=by_pixel(targets),
            counts=None if counts is None else by_pixel(counts),
            floors=np.broadcast_to(placed.floors, pixels).ravel(),
        )
        return self.decide(found).reshape(pixels).transpose(2, 0, 1)

    def _search(self, placed: Placed) -> Array:
        count, done = len(placed.floors), min(self._done / (len(self.x) * len(self.y)), 1.0)

        def report(share: float) -> None:
            self.progress(done + share * (1 - done))

        return self.index.map(_stack(placed.coordinates, count), placed.floors, self.k, self.decide, report)


def _by_tile(pixels: Array, shape: tuple[int, int]) -> Array:
    """A view as (tile row, tile column, y, x)."""
    return pixels.reshape(-1, shape[0], pixels.shape[1] // shape[1], shape[1]).swapaxes(1, 2)


def _stack(coordinates: list[Floats], count: int) -> Floats:
    """(count, coordinates)"""
    return np.column_stack([np.broadcast_to(part, count) for part in coordinates])


def _ends(part: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest value in each tile."""
    return (part.min(axis=(0, 1)), part.max(axis=(0, 1))) if part.ndim == 3 else (part, part)
