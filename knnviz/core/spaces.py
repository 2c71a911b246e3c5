"""A metric, fitted to training rows: how rows become points, and what a distance is made of.

Every metric is an Lp length between embedded points, so one search serves them all.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from knnviz.core.arrays import ROUNDING, Bools, Floats
from knnviz.core.norms import DistanceFunction, FunctionNorm, Norm, lp_combine, lp_length
from knnviz.core.parallel import map_rows, row_blocks
from knnviz.core.scaling import Scaler
from knnviz.core.slices import Placed, Slice
from knnviz.core.virtual import Matrix
from knnviz.errors import InputError


class Space:
    """Lp on scaled features. Methods take encoded rows (rows, features) or one encoded query (features,)."""

    def __init__(self, rows: Matrix, categorical: Bools, scaling: str, p: float) -> None:
        self.scaler = Scaler(rows, categorical, scaling)
        self.norm = Norm(p, categorical)
        self._floor_rates, self._floor_base = self.scaler.rounding, 0.0
        self._learn(rows)

    def _learn(self, rows: Matrix) -> None:
        # Shifting by the value nearest to zero never costs precision, and it saves that of timestamps.
        self._anchor = np.clip(0.0, self.scaler.low, self.scaler.high) * ~self.norm.categorical

    def embed(self, rows: Floats) -> Floats:
        points: Floats = self.scaler.fill(rows) - self._anchor
        points /= self.scaler.scale
        return points

    def embed_queries(self, queries: Floats) -> Floats:
        return self.embed(queries)

    def floors(self, queries: Floats) -> Floats:
        """For each query, the difference in distance that rounding alone can explain."""
        sizes = np.abs(self.scaler.fill(queries))
        sizes[sizes == np.inf] = 0
        return np.asarray(np.einsum("ij,j->i", sizes, self._floor_rates) + self._floor_base)

    def report(self, distances: Floats, query: Floats) -> Floats:
        """Distances as the search finds them -> as the metric defines them."""
        return distances

    def gaps(self, rows: Floats, query: Floats) -> Floats:
        """(rows, features): each feature's difference after scaling."""
        return self.norm.gaps(self.embed(rows), self.embed(query))

    def terms(self, rows: Floats, query: Floats) -> Floats:
        """(rows, features): what each feature adds inside the metric's formula."""
        gaps = self.gaps(rows, query)
        with np.errstate(over="ignore"):
            return gaps if self.norm.p == np.inf else gaps**self.norm.p

    def portions(self, rows: Floats, query: Floats) -> Floats:
        """(rows, features): each feature's share of the distance."""
        gaps = self.gaps(rows, query)
        longest = gaps.max(axis=1, keepdims=True)
        return _as_shares((gaps / np.where(longest > 0, longest, 1.0)) ** self.norm.p)

    def reach(self, query: Floats, directions: Floats, radius: float) -> Floats:
        """How many steps of each direction (directions, features) lead from the query to the distance `radius`."""
        return radius / lp_length(np.abs(directions) / self.scaler.scale, self.norm.p)

    def slice(self, axes: list[int], through: Floats) -> Slice:
        """The hidden features add one constant to each row's distance, which becomes a third coordinate."""
        hides, centre, floors = len(axes) < len(through), self.embed(through), self._plane_floors(axes, through)
        order = list(axes) if hides else list(range(len(axes)))

        def reduce(points: Floats) -> Floats:
            hidden = self.norm.gaps(points, centre)
            hidden[:, axes] = 0
            return np.column_stack([points[:, axes], lp_length(hidden, self.norm.p)])

        def place(values: Sequence[Floats]) -> Placed:
            along = [self._embed_features(values[axes.index(j)][..., None], [j])[..., 0] for j in order]
            return Placed([*along, np.zeros(1)] if hides else along, floors(values))

        if not hides:
            return Slice(None, self.norm, place, separable=True)
        norm = replace(self.norm, categorical=np.append(self.norm.categorical[axes], False))
        return Slice(reduce, norm, place, separable=True)

    def _plane_floors(self, axes: list[int], through: Floats) -> Callable[[Sequence[Floats]], Floats]:
        hidden = through.copy()
        hidden[axes] = 0
        base, rates = self.floors(hidden[None]), self._floor_rates[axes]
        return lambda values: sum((rate * np.abs(line) for rate, line in zip(rates, values, strict=False)), base)

    def _embed_features(self, values: Floats, features: Sequence[int]) -> Floats:
        return np.asarray((values - self._anchor[features]) / self.scaler.scale[features])


