import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

from knnviz import InputError, KNNClassifier, KNNRegressor
from tests.core.reference import SETTINGS, name_of, random_table, weights_for

SCALERS = {"none": FunctionTransformer, "minmax": MinMaxScaler, "zscore": StandardScaler}
COMMON = [s for s in SETTINGS if s["metric"] not in ("dot", "hamming", "mahalanobis") and 1 <= s.get("p", 1) <= 3]


@pytest.mark.parametrize("settings", COMMON, ids=name_of)
@pytest.mark.parametrize("scaling", SCALERS)
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("features", [3, 20])
def test_results_equal_scikit_learns_without_ties(features, weights, scaling, settings):
    table, labels = random_table(0, 360, features)
    X, y, queries = table[:300], labels[:300], table[300:]
    ours = {"k": 7, "weights": weights, "scaling": scaling, **settings}
    theirs = make_pipeline(SCALERS[scaling](), KNeighborsClassifier(7, weights=weights, **settings)).fit(X, y)
    assert KNNClassifier(**ours).fit(X, y).predict_proba(queries) == pytest.approx(theirs.predict_proba(queries))
    theirs = make_pipeline(SCALERS[scaling](), KNeighborsRegressor(7, weights=weights, **settings)).fit(X, X[:, 1])
    assert KNNRegressor(**ours).fit(X, X[:, 1]).predict(queries) == pytest.approx(theirs.predict(queries))


@pytest.mark.parametrize("settings", SETTINGS, ids=name_of)
@pytest.mark.parametrize("rows", [60, 500])
def test_no_prediction_depends_on_row_order_or_units(rows, settings):
    table, labels = random_table(1, rows + 80, 3, levels=7)
    X, y, queries = table[:rows], labels[:rows], table[rows:]
    order, units = np.random.default_rng(1).permutation(rows), np.array([25.4, 0.001, 1.8])
    shift = np.array([0, 0, 32])
    for weights in weights_for(settings):
        for scaling in SCALERS:
            model = KNNClassifier(4, weights=weights, scaling=scaling, **settings)
            expected = model.fit(X, y).predict(queries)
            assert np.array_equal(model.fit(X[order], y[order]).predict(queries), expected)
            assert np.array_equal(model.fit(X * 2.54, y).predict(queries * 2.54), expected)
            if scaling != "none":
                assert np.array_equal(model.fit(X * units + shift, y).predict(queries * units + shift), expected)


def test_timestamps_keep_their_differences():
    model = KNNClassifier(3, scaling="none").fit([[1700000000], [1700000003], [1700000010]], list("abc"))
    assert model.explain([1700000002]).distances.tolist() == [1, 2, 8]


