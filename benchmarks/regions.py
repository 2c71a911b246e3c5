"""Decision regions at 512 × 512, beside scikit-learn's `predict` on the same grid.

Timed on both sides: fitting a fresh model and predicting every pixel. With more than two features the picture is the
slice through the first row. The peer is given its grid ready-made.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.base import clone

from benchmarks import peer
from benchmarks.harness import Result, timed
from benchmarks.inputs import Case
from knnviz import decision_regions
from knnviz.core.principal import PrincipalPlane
from knnviz.core.regions import paint

CASES = [
    Case(8, 2, classes=2, k=3),
    Case(150, 2, quick=True),
    Case(1_000, 2),
    Case(10_000, 2, quick=True),
    Case(1_000, 2, k=1),
    Case(1_000, 2, k=50),
    Case(1_000, 2, k=300),
    Case(1_000, 2, k=950),
    Case(1_000, 2, k=4),  # an even k, whose many tied votes are hatched
    Case(1_000, 2, k=4, ties="smaller-k"),
    Case(1_000, 2, weights="distance", quick=True),
    Case(1_000, 2, metric="manhattan"),
    Case(1_000, 2, metric="chebyshev"),
    Case(1_000, 2, metric="minkowski", p=3),
    Case(150, 2, metric="minkowski", p=0.5),
    Case(1_000, 2, metric="cosine"),
    Case(1_000, 2, metric="mahalanobis"),
    Case(1_000, 2, "duplicates", metric="hamming"),
    Case(1_000, 2, classes=5, weights="distance"),
    Case(1_000, 2, classes=5, metric="chebyshev"),
    Case(1_000, 2, classes=30),
    Case(1_000, 2, "noise"),
    Case(10_000, 2, "noise"),
    Case(10_000, 2, "noise", weights="distance"),
    Case(10_000, 2, "duplicates"),
    Case(150, 2, classes=0),
    Case(10_000, 2, classes=0, quick=True),
    Case(1_000, 2, classes=0, weights="distance"),
    Case(1_000, 2, classes=0, k=50),
    Case(150, 4, quick=True),
    Case(10_000, 4, "noise"),
    Case(10_000, 8),
    Case(1_000, 8, classes=0, weights="distance"),
    Case(1_000, 8, metric="manhattan", k=15),
    Case(1_000, 8, metric="cosine"),
    Case(1_000, 6, "categories", metric="hamming"),
    Case(1_000, 64),
    Case(100_000, 2),
    Case(100_000, 2, "noise"),
    Case(100_000, 2, classes=0),
    Case(100_000, 4, weights="distance"),
    Case(1_000_000, 2),
]
PRINCIPAL = [Case(150, 4, quick=True), Case(1_800, 64, classes=10), Case(10_000, 8)]


def run(quick: bool) -> Iterator[Result]:
    yield from (measure(case) for case in CASES if case.quick or not quick)
    yield from (measure_principal(case) for case in PRINCIPAL if case.quick or not quick)


def measure(case: Case) -> Result:
    X, y = case.table()
    ours, regions = timed(lambda: decision_regions(case.model().fit(X, y), through=X.iloc[:1]))
    grid = X.iloc[np.zeros(regions.values.size, int)].reset_index(drop=True)
    for name, values in zip(X.columns, np.meshgrid(regions.x, regions.y), strict=False):
        categorical = X[name].dtype == "category"
        grid[name] = (
            pd.Categorical.from_codes(values.ravel().astype(int), dtype=X[name].dtype)
            if categorical
            else values.ravel()
        )
    rows, queries = peer.numbers(case, X), peer.numbers(case, grid)
    pipeline = peer.fastest(case, rows, y, queries)
    theirs, predicted = timed(lambda: clone(pipeline).fit(rows, y).predict(queries))
    peer.check_predictions(case, case.model().fit(X, y), grid, regions.values.ravel(), predicted)
    return Result("Regions" if case.rows <= 10_000 else "Regions, large tables", str(case), ours, theirs)


def measure_principal(case: Case) -> Result:
    """Ours also finds the components."""
    X, y = case.table()

    def work() -> tuple[PrincipalPlane, list[np.ndarray], np.ndarray]:
        plane = PrincipalPlane.laid(case.model().fit(X, y).engine)
        across, up = (np.linspace(*ends, 512) for ends in plane.extent())
        return plane, [across, up], paint(plane, across, up, case.k)

    ours, (plane, lines, painted) = timed(work)
    rows, queries = peer.numbers(case, X), plane.queries(np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 2))
    pipeline = peer.fastest(case, rows, y, queries)
    theirs, predicted = timed(lambda: clone(pipeline).fit(rows, y).predict(queries))
    grid = pd.DataFrame(queries, columns=X.columns)
    peer.check_predictions(case, case.model().fit(X, y), grid, painted.ravel(), predicted)
    return Result("Regions on the principal plane", str(case), ours, theirs)
