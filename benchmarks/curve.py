"""The score for k = 1…50 over 10 folds, beside scikit-learn's `GridSearchCV` on the same folds.

Timed on both sides: everything from the table to the 50 scores, with scaling fitted in each fold. The peer's worker
processes are started beforehand. On Adult, the peer cross-validates one k only.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, StratifiedShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import knnviz
from benchmarks import peer
from benchmarks.harness import Result, timed
from benchmarks.inputs import Case, table

KS = range(1, 51)
NUMERIC = [  # up to 8 numeric features
    Case(150, 2),
    Case(150, 4, quick=True),
    Case(150, 8),
    Case(1_000, 2),
    Case(1_000, 8, quick=True),
    Case(10_000, 2),
    Case(10_000, 8),
    Case(1_000, 4, weights="distance"),
    Case(1_000, 4, classes=0),
    Case(1_000, 4, metric="manhattan"),
    Case(1_000, 4, metric="chebyshev"),
    Case(1_000, 4, metric="minkowski", p=3),
    Case(1_000, 4, metric="cosine"),
    Case(1_000, 4, metric="mahalanobis"),
]
OTHERS = [
    Case(1_000, 4, metric="minkowski", p=0.5),
    Case(2_000, 20),
    Case(1_000, 784),
    Case(1_000, 64, metric="manhattan"),
    Case(2_000, 6, "categories", metric="hamming"),
    Case(1_000, 4, metric="hamming"),
    Case(2_000, 6, "mixed"),
    Case(3_000, 4, classes=30),
    Case(3_000, 4, classes=200),
    Case(3_000, 2, "duplicates"),
    Case(3_000, 5, "duplicates", weights="distance"),
    Case(3_000, 4, classes=0, weights="distance"),
    Case(1_000, 4, ties="smaller-k"),
    Case(1_000, 4, ties="abstain"),
    Case(10_000, 20, "far apart"),
]
RESAMPLED = [Case(150, 4, quick=True), Case(2_000, 8)]


def run(quick: bool) -> Iterator[Result]:
    cross_val_score(KNeighborsClassifier(), *table(200, 2), cv=50, n_jobs=peer.CORES)
    yield from (measure("Score for 50 k", case) for case in NUMERIC if case.quick or not quick)
    yield from (measure_luck(case) for case in RESAMPLED if case.quick or not quick)
    if not quick:
        yield from (measure("Score for 50 k, harder tables", case) for case in OTHERS)
        yield measure_adult()


def measure(work: str, case: Case) -> Result:
    X, y = case.table()
    ours, scores = timed(lambda: knnviz.cross_validate(case.model(), X, y, KS).scores)
    rows = peer.numbers(case, X)
    pipeline, folds = _peer_of(case, rows, y)
    scoring = "accuracy" if case.classes else "neg_mean_squared_error"
    search = GridSearchCV(pipeline, {"knn__n_neighbors": KS}, scoring=scoring, cv=folds, n_jobs=peer.CORES, refit=False)
    theirs, _ = timed(lambda: search.fit(rows, y))
    if case.shape == "blobs" and case.metric not in ("hamming", "mahalanobis"):  # the peer's covariance sees all rows
        untied = slice(1) if case.classes and case.weights == "uniform" else slice(None)
        expected = search.cv_results_["mean_test_score"][untied]
        np.testing.assert_allclose(scores[untied], expected if case.classes else np.sqrt(-expected), err_msg=str(case))
    return Result(work, str(case), ours, theirs)


def measure_luck(case: Case) -> Result:
    X, y = case.table()
    found, rows = knnviz.cross_validate(case.model(), X, y, [case.k]), peer.numbers(case, X)
    ours, _ = timed(lambda: found.luck(case.k))
    pipeline = peer.fastest(case, rows, y, rows[::3], jobs=1)
    splits = StratifiedShuffleSplit(100, test_size=0.33, random_state=0)
    theirs, _ = timed(lambda: cross_val_score(pipeline, rows, y, cv=splits, n_jobs=peer.CORES))
    return Result("100 random hold-outs", str(case), ours, theirs)


def measure_adult() -> Result:
    data = knnviz.load("adult")
    case, y = Case(*data.X.shape, "mixed", classes=2), data.y.factorize()[0]
    ours, _ = timed(lambda: knnviz.cross_validate(case.model(), data.X, y, KS).scores)
    rows = peer.numbers(case, data.X)
    pipeline, folds = _peer_of(case, rows, y)
    theirs, _ = timed(lambda: cross_val_score(pipeline, rows, y, cv=folds, n_jobs=peer.CORES))
    return Result("Score for 50 k, beside the peer's one k", "Adult", ours, theirs)


def _peer_of(case: Case, rows: np.ndarray, y: np.ndarray) -> tuple[Any, Any]:
    """Each of the peer's processes has one core, so its models take one each."""
    tested = len(rows) // 10
    pipeline = peer.fastest(replace(case, k=25), rows[tested:], y[tested:], rows[:tested], jobs=1)
    return pipeline, (StratifiedKFold if case.classes else KFold)(10, shuffle=True, random_state=0)
