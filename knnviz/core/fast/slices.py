"""A space as the queries on one plane see it: a few coordinates that keep every distance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.fast.search import Index
from knnviz.core.norms import lp_combine, lp_length
from knnviz.core.spaces import CosineSpace, LinearSpace, Space

Floors = Callable[[Sequence[Floats]], Floats]  # from the values along each plotted axis


class Placed(NamedTuple):
    """Queries on a plane. The arrays broadcast against each other, so a grid can stay a row and a column."""

    coordinates: list[Floats]
    floors: Floats

    def points(self) -> Floats:
        """(queries, coordinates), of queries that were given as a list."""
        return np.column_stack(np.broadcast_arrays(*self.coordinates))


@dataclass(frozen=True)
class Slice:
    index: Index
    place: Callable[[Sequence[Floats]], Placed]  # from the values along each plotted axis
    separable: bool  # whether each coordinate follows from one axis alone


def slice_through(space: Space, index: Index, axes: list[int], through: Floats) -> Slice:
    """The hidden features add one constant to each row's distance, which becomes a third coordinate."""
    if isinstance(space, LinearSpace):
        base = space.scaled(through)
        base[axes] = 0
        offset, scale = space.scaler.offset[axes], space.scaler.scale[axes]
        steps, floors = np.eye(len(base))[axes], _floors(space, axes, through)
        return _linear_slice(space, index, np.vstack([steps, base]), offset, scale, floors, len(axes) < len(through))
    hides, centre, floors = len(axes) < len(through), space.embed(through), _floors(space, axes, through)
    order = axes if hides else sorted(axes)

    def reduce(points: Floats) -> Floats:
        hidden = space.norm.gaps(points, centre)
        hidden[:, axes] = 0
        return np.column_stack([points[:, axes], lp_length(hidden, space.norm.p)])

    def place(values: Sequence[Floats]) -> Placed:
        along = [space.embed_feature(values[axes.index(j)], j) for j in order]
        return Placed([*along, np.zeros(1)] if hides else along, floors(values))

    norm = replace(space.norm, categorical=np.append(space.norm.categorical[axes], False))
    return Slice(index.reduced(reduce, norm) if hides else index, place, separable=True)


def slanted_slice(space: Space, index: Index, origin: Floats, steps: Floats) -> Slice:
    """For the queries `origin + (x, y) @ steps`, where lengths are Euclidean: a rotation keeps those."""
    floors = _rising(space.floors(origin[None]), np.abs(steps) @ space.floor_rates)
    steps = steps / space.scaler.scale
    if isinstance(space, LinearSpace):
        directions = np.vstack([steps, space.scaled(origin)])
        return _linear_slice(space, index, directions, np.zeros(2), np.ones(2), floors, hides=True)
    centre, (basis, shear) = space.embed(origin), np.linalg.qr(steps.T)
    separable = abs(shear[0, 1]) <= 1e-14 * abs(shear[1, 1])

    def reduce(points: Floats) -> Floats:
        gaps = np.where(space.norm.categorical, points != centre, points - centre)
        inside = gaps @ basis
        return np.column_stack([inside, lp_length(gaps - inside @ basis.T, 2)])

    def place(values: Sequence[Floats]) -> Placed:
        x, y = values
        across = shear[0, 0] * x if separable else shear[0, 0] * x + shear[0, 1] * y
        return Placed([across, shear[1, 1] * y, np.zeros(1)], floors(values))

    return Slice(index.reduced(reduce, replace(space.norm, categorical=np.zeros(3, bool))), place, bool(separable))


def _linear_slice(
    space: LinearSpace, index: Index, directions: Floats, offset: Floats, scale: Floats, floors: Floors, hides: bool
) -> Slice:
    """A scaled query is the last row of `directions`, plus `(value - offset) / scale` times the row of each axis.

    So the queries span three directions. What a row has outside them becomes a fourth coordinate.
    """
    steps = space.transform(directions)
    basis = np.linalg.qr(steps.T)[0]
    if hides:
        steps = np.pad(steps @ basis, ((0, 0), (0, 1)))

    def reduce(points: Floats) -> Floats:
        inside = points @ basis
        return np.column_stack([inside, lp_length(points - inside @ basis.T, 2)])

    def place(values: Sequence[Floats]) -> Placed:
        scaled = [(line - start) / unit for line, start, unit in zip(values, offset, scale, strict=False)]
        mapped = [sum(map(np.multiply, scaled, step), step[-1:]) for step in steps.T]
        if not isinstance(space, CosineSpace):
            return Placed(mapped, floors(values))
        divisors = space.divisors(lp_combine(mapped, 2))
        return Placed([part / divisors for part in mapped], space.floors_at(divisors))

    norm = replace(space.norm, categorical=np.zeros(steps.shape[1], bool))
    return Slice(index.reduced(reduce, norm) if hides else index, place, separable=False)


def _floors(space: Space, axes: list[int], through: Floats) -> Floors:
    hidden = through.copy()
    hidden[axes] = 0
    return _rising(space.floors(hidden[None]), space.floor_rates[axes])


def _rising(base: Floats, rates: Floats) -> Floors:
    return lambda values: sum((rate * np.abs(line) for rate, line in zip(rates, values, strict=False)), base)
