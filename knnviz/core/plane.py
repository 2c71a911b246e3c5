"""The plane of a plot: one or two features vary, and the model's other features are held at a query's values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from knnviz.core.arrays import Bools, Floats
from knnviz.core.encoding import Feature
from knnviz.core.engine import Engine
from knnviz.core.fast.slices import Slice, slice_through
from knnviz.core.inputs import as_tuple
from knnviz.errors import InputError
from knnviz.lazy import lazy

Bounds = Sequence[Sequence[float]] | Floats  # (low, high) for each axis
Axes = Sequence[int | str] | int | str  # one or two features, by position or by name


def typical_query(engine: Engine) -> Floats:
    """The median of each number, and the commonest of each category."""
    query = engine.space.scaler.medians.copy()
    for position, feature in enumerate(engine.examples.schema.features):
        if feature.kind != "number" or engine.settings.definition.is_discrete:
            values, counts = np.unique(engine.space.scaler.column(position), return_counts=True)
            query[position] = round(values[counts.argmax()]) if feature.levels else values[counts.argmax()]
    return query


@dataclass(frozen=True, eq=False)
class Plane:
    engine: Engine
    axes: list[int]  # positions of the plotted features
    through: Floats  # an encoded query, filled
    is_projected: ClassVar[bool] = False  # whether its axes are no features, so that what it hides has no name

    @classmethod
    def of(cls, engine: Engine, features: Axes, through: Floats | None = None) -> Self:
        schema, features = engine.examples.schema, as_tuple(features)
        if len(schema.features) == 1 and features == (0, 1):
            features = (0,)
        axes = [schema.position(feature) for feature in features]
        if not 1 <= len(set(axes)) == len(axes) <= 2:
            raise InputError(f"Give one feature or two different ones to plot, not {features!r}.")
        through = typical_query(engine) if through is None else engine.check(through[None])[0]
        return cls(engine, axes, engine.space.scaler.fill(through))

    @property
    def features(self) -> list[Feature]:
        return [self.engine.examples.schema.features[position] for position in self.axes]

    @property
    def hidden(self) -> list[int]:
        return [position for position in range(len(self.through)) if position not in self.axes]

    @property
    def held(self) -> Floats:
        """The values that tell this plane from those parallel to it."""
        return self.through[self.hidden]

    @property
    def at(self) -> Floats:
        """The query's place."""
        return np.asarray(self.project(self.through[None])[0])

    @property
    def unit(self) -> Floats:
        """The length along each axis that the model counts as 1."""
        return self.engine.space.scaler.scale[self.axes]

    @property
    def categorical(self) -> Bools:
        """The axes along which the metric only asks whether values are equal."""
        return self.engine.space.norm.categorical[self.axes]

    @property
    def is_plain(self) -> bool:
        """Whether each pixel must be measured against every row."""
        return bool(self.engine.space.norm.function)

    @property
    def coarseness(self) -> float:
        """The side, in screen pixels, of the finest cells that are worth painting."""
        return 1.0

    def is_category(self, axis: int) -> bool:
        return axis < len(self.axes) and self.features[axis].kind != "number"

    def stops(self, axis: int) -> Floats | None:
        """The values that a query can take along an axis, unless it can take any."""
        if self.is_category(axis):
            return np.arange(float(len(self.features[axis].levels)))
        is_discrete = self.engine.settings.definition.is_discrete and axis < len(self.axes)
        return self.engine.space.scaler.distinct[self.axes[axis]] if is_discrete else None

    def snap(self, axis: int, values: Floats) -> Floats:
        stops = self.stops(axis)
        return values if stops is None else stops[np.searchsorted((stops[1:] + stops[:-1]) / 2, values)]

    def extent(self) -> list[tuple[float, float]]:
        """The training rows, with a margin."""
        bounds = []
        for feature, position in zip(self.features, self.axes, strict=True):
            low, high = float(self.engine.space.scaler.low[position]), float(self.engine.space.scaler.high[position])
            margin = 0.07 * (high - low) or max(abs(low) * 0.07, 1.0)
            bounds.append((-0.5, len(feature.levels) - 0.5) if feature.levels else (low - margin, high + margin))
        return bounds

    def project(self, rows: Floats) -> Floats:
        """Whole encoded rows -> (rows, axes), filled."""
        return self.engine.space.scaler.fill(rows[:, self.axes], self.axes)

    def directions(self, steps: Floats) -> Floats:
        """(steps, axes) -> (steps, features)."""
        directions = np.zeros((len(steps), len(self.through)))
        directions[:, self.axes] = steps
        return directions

    def queries(self, values: Floats) -> Floats:
        """(queries, axes) -> whole encoded queries."""
        queries = np.tile(self.through, (len(values), 1))
        queries[:, self.axes] = values
        return queries

    @lazy
    def slice(self) -> Slice:
        return slice_through(self.engine.space, self.engine.index, self.axes, self.through)
