"""The plane of the first two principal components, laid through a query."""

from dataclasses import dataclass
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from knnviz.core.arrays import Bools, Floats
from knnviz.core.encoding import Feature, Schema
from knnviz.core.engine import Engine
from knnviz.core.fast.slices import Slice, slanted_slice
from knnviz.core.fast.threads import map_rows, row_blocks
from knnviz.core.inputs import as_tuple
from knnviz.core.plane import Axes, Plane, typical_query
from knnviz.errors import InputError
from knnviz.lazy import lazy

PRINCIPAL = ("component 1", "component 2")  # as axes
_MOST_PRODUCTS = 10**10  # rows × features²; past it, the components come from an even sample of the rows
_MOST_GAPS = 5_000  # rows × features, to measure for each screen pixel where there is no shortcut


class Components(NamedTuple):
    """A row's coordinates are `(row - mean) @ weights.T`, in the model's scaled units."""

    mean: Floats
    weights: Floats  # (2, features)
    steps: Floats  # (2, features): what one unit along each component adds to a row
    shares: Floats  # of the variance


_COMPONENTS: WeakKeyDictionary[Engine, Components] = WeakKeyDictionary()


def are_numbers(schema: Schema) -> Bools:
    return np.array([feature.kind == "number" for feature in schema.features])


def components_of(engine: Engine) -> Components:
    """Of the numbers as the model scales them. Categories and constant features have no part in them."""
    if engine in _COMPONENTS:
        return _COMPONENTS[engine]
    scaler, rows, numbers = engine.space.scaler, engine.examples.rows, are_numbers(engine.examples.schema)
    if numbers.sum() < 3:
        raise InputError("Principal components need three or more features that are numbers.")
    used = numbers & scaler.varies if (numbers & scaler.varies).sum() > 1 else numbers
    rows = rows[:: len(rows) * int(used.sum()) ** 2 // _MOST_PRODUCTS + 1]
    mean = np.sum([scaler.fill(rows[part]).sum(axis=0) for part in row_blocks(rows)], axis=0) / len(rows)
    unit = ((scaler.high - scaler.low) / scaler.scale)[used].max() or 1.0  # so that no square overflows or vanishes
    centred = (((scaler.fill(rows[part]) - mean) / scaler.scale)[:, used] / unit for part in row_blocks(rows))
    variances, vectors = np.linalg.eigh(sum(block.T @ block for block in centred))
    loadings = np.zeros((2, len(used)))
    loadings[:, used] = vectors[:, :-3:-1].T
    loadings *= np.sign(loadings[[0, 1], np.abs(loadings).round(9).argmax(axis=1)])[:, None]
    shares = np.maximum(variances[:-3:-1], 0) / (variances.sum() or 1)
    return _COMPONENTS.setdefault(engine, Components(mean, loadings / scaler.scale, loadings * scaler.scale, shares))


@dataclass(frozen=True, eq=False)
class PrincipalPlane(Plane):
    """Its `axes` number the components. All that they do not express is held as the query has it."""

    components: Components
    origin: Floats  # the query at (0, 0)
    is_projected = True

    @classmethod
    def laid(cls, engine: Engine, through: Floats | None = None, origin: Floats | None = None) -> Self:
        """An earlier plane's `origin` is kept if the query has only moved within that plane."""
        through = engine.space.scaler.fill(typical_query(engine) if through is None else engine.check(through[None])[0])
        found = components_of(engine)
        own = through - ((through - found.mean) @ found.weights.T) @ found.steps
        is_kept = origin is not None and len(origin) == len(own) and (np.abs(origin - own) <= 2 * _grain(engine)).all()
        return cls(engine, [0, 1], through, found, origin if is_kept and origin is not None else own)

    @property
    def features(self) -> list[Feature]:
        return list(map(Feature, PRINCIPAL))

    @property
    def categorical(self) -> Bools:
        return np.zeros(2, bool)

    @property
    def unit(self) -> Floats:
        return np.ones(2)

    @property
    def held(self) -> Floats:
        return self.origin

    @property
    def is_plain(self) -> bool:
        """Whether each pixel must be measured against every row, since a slanted plane bends the metric's ball."""
        norm = self.engine.space.norm
        return bool(norm.function) or norm.p != 2

    @property
    def coarseness(self) -> float:
        return max((self.engine.examples.rows.size / _MOST_GAPS) ** 0.5, 2.0) if self.is_plain else 1.0

    def stops(self, axis: int) -> None:
        return None

    def extent(self) -> list[tuple[float, float]]:
        places = self.project(self.engine.examples.rows).T
        return [(along.min() - (margin := 0.07 * np.ptp(along) or 1.0), along.max() + margin) for along in places]

    def project(self, rows: Floats) -> Floats:
        """Row by row in the same order, so that a row has one position whatever rows come with it."""
        (mean, weights, *_), fill = self.components, self.engine.space.scaler.fill
        return map_rows(lambda part: np.einsum("ij,kj->ik", np.ascontiguousarray(fill(part) - mean), weights), rows)

    def directions(self, steps: Floats) -> Floats:
        return np.asarray(steps @ self.components.steps)

    def queries(self, values: Floats) -> Floats:
        return np.asarray(self.origin + self.directions(values))

    def tidied(self, query: Floats) -> Floats:
        """To about a ten-thousandth of each feature's range, which keeps a link short."""
        values = zip(query.tolist(), _grain(self.engine).tolist(), strict=True)
        return np.array([round(value, -round(np.log10(grain))) + 0.0 if grain else value for value, grain in values])

    @lazy
    def slice(self) -> Slice:
        space = self.engine.space
        return slanted_slice(space, self.engine.index, self.origin, self.components.steps)


def _grain(engine: Engine) -> Floats:
    """A power of ten for each number that varies, and 0 for other features."""
    scaler = engine.space.scaler
    moves = are_numbers(engine.examples.schema) & scaler.varies
    return np.asarray(moves * 10 ** (np.floor(np.log10(np.where(moves, scaler.high - scaler.low, 1))) - 4))


def is_principal(schema: Schema, axes: object) -> bool:
    """Features of those names come first."""
    return axes == PRINCIPAL and not set(PRINCIPAL) <= set(schema.names)


def plane_of(engine: Engine, axes: Axes, through: Floats | None = None, origin: Floats | None = None) -> Plane:
    """Of one or two features, or else of `PRINCIPAL` or "pca"."""
    if (isinstance(axes, str) and axes == "pca") or is_principal(engine.examples.schema, as_tuple(axes)):
        return PrincipalPlane.laid(engine, through, origin)
    return Plane.of(engine, axes, through)
