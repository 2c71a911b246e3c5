"""What `explore` takes, and what it refuses."""

import json
import re
import sys
from queue import Queue

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import knnviz
from knnviz import InputError, KNNClassifier, KNNRegressor, explore
from knnviz.hosts.threads import SCHEDULER

POINTS = np.random.default_rng(0).normal(size=(30, 3))
LABELS = np.arange(30) % 3
AWKWARD = pd.DataFrame(
    {
        "id": range(30),
        "y": [-999.0, np.nan, *POINTS[2:, 0]],
        "same": 1,
        "fit": pd.Categorical(["small", "large", "medium", None, "small"] * 6, ["small", "medium", "large"], True),
        "name": ["NA", "Total", None] * 10,
        "<b>, c": [True, False] * 15,
    }
)


class View:
    """Speaks to a widget as a browser does."""

    def __init__(self, widget, name="one"):
        self.widget, self.name, self.sent, self.html = widget, name, 0, ""

    def post(self, page, *actions):
        self.sent += 1
        text = json.dumps({"id": str(self.sent), "page": page, "sizes": {}, "actions": actions})
        self.replies = Queue()
        self.widget.send = lambda content: content["view"] == self.name and self.replies.put(content)
        content = {"method": "custom", "content": {"view": self.name, "more": False}}
        self.widget.comm.handle_msg({"content": {"data": content}, "buffers": [text.encode()]})

    def show(self, page, *actions):
        self.post(page, *actions)
        while True:
            news = json.loads(self.replies.get(timeout=20)["reply"])
            self.html = news["parts"].get("html", self.html)
            if news["answers"] == str(self.sent) and not news["busy"]:
                return self.html


@pytest.mark.parametrize(
    "y",
    [LABELS, LABELS > 0, LABELS * 1.0, np.array(["1", "01", "NA"])[LABELS], pd.Series(LABELS / 2, dtype="category")],
    ids=["int", "bool", "float", "text", "categorical"],
)
def test_a_table_is_taken_as_a_model_takes_it_on_every_page(y, caplog):
    widget, direct = explore(AWKWARD, y, k=4), KNNClassifier(k=4).fit(AWKWARD, y)
    view = View(widget)
    for page in ("choose-k", "distances", "data", "explore"):
        assert "knn-notice" not in view.show(page)
    model = widget.model
    assert list(model.feature_names_in_) == list(widget.query.index) == list(AWKWARD)
    assert repr(model.classes_) == repr(direct.classes_)
    for ours, theirs in zip(model.kneighbors(AWKWARD, 30), direct.kneighbors(AWKWARD, 30), strict=True):
        np.testing.assert_array_equal(ours, theirs)
    assert model.predict(widget.query) == direct.predict(widget.query)
    view.show("explore", {"do": "set", "keys": {"tool": "add"}}, {"do": "press", "x": 1, "y": 1}, {"do": "release"})
    assert len(widget.model.kneighbors()[1]) == 31
    assert repr(widget.model.classes_) == repr(direct.classes_)
    view.show("explore", {"do": "undo"})
    assert len(widget.model.kneighbors()[1]) == 30
    assert not caplog.records


@pytest.mark.parametrize(
    ("y", "task", "kind"),
    [
        (LABELS, None, KNNClassifier),
        (LABELS, "regression", KNNRegressor),
        (LABELS / 2, None, KNNRegressor),
        (np.arange(30) * 7, None, KNNRegressor),
        (np.arange(30) * 7, "classification", KNNClassifier),
    ],
)
def test_the_task_follows_y_unless_it_is_given(y, task, kind):
    assert type(explore(POINTS, y, task=task).model) is kind


@pytest.mark.parametrize(
    "settings",
    [{"p": 1}, {"p": 1.5}, {"p": np.inf}, {"metric": "minkowski"}, {"metric": "cosine", "p": 500, "scaling": "none"}],
)
def test_a_fitted_model_brings_its_settings_and_rows(settings):
    model = KNNRegressor(k=7, weights="distance", aggregate="median", **settings).fit(POINTS, POINTS[:, 0])
    widget = explore(model, query=[0.1, 0.2, 1 / 3])
    View(widget).show("explore")
    assert list(widget.query) == [0.1, 0.2, 1 / 3]
    assert (widget.model.k, widget.model.weights, widget.model.aggregate) == (7, "distance", "median")
    np.testing.assert_allclose(widget.model.kneighbors(POINTS + 0.1)[0], model.kneighbors(POINTS + 0.1)[0])
    assert (explore(model, k=2).model.k, model.k) == (2, 7)


def test_features_and_axes_go_by_name_or_position():
    widget = explore(AWKWARD, LABELS, features=["fit", 0, "y"], axes=[1, "fit"], query=AWKWARD.iloc[2])
    assert widget.query.to_dict() == {"fit": "medium", "id": 2, "y": POINTS[2, 0]}
    View(widget).show("explore", {"do": "press", "x": 0.5, "y": 2})
    assert widget.query.to_dict() == {"fit": "large", "id": 2, "y": pytest.approx(0.5)}


