import numpy as np
import pandas as pd
import pytest

from knnviz import InputError, KNNClassifier, KNNRegressor, decision_regions
from knnviz.core.plane import Plane
from knnviz.core.principal import plane_of
from knnviz.core.regions import paint, paint_margins
from tests.core.reference import SETTINGS, name_of, random_table, weights_for


def predict_grid(model, regions, features, through):
    queries = np.tile(np.asarray(through, float), (regions.values.size, 1))
    queries[:, features] = np.stack(np.meshgrid(regions.x, regions.y), axis=-1).reshape(-1, 2)
    return model.predict(queries).reshape(regions.values.shape)


@pytest.mark.parametrize("settings", SETTINGS, ids=name_of)
@pytest.mark.parametrize(("rows", "features", "levels"), [(12, 2, 4), (300, 2, None), (400, 2, 5), (200, 5, None)])
def test_every_pixel_equals_predict(settings, rows, features, levels):
    X, y = random_table(7, rows, features, levels)
    axes = [features - 1, 0]
    for k, scaling in [(1, "minmax"), (4, "zscore"), (11, "none")]:
        for weights in weights_for(settings):
            model = KNNClassifier(k, weights=weights, scaling=scaling, **settings).fit(X, y)
            regions = decision_regions(model, axes, through=X[0], resolution=(75, 62))
            assert np.array_equal(regions.values, predict_grid(model, regions, axes, X[0])), model


@pytest.mark.parametrize("settings", SETTINGS, ids=name_of)
def test_every_pixel_equals_predict_when_zoomed_onto_a_boundary(settings):
    X, y = random_table(8, 40, 2, classes=5)
    for weights in weights_for(settings):
        model = KNNClassifier(6, weights=weights, **settings).fit(X, y)
        regions = decision_regions(model, resolution=200, bounds=np.column_stack([X[3] - 0.7, X[3] + 0.7]))
        assert np.array_equal(regions.values, predict_grid(model, regions, [0, 1], X[0])), model


@pytest.mark.parametrize("aggregate", ["mean", "median"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("features", "levels"), [(2, None), (2, 5), (4, None)])
def test_every_pixel_of_a_regression_equals_predict(features, levels, weights, aggregate):
    X, _ = random_table(9, 300, features, levels)
    model = KNNRegressor(weights=weights, aggregate=aggregate).fit(X, np.random.default_rng(9).normal(size=300))
    regions = decision_regions(model, through=X[1], resolution=90)
    np.testing.assert_allclose(regions.values, predict_grid(model, regions, [0, 1], X[1]), atol=1e-9)


def test_a_category_axis_takes_whole_codes():
    X = pd.DataFrame({"size": [1.0, 2, 9], "colour": ["red", "red", "blue"], "age": [3.0, 1, 2]})
    model = KNNClassifier(1).fit(X, ["a", "a", "b"])
    regions = decision_regions(model, ("size", "colour"), through=X.iloc[0], resolution=6)
    assert regions.y.tolist() == [0, 0, 0, 1, 1, 1]
    queries = [[size, ["blue", "red"][int(code)], 3] for code in regions.y for size in regions.x]
    assert regions.values.ravel().tolist() == model.predict(queries).tolist()


def test_one_feature_gives_one_row_of_values():
    model = KNNRegressor(1).fit([[0], [1]], [10, 20])
    assert decision_regions(model, resolution=4).values.tolist() == [[10, 10, 20, 20]]


def test_a_metric_function_has_regions():
    X, y = random_table(10, 30, 3)
    own = KNNClassifier(metric=lambda rows, query: np.abs(rows - query).sum(axis=1)).fit(X, y)
    known = KNNClassifier(metric="manhattan").fit(X, y)
    assert np.array_equal(decision_regions(own, resolution=20).values, decision_regions(known, resolution=20).values)


@pytest.mark.parametrize("bad", [{"features": (0, 0)}, {"features": (0, 9)}, {"resolution": 0}, {"bounds": (0, 1)}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(InputError):
        decision_regions(KNNClassifier().fit(*random_table(0, 20, 2)), **bad)


def pixels_and_queries(model, axes, through, sizes=(70, 45)):
    plane = Plane.of(model.engine, axes, model.encode_query(through))
    x, y = (plane.snap(axis, np.linspace(*plane.extent()[axis], sizes[axis])) for axis in (0, 1))
    return (plane, x, y, model.k), plane.queries(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))


def assert_paint_equals_predict(model, axes, through, sizes=(70, 45)):
    pixels, queries = pixels_and_queries(model, axes, through, sizes)
    expected = model.engine.predict(queries, np.array([model.k]))
    np.testing.assert_allclose(paint(*pixels).ravel(), expected.ravel(), atol=1e-9, err_msg=repr(model))


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "dot"])
@pytest.mark.parametrize(("features", "levels"), [(2, None), (2, 9), (3, 30)])
@pytest.mark.parametrize("k", [64, 298])
def test_a_large_k_merges_seats_but_keeps_each_classs_nearest_member(k, features, levels, metric):
    X, _ = random_table(11, 300, features, levels)
    y = np.arange(300) % 3  # so that many votes tie
    for model in (KNNClassifier(k, metric), KNNRegressor(k, metric)):
        assert_paint_equals_predict(model.fit(X, y), [1, 0], X[0])


