"""What can be known about a whole tile of pixels, from the least and the most that each distance can be in it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints, kth_smallest
from knnviz.core.neighbours import Neighbours, margin
from knnviz.core.voting import ClassVoter, class_totals


@dataclass(frozen=True)
class Spans:
    """A shortlist for each tile: (tiles, width), but the last two (tiles, 1)."""

    k: int
    entries: Ints
    targets: Array
    counts: Ints | None
    least: Floats
    most: Floats
    unlisted: Floats  # the least distance of any entry that is not listed
    floors: Floats  # at least those of the tile's pixels

    @cached_property
    def _farthest_edge(self) -> Floats:
        return kth_smallest(self.most, self.counts, self.k)[:, None]

    @cached_property
    def _margin(self) -> Floats:
        return 2 * margin(np.maximum(np.abs(self._farthest_edge), np.abs(self.least.min(axis=1)[:, None])), self.floors)

    @cached_property
    def possible(self) -> Bools:
        """The entries that may have a seat somewhere in the tile."""
        return self.least <= self._farthest_edge + self._margin

    @cached_property
    def complete(self) -> Bools:
        """(tiles,): whether every neighbour of every pixel is listed."""
        return (self.unlisted > self._farthest_edge + self._margin)[:, 0]

    @cached_property
    def seated(self) -> Bools:
        """The entries that have whole seats everywhere in the tile."""
        first_left_out = np.minimum(kth_smallest(self.least, self.counts, self.k + 1)[:, None], self.unlisted)
        return self.most < first_left_out - self._margin

    def rows(self, entries: Bools) -> Array:
        """(tiles, width): the rows that the chosen entries stand for."""
        return entries if self.counts is None else entries * self.counts

    def certain_values(self, decide: Callable[[Neighbours], Array]) -> tuple[Bools, Array]:
        """(tiles,): whether all pixels have the very same neighbours; and what `decide` makes of those."""
        same = self.complete & (self.rows(self.possible).sum(axis=1) == self.k)
        return same, decide(Neighbours(self.entries, self.most, self.targets, self.counts, self.floors[:, 0] * 0))

    def certain_winners(self, voter: ClassVoter) -> tuple[Bools, Ints]:
        """(tiles,): whether one class wins everywhere, even if all that is open goes against it; and that class."""
        classes, seated, possible = len(voter.class_sizes), self.seated, self.possible
        weakest = strongest = np.ones_like(self.most)
        strongest_unlisted = np.ones(len(self.most))
        if voter.by_distance:
            weakest = (1 - 2e-3) / np.maximum(self.most, 1e-150)  # allows for the widest tolerance of a tied vote
            strongest, strongest_unlisted = self._strength(self.least), self._strength(self.unlisted)[:, 0]
        leader = class_totals(self.targets, self.rows(possible) * weakest * (1 + seated), classes).argmax(axis=0)
        rival = self.targets != leader[:, None]
        challenger = rival & possible & ~seated

        open_seats = self.k - self.rows(seated).sum(axis=1)
        lost = np.where(self.complete, np.minimum(self.rows(challenger).sum(axis=1), open_seats), open_seats)
        lead = (self.rows(seated & ~rival) * weakest).sum(axis=1)
        lead += (open_seats - lost) * np.where(possible, weakest, 1e150).min(axis=1)
        threat = class_totals(self.targets, self.rows(seated & rival) * strongest, classes).max(axis=0)
        threat += lost * np.maximum((challenger * strongest).max(axis=1), ~self.complete * strongest_unlisted)
        return lead > threat * (1 + 1e-8), leader

    def _strength(self, least: Floats) -> Floats:
        """The most that a row can weigh. One that may be an exact match outweighs all."""
        return 1 / np.where(least <= self.floors, 1e-160, np.maximum(least, 1e-160))
