"""`knn.take` for a batch. Rows at the k-th distance share the seats that nearer rows leave."""

from typing import Literal, NamedTuple

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.fast.arrays import accumulate, count_rows, flatten_alike, pick
from knnviz.core.fast.neighbours import Neighbours


def _edge(found: Neighbours, kth: Floats) -> tuple[Floats, Floats]:
    """The shortest and the longest distance that equal the k-th."""
    margin = found.margin(kth)
    return kth - margin, kth + margin


def _share(k: int | Ints, nearer: Array, within: Array) -> Floats:
    """The part of a seat for each row at the edge, from the rows that are `nearer` than it and `within` it."""
    return np.asarray((k - nearer) / (within - nearer))


def shares(found: Neighbours, k: int) -> Array:
    """(queries, width): the part of a seat that each row of each entry gets; booleans if no seat is shared."""
    shortest, longest = _edge(found, found.kth(k))
    within: Array = found.distances <= longest
    seats = found.seats(k)
    if found.counts is None and np.count_nonzero(within) == np.broadcast_to(seats, len(within)).sum():
        return within
    nearer = found.distances < shortest
    rows = (
        count_rows(part) if found.counts is None else (part * found.counts).sum(axis=1) for part in (nearer, within)
    )
    return np.asarray(np.maximum(nearer, within * _share(seats, *(each.astype(np.intp) for each in rows))[:, None]))


class Seats(NamedTuple):
    """For sorted neighbours and many ks: `inside` entries have a whole seat, and the rest up to `edge` a `share`.

    All are (queries, ks), or (1, ks) when no query has a tie.
    """

    inside: Ints
    edge: Ints
    share: Floats

    def totals(self, amounts: Floats, groups: Ints | int = 0, size: int = 1) -> Floats:
        """(size, queries, ks): the sum of `amounts` (queries, width) over the seats, for each group of entries."""
        queries, width = amounts.shape
        is_cut = np.zeros(width + 1, bool)  # sums are needed only of the first `inside` or `edge` entries
        is_cut[self.inside] = is_cut[self.edge] = True
        layer = is_cut.cumsum()
        cells = np.add(layer[:-1] * size, groups, out=np.empty_like(amounts, np.intp))
        cells *= queries
        cells += np.arange(queries)[:, None]
        sums: Array = np.bincount(*flatten_alike(cells, amounts), minlength=(layer[-1] + 1) * size * queries)
        sums = accumulate(sums.reshape(-1, size, queries))
        if len(self.share) == 1 and (self.share == 1).all():
            return np.transpose(sums.take(layer[self.edge[0]] - 1, axis=0), (1, 2, 0))
        lanes = np.arange(size * queries).reshape(size, queries)
        inside, edge = (sums.take((layer[cut.T] - 1)[:, None] * lanes.size + lanes) for cut in self[:2])
        return np.transpose(inside + self.share.T[:, None] * (edge - inside), (1, 2, 0))


def allot_seats(found: Neighbours, ks: Ints) -> Seats:
    """`found` is in order, and so are the `ks`."""
    queries, width = found.distances.shape
    if found.counts is not None:
        rows_before = np.zeros((queries, width + 1), np.intp)
        np.cumsum(found.counts, axis=1, out=rows_before[:, 1:])
        inside, edge = _edge_ranks(found, _rank(rows_before[:, 1:], np.broadcast_to(ks, (queries, len(ks))), "left"))
        return Seats(inside, edge, _share(ks, pick(rows_before, inside), pick(rows_before, edge)))
    inside, edge = ks[None] - 1, ks[None]
    near = found.distances[:, : ks[-1] + 1]
    tied = np.flatnonzero((np.diff(near) <= 2 * found.margin(near[:, 1:])).any(axis=1))
    if len(tied):
        inside, edge = inside.repeat(queries, axis=0), edge.repeat(queries, axis=0)
        inside[tied], edge[tied] = _edge_ranks(found.select(tied), inside[tied])
    return Seats(inside, edge, _share(ks, inside, edge))


def seat_distances(found: Neighbours, k: int) -> tuple[Floats, Ints]:
    """The distance of each seat (queries, k), and for each entry the first seat that is as far (queries, width)."""
    ordered = found.in_order()
    seats = ordered.distances[:, :k]
    if ordered.counts is not None:
        places = np.broadcast_to(np.arange(k), (len(seats), k))
        seats = pick(ordered.distances, _rank(ordered.counts.cumsum(axis=1), places, "right"))
    own = np.minimum(found.distances, seats[:, -1:])
    return seats, _rank(seats, own - found.margin(own), "left")


def _edge_ranks(found: Neighbours, last: Ints) -> tuple[Ints, Ints]:
    """How many entries are nearer than the entries at `last`, and how many no farther."""
    shortest, longest = _edge(found, pick(found.distances, last))
    return _rank(found.distances, shortest, "left"), _rank(found.distances, longest, "right")


def _rank(ascending: Array, values: Array, side: Literal["left", "right"]) -> Ints:
    """`np.searchsorted`, row by row. Complex numbers sort by their real part first, which keeps the rows apart."""
    if len(ascending) == 1:
        return np.searchsorted(ascending[0], values, side)
    row = np.arange(len(ascending))[:, None]
    ranks: Ints = np.searchsorted((row + 1j * ascending).ravel(), row + 1j * values, side)
    ranks -= row * ascending.shape[1]
    return ranks