class HammingSpace(Space):
    """Every feature is a category of the raw values that occur."""

    def _learn(self, rows: Matrix) -> None:
        self.norm = Norm(1, np.ones(rows.shape[1], bool))
        self.values = [np.unique(self.scaler.column(feature)) for feature in range(rows.shape[1])]
        self._floor_rates = np.zeros(rows.shape[1])

    def embed(self, rows: Floats) -> Floats:
        return self._embed_features(self.scaler.fill(rows), range(len(self.values)))

    def _embed_features(self, values: Floats, features: Sequence[int]) -> Floats:
        codes = np.empty(values.shape)
        for column, feature in enumerate(features):
            known = self.values[feature]
            found = np.searchsorted(known, values[..., column]).clip(max=len(known) - 1)
            codes[..., column] = np.where(known[found] == values[..., column], found, -1)
        return codes


class FunctionSpace(Space):
    """A caller's function, which sees filled and scaled rows."""

    def __init__(self, rows: Matrix, categorical: Bools, scaling: str, function: DistanceFunction) -> None:
        super().__init__(rows, categorical, scaling, 1)
        self.norm = FunctionNorm(1, categorical, function=function)

    def embed(self, rows: Floats) -> Floats:
        return self.scaler.apply(rows)


class LinearSpace(Space):
    """A Euclidean length after a linear map of the scaled features."""

    def _map(self, scaled: Floats) -> Floats:
        raise NotImplementedError

    def _settle(self, placed: Placed) -> Placed:
        """The last step of placing queries on a plane."""
        return placed

    def _scaled(self, rows: Floats) -> Floats:
        if np.isinf(rows).any():
            raise InputError("A query has an ordered category that the data lacks. This metric needs its rank.")
        return self.scaler.apply(rows)

    def embed(self, rows: Floats) -> Floats:
        return self._map(self._scaled(rows))

    def gaps(self, rows: Floats, query: Floats) -> Floats:
        return np.abs(self._scaled(rows) - self._scaled(query))

    def portions(self, rows: Floats, query: Floats) -> Floats:
        return _as_shares(np.abs(self.terms(rows, query)))

    def slice(self, axes: list[int], through: Floats) -> Slice:
        """The plane's queries span three directions. What a row has outside them becomes a fourth coordinate."""
        hides, base, floors = len(axes) < len(through), self._scaled(through), self._plane_floors(axes, through)
        base[axes] = 0
        steps = self._map(np.vstack([np.eye(len(base))[axes], base]))
        basis = np.linalg.qr(steps.T)[0]
        if hides:
            steps = np.pad(steps @ basis, ((0, 0), (0, 1)))

        def reduce(points: Floats) -> Floats:
            inside = points @ basis
            return np.column_stack([inside, lp_length(points - inside @ basis.T, 2)])

        def place(values: Sequence[Floats]) -> Placed:
            offset, scale = self.scaler.offset, self.scaler.scale
            scaled = [(line - offset[j]) / scale[j] for line, j in zip(values, axes, strict=False)]
            mapped = [sum(map(np.multiply, scaled, step), step[-1:]) for step in steps.T]
            return self._settle(Placed(mapped, floors(values)))

        norm = replace(self.norm, categorical=np.zeros(steps.shape[1], bool))
        return Slice(reduce if hides else None, norm, place, separable=False)


class MahalanobisSpace(LinearSpace):
    """Whitened by the pseudo-inverse of the training covariance."""

    def _learn(self, rows: Matrix) -> None:
        standard = (self._scaled(rows[part]) for part in row_blocks(rows))
        variances, axes = np.linalg.eigh(sum(part.T @ part for part in standard) / max(len(rows) - 1, 1))
        kept = variances > 1e-12 * max(variances[-1], 1)
        self._whiten: Floats = axes * kept / np.sqrt(np.where(kept, variances, 1))
        self._floor_rates = 2 * float(np.linalg.norm(self._whiten)) * self.scaler.rounding
        self._floor_base = float(self._floor_rates @ np.abs(self.scaler.offset)) / 2

    def _map(self, scaled: Floats) -> Floats:
        return scaled @ self._whiten

    def terms(self, rows: Floats, query: Floats) -> Floats:
        differences = self._scaled(rows) - self._scaled(query)
        return differences * (self._map(differences) @ self._whiten.T)

    def reach(self, query: Floats, directions: Floats, radius: float) -> Floats:
        lengths = lp_length(self._map(directions / self.scaler.scale), 2)
        return _steps_to(radius, lengths)