def test_a_name_a_path_and_a_dataset(tmp_path):
    assert list(explore("iris").query.index) == ["petal length", "petal width"]
    assert list(explore("iris", query=[6, 3, 4.8, 1.6]).query) == [6, 3, 4.8, 1.6]
    assert len(explore("iris", axes=["sepal length", "sepal width"]).query) == 4
    assert list(explore("iris", features=["sepal width"]).query.index) == ["sepal width"]
    assert type(explore("iris", target="petal width").model) is KNNRegressor
    assert type(explore(knnviz.load("mpg")).model) is KNNRegressor
    (path := tmp_path / "own.csv").write_text("kind;a;b\nu;1;2\nv;2;3\nu;0;5\nv;4;4\n")
    model = explore(path, target="kind", drop_lines=[2], k=1).model
    assert (list(model.classes_), len(model.kneighbors()[1])) == (["u", "v"], 3)


@pytest.mark.parametrize(
    ("arguments", "settings", "says"),
    [
        ((POINTS, LABELS), {"metric": lambda rows, query: rows}, "function of your own"),
        ((KNNClassifier(metric=lambda rows, query: rows[:, 0]).fit(POINTS, LABELS),), {}, "function of your own"),
        ((KNeighborsClassifier().fit(POINTS, LABELS),), {}, "not a KNeighborsClassifier"),
        ((KNNClassifier(),), {}, "not fitted"),
        ((KNNClassifier().fit(POINTS, LABELS),), {"task": "regression"}, "cannot show a regression"),
        ((POINTS, LABELS[1:]), {}, "each of the 30 rows"),
        ((POINTS, [None, *"a" * 29]), {}, "Row 1 has no target"),
        ((POINTS[:, 0], LABELS), {}, "table of rows and features"),
        ((np.arange(201)[:, None], np.arange(201).astype(str)), {}, "201 classes"),
        ((AWKWARD,), {}, "Give y"),
        (("iris", LABELS), {}, "brings its own"),
        (("irsi",), {}, "no file 'irsi'"),
        (("moons",), {"k": 201}, "only 200 rows"),
        (("moons",), {"task": "regression"}, "cannot show a regression"),
        (("iris",), {"metirc": "cosine"}, "no setting “metirc”"),
        ((POINTS, LABELS), {"target": "a"}, "no setting “target”"),
        ((POINTS, LABELS), {"task": "classify"}, "classification or regression"),
        ((POINTS, LABELS), {"k": 31}, "only 30 rows"),
        ((POINTS, LABELS), {"k": 2.5}, "whole number"),
        ((POINTS, LABELS), {"p": 500}, "p must be"),
        ((POINTS, LABELS), {"features": []}, "at least one"),
        ((POINTS, LABELS), {"features": [3]}, "no feature 3"),
        ((POINTS, LABELS), {"axes": [0, 0]}, "two different"),
        ((POINTS, LABELS), {"features": [0, 1], "axes": [1, 2]}, "no feature 'column 3'"),
        ((POINTS, LABELS), {"query": [1, 2]}, "but the features are"),
        ((POINTS, LABELS), {"height": "tall"}, "height must be"),
        ((AWKWARD, LABELS), {"metric": "cosine"}, "is a category"),
        ((AWKWARD, LABELS), {"features": "name", "query": ["other"]}, "must be one of"),
    ],
)
def test_bad_input_is_refused_at_the_call(arguments, settings, says):
    with pytest.raises(InputError, match=says):
        explore(*arguments, **settings)


def test_without_anywidget_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(ImportError, match=r"pip install .*\[notebook\]"):
        explore("iris")


def test_closing_drops_the_jobs():
    rows = np.random.default_rng(0).normal(size=(40_000, 30))
    widget = explore(rows, rows[:, 0] > 0)
    View(widget).post("choose-k")
    job = SCHEDULER.choose()
    assert job.askers
    widget.close()
    assert not job.askers
    assert SCHEDULER.choose() is None
    assert widget.model.n_features_in_ == 30


def test_a_fitted_model_brings_its_tie_rule():
    model = knnviz.KNNClassifier(k=4, ties="first").fit([[0], [1], [3], [4]], ["B", "B", "A", "A"])
    assert knnviz.explore(model).model.predict([[0.2]]) == ["A"]


def test_the_views_of_a_widget_share_all_of_the_work():
    widget = explore("iris")
    first, second = View(widget), View(widget, "two")
    first.show("lessons"), second.show("explore")
    first.show("lessons", {"do": "reveal", "choice": 0}, {"do": "step", "lesson": "vote", "step": 0})
    first.show("data", {"do": "paste-second", "value": "petal length,petal width\n1.4,0.2"})
    second.show("explore", {"do": "set", "keys": {"k": "9"}})
    for view in (first, second, View(widget, "after a reload")):
        assert "of 1." in view.show("lessons")
        assert "1 row, predicted with k = 9" in view.show("data").replace("\N{NO-BREAK SPACE}", " ")