def test_equal_distances_share_the_seats():
    X = [[0.1, 0], [0.2, 0], [0.3, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [5, 5]]
    explanation = KNNClassifier(5, scaling="none").fit(X, list("aabbbbaa")).explain([0, 0])
    assert explanation.shares.tolist() == [1, 1, 1, 0.5, 0.5, 0.5, 0.5]
    assert explanation.ties.seats == (4, 2)
    assert dict(explanation.votes) == {"a": 2.5, "b": 2.5}
    assert explanation.terms[0] == pytest.approx([0.01, 0])


@pytest.mark.parametrize(
    ("xs", "labels", "winner", "step"),
    [
        ([1, 4], ["pear", "apple"], "pear", "nearest member"),
        ([1, 4], ["pear", "quince"], "pear", "nearest member"),
        ([1, 3, 9], ["apple", "pear", "pear"], "pear", "more training rows"),
        ([1, 3], ["pear", "apple"], "apple", "label order"),
    ],
)
def test_a_tied_vote_is_settled_in_three_steps(xs, labels, winner, step):
    explanation = KNNClassifier(2, scaling="none").fit(np.c_[xs], labels).explain([2])
    assert (explanation.prediction, explanation.ties.vote.settled_by) == (winner, step)


def test_an_exact_match_takes_all_the_weight():
    assert KNNRegressor(3, weights="distance").fit([[2], [5], [9]], [10, 40, 70]).predict([[5]]) == [40]


def test_a_median_averages_two_values_when_the_weight_splits_in_half():
    assert KNNRegressor(4, aggregate="median").fit([[1], [2], [3], [4]], [1, 2, 10, 99]).predict([[0]]) == [6]


def test_a_zero_vector_is_at_cosine_distance_one_from_everything():
    model = KNNClassifier(3, metric="cosine", scaling="none").fit([[0, 0], [1, 0], [0, 2]], list("abc"))
    assert model.explain([0, 0]).distances.tolist() == [1, 1, 1]
    assert model.explain([3, 0]).distances == pytest.approx([0, 1, 1])


def test_dot_ranks_the_largest_product_first():
    model = KNNClassifier(2, metric="dot", scaling="none").fit([[1, 1], [5, 0], [0, 3]], list("abc"))
    assert model.explain([1, 2]).neighbours.tolist() == [2, 1]
    assert model.explain([1, 2]).distances == pytest.approx([-6, -5])


def test_gaps_ranks_and_unseen_categories():
    size = pd.Categorical(["s", "m", "l"], ["s", "m", "l"], ordered=True)
    X = pd.DataFrame({"age": [0, np.nan, 10], "size": size, "colour": ["red", None, "blue"]})
    model = KNNClassifier(3, metric="manhattan").fit(X, list("abc"))

    def distances(**query):
        explanation = model.explain(query)
        return explanation.distances[np.argsort(explanation.neighbours)].tolist()

    assert distances(age=np.nan, size="m", colour=None) == [2, 0, 2]
    assert distances(colour="green", size="s", age=0) == [1, 2, 3]
    assert distances(age=0, size="xxl", colour="red") == [1, 2.5, 3]


def test_a_huge_constant_feature_changes_nothing():
    X, y = random_table(2, 50, 2)
    padded = np.column_stack([X, np.full(50, 1e18)])
    assert np.array_equal(KNNClassifier().fit(padded, y).predict(padded), KNNClassifier().fit(X, y).predict(X))


def test_scikit_learns_tools_accept_the_models():
    X, y = random_table(3, 90, 2)
    search = GridSearchCV(make_pipeline(StandardScaler(), KNNClassifier()), {"knnclassifier__k": [1, 9]}).fit(X, y)
    assert search.best_score_ > 0.5
    assert clone(KNNRegressor(3, aggregate="median")).get_params()["aggregate"] == "median"
    assert GridSearchCV(KNNRegressor(), {"k": [3]}).fit(X, X[:, 0]).best_score_ > 0.5


def test_a_fitted_model_can_be_pickled():
    X, y = random_table(4, 200, 2)
    model = KNNClassifier().fit(X, y)
    expected = model.predict(X)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), expected)


def test_changing_the_table_after_fitting_changes_nothing():
    X = np.array([[0.0], [1.0]])
    model = KNNClassifier(1).fit(X, ["a", "b"])
    X[0] = 5
    assert model.explain([0]).terms.tolist() == [[0]]


def test_no_queries_give_no_predictions():
    assert KNNClassifier(1).fit([[0], [1]], ["a", "b"]).predict_proba(np.empty((0, 1))).shape == (0, 2)


TABLE = pd.DataFrame({"x": [1.0, 2, 3], "colour": list("rgb")})


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: KNNClassifier(4).fit(TABLE, list("aab")), "only 3 training rows"),
        (lambda: KNNClassifier(0).fit(TABLE, list("aab")), "from 1 up"),
        (lambda: KNNClassifier(1, "cosine").fit(TABLE, list("aab")), "'colour' is a category"),
        (lambda: KNNClassifier(1, "dot", weights="distance").fit([[1]], ["a"]), "no distance"),
        (lambda: KNNClassifier(1, "minkowski", p=0.1).fit([[1]], ["a"]), "from 0.25"),
        (lambda: KNNClassifier(1, "eucledian").fit([[1]], ["a"]), "Choose from euclidean"),
        (lambda: KNNClassifier(1).fit([[np.inf]], ["a"]), "is inf in row 1"),
        (lambda: KNNClassifier(1).fit(TABLE, ["a", None, "b"]), "Row 2 has no target"),
        (lambda: KNNClassifier(1).fit(TABLE, ["a"]), "each of the 3 rows"),
        (lambda: KNNClassifier(1).fit(TABLE, list("aab")).predict(TABLE[["x"]]), "lack the feature 'colour'"),
        (lambda: KNNClassifier(1).fit(TABLE, list("aab")).predict([["big", "r"]]), "'x' takes numbers"),
        (lambda: KNNClassifier(1).predict([[1]]), "not fitted"),
    ],
)
def test_bad_input_names_its_cause(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()
