"""The public estimators. They follow scikit-learn's conventions without needing it."""

from functools import cache
from inspect import signature
from typing import Any, ClassVar, Self

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.core.engine import Engine, Examples
from knnviz.core.explanation import Explanation, explain
from knnviz.core.metrics import Settings, check_k
from knnviz.core.neighbours import Neighbours
from knnviz.core.norms import DistanceFunction
from knnviz.core.voting import ClassVoter
from knnviz.errors import InputError


class KNN:
    """What the classifier and the regressor share. X is a DataFrame or an array of shape (rows, features)."""

    classifies: ClassVar[bool]

    def __init__(
        self,
        k: int = 5,
        metric: str | DistanceFunction = "euclidean",
        p: float = 2,
        weights: str = "uniform",
        scaling: str = "minmax",
    ) -> None:
        self.k, self.metric, self.p, self.weights, self.scaling = k, metric, p, weights, scaling

    @property
    def settings(self) -> Settings:
        return Settings(**{name: value for name, value in self.get_params().items() if name != "k"})

    @property
    def engine(self) -> Engine:
        """The fitted model, refitted if a setting has changed since."""
        if not hasattr(self, "engine_"):
            raise InputError(f"This {type(self).__name__} is not fitted yet. Call fit(X, y) first.")
        if self.engine_.settings != self.settings:
            self.engine_: Engine = Engine(self.engine_.examples, self.settings)
        return self.engine_

    def fit(self, X: Any, y: Any) -> Self:
        examples = Examples.encode(X, y, self.classifies)
        check_k(self.k, len(examples))
        self.engine_ = Engine(examples, self.settings)
        self.n_features_in_ = len(examples.schema.features)
        return self

    def predict(self, X: Any) -> Array:
        """(queries,). A DataFrame's columns are matched by name."""
        ks = np.array([check_k(self.k)])
        return self.engine.examples.decode(self.engine.predict(self._encode(X), ks)[:, 0])

    def explain(self, query: Any) -> Explanation:
        """The working of one prediction. The query is a sequence, a dict, a Series or a one-row table."""
        return explain(self.engine, self.encode_query(query), self.k)

    def encode_query(self, query: Any) -> Floats:
        encoded = self._encode(query)
        if len(encoded) != 1:
            raise InputError(f"Give one query, not {len(encoded)}.")
        return encoded.ravel()

    def _encode(self, X: Any) -> Floats:
        return self.engine.examples.schema.encode(X)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._parameters()}

    @classmethod
    @cache
    def _parameters(cls) -> tuple[str, ...]:
        return tuple(signature(cls).parameters)

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise InputError(f"Unknown parameter {name!r}. Choose from {', '.join(known)}.")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.get_params().items())})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier" if self.classifies else "regressor",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags() if self.classifies else None,
            regressor_tags=None if self.classifies else RegressorTags(),
            input_tags=InputTags(allow_nan=True, categorical=True, string=True),
        )


class KNNClassifier(KNN):
    """Predicts the class that the k nearest training rows vote for."""

    classifies = True

    @property
    def classes_(self) -> Array:
        classes = self.engine_.examples.classes
        assert classes is not None
        return classes

    def predict_proba(self, X: Any) -> Floats:
        """(queries, classes): each class's share of the vote, in the order of `classes_`."""
        voter, ks = self.engine.voter, np.array([check_k(self.k)])

        def vote_shares(found: Neighbours) -> Floats:
            assert isinstance(voter, ClassVoter)
            votes = voter.tally(found, ks)[:, :, 0]
            return np.transpose(votes / votes.sum(axis=0))

        return self.engine.map(self._encode(X), self.k, vote_shares)

    def score(self, X: Any, y: Any) -> float:
        """Accuracy."""
        return float(np.mean(self.predict(X) == np.ravel(y)))


class KNNRegressor(KNN):
    """Predicts the mean or the median of the k nearest training rows' values."""

    classifies = False

    def __init__(
        self,
        k: int = 5,
        metric: str | DistanceFunction = "euclidean",
        p: float = 2,
        weights: str = "uniform",
        scaling: str = "minmax",
        aggregate: str = "mean",
    ) -> None:
        super().__init__(k, metric, p, weights, scaling)
        self.aggregate = aggregate

    def score(self, X: Any, y: Any) -> float:
        """R², as scikit-learn's tools expect."""
        return r_squared(np.ravel(y).astype(float), self.predict(X))


def r_squared(actual: Floats, predicted: Floats) -> float:
    error, variance = np.mean((predicted - actual) ** 2), actual.var()
    return float(1 - error / variance) if variance else float(error == 0)
