"""A fitted model on encoded arrays. The estimators, the folds, the regions and the app all predict through it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from knnviz.columns import MAX_MAGNITUDE, Column
from knnviz.core import inputs
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.core.encoding import UNRANKED, Feature, Schema
from knnviz.core.fast.neighbours import Neighbours
from knnviz.core.fast.search import Decide, Index
from knnviz.core.fast.threads import map_rows, reporting
from knnviz.core.fast.voting import ClassVoter, MeanVoter, MedianVoter, Voter
from knnviz.core.metrics import Settings, check_k
from knnviz.core.progress import Progress, ignore_progress
from knnviz.core.scaling import NARROWEST
from knnviz.errors import InputError
from knnviz.lazy import lazy

FARTHEST = 1e120  # a scaled query; within it, every distance, square and product is finite


@dataclass(frozen=True, eq=False)
class Examples:
    """Encoded rows with their targets: class numbers, or values when there are no `classes`."""

    schema: Schema
    rows: Floats
    targets: Array
    classes: Array | None

    @classmethod
    def encode(cls, X: Any, y: Any, classify: bool) -> Self:
        schema, rows = Schema.learn(X)
        if classify:
            return cls(schema, rows, *inputs.read_labels(y, len(rows)))
        return cls(schema, rows, inputs.read_values(inputs.as_vector(y, len(rows))).copy(), None)

    @classmethod
    def from_columns(cls, features: Sequence[Column], target: Column) -> Self:
        """A target of numbers is a regression's. Otherwise the classes are those of its levels that occur, sorted."""
        if not features or not len(target):
            raise InputError("A model needs at least one row and one feature.")
        schema = Schema(tuple(map(Feature.of, features)), named=True)
        targets = (inputs.read_values(target), None) if target.kind == "number" else inputs.sort_labels(target)
        return cls(schema, schema.encode_columns(features), *targets)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Array) -> "Examples":
        """By positions, or by a mask."""
        positions = np.arange(len(self))[rows]
        taken = map_rows(lambda part: self.rows.take(part, axis=0), positions, self.rows.shape[1])
        return Examples(self.schema, taken, self.targets[positions], self.classes)

    def decode(self, predictions: Array) -> Array:
        """The number after the last class stands for no answer: None."""
        if self.classes is None:
            return predictions
        abstains = predictions.max(initial=0) == len(self.classes)
        return (np.append(self.classes.astype(object), [None]) if abstains else self.classes)[predictions]


