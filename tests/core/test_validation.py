import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.metrics import balanced_accuracy_score, confusion_matrix, mean_absolute_error, precision_score, r2_score
from sklearn.model_selection import KFold, LeaveOneOut, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knnviz import InputError, KNNClassifier, KNNRegressor, cross_validate
from tests.core.reference import SETTINGS, name_of, random_table, weights_for


def leaky_table(rows):
    """Heavy tails and gaps: one test row changes the range, the deviation and the median."""
    rng = np.random.default_rng(0)
    X = rng.standard_cauchy((rows, 3))
    X[rng.choice(rows, rows // 4, replace=False), 0] = np.nan
    return X, rng.normal(size=rows)


@pytest.mark.parametrize(("scaling", "scaler"), [("minmax", MinMaxScaler), ("zscore", StandardScaler)])
@pytest.mark.parametrize(
    ("protocol", "splitter"),
    [
        ({"folds": 5, "seed": 3}, KFold(5, shuffle=True, random_state=3)),
        ({"folds": 7, "shuffle": False}, KFold(7)),
        ({"folds": "loo"}, LeaveOneOut()),
    ],
)
def test_scaling_and_filling_never_see_a_test_row(protocol, splitter, scaling, scaler):
    X, y = leaky_table(40)
    steps = [SimpleImputer(strategy="median"), scaler(), KNeighborsRegressor(3, weights="distance")]
    expected = cross_val_predict(make_pipeline(*steps), X, y, cv=splitter)
    result = cross_validate(KNNRegressor(weights="distance", scaling=scaling), X, y, **protocol)
    assert result.predictions(3) == pytest.approx(expected)
    assert result.measures(3) == pytest.approx(
        {
            "rmse": np.sqrt(np.mean((y - expected) ** 2)),
            "mae": mean_absolute_error(y, expected),
            "r2": r2_score(y, expected),
        }
    )
    for leak in (1, 2):  # this table does tell a leak apart
        leaked = make_pipeline(*steps[:leak]).fit_transform(X)
        rest = make_pipeline(*steps[leak:])
        assert cross_val_predict(rest, leaked, y, cv=splitter) != pytest.approx(expected)


@pytest.mark.parametrize("rows", [200, 3000])
def test_scores_equal_a_scikit_learn_pipeline_on_its_stratified_folds(rows):
    X, y = random_table(1, rows, 4)
    result = cross_validate(KNNClassifier(weights="distance"), X, y, ks=[50, 1, 8])
    for k, score in zip(result.ks, result.scores, strict=True):
        pipeline = make_pipeline(MinMaxScaler(), KNeighborsClassifier(k, weights="distance"))
        expected = cross_val_predict(pipeline, X, y, cv=StratifiedKFold(10, shuffle=True, random_state=0))
        assert score == np.mean(expected == y)
        assert np.array_equal(result.confusion(k), confusion_matrix(y, expected))
        assert result.precision(k) == pytest.approx(precision_score(y, expected, average=None))
        assert result.measures(k)["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(y, expected))


@pytest.mark.parametrize("settings", SETTINGS, ids=name_of)
@pytest.mark.parametrize(("rows", "levels"), [(90, 6), (600, 4), (600, None)])
def test_one_search_gives_what_each_k_gives_alone(rows, levels, settings):
    X, y = random_table(2, rows, 3, levels, classes=4)
    for weights in weights_for(settings):
        for kind in (KNNClassifier, KNNRegressor):
            result = cross_validate(kind(weights=weights, **settings), X, y, folds=3)
            held = result.folds == 1
            for k in (1, 2, 6, 50):
                alone = kind(k, weights=weights, **settings).fit(X[~held], y[~held]).predict(X[held])
                np.testing.assert_allclose(result.predictions(k)[held], alone, atol=1e-9)


def test_a_row_votes_for_itself_only_in_the_training_score():
    result = cross_validate(KNNClassifier(), [[0], [1], [3], [7]], list("abab"), ks=[1])
    assert (result.scores.tolist(), result.training_scores().tolist()) == ([0], [1])


def test_there_is_no_score_past_the_smallest_training_fold():
    result = cross_validate(KNNClassifier(), np.c_[range(6)], list("aaabbb"), ks=[4, 5], folds=3)
    assert np.isnan(result.scores).tolist() == [False, True]
    with pytest.raises(InputError, match="a fold trains on only 4 rows"):
        result.score(5)


def test_a_rare_class_is_spread_as_far_as_it_goes():
    y = np.array([0] * 37 + [1] * 3)
    folds = cross_validate(KNNClassifier(), np.c_[range(40)], y).folds
    assert len(set(folds[y == 1])) == 3
    assert np.bincount(folds).tolist() == [4] * 10


def test_a_holdout_tests_a_third_of_each_class_against_the_rest():
    X, y = random_table(3, 150, 2)
    result = cross_validate(KNNClassifier(), X, y, holdout=0.33)
    assert sorted(np.bincount(y[result.tested])) == [16, 17, 17]
    training = np.setdiff1d(range(150), result.tested)
    assert np.array_equal(
        result.predictions(5), KNNClassifier().fit(X[training], y[training]).predict(X[result.tested])
    )


def test_one_mistake_cannot_be_told_from_none():
    result = cross_validate(KNNClassifier(), np.c_[[*range(20), *range(90, 110)]], [0] * 20 + [1] * 20, ks=[1])
    assert (result.score(1), result.rivals(np.array([39 / 40, 38 / 40])).tolist()) == (1, [True, False])


def test_the_baseline_is_the_commonest_classs_share_under_leave_one_out():
    assert cross_validate(KNNClassifier(), np.c_[range(8)], list("aaaabbbb")).baseline == 0.5


def test_spread_baseline_and_rivals():
    X, _ = random_table(4, 100, 2)
    result = cross_validate(KNNClassifier(), X, [0] * 90 + [1] * 10, ks=[1, 41])
    assert (result.baseline, result.score(41), result.best_k) == (0.9, 0.9, 41)
    assert result.spread(41) == pytest.approx(0.03)
    assert result.rivals(np.array([0.86, 0.88])).tolist() == [False, True]


@pytest.mark.parametrize(
    "bad", [{"folds": 1}, {"folds": 21}, {"folds": "ten"}, {"seed": -1}, {"holdout": 33}, {"ks": []}]
)
def test_bad_protocols_are_refused(bad):
    with pytest.raises(InputError):
        cross_validate(KNNClassifier(), *random_table(0, 20, 2), **bad)
