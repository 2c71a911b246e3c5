"""Decision regions: the model's prediction at every pixel of a plane."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats
from knnviz.core.engine import FARTHEST
from knnviz.core.fast.neighbours import Neighbours
from knnviz.core.fast.search import Decide
from knnviz.core.fast.threads import reporting
from knnviz.core.fast.tiles import fill_grid
from knnviz.core.fast.voting import ClassVoter
from knnviz.core.inputs import as_tuple
from knnviz.core.metrics import check_k
from knnviz.core.model import KNN, engine_of
from knnviz.core.plane import Axes, Bounds, Plane
from knnviz.core.principal import plane_of
from knnviz.core.progress import Progress, ignore_progress
from knnviz.errors import InputError

MOST_PIXELS = 4096**2


@dataclass(frozen=True, eq=False)
class Regions:
    """`values[i, j]` is the prediction at `(x[j], y[i])`. On a category's axis, coordinates are its codes."""

    x: Floats
    y: Floats
    values: Array
    tied: Bools  # where the vote is tied


def decision_regions(
    model: KNN,
    features: Axes = (0, 1),
    through: Any = None,
    resolution: int | tuple[int, int] = 512,
    bounds: Bounds | None = None,
) -> Regions:
    """Predict on a grid over two features (positions or names), along one, or over "pca".

    The other features are held at the values of the query `through`, by default at typical training values.
    `bounds` is `((x_low, x_high), (y_low, y_high))`, by default the data with a margin.
    """
    plane = plane_of(engine_of(model), features, None if through is None else model.encode_query(through))
    sizes, limits = _checked_sizes(resolution), _checked_limits(plane, bounds)
    lines = [np.zeros(1), np.zeros(1)]
    for axis, (low, high) in enumerate(limits.tolist()):
        line = np.linspace(low, high, sizes[axis])
        lines[axis] = plane.snap(axis, line) if plane.is_category(axis) else line
    x, y = lines
    values, tied = paint_with_ties(plane, x, y, check_k(model.k))
    return Regions(x, y, model.engine.examples.decode(values), tied)


def _checked_sizes(resolution: object) -> tuple[int, ...]:
    sizes: tuple[Any, ...] = as_tuple(resolution) if np.iterable(resolution) else (resolution, resolution)
    are_counts = len(sizes) == 2 and all(isinstance(size, int | np.integer) and size >= 1 for size in sizes)
    if not are_counts or int(sizes[0]) * int(sizes[1]) > MOST_PIXELS:
        raise InputError(
            f"The resolution must be one or two whole numbers from 1 to {int(MOST_PIXELS**0.5)}, not {resolution!r}."
        )
    return sizes


def _checked_limits(plane: Plane, bounds: Bounds | None) -> Floats:
    """(axes, 2)"""
    wanted = plane.extent() if bounds is None else bounds
    with suppress(TypeError, ValueError):
        limits = np.asarray(wanted, float).reshape(len(plane.axes), 2)
        if (np.abs(limits) <= FARTHEST).all():
            return limits
    raise InputError(f"bounds needs a (low, high) for each feature, within ±{FARTHEST:g}.")


def paint(plane: Plane, x: Floats, y: Floats, k: int, progress: Progress = ignore_progress) -> Array:
    """(y, x): class numbers or values."""
    return paint_with_ties(plane, x, y, k, progress)[0]


def paint_with_ties(
    plane: Plane, x: Floats, y: Floats, k: int, progress: Progress = ignore_progress
) -> tuple[Array, Bools]:
    """(y, x): class numbers or values, and where the vote is tied."""
    voter, ks = plane.engine.voter, np.array([k])
    if not isinstance(voter, ClassVoter):
        values = _on_grid(plane, x, y, k, lambda found: voter.predict(found, ks)[:, 0], progress, winners=False)
        return values, np.zeros(values.shape, bool)
    answers = len(voter.class_sizes) + 1  # a tied vote's code is its winner plus this

    def code(found: Neighbours) -> Array:
        outcome = voter.outcome(found, ks)
        codes = outcome.winners[:, 0].astype(np.min_scalar_type(2 * answers - 1))
        codes[outcome.ties[0]] += answers
        return codes

    codes = _on_grid(plane, x, y, k, code, progress, winners=True)
    tied = codes >= answers
    return codes - tied * codes.dtype.type(answers), tied


def paint_margins(plane: Plane, x: Floats, y: Floats, k: int, progress: Progress = ignore_progress) -> Floats:
    """(y, x): the winner's lead over the runner-up, as a share of all votes."""
    voter = plane.engine.voter
    assert isinstance(voter, ClassVoter)

    def lead(found: Neighbours) -> Floats:
        first = second = np.zeros(len(found.floors))
        for share in voter.vote_shares(found, k):
            first, second = np.maximum(first, share), np.maximum(second, np.minimum(first, share))
        return first - second

    return _on_grid(plane, x, y, k, lead, progress, winners=False)


def _on_grid(plane: Plane, x: Floats, y: Floats, k: int, decide: Decide, progress: Progress, winners: bool) -> Array:
    """Snapped axes repeat a few values, which are worked out only once. So is y, when the plane has no such axis."""
    check_k(k, len(plane.engine.examples))
    (x, columns), (y, rows) = (np.unique(line, return_inverse=True) for line in (x, y * (len(plane.axes) - 1)))
    plane.engine.check(plane.queries(np.array([[x[0], y[0]], [x[-1], y[-1]]])[:, : len(plane.axes)]))
    with reporting(lambda: progress(0.0)):
        values = fill_grid(plane, x, y, k, decide, progress, winners)
    return values[rows] if np.array_equal(columns, np.arange(len(x))) else values.take(columns, axis=1)[rows]
