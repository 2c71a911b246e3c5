"""Decision regions: the model's prediction at every pixel of a plane.

A tile of pixels is filled at once when its winner provably cannot change inside it. Otherwise it is split.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats, Ints
from knnviz.core.engine import Engine
from knnviz.core.metrics import check_k
from knnviz.core.model import KNN
from knnviz.core.norms import FunctionNorm
from knnviz.core.parallel import Progress, ignore_progress, parallel_map
from knnviz.core.plane import Bounds, Plane
from knnviz.core.search import Neighbours
from knnviz.core.voting import ClassVoter
from knnviz.errors import InputError

MOST_PIXELS = 4096**2


@dataclass(frozen=True, eq=False)
class Regions:
    """`values[i, j]` is the prediction at `(x[j], y[i])`. On a category's axis, coordinates are its codes."""

    x: Floats
    y: Floats
    values: Array


def decision_regions(
    model: KNN,
    features: Sequence[int | str] = (0, 1),
    through: Any = None,
    resolution: int | tuple[int, int] = 512,
    bounds: Bounds | None = None,
) -> Regions:
    """Predict on a grid over two features (positions or names), or along one.

    The other features are held at the values of the query `through`, by default at typical training values.
    `bounds` is `((x_low, x_high), (y_low, y_high))`, by default the data with a margin.
    """
    plane = Plane.of(model.engine, features, None if through is None else model.encode_query(through))
    sizes = (resolution, resolution) if isinstance(resolution, int | np.integer) else resolution
    if min(sizes) < 1 or sizes[0] * sizes[1] > MOST_PIXELS:
        raise InputError(f"The resolution must be from 1 to {int(MOST_PIXELS**0.5)}, not {resolution!r}.")
    limits = np.asarray(plane.extent() if bounds is None else bounds, float)
    if limits.size != 2 * len(plane.axes) or not np.isfinite(limits).all():
        raise InputError("bounds needs a finite (low, high) for each feature.")
    x, y, *_ = (
        *(np.linspace(*span, size) for span, size in zip(limits.reshape(-1, 2), sizes, strict=False)),
        np.zeros(1),
    )
    x, y = (plane.snap(axis, line) if plane.is_category(axis) else line for axis, line in enumerate((x, y)))
    return Regions(x, y, model.engine.examples.decode(paint(plane, x, y, check_k(model.k))))


def paint(plane: Plane, x: Floats, y: Floats, k: int, progress: Progress = ignore_progress) -> Array:
    """(y, x): class numbers or values."""
    return _on_distinct(x, y, lambda x, y: _Grid(plane, x, y, k, progress).predict())


def paint_margins(plane: Plane, x: Floats, y: Floats, k: int, progress: Progress = ignore_progress) -> Floats:
    """(y, x): the winner's lead over the runner-up, as a share of all votes."""
    voter = plane.engine.voter
    assert isinstance(voter, ClassVoter)

    def lead(found: Neighbours) -> Floats:
        votes = np.sort(voter.tally(found, np.array([k]))[:, :, 0], axis=0)
        return (votes[-1] - votes[-2:-1].sum(axis=0)) / votes.sum(axis=0)  # type: ignore[no-any-return]

    def leads(x: Floats, y: Floats) -> Array:
        rows, columns = np.indices((len(y), len(x))).reshape(2, -1)
        return _Grid(plane, x, y, k, progress).at(rows, columns, lead).reshape(len(y), len(x))

    return _on_distinct(x, y, leads)


def _on_distinct(x: Floats, y: Floats, evaluate: Callable[[Floats, Floats], Array]) -> Array:
    """Snapped axes repeat a few values, which need working out only once."""
    (x, columns), (y, rows) = np.unique(x, return_inverse=True), np.unique(y, return_inverse=True)
    return evaluate(x, y)[rows][:, columns]


