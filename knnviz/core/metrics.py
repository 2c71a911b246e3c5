"""The table of metrics, and the settings of a model."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from knnviz.core import spaces
from knnviz.core.arrays import Floats
from knnviz.core.encoding import Schema
from knnviz.core.norms import DistanceFunction, Norm
from knnviz.core.scaling import SCALINGS
from knnviz.core.weights import POWERS, WeightFunction, Weighting
from knnviz.errors import InputError

WEIGHTS = {"uniform": "Uniform", "distance": "By distance", "inverse-square": "By squared distance"}
TIES = {"nearest": "The nearest member wins", "smaller-k": "Lower k until it breaks", "first": "The first label wins",
        "abstain": "Give no answer"}  # fmt: skip
AGGREGATES = {"mean": "Mean", "median": "Median"}
SMALLEST_P = 0.25


@dataclass(frozen=True)
class Metric:
    """All that knnviz knows of a metric. One with new geometry needs only a `function`, and is searched slowly."""

    title: str
    idea: str  # what it measures, in a few words
    shape: str  # its ball on the plot
    term: str  # one feature's part of the formula, from values {a} and {b}
    formula: str  # the whole, from the joined {terms}
    space: type[spaces.Space] = spaces.Space
    p: float | None = 2  # None: the model's own p
    scaling: str | None = None  # replaces the model's own scaling
    ball: Literal["rays", "half-plane", "cross", "none"] = "rays"
    joiner: str = " + "
    is_similarity: bool = False  # larger is nearer, so it cannot weight votes; `explain` reports it negated
    is_discrete: bool = False  # it only asks whether values are equal, so a query snaps to those that occur
    sklearn: str | None = None  # scikit-learn's name for it
    numpy: str = ""  # lines of code from `X` and `query` to `distances`; an Lp length needs none
    drawing: str = "line"  # how the Distances page draws it: a key of `figures.rulers.DRAWINGS`
    remark: str = ""  # what to notice there
    function: DistanceFunction | None = None  # `(rows, query) -> distances` on scaled values, in place of `space`

    @property
    def is_lp(self) -> bool:
        return self.space is spaces.Space and not self.function

    @property
    def takes_categories(self) -> bool:
        return not issubclass(self.space, spaces.LinearSpace)


METRICS = {
    "euclidean": Metric(
        "Euclidean", "the straight line", "circle", "({a} − {b})²", "√({terms})", sklearn="euclidean",
    ),
    "manhattan": Metric(
        "Manhattan", "the city-block path", "diamond", "|{a} − {b}|", "{terms}", p=1,
        sklearn="manhattan", drawing="staircase",
    ),
    "chebyshev": Metric(
        "Chebyshev", "the king's move", "square", "|{a} − {b}|", "max({terms})", p=np.inf, joiner=", ",
        sklearn="chebyshev", drawing="king's move",
    ),
    "minkowski": Metric(
        "Minkowski", "a length whose shape p sets", "ball", "|{a} − {b}|^{p}", "({terms})^(1/{p})", p=None,
        sklearn="minkowski", drawing="legs",
    ),
    "cosine": Metric(
        "Cosine", "the angle at the origin", "wedge", "{a} × {b}", "1 − ({terms}) / ({lengths})", spaces.CosineSpace,
        sklearn="cosine", drawing="angle",
        numpy="lengths = np.linalg.norm(X, axis=1) * np.linalg.norm(query)\ndistances = 1 - X @ query / lengths",
        remark="Moving B along its ray changes nothing. The origin has no direction, so it is at 1 from everything.",
    ),
    "dot": Metric(
        "Dot product", "the projection; largest first", "half-plane", "{a} × {b}", "{terms}", spaces.DotSpace,
        ball="half-plane", is_similarity=True, drawing="projection",
        numpy="distances = -(X @ query)  # the largest product comes first",
    ),
    "hamming": Metric(
        "Hamming", "the features that differ", "cross", "[{a} ≠ {b}]", "{terms}", spaces.HammingSpace,
        scaling="none", ball="cross", is_discrete=True, sklearn="hamming", drawing="differences",
        numpy="distances = (X != query).sum(axis=1)",
        remark="How much a value differs does not count.",
    ),
    "mahalanobis": Metric(
        "Mahalanobis", "the straight line, once correlation is undone", "ellipse", "{term}", "√({terms})",
        spaces.MahalanobisSpace, scaling="zscore", sklearn="mahalanobis", drawing="cloud",
        numpy="inverse = np.linalg.pinv(np.atleast_2d(np.cov(X.T)), 1e-12)\n"
        "distances = np.sqrt(np.abs(((X - query) @ inverse * (X - query)).sum(axis=1)))",
        remark="The grey dots are the data: a step along their trend is cheap, and a step across it is dear. Each term "
        "is one feature's part; it is negative where the trend leads one to expect a larger step in that feature.",
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Settings:
    """Everything about a model but k and its data. Invalid settings cannot be made."""

    metric: str | DistanceFunction = "auto"  # becomes the Lp metric that `p` names
    p: float = 2
    weights: str | WeightFunction = "uniform"
    scaling: str = "minmax"
    aggregate: str = "mean"
    ties: str = "nearest"

    def __post_init__(self) -> None:
        if not (isinstance(self.p, Real) and self.p >= SMALLEST_P):
            raise InputError(f"p must be a number from {SMALLEST_P} up, not {self.p!r}.")
        if self.metric == "auto":
            named = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}
            object.__setattr__(self, "metric", named.get(self.p, "minkowski"))
        if not callable(self.metric):
            _require_one_of("metric", self.metric, METRICS)
        if not callable(self.weights):
            _require_one_of("weights", self.weights, WEIGHTS)
        _require_one_of("ties", self.ties, TIES)
        _require_one_of("scaling", self.scaling, SCALINGS)
        _require_one_of("aggregate", self.aggregate, AGGREGATES)
        if self.weights != "uniform" and self.definition.is_similarity:
            title = self.definition.title.lower()
            raise InputError(f"A {title} is no distance, so it cannot weight the votes. Use uniform weights.")

    @property
    def definition(self) -> Metric:
        """The metric's entry, or one made for the caller's function."""
        if callable(self.metric):
            return Metric("Custom", "your own function", "ball", "{term}", "f({terms})", ball="none", joiner=", ",
                          function=self.metric)  # fmt: skip
        return METRICS[self.metric]

    @property
    def weighting(self) -> Weighting:
        return self.weights if callable(self.weights) else POWERS[self.weights]

    def check(self, schema: Schema) -> None:
        """Refuse features that the metric cannot measure."""
        categories = [feature.name for feature in schema.features if feature.kind == "category"]
        if categories and not self.definition.takes_categories:
            raise InputError(
                f"{self.definition.title} multiplies feature values, and {categories[0]!r} is a category, which "
                "has no size. Leave the categories out, or use Euclidean, Manhattan or Hamming."
            )

    def fit_space(self, rows: Floats, schema: Schema) -> spaces.Space:
        self.check(schema)
        metric = self.definition
        norm = Norm(metric.p or float(self.p), schema.categorical, function=metric.function)
        return (spaces.FunctionSpace if metric.function else metric.space)(rows, norm, metric.scaling or self.scaling)


def check_k(k: Any, rows: int | None = None) -> int:
    if isinstance(k, bool) or not isinstance(k, Integral) or k < 1:
        raise InputError(f"k must be a whole number from 1 up, not {k!r}.")
    if rows == 1 and int(k) > 1:
        raise InputError(f"k is {k}, but there is only one sample to learn from. Use k = 1.")
    if rows is not None and int(k) > rows:
        raise InputError(f"k is {k}, but there are only {rows} training rows. Use a k from 1 to {rows}.")
    return int(k)


def _require_one_of(name: str, value: object, choices: dict[str, Any]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"Unknown {name} {value!r}. Choose from {', '.join(choices)}.")
