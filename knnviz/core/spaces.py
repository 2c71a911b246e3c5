"""A metric, fitted to training rows: how rows become points, and what a distance is made of.

Every metric is an Lp length between embedded points, so one search serves them all.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from knnviz.core.arrays import ROUNDING, Bools, Floats
from knnviz.core.norms import DistanceFunction, FunctionNorm, Norm, lp_length
from knnviz.core.scaling import Scaler
from knnviz.errors import InputError


@dataclass(frozen=True)
class Slice:
    """The space as queries on one plane see it, in a few coordinates that keep every distance."""

    points: Floats
    norm: Norm
    place: Callable[[Floats], Floats]  # the plotted features' values (queries, axes) -> points


class Space:
    """Lp on scaled features. Methods take encoded rows (rows, features) or one encoded query (features,)."""

    def __init__(self, rows: Floats, categorical: Bools, scaling: str, p: float) -> None:
        self.scaler = Scaler(rows, categorical, scaling)
        self.norm = Norm(p, categorical)
        self._learn(rows)

    def _learn(self, rows: Floats) -> None:
        # Shifting by the value nearest to zero never costs precision, and it saves that of timestamps.
        self._anchor = np.clip(0.0, self.scaler.low, self.scaler.high) * ~self.norm.categorical

    def embed(self, rows: Floats) -> Floats:
        return (self.scaler.fill(rows) - self._anchor) / self.scaler.scale

    def embed_queries(self, queries: Floats) -> Floats:
        return self.embed(queries)

    def floors(self, queries: Floats) -> Floats:
        """For each query, the difference in distance that rounding alone can explain."""
        return self.scaler.rounding(queries)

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

    def slice(self, points: Floats, axes: Sequence[int], through: Floats) -> Slice:
        """The hidden features add one constant to each row's distance, which becomes a third coordinate."""
        hidden = self.norm.gaps(points, self.embed(through))
        hidden[:, axes] = 0
        norm = replace(self.norm, categorical=np.append(self.norm.categorical[axes], False))

        def place(values: Floats) -> Floats:
            return np.column_stack([self._embed_features(values, axes), np.zeros(len(values))])

        return Slice(np.column_stack([points[:, axes], lp_length(hidden, norm.p)]), norm, place)

    def _embed_features(self, values: Floats, features: Sequence[int]) -> Floats:
        return (values - self._anchor[features]) / self.scaler.scale[features]


class HammingSpace(Space):
    """Every feature is a category of the raw values that occur."""

    def _learn(self, rows: Floats) -> None:
        self.norm = Norm(1, np.ones(rows.shape[1], bool))
        self.values = [np.unique(column) for column in self.scaler.fill(rows).T]

    def embed(self, rows: Floats) -> Floats:
        return self._embed_features(self.scaler.fill(rows), range(len(self.values)))

    def floors(self, queries: Floats) -> Floats:
        return np.zeros(len(queries))

    def _embed_features(self, values: Floats, features: Sequence[int]) -> Floats:
        codes = np.empty(values.shape)
        for column, feature in enumerate(features):
            known = self.values[feature]
            found = np.searchsorted(known, values[..., column]).clip(max=len(known) - 1)
            codes[..., column] = np.where(known[found] == values[..., column], found, -1)
        return codes


class FunctionSpace(Space):
    """A caller's function, which sees filled and scaled rows."""

    def __init__(self, rows: Floats, categorical: Bools, scaling: str, function: DistanceFunction) -> None:
        super().__init__(rows, categorical, scaling, 1)
        self.norm = FunctionNorm(1, categorical, function=function)

    def embed(self, rows: Floats) -> Floats:
        return self.scaler.apply(rows)


