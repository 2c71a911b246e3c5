"""What can be known about a whole tile of pixels, from the least and the most that each distance can be in it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.fast.arrays import gather, kth_smallest, lengthwise, take_rows
from knnviz.core.fast.neighbours import Held, Neighbours
from knnviz.core.fast.search import Decide, Index
from knnviz.core.fast.shortlists import Algorithm, Shortlist
from knnviz.core.fast.slices import Placed, Slice
from knnviz.core.fast.threads import blocks, checkpoint, parallel_map
from knnviz.core.fast.voting import ClassVoter, class_minima, class_totals
from knnviz.core.knn import MOST_BLUR, TOLERANCE, margin
from knnviz.core.norms import Norm, lp_combine
from knnviz.lazy import lazy


class TileLists(NamedTuple):
    """Every neighbour of every pixel in each tile is among its `entries` (tiles, width), or else `held`."""

    entries: Ints
    held: Held | None = None

    def select(self, tiles: Ints) -> "TileLists":
        return TileLists(take_rows(self.entries, tiles), self.held and self.held.select(tiles))


class Search(NamedTuple):
    algorithm: Algorithm
    width: int  # how many entries to ask for

    def around(self, centres: Floats) -> Shortlist:
        def look_up(part: slice) -> Shortlist:
            return self.algorithm.open(centres[part])(np.arange(part.stop - part.start), self.width)

        found = parallel_map(look_up, blocks(len(centres), self.algorithm.block(self.width)))
        entries = lengthwise(np.concatenate([each.entries for each in found]))
        return Shortlist(entries, np.concatenate([each.bound for each in found]))


@dataclass(frozen=True)
class TileBounds:
    """A shortlist for each tile. Arrays are (tiles, width) or (tiles, 1), and distances unless they say otherwise."""

    k: int
    norm: Norm
    lists: TileLists
    targets: Array
    counts: Ints | None
    least: Floats
    most: Floats
    floors: Floats  # at least those of the tile's pixels
    step: Floats  # the length from the centre to the farthest pixel
    reach: Floats  # the length from the centre within which every entry is listed

    @lazy
    def seats(self) -> Ints | int:
        """(tiles,): how many the listed entries compete for."""
        return self.k - self.lists.held.rows if self.lists.held else self.k

    @lazy
    def _unlisted(self) -> Floats:
        """The least distance of any entry that is not listed."""
        return self.norm.distances(np.maximum(self.reach - self.step, 0))

    @lazy
    def _farthest_edge(self) -> Floats:
        return kth_smallest(self.most, self.counts, self.seats)[:, None]

    @lazy
    def _margin(self) -> Floats:
        largest = np.maximum(np.abs(self._farthest_edge), np.abs(self.least.min(axis=1)[:, None]))
        return np.asarray(2 * margin(largest, self.floors))

    @lazy
    def possible(self) -> Bools:
        """The entries that may have a seat somewhere in the tile."""
        return self.least <= self._farthest_edge + self._margin

    @lazy
    def complete(self) -> Bools:
        """(tiles,): whether every neighbour of every pixel is listed."""
        return (self._unlisted > self._farthest_edge + self._margin)[:, 0]

    def settled(self, classes: int) -> Bools:
        """The entries that have whole seats throughout a complete tile, and are nowhere the nearest of their class."""
        first_left_out = np.minimum(kth_smallest(self.least, self.counts, self.seats + 1)[:, None], self._unlisted)
        groups = self.targets if classes else np.zeros_like(self.least, np.intp)
        nearest = class_minima(groups, self.most, classes or 1)[groups, np.arange(len(groups))[:, None]]
        return np.asarray((self.most < first_left_out - self._margin) & (self.least > nearest + self._margin))

    @np.errstate(all="ignore")
    def width_needed(self, share: float) -> Floats:
        """(tiles,): a guess at the length of a complete list, for a part whose side is this share of the tile's."""
        needed = np.maximum(self.norm.lengths(self._farthest_edge) - self.step, 0) + 2 * share * self.step
        dimensions = 2 if self.norm.shift is None else 1  # a plane of queries has only a line of directions
        return np.asarray(self.least.shape[1] * (needed / self.reach)[:, 0] ** dimensions)

    def rows(self, entries: Bools, tiles: Ints | slice = slice(None)) -> Array:
        """(tiles, width): the rows that the chosen entries stand for."""
        return entries if self.counts is None else entries * self.counts[tiles]

    def certain_values(self, decide: Decide) -> tuple[Bools, Array]:
        """(tiles,): whether all pixels have the very same neighbours; and what `decide` makes of those."""
        same = self.complete & (self.rows(self.possible).sum(axis=1) == self.seats)
        entries, held = self.lists
        return same, decide(Neighbours(entries, self.most, self.targets, self.counts, 0 * self.floors[:, 0], held=held))

    def certain_winners(self, voter: ClassVoter) -> tuple[Bools, Ints]:
        """(tiles,): whether the likely winner wins with its rows at their farthest and all others at their nearest."""
        classes, power, tiles = len(voter.class_sizes), voter.weighting, np.arange(len(self.least))
        assert not callable(power)
        held = self.lists.held.summary if self.lists.held else np.zeros((classes, len(tiles)))
        weakest = self._weakest(self.most, power)
        likely = held + class_totals(self.targets, self.rows(self.most <= self._farthest_edge) * weakest, classes)
        leader = likely.argmax(axis=0)
        own = self.targets == leader[:, None]
        lead, lost = self._least_votes(own, weakest, power)
        threats = held + self._most_votes(own, lost, power, classes)
        threats[leader, tiles] = 0
        return held[leader, tiles] + lead > threats.max(axis=0) * (1 + 10 * TOLERANCE), leader

    def _least_votes(self, own: Bools, weakest: Floats | bool, power: int) -> tuple[Floats, Ints]:
        """(tiles,): the least votes that the `own` entries get anywhere, and the most seats that go to others.

        In the worst case, own rows inside the edge are seated, and those at it get what all rivals that near leave.
        """
        worst = np.where(own, self.most + self._margin, self.least)
        edge = np.minimum(kth_smallest(worst, self.counts, self.seats)[:, None], self._unlisted)
        inside, rivals = self.rows(own & (worst < edge)), self.rows(~own & (worst <= edge)).sum(axis=1)
        left = self.seats - inside.sum(axis=1)
        at_edge = np.maximum(left - rivals, 0) * (edge < self._unlisted)[:, 0]  # unlisted rivals are without number
        return (inside * weakest).sum(axis=1) + at_edge * self._weakest(edge[:, 0], power), left - at_edge

    def _most_votes(self, own: Bools, lost: Ints, power: int, classes: int) -> Floats:
        """(classes, tiles): a rival gets at most all the `lost` seats, and at most all its rows that are possible."""
        by_seats: Array = lost
        if power:
            nearest_rival = np.minimum(np.where(own, np.inf, self.least).min(axis=1, keepdims=True), self._unlisted)
            by_seats = lost * np.ravel(self._strongest(nearest_rival, power))
        by_rows = class_totals(self.targets, self.rows(self.possible) * self._strongest(self.least, power), classes)
        return np.where(self.complete, np.minimum(by_rows, by_seats), by_seats)

    def _weakest(self, most: Floats, power: int) -> Floats | bool:
        """The least that a row can weigh, allowing for the widest tolerance of a tied vote."""
        return not power or np.asarray((1 - 2 * MOST_BLUR) / np.maximum(most, 1e-150 ** (1 / power)) ** power)

    def _strongest(self, least: Floats, power: int) -> Floats | bool:
        """The most that a row can weigh. One that may be an exact match outweighs all."""
        return not power or np.asarray(1 / np.maximum(np.where(least <= self.floors, 0, least) ** power, 1e-160))


