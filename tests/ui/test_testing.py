"""Ties and the ways of testing, from the API to the commands and the pages."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import knnviz
from knnviz import InputError, KNNClassifier, KNNRegressor, cross_validate
from knnviz.cli import main
from knnviz.tables.truth import Truth
from tests.ui.tab import Tab

RAW_IRIS = "data=iris&features=*&scaling=none&k=3&holdout=0.33"
TOY_TEST = "x,y,class\n1.2,1.1,A\n5,5,\n0.1,0.1,B\n1,1,C\n"


def evaluate(capsys, *words):
    assert main(["evaluate", *map(str, words), "--json"]) == 0
    printed = capsys.readouterr()
    return json.loads(printed.out), printed.err


def halves(name):
    data = knnviz.load(name)
    table = data.X.assign(**{data.y.name: data.y})
    return data, table[::2], table[1::2]


def test_the_luck_of_one_split(capsys):
    data = knnviz.load("iris")
    result = cross_validate(KNNClassifier(scaling="none"), data.X, data.y, holdout=0.33)
    luck = result.luck(3)
    assert (len(luck), luck[0], result.score(3), round(100 * luck.mean(), 1)) == (100, 0.9, 0.9, 96.0)
    summary, _ = evaluate(capsys, "iris", "-k", 3, "--scaling", "none", "--study", "luck")
    assert summary["luck"] == luck.tolist()
    text = Tab(f"{RAW_IRIS}&study=luck", "choose-k").text
    assert "One random 67/33 split gives 90% at k = 3 with seed 0" in text
    assert "96% on average" in text


def test_each_fold_has_its_score():
    data = knnviz.load("wine")
    result = cross_validate(KNNClassifier(), data.X, data.y, folds=4)
    held = [result.folds == fold for fold in range(4)]
    expected = [KNNClassifier().fit(data.X[~h], data.y[~h]).score(data.X[h], data.y[h]) for h in held]
    assert result.fold_scores(5).tolist() == expected


def test_choosing_k_on_noise_flatters_and_the_test_rows_do_not():
    random = np.random.default_rng(0)
    study = cross_validate(KNNClassifier(), random.random((200, 3)), np.arange(200) % 2).optimism()
    assert study.sizes == (120, 40, 40)
    assert (study.promised == study.validation.max(axis=1)).all()
    assert study.delivered.mean() == pytest.approx(0.5, abs=0.05)
    assert study.gap > 0.05
    assert cross_validate(KNNRegressor(), random.random((60, 3)), random.random(60)).optimism().gap > 0


@pytest.mark.parametrize(("end", "tested"), [("first", range(30)), ("last", range(120, 150))])
def test_a_hold_out_from_either_end(end, tested):
    data = knnviz.load("iris")
    assert cross_validate(KNNClassifier(), data.X, data.y, holdout=0.2, holdout_from=end).tested.tolist() == [*tested]
    tab = Tab("data=iris&holdout=0.2", "choose-k").do("split", value=end)
    assert tab.reloaded(tab.parts["link"]).shown.scoring().result().tested.tolist() == [*tested]
    assert f"hold-out of the {end} rows" in tab.text


def test_a_second_table_scores_as_in_scikit_learn():
    data, train, test = halves("wine")
    (X, y), (new, truth) = ((part[data.X.columns], part[data.y.name]) for part in (train, test))
    result = cross_validate(KNNClassifier(scaling="none", ties="first"), X, y, test=(new, truth))
    expected = KNeighborsClassifier().fit(X, y).predict(new)
    assert result.predictions(5).tolist() == expected.tolist()
    assert result.mistakes(5).tolist() == np.flatnonzero(expected != truth).tolist()


@pytest.mark.parametrize("name", ["penguins", "mpg"])
def test_the_api_the_command_and_the_page_agree_on_a_second_table(name, tmp_path, capsys):
    _, train, test = halves(name)
    for part, file in ((train, "train.csv"), (test, "test.csv")):
        part.to_csv(tmp_path / file, index=False)
    first = knnviz.load(tmp_path / "train.csv")
    model = KNNRegressor() if name == "mpg" else KNNClassifier()
    result = cross_validate(model, first.X, first.y, test=(test, test[first.y.name]))
    summary, _ = evaluate(capsys, tmp_path / "train.csv", "--test", tmp_path / "test.csv")
    assert (summary["rows"], summary["tested"], summary["score"]) == (len(train), len(test), result.score(5))
    tab = Tab(page="choose-k").upload(train.to_csv(index=False)).do("split", value="table")
    tab.upload(test.to_csv(index=False), action="second")
    assert f'data-score="{result.score(5)}"' in tab.html
    assert tab.do("replay", row=7).shown.explanation.prediction == pytest.approx(result.predictions(5)[6])
    assert f'data-score="{result.score(5)}"' in tab.html


def test_a_second_table_on_the_page():
    tab = Tab("data=toy&test_table=1", "choose-k")
    assert "A link cannot carry it" in tab.text
    assert "a link cannot carry" in tab.go("explore").text
    assert "data-score" not in tab.html
    tab.go("choose-k").do("paste-second", value=TOY_TEST)
    assert "of 3 points of the second table" in tab.text
    assert "No training row is “C”" in tab.text
    assert "but for 1 row without a label" in tab.text
    rows = pd.read_csv(io.StringIO(tab.download(what="rows")))
    assert (rows.row.tolist(), rows.line.tolist(), rows.actual.tolist()) == ([1, 3, 4], [2, 4, 5], list("ABC"))
    tab.do("replay", row=4)
    assert (tab.page, tab.link["q"]) == ("explore", "1,1")
    assert "This row of the second table is really C: a mistake" in tab.text
    assert "really" not in tab.set(q="2,2").text
    assert tab.set(mistakes=1).notices
    assert "no readable “class”" in tab.go("choose-k").do("paste-second", value="x,y\n1,1\n").text


def test_a_column_picks_the_test_rows(capsys):
    data, year = knnviz.load("penguins"), knnviz.load("penguins", features=["year"]).X.year.astype(int)
    result = cross_validate(KNNClassifier(), data.X, data.y, test=year == 2009)
    summary, _ = evaluate(capsys, "penguins", "--test-rows", "year=2009")
    assert (summary["tested"], summary["score"]) == (120, result.score(5))
    tab = Tab("data=penguins", "choose-k").do("split", value="column")
    assert tab.link["test"] == "year,2009"
    assert f'data-score="{result.score(5)}"' in tab.reloaded(tab.parts["link"]).html
    tab = Tab(f"data=penguins&test=year,2009&row={result.tested[0] + 1}&replay=1")
    assert len(tab.shown.model) == len(year) - 120
    exec(tab.download(what="knnviz"), scope := {})
    assert scope["result"].score(5) == result.score(5)


def test_the_picking_column_is_never_a_feature(capsys):
    summary, notes = evaluate(capsys, "penguins", "--test-rows", "island=Dream")
    assert "left out of the features" in notes
    tab = Tab("data=penguins&test=island,Dream", "choose-k")
    assert not tab.notices
    assert "island" not in tab.shown.rows.features
    assert "island picks the test rows, so it is left out" in tab.text
    assert f'data-score="{summary["score"]}"' in tab.html
    assert Tab(tab.parts["link"]).shown.scene == tab.shown.scene
    assert "cannot be a feature" in tab.set(features="*").notices[0]
    assert "island" in tab.do("test-column", value="year").shown.rows.features


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--test-rows year=1999", "No row has “1999”"),
        ("--test-rows species=Adelie", "is what is predicted"),
        ("--test-rows moon=1", "no column “moon”"),
        ("--test-rows year=2007,2008,2009", "every row"),
        ("--test-rows year", "COLUMN=VALUE"),
        ("--test-rows year=2009 --holdout 0.2", "one way of testing"),
        ("--holdout-from first", "needs a share"),
        ("--holdout 0.2 --holdout-from middle", "random, first, last"),
        ("--target=year --task regression --ties first", "regression"),
    ],
)
def test_a_bad_test_gets_one_line(words, cause, capsys):
    assert main(["evaluate", "penguins", *words.split()]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("test", [[0, 1], [True] * 4, ([[1]], ["Z"]), ([[1]], ["A", "B"])])
def test_a_bad_test_in_python(test):
    with pytest.raises(InputError):
        cross_validate(KNNClassifier(1), [[1], [2], [3], [4]], list("ABAB"), test=test)


@pytest.mark.parametrize("study", ["folds", "luck", "optimism"])
@pytest.mark.parametrize("link", ["data=toy", "data=mpg&holdout=0.2", "data=penguins&test=year,2008&ties=abstain"])
def test_each_study_is_drawn(link, study):
    tab = Tab(f"{link}&study={study}", "choose-k")
    assert tab.parts["study-chart.chart"]["data"]
    assert tab.link["study"] == study


def test_ties_show_only_where_they_matter():
    tab = Tab("data=iris")
    assert "Right on 145 of 150 flowers when each is hidden and predicted from the others" in tab.text
    assert "by lot" not in tab.text + json.dumps(tab.go("choose-k").parts["curve.chart"])
    tab.set(k=135)
    assert "A tie decided 150 of the 150 rows. With each tie drawn by lot, the vote alone earns 33.3%." in tab.text
    assert "ties drawn by lot" in json.dumps(tab.parts["curve.chart"])
    assert "the vote alone earns 33.3%" in tab.go("explore").text


@pytest.mark.parametrize(
    "link", ["", "&features=petal+width", "&depth=sepal+width&features=*", "&shade=1&row=3&replay=1"]
)
def test_no_answer_on_every_page(link):
    tab = Tab(f"data=iris&ties=abstain&k={135 if 'row' in link else 150}&compare=1&vs_k=1{link}")
    assert not tab.notices
    assert "No answer the vote of its" in tab.text
    assert "No answer" in tab.download(what="html")
    assert "No answer" in tab.go("distances").text
    tab.go("choose-k").set(k=135).set(cell="setosa,No answer")
    assert tab.html.count("Replay row") == 50
    assert pd.read_csv(io.StringIO(tab.download(what="rows"))).prediction.isna().all()


@pytest.mark.parametrize("keys", ["k=150&ties=first", "k=40&weights=inverse-square&q=4.93,1.67&ties=first"])
def test_scikit_learn_gives_the_same_answer(keys, capsys):
    tab = Tab(f"data=iris&{keys}")
    exec(code := tab.download(what="sklearn"), {})
    assert capsys.readouterr().out.splitlines()[0] == f"prediction: {tab.shown.explanation.prediction}"
    assert "has no ties=" not in code
    assert "has no ties='abstain'" in tab.set(ties="abstain").download(what="sklearn")


def test_generated_data_has_its_best_possible_accuracy_on_the_curve():
    def names(link):
        return json.dumps(Tab(link, "choose-k").parts)

    best = Truth("moons", 200, 0.3, 0).best_accuracy()
    assert f"best possible: {best:.1%}" in names("data=moons")
    assert "best possible:" not in names("data=iris")


@pytest.mark.parametrize(("factor", "says"), [(1, "20 of the test rows are training rows too"), (100, "Other units?")])
def test_a_test_table_that_is_a_copy_or_in_other_units_is_named(factor, says):
    def table(factor):
        return "size,kind\n" + "".join(f"{(1 + n**1.5 / 7) * factor:.2f},{'ab'[n > 9]}\n" for n in range(20))

    tab = Tab("", "choose-k").upload(table(1)).do("split", value="table").upload(table(factor), "test.csv", "second")
    assert says in tab.text


def test_the_baseline_of_a_hold_out_knows_only_the_training_rows():
    assert Tab("data=iris&holdout=0.33&shuffle=0").shown.scoring().result().baseline == 0


def test_measurements_are_not_offered_to_pick_test_rows():
    assert "No column here" in Tab("data=iris", "choose-k").do("split", value="column").text


@pytest.mark.parametrize("features", ["*", "bill length,bill depth,island"])
def test_a_feature_that_has_picked_the_test_rows_comes_back_with_the_querys_value(features):
    tab = Tab(f"data=penguins&features={features}&axes=bill length,bill depth")
    tab.do("value", feature=tab.shown.rows.features.index("island"), value="Torgersen")
    before = tab.shown.scene
    tab.go("choose-k").do("split", value="column").do("test-column", value="island").do("test-value", value="Dream")
    assert "island" not in tab.set(k=7).shown.rows.features
    assert tab.set(k=before.k).do("split", value="auto").shown.scene == before