def test_a_new_view_keeps_what_could_be_redone():
    widget = explore("blank")
    first = View(widget)
    first.show("explore", *({"do": "press", "x": x, "y": 2} for x in (2, 5, 8)), {"do": "undo"})
    View(widget, "two").show("explore")
    first.show("explore", {"do": "redo"})
    assert len(widget.model.engine.examples) == 3


def test_the_model_is_no_longer_a_lessons_once_its_view_has_gone():
    widget = explore(POINTS, LABELS)
    View(widget).show("lessons")
    widget.comm.handle_msg(
        {"content": {"data": {"method": "custom", "content": {"view": "one", "left": True}}}, "buffers": []}
    )
    assert len(widget.model.engine.examples) == len(POINTS)


def test_a_model_of_an_array_takes_a_frame_by_position_and_refuses_what_is_ambiguous():
    for features in (None, [2, 0], [1]):
        model = explore(POINTS, LABELS, features=features).model
        assert list(model.predict(pd.DataFrame(POINTS))) == list(model.predict(POINTS))
    with pytest.raises(InputError, match="the model takes"):
        model.predict(POINTS[0].tolist())  # one row of the table, or three queries


def test_a_file_of_two_rows_opens_without_a_notice(tmp_path):
    (tmp_path / "two.csv").write_text("x,kind\n1.5,a\n2.5,b\n")
    widget = explore(tmp_path / "two.csv")
    assert ("knn-notice" in View(widget).show("explore"), widget.model.k) == (False, 2)


@pytest.mark.parametrize("scaling", ["none", "minmax"])
def test_the_model_takes_the_tables_own_units(scaling):
    table = pd.DataFrame(POINTS, columns=["age", "b", "c"])
    widget = explore(table, POINTS[:, 1], scaling=scaling, query=[0.5, 0.1, 0.2])
    html = View(widget).show("explore", {"do": "set", "keys": {"units": "age,10"}})
    direct = KNNRegressor(scaling=scaling).fit(table * [10, 1, 1], POINTS[:, 1])
    for model in (widget.model, explore(widget.model).model):
        for rows in (table, table[["c", "age", "b"]], POINTS):
            np.testing.assert_allclose(model.predict(rows), direct.predict(table * [10, 1, 1]))
    assert list(widget.query) == [0.5, 0.1, 0.2]
    on_screen = float(re.search('data-prediction="(.*?)"', html)[1])
    assert widget.model.predict(widget.query) == pytest.approx([on_screen])


@pytest.mark.parametrize("features", [[2, 0], [1]])
def test_the_model_picks_its_features_from_the_tables_rows(features):
    model, own = explore(POINTS, POINTS[:, 1], features=features).model, POINTS[:, features]
    expected = KNNRegressor().fit(own, POINTS[:, 1]).predict(own)
    for rows in (POINTS, POINTS.tolist(), own):
        np.testing.assert_allclose(model.predict(rows), expected)


@pytest.mark.parametrize(("features", "junk"), [([1, 0, 2], "0"), ([0, 1], "1"), ([0, 1, 2], "2")])
def test_rows_that_the_model_could_misread_are_refused(features, junk):
    widget = explore(POINTS, LABELS, features=features)
    html = View(widget).show("explore", {"do": "set", "keys": {"junk": junk}})
    for rows in (POINTS, POINTS[0], pd.Series(POINTS[0])):
        with pytest.raises(InputError, match="but the model takes"):
            widget.model.predict(rows)
    assert f'data-prediction="{widget.model.predict(widget.query)[0]}"' in html


def test_loaded_images_have_their_pad_and_all_their_rows():
    widget = explore(digits := knnviz.load("digits"))
    assert "Drawing pad" in View(widget).show("explore")
    assert (widget.model.scaling, len(widget.model.kneighbors()[1])) == ("none", len(digits))
    assert explore(digits, scaling="zscore").model.scaling == "zscore"


def test_the_apps_generated_datasets_open_by_name():
    widget = explore("moons", k=9, query=[0.5, 0.25])
    assert "knn-notice" not in View(widget).show("explore")
    assert (widget.model.k, list(widget.query), len(widget.model.kneighbors()[1])) == (9, [0.5, 0.25], 200)
    assert "knn-notice" not in View(explore("blank")).show("explore")


def test_a_frames_own_csv_is_predicted_as_the_frame_is():
    table = AWKWARD[["id", "fit", "<b>, c"]]
    widget = explore(table, POINTS[:, 0], k=1)
    html = View(widget).show("data", {"do": "paste-second", "value": table.to_csv()})
    shown = re.findall("<tr><td>(.*?)</td>", html.partition("knn-predicted-rows")[2])
    np.testing.assert_allclose([float(each.replace("−", "-")) for each in shown], POINTS[:, 0], atol=1e-4)