def bound_tiles(cut: Slice, k: int, x: Floats, y: Floats, source: Search | TileLists) -> TileBounds:
    """The tiles' pixels lie at `x` (1, width, tiles) and `y` (height, 1, tiles)."""
    index, norm = cut.index, cut.index.norm
    outline = cut.place([x, y] if norm.categorical.any() else [x[:, [0, -1]], y[[0, -1]]])
    centres = cut.place([(x[0, 0] + x[0, -1]) / 2, (y[0, 0] + y[-1, 0]) / 2]).points()
    step = _longest_step(norm, cut, outline, centres)
    if isinstance(source, Search):
        entries, reach, _ = source.around(centres)
        lists = TileLists(entries)
    else:
        entries, reach = lengthwise(source.entries), np.full(len(centres), np.inf)
        lists = TileLists(entries, source.held)
    if cut.separable:
        least, most = map(norm.distances, _by_intervals(index, entries, outline))
    else:  # by the triangle inequality, as for the entries that are not listed
        lengths = index.measure(entries, centres)
        least, most = norm.distances(np.maximum(lengths - step, 0)), norm.distances(lengths + step)
    checkpoint()
    counts, floors = None if index.counts is None else index.counts[entries], 2 * _ends(outline.floors)[1]
    return TileBounds(k, norm, lists, index.targets[entries], counts, least, most, floors, step, reach[:, None])


def _longest_step(norm: Norm, cut: Slice, outline: Placed, centres: Floats) -> Floats:
    """(tiles, 1): the length from each tile's centre to its farthest pixel."""
    offsets = [norm.gap(j, part, centres[:, j]) for j, part in enumerate(outline.coordinates)]
    if cut.separable:
        step = lp_combine([_ends(offset)[1] for offset in offsets], norm.p)
    else:
        step = _ends(lp_combine(offsets, norm.p))[1]
    if norm.shift is not None:
        step[step > 0.7] = 2  # on a sphere, the corners bound only a narrow cone, which the origin is outside of
    return step * (1 + 1e-12)


def _by_intervals(index: Index, entries: Ints, outline: Placed) -> tuple[Floats, Floats]:
    """A tile is a box, so each coordinate's gap has a range of its own."""
    nearest, farthest, points = [], [], np.moveaxis(gather(index.points, entries), 2, 0)
    for own, part, is_categorical in zip(points, outline.coordinates, index.norm.categorical, strict=True):
        low, high = _ends(part)
        above_low, below_high = own - low, high - own
        least, most = np.maximum(-np.minimum(above_low, below_high), 0), np.maximum(above_low, below_high)
        nearest.append(np.minimum(least, 1) if is_categorical else least)
        farthest.append(np.minimum(most, 1) if is_categorical else most)
    return lp_combine(nearest, index.norm.p), lp_combine(farthest, index.norm.p)


def _ends(part: Floats) -> tuple[Floats, Floats]:
    """(tiles, 1): the lowest and the highest value in each tile."""
    by_tile = part.reshape(-1, part.shape[-1])
    return by_tile.min(axis=0)[:, None], by_tile.max(axis=0)[:, None]
