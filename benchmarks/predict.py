"""Batch `predict`, beside scikit-learn's fastest `algorithm`; and the cost of explaining one query.

Timed on both sides: fitting a fresh model and predicting new rows from the same distribution (20,000 of them up to
8 features, 2,000 on wide tables). Both get the same array, except that categories reach ours as they are and the
peer already encoded. `explain` is timed on a fitted model, as the app uses it, and has no peer.
"""

from collections.abc import Iterator

from sklearn.base import clone

from benchmarks import peer
from benchmarks.harness import Result, timed
from benchmarks.inputs import Case
from knnviz.core.explanation import explain

CASES = [
    Case(8, 2, classes=2, k=3),
    Case(150, 4, quick=True),
    Case(1_000, 8),
    Case(10_000, 2, quick=True),
    Case(10_000, 8),
    Case(100_000, 4),
    Case(1_000_000, 2),
    Case(1_000_000, 8),
    Case(10_000, 4, k=1),
    Case(10_000, 4, k=100),
    Case(1_000, 4, k=900),
    Case(10_000, 4, weights="distance"),
    Case(10_000, 4, classes=0),
    Case(10_000, 4, classes=200),
    Case(10_000, 1),
    Case(10_000, 4, "duplicates"),
    Case(10_000, 4, metric="manhattan"),
    Case(10_000, 8, metric="manhattan"),
    Case(10_000, 4, metric="chebyshev"),
    Case(10_000, 4, metric="minkowski", p=3),
    Case(1_000, 4, metric="minkowski", p=0.5),
    Case(10_000, 4, metric="cosine"),
    Case(10_000, 4, metric="mahalanobis"),
    Case(10_000, 6, "categories", metric="hamming"),
    Case(1_000, 4, metric="hamming"),
    Case(10_000, 6, "mixed"),
    Case(10_000, 16),
    Case(10_000, 64, quick=True),
    Case(100_000, 32),
    Case(10_000, 784),
    Case(10_000, 64, k=50, classes=0, weights="distance"),
    Case(10_000, 64, metric="cosine"),
    Case(10_000, 784, metric="cosine"),
    Case(10_000, 64, metric="manhattan"),
    Case(2_000, 784, metric="manhattan"),
    Case(10_000, 64, metric="chebyshev"),
    Case(2_000, 32, metric="minkowski", p=3),
    Case(2_000, 32, metric="mahalanobis"),
    Case(10_000, 64, "categories", metric="hamming"),
]
EXPLAINED = [
    Case(150, 4, quick=True),
    Case(30_000, 14, "mixed"),
    Case(1_000_000, 8),
    Case(1_000_000, 2, "duplicates"),
]


def run(quick: bool) -> Iterator[Result]:
    yield from (measure(case) for case in CASES if case.quick or not quick)
    yield from (measure_explain(case) for case in EXPLAINED if case.quick or not quick)


def measure(case: Case) -> Result:
    narrow, size = case.features <= 8, case.rows
    X, y = case.table(extra=20_000 if narrow else 2_000)
    table = peer.numbers(case, X)
    given = X if case.shape in ("categories", "mixed") else table
    training, queries, y = given[:size], given[size:], y[:size]
    ours, predicted = timed(lambda: case.model().fit(training, y).predict(queries))
    pipeline = peer.fastest(case, table[:size], y, table[size:])
    theirs, expected = timed(lambda: clone(pipeline).fit(table[:size], y).predict(table[size:]))
    peer.check_predictions(case, case.model().fit(X[:size], y), X[size:], predicted, expected)
    return Result("Batch predict" if narrow else "Batch predict, wide tables", str(case), ours, theirs)


def measure_explain(case: Case) -> Result:
    X, y = case.table(extra=50)
    engine = case.model().fit(X[: case.rows], y[: case.rows]).engine
    queries = engine.examples.schema.encode(X[case.rows :])
    explain(engine, queries[0], case.k)  # builds the index
    total, _ = timed(lambda: [explain(engine, query, case.k) for query in queries])
    return Result("Explain one query", str(case), total / len(queries), None)