class LinearSpace(Space):
    """A Euclidean length after a linear map of the scaled features."""

    def _map(self, scaled: Floats) -> Floats:
        raise NotImplementedError

    def _settle(self, mapped: Floats) -> Floats:
        """The last step of embedding a query."""
        return mapped

    def _scaled(self, rows: Floats) -> Floats:
        if np.isinf(rows).any():
            raise InputError("A query has an ordered category that the data lacks. This metric needs its rank.")
        return self.scaler.apply(rows)

    def embed(self, rows: Floats) -> Floats:
        return self._map(self._scaled(rows))

    def embed_queries(self, queries: Floats) -> Floats:
        return self._settle(self._map(self._scaled(queries)))

    def gaps(self, rows: Floats, query: Floats) -> Floats:
        return np.abs(self._scaled(rows) - self._scaled(query))

    def portions(self, rows: Floats, query: Floats) -> Floats:
        return _as_shares(np.abs(self.terms(rows, query)))

    def slice(self, points: Floats, axes: Sequence[int], through: Floats) -> Slice:
        """The plane's queries span three directions. What a row has outside them becomes a fourth coordinate."""
        base = self._scaled(through)
        base[axes] = 0
        spanning = self._map(np.vstack([np.eye(len(base))[axes], base]))
        basis = np.linalg.qr(spanning.T)[0]
        inside = points @ basis
        reduced = np.column_stack([inside, lp_length(points - inside @ basis.T, 2)])
        steps = np.pad(spanning @ basis, ((0, 0), (0, 1)))

        def place(values: Floats) -> Floats:
            return self._settle((values - self.scaler.offset[axes]) / self.scaler.scale[axes] @ steps[:-1] + steps[-1])

        return Slice(reduced, replace(self.norm, categorical=np.zeros(reduced.shape[1], bool)), place)


class MahalanobisSpace(LinearSpace):
    """Whitened by the pseudo-inverse of the training covariance."""

    def _learn(self, rows: Floats) -> None:
        standard = self._scaled(rows)
        variances, axes = np.linalg.eigh(standard.T @ standard / max(len(rows) - 1, 1))
        kept = variances > 1e-12 * max(variances[-1], 1)
        self._whiten: Floats = axes * kept / np.sqrt(np.where(kept, variances, 1))

    def _map(self, scaled: Floats) -> Floats:
        return scaled @ self._whiten

    def floors(self, queries: Floats) -> Floats:
        rounding = self.scaler.rounding(queries) + ROUNDING * lp_length(np.abs(self._scaled(queries)), 1)
        return rounding * float(np.linalg.norm(self._whiten))

    def terms(self, rows: Floats, query: Floats) -> Floats:
        differences = self._scaled(rows) - self._scaled(query)
        return differences * (self._map(differences) @ self._whiten.T)

    def reach(self, query: Floats, directions: Floats, radius: float) -> Floats:
        lengths = lp_length(self._map(directions / self.scaler.scale), 2)
        return np.divide(radius, lengths, out=np.full(len(lengths), np.inf), where=lengths > 0)


class CosineSpace(LinearSpace):
    """Unit vectors, where 1 - cos is half the squared chord. A zero row points along an axis of its own."""

    def _learn(self, rows: Floats) -> None:
        self.norm = Norm(2, np.zeros(rows.shape[1] + 1, bool), shift=0.0)
        self._noise = float(ROUNDING * np.abs(self.scaler.offset / self.scaler.scale) @ self.scaler.varies)

    def _map(self, scaled: Floats) -> Floats:
        return np.concatenate([scaled, np.zeros((*scaled.shape[:-1], 1))], axis=-1)

    def _settle(self, mapped: Floats) -> Floats:
        lengths = lp_length(mapped, 2)[..., None]
        return np.divide(mapped, lengths, out=np.zeros(mapped.shape), where=lengths > self._noise)

    def embed(self, rows: Floats) -> Floats:
        points = self.embed_queries(rows)
        points[:, -1] = ~points.any(axis=1)
        return points

    def floors(self, queries: Floats) -> Floats:
        lengths = lp_length(self._scaled(queries), 2)
        return 2 * ROUNDING + self._noise / np.where(lengths > self._noise, lengths, np.inf)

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
        return np.divide(scaled @ unit * sin, closing, out=np.full(len(steps), np.inf), where=closing > 0)


class DotSpace(CosineSpace):
    """Rows, shrunk into the unit ball and lifted onto its sphere, lie in the order of their dot product."""

    def _learn(self, rows: Floats) -> None:
        super()._learn(rows)
        self.norm = replace(self.norm, shift=-1.0)
        self._longest = float(lp_length(self._scaled(rows), 2).max()) or 1.0

    def embed(self, rows: Floats) -> Floats:
        points = self._map(self._scaled(rows) / self._longest)
        points[:, -1] = np.sqrt(np.maximum(1 - lp_length(points, 2) ** 2, 0))
        return points

    def report(self, distances: Floats, query: Floats) -> Floats:
        """Minus the dot product, so that the smallest still ranks first."""
        return distances * self._longest * float(lp_length(self._scaled(query), 2))

    def terms(self, rows: Floats, query: Floats) -> Floats:
        return self._scaled(rows) * self._scaled(query)


def _as_shares(amounts: Floats) -> Floats:
    totals = amounts.sum(axis=1, keepdims=True)
    return amounts / np.where(totals > 0, totals, 1.0)
