"""Known right answers on the built-in data: unscaled Euclidean with uniform weights, unless stated."""

import os
from pathlib import Path

import pytest

from knnviz import KNNClassifier, cross_validate, load


def mistakes(data, ks, folds="loo", shuffle=True, scaling="none", **settings):
    result = cross_validate(KNNClassifier(scaling=scaling, **settings), data.X, data.y, ks, folds, shuffle)
    return [len(result.mistakes(k)) for k in ks]


def test_the_toy_sets_classic_queries():
    toy = load("toy")
    models = [KNNClassifier(k, scaling="none").fit(toy.X, toy.y) for k in range(1, 9)]
    assert {tuple(model.predict([[1.2, 1.1], [0.1, 0.1]])) for model in models} == {("B", "A")}
    tie = models[3].explain([1.2, 1.1])
    assert tie.distances == pytest.approx([0.1, 0.2, 0.2236, 0.2828], abs=1e-4)
    assert (dict(tie.votes), tie.ties.vote) == ({"A": 2, "B": 2}, (("A", "B"), "nearest member"))


@pytest.mark.parametrize(
    ("name", "settings", "ks", "expected"),
    [
        ("toy", {}, range(1, 8), [3, 3, 8, 5, 3, 5, 8]),
        ("iris", {}, [1, 3, 5, 15], [6, 6, 5, 4]),
        ("iris", {"metric": "manhattan"}, [1, 3, 5, 15], [7, 6, 7, 5]),
        ("iris", {"metric": "chebyshev"}, [1, 3, 5, 15], [5, 4, 4, 2]),
        ("iris", {"folds": 3, "shuffle": False}, [5], [150]),
        ("wine", {}, [5], [50]),
        ("wine", {"scaling": "minmax"}, [5], [9]),
        ("wine", {"scaling": "zscore"}, [5], [5]),
        ("car", {"metric": "hamming"}, [5], [109]),
        ("car", {"metric": "manhattan", "scaling": "minmax"}, [5], [36]),
    ],
)
def test_mistakes(name, settings, ks, expected):
    assert mistakes(load(name), ks, **settings) == expected


@pytest.mark.skipif("KNNVIZ_CORPUS" not in os.environ, reason="KNNVIZ_CORPUS is unset")
@pytest.mark.parametrize(("scaling", "expected"), [("none", 216), ("minmax", 48), ("zscore", 51)])
def test_the_textbooks_dating_file(scaling, expected):
    data = load(Path(os.environ["KNNVIZ_CORPUS"]) / "datingTestSet2.txt")
    assert mistakes(data, [5], folds=9, shuffle=False, scaling=scaling) == [expected]
