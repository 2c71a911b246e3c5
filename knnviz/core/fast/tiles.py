"""A grid of queries, worked out tile by tile.

Neighbouring pixels have nearly the same neighbours, so one shortlist serves all the pixels of a tile. The tile is
filled at once if its answer provably cannot change. If not, a small tile measures each pixel against its list, and a
large one hands the list down to its quarters. A tile whose list was too short searches again at a later `Stage`, and
where no stage will do, its pixels search for themselves.

A batch of pixels is laid out as (y, x, tiles).
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import log2, prod
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.fast.category_grid import fill_categories
from knnviz.core.fast.neighbours import Neighbours
from knnviz.core.fast.search import Decide
from knnviz.core.fast.threads import BLOCK_CELLS, CORES, blocks, checkpoint, parallel_map, reporting
from knnviz.core.fast.tile_bounds import Search, TileBounds, TileLists, bound_tiles
from knnviz.core.fast.voting import ClassVoter, MedianVoter, hold
from knnviz.core.norms import lp_combine
from knnviz.core.plane import Plane
from knnviz.core.progress import Progress

Certain = Callable[[TileBounds], tuple[Bools, Array]]  # -> (tiles,): which have one value throughout, and that value

LARGEST, LARGE, SMALL, SMALLEST = 256, 16, 8, 4  # sides of tiles, in pixels
PIXEL_CELLS = 2**17  # measured at once; more would not stay in the cache
LARGE_K = 24  # from here on, it pays to count the seats that never change only once


class Stage(NamedTuple):
    side: int
    wider: int  # its lists are this many times the usual width


def fill_grid(plane: Plane, x: Floats, y: Floats, k: int, decide: Decide, progress: Progress, winners: bool) -> Array:
    """(y, x): `decide` at every pixel; with `winners`, it gives a code that is the winner unless the vote ties.

    `x` and `y` ascend.
    """
    engine, voter = plane.engine, plane.engine.voter
    if plane.is_plain:
        pixels = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)[:, : len(plane.axes)]
        parts = blocks(len(pixels), 8 * BLOCK_CELLS // len(plane.through))
        values = [
            engine.map(plane.queries(pixels[part]), k, decide, lambda share, n=n: progress((n + share) / len(parts)))  # type: ignore[misc]
            for n, part in enumerate(parts)
        ]
        return np.concatenate(values).reshape(len(y), len(x))
    if len(plane.axes) == 2 and plane.categorical.all():
        return fill_categories(plane.slice, plane.axes, x, y, k, decide, progress)
    if winners and isinstance(voter, ClassVoter):
        winner = None if callable(voter.weighting) else lambda bounds: bounds.certain_winners(voter)
        return Tiling(plane, x, y, k, decide, winner).fill(progress, winners)
    # With uniform weights, pixels with the same neighbours have the same value.
    certain = None if voter.weighting else lambda bounds: bounds.certain_values(decide)
    return Tiling(plane, x, y, k, decide, certain).fill(progress, winners=False)


class Tiling:
    """`decide` gives the value of a pixel, and `certain` that of a whole tile."""

    def __init__(self, plane: Plane, x: Floats, y: Floats, k: int, decide: Decide, certain: Certain | None) -> None:
        self.x, self.y, self.k, self.decide, self.certain = x, y, k, decide, certain
        self.index, self.cut = plane.slice.index, plane.slice
        voter, classes = plane.engine.voter, plane.engine.examples.classes
        self._classes = 0 if classes is None else len(classes)
        self._target_type = np.min_scalar_type(2 * self._classes + 1) if self._classes else np.dtype(float)
        needs_each_row = voter.weighting or isinstance(voter, MedianVoter) or plane.engine.settings.ties == "smaller-k"
        self._holds_seats = k >= LARGE_K and not needs_each_row
        self._usual_width = k + k // 4 + 8
        # Two categories are never near, so along their axis a tile is one pixel long, unless there are very many.
        categorical = np.append(plane.categorical, False)[1::-1]
        self._size = np.array([len(y), len(x)])
        self._flat = self._size <= np.where(categorical, 100, 1)
        # A search from a tile's centre needs the triangle inequality. Without it, the first list is of all entries.
        searchable = self.index.norm.p >= 1 and not (categorical & ~self._flat).any()
        searches = len(x) * len(y) // 32 + 2
        self._algorithm = self.index.algorithm(searches, 3 * self._usual_width) if searchable else None
        self._done = 0  # pixels

    def _stages(self) -> list[Stage]:
        """The first is for every tile. The longer the lists, the larger the tiles that it pays to begin with."""
        first = LARGE if self.certain or self.k >= LARGE_K else SMALL
        while first < LARGEST and first**2 < (8 * self.k if self._algorithm else 4 * len(self.index.points)):
            first *= 2
        halved = [Stage(first >> halvings, 2) for halvings in range(int(log2(first / SMALL)) + 1)]
        return [Stage(first, 1), *halved, Stage(SMALL, 5), Stage(SMALLEST, 5)]

    def fill(self, progress: Progress, winners: bool) -> Array:
        """(y, x)"""
        first, *later = self._stages()
        counts = -(-self._size // self._shape(first.side))
        self._values: Array = np.empty(counts * self._shape(first.side), self._target_type if winners else float)
        self._alone = np.zeros(self._values.shape, bool)  # the pixels that must search for themselves
        self._queues = {first: [np.argwhere(np.ones(counts, bool))], **{stage: [] for stage in later}}
        with reporting(lambda: progress(min(self._done / self._values.size, 1.0))):
            for stage in (first, *later):
                if queue := self._queues.pop(stage):
                    tiles = np.concatenate(queue)
                    cores = min(CORES, len(tiles)) if self.k >= LARGE_K else 1  # short lists only queue for the GIL
                    parallel_map(partial(self._search, stage), [tiles[start::cores] for start in range(cores)])
        rows, columns = np.divmod(np.flatnonzero(self._alone[: len(self.y), : len(self.x)]), len(self.x))
        if len(rows):
            placed, rest = self.cut.place([self.x[columns], self.y[rows]]), len(rows) / self._values.size
            self._values[rows, columns] = self.index.map(
                placed.points(), placed.floors, self.k, self.decide, lambda share: progress(1 - rest * (1 - share))
            )
        return self._values[: len(self.y), : len(self.x)]

    def _shape(self, side: int) -> Ints:
        return np.where(self._flat, 1, side)

    def _split(self, tiles: Ints, side: int, new_side: int) -> tuple[Ints, Ints]:
        """The parts of the tiles that lie on the grid, and the position of each part's tile."""
        factors = self._shape(side // new_side)
        parts = tiles[:, None] * factors + np.argwhere(np.ones(factors, bool))
        on_grid = (parts * self._shape(new_side) < self._size).all(axis=2)
        return parts[on_grid], np.nonzero(on_grid)[0]

    def _search(self, stage: Stage, tiles: Ints) -> None:
        width, size = self._usual_width * stage.wider, len(self.index.points)
        search = Search(self._algorithm, width) if self._algorithm and width < size else None
        for batch in blocks(len(tiles), PIXEL_CELLS // (width if search else size)):
            self._settle(stage.side, tiles[batch], search or TileLists(self.index.all_entries(len(tiles[batch]))))

    def _settle(self, side: int, tiles: Ints, source: Search | TileLists) -> None:
        """`tiles` (tiles, 2) are rows and columns, counted in tiles."""
        (height, width), (rows, columns) = self._shape(side).tolist(), tiles.T
        y = self.y.take(rows * height + np.arange(height)[:, None], mode="clip")[:, None]
        x = self.x.take(columns * width + np.arange(width)[:, None], mode="clip")[None]
        bounds, waiting = bound_tiles(self.cut, self.k, x, y, source), np.ones(len(tiles), bool)

        def finish(chosen: Bools | Ints, pixels: Array) -> None:
            _by_tile(self._values, height, width)[rows[chosen], columns[chosen]], waiting[chosen] = pixels, False
            self._done += len(pixels) * height * width
            checkpoint()

        if self.certain and side > SMALLEST:
            constant, values = self.certain(bounds)
            finish(constant, values[constant, None, None])
        needed = bounds.possible & ~bounds.settled(self._classes) if self._holds_seats else bounds.possible
        if side <= SMALL:
            short = (needed.sum(axis=1) <= min(2 * self._usual_width, PIXEL_CELLS // SMALL**2)) | (side == SMALLEST)
            for chosen, lists in self._narrowed(bounds, waiting & short, needed, height * width):
                finish(chosen, self._measure(x.take(chosen, 2), y.take(chosen, 2), lists))
        for chosen, lists in self._narrowed(bounds, waiting, needed, 4):
            quarters, owners = self._split(tiles[chosen], side, side // 2)
            self._settle(side // 2, quarters, lists.select(owners))
        if (waiting := waiting & ~bounds.complete).any():
            alone = self._put_off(side, tiles, bounds, waiting)
            _by_tile(self._alone, height, width)[rows[alone], columns[alone]] = True

    def _put_off(self, side: int, tiles: Ints, bounds: TileBounds, waiting: Bools) -> Bools:
        """Queue each waiting tile for the first stage whose lists may be long enough. Returns those that have none."""
        for stage, queue in self._queues.items():
            is_last_resort = side > stage.side == SMALL  # a large tile's guess is too rough to give up on
            fits = bounds.width_needed(stage.side / side) <= stage.wider * self._usual_width
            if (ready := waiting & (fits | is_last_resort)).any():
                queue.append(self._split(tiles[ready], side, stage.side)[0])
                waiting = waiting & ~ready
        return waiting

    def _narrowed(
        self, bounds: TileBounds, chosen: Bools, needed: Bools, copies: int
    ) -> Iterator[tuple[Ints, TileLists]]:
        """The chosen tiles that are complete, cut down to what they need, in batches of about one length."""
        needs, tiles = needed.sum(axis=1), np.flatnonzero(chosen & bounds.complete)
        tiles = tiles[np.argsort(-needs[tiles])]
        while len(tiles):
            need = needs[tiles[0]]
            batch, tiles = np.split(tiles, [max(PIXEL_CELLS // (need * copies), 1)])
            kept = needed[batch]
            kept |= (~kept).cumsum(axis=1) <= (need - needs[batch])[:, None]  # others pad the shorter lists
            entries, held = bounds.lists.select(batch)
            if self._holds_seats:
                left_off = bounds.rows(bounds.possible[batch] & ~kept, batch)
                held = hold(held, bounds.targets[batch], left_off, self._classes)
            yield batch, TileLists(entries[kept].reshape(-1, need), held)

    def _measure(self, x: Floats, y: Floats, lists: TileLists) -> Array:
        """(tiles, y, x): every pixel, from its tile's list."""
        index, placed, pixels = self.index, self.cut.place([x, y]), (len(y), *x.shape[1:])
        width = lists.entries.shape[1]
        if is_long := width > 3 * pixels[2]:  # NumPy is quick along the last axis, so a long one goes there
            listed, coordinates = np.ascontiguousarray(lists.entries), [part[..., None] for part in placed.coordinates]
        else:
            listed, coordinates = np.ascontiguousarray(lists.entries.T)[:, None, None], placed.coordinates
        gaps = [index.norm.gap(j, index.points[listed, j], part) for j, part in enumerate(coordinates)]

        def by_pixel(part: Array) -> Array:
            if is_long:
                return np.broadcast_to(part, (*pixels, width)).reshape(-1, width)
            return np.broadcast_to(part, (width, *pixels)).reshape(width, -1).T

        found = Neighbours(
            entries=np.broadcast_to(0, (prod(pixels), width)),  # no vote looks at them
            distances=by_pixel(index.norm.distances(lp_combine(gaps[::-1], index.norm.p))),
            targets=by_pixel(index.targets[listed].astype(self._target_type)),
            counts=None if index.counts is None else by_pixel(index.counts[listed]),
            floors=np.broadcast_to(placed.floors, pixels).ravel(),
            held=lists.held and lists.held.select(np.tile(np.arange(pixels[2]), pixels[0] * pixels[1])),
        )
        return self.decide(found).reshape(pixels).transpose(2, 0, 1)


def _by_tile(pixels: Array, height: int, width: int) -> Array:
    """A view as (tile row, tile column, y, x)."""
    return pixels.reshape(-1, height, pixels.shape[1] // width, width).swapaxes(1, 2)
