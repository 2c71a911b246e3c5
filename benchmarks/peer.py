"""scikit-learn, set up to do a case's work as fast as it can."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.neighbors import VALID_METRICS, KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler

from benchmarks.harness import timed
from benchmarks.inputs import Case

CORES = 2


def numbers(case: Case, X: pd.DataFrame) -> np.ndarray:
    """The table as scikit-learn needs it: categories as codes under Hamming, else one-hot. This is never timed."""
    if case.metric == "hamming":
        return np.column_stack([X[name].cat.codes if X[name].dtype == "category" else X[name] for name in X]) * 1.0
    return np.ascontiguousarray(pd.get_dummies(X, dtype=float), float)


def fastest(case: Case, X: np.ndarray, y: np.ndarray, queries: np.ndarray, jobs: int = CORES) -> Pipeline:
    """An unfitted pipeline, with the `algorithm` that a trial on some of the queries finds fastest."""
    options: dict[str, Any] = {"weights": case.weights, "metric": case.metric, "p": case.p, "n_jobs": jobs}
    scaler = MinMaxScaler()
    if case.metric == "mahalanobis":
        options["metric_params"] = {"VI": np.linalg.pinv(np.cov(scaler.fit_transform(X).T))}
    kind = KNeighborsClassifier if case.classes else KNeighborsRegressor
    algorithms = [name for name in ("kd_tree", "ball_tree", "brute") if case.metric in VALID_METRICS[name]]
    if case.p < 1 or X.shape[1] > 64:
        algorithms = ["brute"]
    pipelines = [Pipeline([("scale", scaler), ("knn", kind(case.k, algorithm=name, **options))]) for name in algorithms]
    if case.metric == "mahalanobis":  # on two threads, its ball tree gives wrong neighbours
        pipelines[algorithms.index("ball_tree")].set_params(knn__n_jobs=1)
    warnings.filterwarnings("ignore", "Mind that for 0 < p < 1")
    if len(pipelines) == 1:
        return pipelines[0]
    trial = queries[:: max(len(queries) * len(X) // 10**8, len(queries) // 10_000, 1)]

    def cost(pipeline: Pipeline) -> float:
        fitting, fitted = timed(lambda: clone(pipeline).fit(X, y), budget=0.02)
        fixed = timed(lambda: fitted.predict(trial[:CORES]), budget=0.02)[0]
        each = (timed(lambda: fitted.predict(trial), budget=0.02)[0] - fixed) / len(trial)
        return fitting + fixed + each * len(queries)

    return min(pipelines, key=cost)


def check_predictions(case: Case, model: Any, queries: pd.DataFrame, ours: np.ndarray, theirs: np.ndarray) -> None:
    """Where the answers differ, a tie must be involved. Up to 200 such queries are looked into."""
    if case.shape == "mixed":  # one-hot columns put two categories at √2, where we put them at 1
        return
    differing = np.flatnonzero(~np.isclose(ours, theirs, rtol=1e-6, atol=1e-6))
    for row in differing[:: len(differing) // 200 + 1]:
        if not any(model.explain(queries.iloc[[row]]).ties):
            raise AssertionError(f"{case}: query {row} has no tie, yet gets {ours[row]} and not {theirs[row]}.")