class CosineSpace(LinearSpace):
    """Unit vectors, where 1 - cos is half the squared chord. A zero row points along an axis of its own."""

    def _learn(self, rows: Matrix) -> None:
        self.norm = Norm(2, np.zeros(rows.shape[1] + 1, bool), shift=0.0)
        self._noise = float(ROUNDING * np.abs(self.scaler.offset / self.scaler.scale) @ self.scaler.varies)

    def _map(self, scaled: Floats) -> Floats:
        return np.concatenate([scaled, np.zeros((*scaled.shape[:-1], 1))], axis=-1)

    def embed_queries(self, queries: Floats) -> Floats:
        mapped = self._map(self._scaled(queries))
        mapped /= self._divisors(lp_length(mapped, 2))[..., None]
        return mapped

    def embed(self, rows: Floats) -> Floats:
        points = self.embed_queries(rows)
        points[:, -1] = lp_length(points, 2) == 0
        return points

    def floors(self, queries: Floats) -> Floats:
        return self._floors_at(self._divisors(lp_length(self._scaled(queries), 2)))

    def _settle(self, placed: Placed) -> Placed:
        divisors = self._divisors(lp_combine(placed.coordinates, 2))
        return Placed([part / divisors for part in placed.coordinates], self._floors_at(divisors))

    def _divisors(self, lengths: Floats) -> Floats:
        """A vector that is zero but for rounding is divided by infinity."""
        return np.where(lengths > self._noise, lengths, np.inf)

    def _floors_at(self, divisors: Floats) -> Floats:
        return 2 * ROUNDING + self._noise / divisors

    def report(self, distances: Floats, query: Floats) -> Floats:
        # A zero query sits at the sphere's centre: equally far from all rows, as it should be, but not at 1.
        return distances if self.embed_queries(query).any() else np.ones(len(distances))

    def terms(self, rows: Floats, query: Floats) -> Floats:
        return (self.embed_queries(rows) * self.embed_queries(query))[:, :-1]

    def reach(self, query: Floats, directions: Floats, radius: float) -> Floats:
        scaled, steps, unit = self._scaled(query), directions / self.scaler.scale, self.embed_queries(query)[:-1]
        cos, sin = 1 - radius, np.sqrt(max(radius * (2 - radius), 0))
        along = steps @ unit
        closing = lp_length(steps - along[:, None] * unit, 2) * cos - along * sin
        return _steps_to(float(scaled @ unit * sin), closing)


class DotSpace(CosineSpace):
    """Rows, shrunk into the unit ball and lifted onto its sphere, lie in the order of their dot product."""

    def _learn(self, rows: Matrix) -> None:
        super()._learn(rows)
        self.norm = replace(self.norm, shift=-1.0)
        self._longest = float(map_rows(lambda part: lp_length(self._scaled(part), 2), rows).max()) or 1.0

    def embed(self, rows: Floats) -> Floats:
        points = self._map(self._scaled(rows) / self._longest)
        points[:, -1] = np.sqrt(np.maximum(1 - lp_length(points, 2) ** 2, 0))
        return points

    def report(self, distances: Floats, query: Floats) -> Floats:
        """Minus the dot product, so that the smallest still ranks first."""
        return distances * self._longest * float(lp_length(self._scaled(query), 2))

    def terms(self, rows: Floats, query: Floats) -> Floats:
        return self._scaled(rows) * self._scaled(query)


def _steps_to(distance: float, rates: Floats) -> Floats:
    """Endless where a step brings it no nearer."""
    steps: Floats = np.divide(distance, rates, out=np.full(len(rates), np.inf), where=rates > 0)
    return steps


def _as_shares(amounts: Floats) -> Floats:
    totals = amounts.sum(axis=1, keepdims=True)
    return amounts / np.where(totals > 0, totals, 1.0)
