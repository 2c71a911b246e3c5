"""Every drawn ball lies at the k-th distance, by the reference's own arithmetic."""

import numpy as np
import pandas as pd
import pytest

from knnviz import KNNClassifier
from knnviz.core.balls import ball
from knnviz.core.plane import Plane
from tests.core import reference
from tests.core.reference import SETTINGS, name_of, random_table

SMOOTH = [settings for settings in SETTINGS if settings["metric"] != "hamming"]


def distance(X, query, point, **settings):
    """From the query to any point, with the scaling that X alone gives."""
    metric, scaling = settings["metric"], "zscore" if settings["metric"] == "mahalanobis" else settings["scaling"]
    offset, scale = {"none": (0, 1), "minmax": (X.min(0), np.ptp(X, 0)), "zscore": (X.mean(0), X.std(0))}[scaling]
    if metric == "mahalanobis":
        return np.sqrt((point - query) @ np.linalg.inv(np.cov(X.T)) @ (point - query))
    return reference.distances([(point - offset) / scale], (query - offset) / scale, **settings | {"scaling": "none"})[
        0
    ]


@pytest.mark.parametrize("settings", SMOOTH, ids=name_of)
@pytest.mark.parametrize("scaling", ["none", "minmax", "zscore"])
@pytest.mark.parametrize(("features", "axes"), [(2, [0, 1]), (4, [3, 1])])
def test_the_outline_lies_at_the_kth_distance(features, axes, scaling, settings):
    X, y = random_table(11, 60, features)
    query, checked = X[:3].mean(axis=0), 0
    for k in (1, 7, 50):
        model = KNNClassifier(k, scaling=scaling, **settings).fit(X, y)
        plane, radius = Plane.of(model.engine, axes, query), model.explain(query).radius
        assert radius == pytest.approx(np.sort(reference.distances(X, query, scaling=scaling, **settings))[k - 1])
        view = np.array(plane.extent())
        for outline in ball(plane, radius, view).outlines:
            edge = (
                np.linspace(outline[:-1], outline[1:], 200).reshape(-1, 2) if settings["metric"] == "dot" else outline
            )
            shown = edge[(np.abs(edge - view.mean(axis=1)) < 2 * np.diff(view).T).all(axis=1)]
            for point in plane.queries(shown[:: len(shown) // 12 + 1]):
                if settings["metric"] != "cosine" or np.abs(point - model.engine.space.scaler.offset).sum() > 1e-6:
                    assert distance(X, query, point, scaling=scaling, **settings) == pytest.approx(
                        radius, rel=1e-3 if settings.get("p", 1) < 1 else 1e-6
                    )
                    checked += 1
    assert checked


def is_inside(outlines, x, y):
    return any(box[:, 0].min() <= x <= box[:, 0].max() and box[:, 1].min() <= y <= box[:, 1].max() for box in outlines)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "hamming"])
@pytest.mark.parametrize("axes", [("size", "colour"), ("colour", "shape")])
@pytest.mark.parametrize("k", [1, 4, 9, 20])
def test_on_category_axes_the_bands_hold_exactly_the_places_within_reach(k, axes, metric):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "size": rng.integers(9, size=30) / 4,
            "colour": rng.choice(list("rgb"), 30),
            "shape": rng.choice(list("ox"), 30),
        }
    )
    model = KNNClassifier(k, metric, scaling="none").fit(X[list(axes)], [0, 1] * 15)
    explanation = model.explain(X.iloc[0])
    plane = Plane.of(model.engine, axes, explanation.query)
    outlines = ball(plane, explanation.radius, plane.extent()).outlines
    inside = [
        row
        for row, (x, y) in enumerate(model.engine.examples.rows)
        if is_inside([o + (o - o[:4].mean(0)) * 1e-9 for o in outlines], x, y)
    ]
    assert inside == sorted(explanation.neighbours)


def test_one_feature_gets_a_band():
    model = KNNClassifier(2).fit([[0], [3], [10]], list("abc"))
    plane = Plane.of(model.engine, [0], np.array([1.0]))
    (band,) = ball(plane, model.explain([1]).radius, [(0, 10), (0, 1)]).outlines
    assert (band[:, 0].min(), band[:, 0].max()) == pytest.approx((-1, 3))