@pytest.mark.usefixtures("with_and_without_scipy")
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("classes", [2, 300])
def test_crowded_tiles_leave_their_pixels_to_search_alone(classes, weights):
    X, y = random_table(12, 6000, 2, classes=classes)
    assert_paint_equals_predict(KNNClassifier(4, weights=weights).fit(X, y), [0, 1], X[0], (150, 130))


@pytest.mark.parametrize(("features", "levels"), [(2, None), (3, None), (2, 12), (4, 40)])
def test_hamming_on_the_values_that_occur(features, levels):
    X, y = random_table(13, 260, features, levels)
    for model in (KNNClassifier(1, "hamming"), KNNClassifier(3, "hamming"), KNNRegressor(2, "hamming")):
        assert_paint_equals_predict(model.fit(X, y), [1, 0], X[0])


@pytest.mark.parametrize("levels", [4, 300])
@pytest.mark.parametrize("axes", [("x", "c"), ("c", "x"), ("d", "c")])
def test_category_axes_equal_predict(axes, levels):
    table, y = random_table(14, 600, 2)
    codes = np.random.default_rng(14).integers([levels, 6], size=(600, 2)).astype(str) + "x"
    X = pd.DataFrame({"x": table[:, 0], "c": codes[:, 0], "z": table[:, 1], "d": codes[:, 1]})
    for weights in ("uniform", "distance"):
        sizes = (130, 24) if axes[0] == "c" else (24, 130)
        assert_paint_equals_predict(KNNClassifier(weights=weights).fit(X, y), axes, X.iloc[0], sizes)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("levels", [None, 6])
def test_margins_are_the_lead_in_vote_shares(levels, weights):
    X, y = random_table(15, 40, 3, levels)
    model = KNNClassifier(weights=weights).fit(X, y)
    pixels, queries = pixels_and_queries(model, [0, 2], X[0], (160, 120))
    shares = np.sort(model.predict_proba(queries))
    np.testing.assert_allclose(paint_margins(*pixels).ravel(), shares[:, -1] - shares[:, -2], atol=1e-9)


@pytest.mark.parametrize(
    "settings", [{"metric": "minkowski", "p": 0.5}, {"k": 90}, {"k": 90, "metric": "cosine"}], ids=str
)
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_long_lists_are_handed_down_to_smaller_tiles(weights, settings):
    X, y = random_table(17, 1500, 2, 200)
    assert_paint_equals_predict(KNNClassifier(weights=weights, **settings).fit(X, y), [0, 1], X[0], (97, 83))


@pytest.mark.parametrize("k", [24, 130, 599, 600])
@pytest.mark.parametrize("levels", [None, 9])
def test_seats_that_never_change_count_as_they_would_one_by_one(levels, k):
    X, y = random_table(18, 600, 2, levels)
    y = np.where(np.arange(600) % 4, np.argsort(np.argsort(X[:, 0])) // 200, y % 3)  # stripes, with noise
    for model in (KNNClassifier(k), KNNClassifier(k, "chebyshev", ties="first"), KNNRegressor(k, "manhattan")):
        assert_paint_equals_predict(model.fit(X, y), [0, 1], X[0], (90, 70))
    pixels, queries = pixels_and_queries(model := KNNClassifier(k).fit(X, y), [0, 1], X[0], (90, 70))
    shares = np.sort(model.predict_proba(queries))
    np.testing.assert_allclose(paint_margins(*pixels).ravel(), shares[:, -1] - shares[:, -2], atol=1e-9)


def test_the_mean_of_many_equal_values_is_exactly_theirs_at_every_pixel():
    X, _ = random_table(19, 500, 2)
    assert (decision_regions(KNNRegressor(170).fit(X, np.full(500, 0.1)), resolution=90).values == 0.1).all()


def test_timestamps_on_an_axis_and_descending_bounds():
    X, y = random_table(16, 100, 2, 30)
    X = X * 10 + [1.7e9, 0]
    model = KNNClassifier(scaling="none").fit(X, y)
    regions = decision_regions(model, resolution=61, bounds=np.column_stack([X[0] + 15, X[0] - 15]))
    assert np.array_equal(regions.values, predict_grid(model, regions, [0, 1], X[0]))


@pytest.mark.parametrize(
    "bad",
    [{"resolution": each} for each in (50.0, (5,), (5, 0), "big", None, 5000)]
    + [{"bounds": each} for each in ([[0, 1], [2]], "all", [0, 1], [[0, 1], [0, np.nan]])]
    + [{"features": each} for each in (None, 1.5, "nothing", (0, 0))],
    ids=str,
)
def test_a_grid_that_is_badly_described_is_refused_in_words(bad):
    with pytest.raises(InputError):
        decision_regions(KNNClassifier().fit(*random_table(0, 20, 3)), **bad)


def test_features_may_be_a_lone_one_or_the_principal_components():
    table, y = random_table(0, 40, 3)
    model = KNNClassifier().fit(pd.DataFrame(table, columns=["length", "width", "mass"]), y)
    along = decision_regions(model, ["width"], resolution=30).values
    assert all(np.array_equal(decision_regions(model, lone, resolution=30).values, along) for lone in ("width", 1))
    regions, plane = decision_regions(model, "pca", resolution=30), plane_of(model.engine, "pca")
    queries = plane.queries(np.stack(np.meshgrid(regions.x, regions.y), axis=-1).reshape(-1, 2))
    assert np.array_equal(regions.values.ravel(), model.predict(queries))