class Engine:
    """Queries are encoded rows (queries, features); predictions are class numbers or values."""

    def __init__(self, examples: Examples, settings: Settings) -> None:
        self.examples, self.settings = examples, settings
        self.space = settings.fit_space(examples.rows, examples.schema)
        scaler, weighting = self.space.scaler, settings.weighting
        for j in np.flatnonzero(scaler.varies & (scaler.high - scaler.low < NARROWEST))[:1]:
            name = examples.schema.names[j]
            raise InputError(f"{name!r} varies by under {NARROWEST:g}, too little to measure. Use larger numbers.")
        self.voter: Voter
        if examples.classes is not None:
            sizes = np.bincount(examples.targets, minlength=len(examples.classes))
            self.voter = ClassVoter(weighting, sizes, settings.ties)
        else:
            self.voter = (MeanVoter if settings.aggregate == "mean" else MedianVoter)(weighting)
        points = map_rows(self.space.embed, examples.rows)
        self.index = Index(points, self.space.norm, examples.targets, averaged=isinstance(self.voter, MeanVoter))

    def check(self, queries: Floats) -> Floats:
        """Refuse queries (queries, features) whose distances would overflow."""
        scaler, features = self.space.scaler, self.examples.schema.features
        if not np.abs(queries).max(initial=0) < FARTHEST * scaler.scale.min():
            too_far = np.abs(queries) > FARTHEST * scaler.scale
            too_far &= (queries != UNRANKED) | [feature.kind != "ordered" for feature in features]
            for row, j in np.argwhere(too_far)[:1]:
                raise InputError(
                    f"{features[j].name!r} runs from {scaler.low[j]:g} to {scaler.high[j]:g} in the training rows, "
                    f"and {queries[row, j]:g} is too far outside that to measure. Check its units."
                )
        return queries

    def _pulled_in(self, queries: Floats) -> Floats:
        """From far enough away, all rows are equally near and only the direction counts. So the votes stay the same."""
        limits = FARTHEST / 2 * self.space.scaler.scale
        if self.space.norm.function or limits.min() > MAX_MAGNITUDE:
            return queries
        sizes = np.maximum(np.abs(np.nan_to_num(queries, posinf=0)), limits)
        return np.asarray(queries * (limits / sizes).min(axis=1, keepdims=True))

    def place(self, queries: Floats) -> tuple[Floats, Floats]:
        """The queries as points of the space, and for each the distance that rounding alone can explain."""
        floors = map_rows(lambda part: self.space.floors(self.check(part)), queries)
        return map_rows(self.space.embed_queries, queries), floors

    def map(
        self,
        queries: Floats,
        k: int,
        decide: Decide,
        progress: Progress = ignore_progress,
        cost: int = 1,
        truths: Ints | None = None,
    ) -> Array:
        """`decide` on the k nearest of each query. It goes over each neighbour `cost` times."""
        check_k(k, len(self.examples))
        if not len(queries):
            return self.map(self.examples.rows[:1], k, decide)[:0]
        with reporting(lambda: progress(0.0)):
            return self.index.map(*self.place(self._pulled_in(queries)), k, decide, progress, cost, truths)

    def predict(self, queries: Floats, ks: Ints, progress: Progress = ignore_progress) -> Array:
        """(queries, ks), for ascending ks, from one search."""
        return self.map(queries, int(ks[-1]), lambda found: self.voter.predict(found, ks), progress, self._cost(ks))

    def test(self, queries: Floats, truths: Ints, ks: Ints, progress: Progress = ignore_progress) -> Array:
        """(queries, 2, ks): the winners, and the `Decision.odds` of the true classes."""
        voter = self.voter
        assert isinstance(voter, ClassVoter)

        def winners_and_odds(found: Neighbours) -> Array:
            assert found.truths is not None
            outcome = voter.outcome(found, ks)
            return np.stack([outcome.winners, outcome.odds(found.truths)], axis=1)

        return self.map(queries, int(ks[-1]), winners_and_odds, progress, self._cost(ks), truths)

    def _cost(self, ks: Ints) -> int:
        classes = len(self.voter.class_sizes) if isinstance(self.voter, ClassVoter) else 1
        passes = len(ks) // 2 if isinstance(self.voter, MedianVoter) else min(classes, len(ks)) // 4
        return passes + 1 + (len(ks) > 1)

    def vote(self, queries: Floats, k: int, progress: Progress = ignore_progress) -> tuple[Ints, Floats]:
        """The winners (queries,), and each class's share of the vote (queries, classes), from one search."""
        voter = self.voter
        assert isinstance(voter, ClassVoter)

        def winner_and_shares(found: Neighbours) -> Floats:
            shares = voter.vote_shares(found, k)
            return np.column_stack([voter.settle(found, np.array([k]), shares[:, :, None]).winners, shares.T])

        both = self.map(queries, k, winner_and_shares, progress)
        return both[:, 0].astype(np.intp), both[:, 1:]

    def nearest_rows(self, queries: Floats, k: int) -> tuple[Floats, Ints]:
        """(queries, k): distances and rows, nearest first. Of equally near rows, the first ones are listed."""

        def first_k(found: Neighbours) -> Floats:
            ties = np.abs(found.distances - found.kth(k)) <= found.margin(found.kth(k))
            order = np.lexsort((found.targets, np.where(ties, found.kth(k), found.distances)))[:, :k]
            return np.stack([np.take_along_axis(part, order, 1) for part in (found.distances, found.targets)], axis=1)

        check_k(k, len(self.examples))
        both = self._every_row.map(*self.place(queries), k, first_k) if len(queries) else np.empty((0, 2, k))
        return self.space.report(np.sort(both[:, 0]), queries), both[:, 1].astype(np.intp)

    @lazy
    def _every_row(self) -> Index:
        """With its own position as its target, no row is merged with another."""
        return Index(self.index.points_of(slice(None)), self.space.norm, np.arange(len(self.examples)))