class _Grid:
    def __init__(self, plane: Plane, x: Floats, y: Floats, k: int, progress: Progress) -> None:
        self.engine: Engine = plane.engine
        self.plane, self.x, self.y, self.progress = plane, x, y, progress
        self.k = check_k(k, len(self.engine.examples))
        self.index, self.place = plane.reduced

    def queries(self, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
        values = np.column_stack([self.x[columns], self.y[rows]])[:, : len(self.plane.axes)]
        return self.place(values), self.plane.floors(values)

    def at(self, rows: Ints, columns: Ints, decide: Callable[[Neighbours], Array]) -> Array:
        return self.index.map(*self.queries(rows, columns), self.k, decide, self.progress)

    def predict(self) -> Array:
        voter, ks = self.engine.voter, np.array([self.k])
        values = np.full((len(self.y), len(self.x)), -1, self.engine.examples.targets.dtype)
        provable = not (self.index.norm.categorical.any() or isinstance(self.index.norm, FunctionNorm))
        if isinstance(voter, ClassVoter) and provable:
            values = self._fill_tiles(voter)
        rows, columns = np.nonzero(values == -1)
        if len(rows):
            values[rows, columns] = self.at(rows, columns, lambda found: voter.predict(found, ks)[:, 0])
        return values

    def _fill_tiles(self, voter: ClassVoter) -> Array:
        """Class numbers where a tile could be proved, and -1 elsewhere."""
        size = 32
        values = np.full((-(-len(self.y) // size), -(-len(self.x) // size)), -1, np.int16)
        while True:
            rows, columns = np.nonzero(values == -1)
            step = max(2**16 // (self.k + 8), 1)
            parts = [(rows[i : i + step] * size, columns[i : i + step] * size, size) for i in range(0, len(rows), step)]
            if parts:
                values[rows, columns] = np.concatenate(parallel_map(lambda part: self._prove(voter, *part), parts))
            if size == 4:
                return values.repeat(size, 0).repeat(size, 1)[: len(self.y), : len(self.x)]
            size //= 2
            values = values.repeat(2, 0).repeat(2, 1)[: -(-len(self.y) // size), : -(-len(self.x) // size)]

    def _prove(self, voter: ClassVoter, top: Ints, left: Ints, size: int) -> Ints:
        """The winner in each tile, or -1."""
        self.progress(0.0)
        bottom, right = np.minimum(top + size, len(self.y)) - 1, np.minimum(left + size, len(self.x)) - 1
        centre, floors = self.queries((top + bottom) // 2, (left + right) // 2)
        corners = [self.queries(row, column) for row in (top, bottom) for column in (left, right)]
        norm = self.index.norm
        step = norm.lengths(np.stack([points for points, _ in corners], axis=1), centre).max(axis=1)
        if norm.shift is not None:
            step[step > 0.99] = 2  # the corners bound only a narrow cone, which the origin is outside of
        floors = 2 * np.max([floors, *(floor for _, floor in corners)], axis=0)
        width = self.k + 4 + self.k // 4
        found, bound = self.index.nearest(
            centre, floors, np.arange(len(centre)), width, self.index.route().open(centre)
        )
        least, most = norm.drift(np.column_stack([found.distances, bound]), step[:, None])
        return _certain_winners(voter, found, least, most[:, :-1], self.k)


def _certain_winners(voter: ClassVoter, found: Neighbours, least: Floats, most: Floats, k: int) -> Ints:
    """The class that wins wherever distances stay within `least` and `most`, or -1.

    `least` has one more column, for all the entries that are not listed.
    """
    counts = np.ones(most.shape) if found.counts is None else found.counts
    reached = counts.cumsum(axis=1)
    kth_most = np.where(reached >= k, most, np.inf).min(axis=1, keepdims=True)
    next_least = np.minimum(np.where(reached > k, least[:, :-1], np.inf).min(axis=1, keepdims=True), least[:, -1:])
    margin = 2 * found.margin(kth_most)
    seated: Bools = most < next_least - margin
    possible: Bools = least <= kth_most + margin
    weakest, strongest = np.ones(most.shape), np.ones(least.shape)
    if voter.by_distance:
        exact = least <= found.floors[:, None]
        weakest, strongest = 1 / np.maximum(most, 1e-150), 1 / np.where(exact, 1e-150, least)
    tile = np.arange(len(most))[:, None]
    votes = np.zeros((len(most), len(voter.class_sizes)))
    np.add.at(votes, (tile, found.targets), counts * seated * weakest + 1e-200 * (np.arange(most.shape[1]) == 0))
    leader = votes.argmax(axis=1)
    rival = found.targets != leader[:, None]
    open_seats = k - (counts * seated).sum(axis=1)
    open_rivals = np.column_stack([rival & ~seated, np.ones(len(most), bool)]) & possible
    taken = np.where(open_rivals[:, -1], open_seats, np.minimum((counts * open_rivals[:, :-1]).sum(axis=1), open_seats))
    lead = votes.max(axis=1) + (open_seats - taken) * np.where(possible[:, :-1], weakest, np.inf).min(axis=1)
    votes[:] = 0
    np.add.at(votes, (tile, found.targets), counts * (seated & rival) * strongest[:, :-1])
    threat = votes.max(axis=1) + taken * (strongest * open_rivals).max(axis=1)
    return np.where(lead * (1 - 2e-3 * voter.by_distance) > threat * (1 + 1e-8), leader, -1)
