"""What was read is said where the answer shows, and can be corrected."""

import re
from pathlib import Path

import pytest

from tests.ui.tab import Tab

CASES = Path(__file__).parents[1] / "tables" / "cases"
PEOPLE = "age,Pclass,pay,kind\n" + "".join(
    f'{20 + 7 * n % 31}.5,{(1, 2, 10, 12)[n // 2 % 4]},"{("under", "over")[n % 3 > 0]} $30,000",{"ab"[n % 2]}\n'
    for n in range(24)
)


def opened(name, page="explore"):
    return Tab("", page).upload((CASES / name).read_bytes(), name)


def test_explore_says_what_was_read_and_the_target_can_be_changed():
    tab = opened("comment_last.csv")
    assert "120 rows, predicting Colour from 3 features; set aside: ID, Comment" in tab.text
    assert "predicting Density from 3" in tab.control("target", "Density").text


def test_a_question_is_answered_in_one_click_and_a_second_click_changes_nothing():
    tab = opened("flags_at_the_end.csv")
    (doubt,) = tab.shown.source.dataset.doubts
    assert doubt.question in tab.text
    for _ in range(2):
        tab.do("answer", question=doubt.question, label="Took Offer")
    assert (tab.shown.source.dataset.target.name, doubt.question in tab.text) == ("Took Offer", False)


def test_a_target_with_one_class_is_named_and_the_earlier_upload_stays():
    tab = opened("credit.csv").upload((CASES / "one_class_text.csv").read_bytes())
    assert "“buys” seems to be the target, but it has only one class" in tab.text
    assert tab.shown.source.file.name == "credit.csv"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("sign_of_a_feature.csv", "gives trend exactly"), ("repeated_rows.csv", "60 of 90 rows are copies")],
)
def test_a_flattering_score_comes_with_the_fair_one_and_a_cure(name, cause):
    tab = opened(name).set(k=1)
    sentence, without = re.search(r"This score flatters: (.*?)\. Without that it is (\S+)", tab.text).groups()
    assert cause in sentence
    tab.do("cure", sentence=sentence)
    assert "flatters" not in tab.text
    assert f'class="big">{without}<' in tab.html


def test_a_row_without_a_label_is_offered_as_the_query_and_predicted():
    tab = opened("query_row_marks.csv").set(k=3)
    assert "Predict line 8" in tab.text
    assert 'data-set="q=3%2C3&view="' in tab.html
    assert tab.set(q="3,3").shown.explanation.prediction == "a"
    assert tab.go("data").download("download-predictions").splitlines()[1] == "3,3,??,a,1.0,0.0"


def test_a_column_that_is_brought_back_enters_a_model_of_listed_features():
    tab = opened("comment_last.csv", "data").control("features", ["Length", "Weight"])
    assert tab.do("role", column="ID", value="number").shown.rows.features == ["Length", "Weight", "ID"]


def test_an_order_is_typed_with_quotes_or_changed_without_typing():
    tab = Tab("", "data").upload(PEOPLE).do("role", column="pay", value="ordered")
    tab.do("order", column="pay", value='"over $30,000", "under $30,000"')
    assert tab.shown.source.dataset.features["pay"].levels == ("over $30,000", "under $30,000")
    tab.do("move-level", column="pay", place=0)
    assert tab.shown.source.dataset.features["pay"].levels == ("under $30,000", "over $30,000")


def test_a_column_goes_from_ordered_to_target_to_number():
    tab = Tab("", "data").upload(PEOPLE).do("role", column="Pclass", value="ordered")
    assert tab.shown.source.dataset.features["Pclass"].levels == ("1", "2", "10", "12")
    tab.do("role", column="Pclass", value="target").do("read", field="task", value="regression")
    assert (tab.notices, tab.shown.source.dataset.task) == ([], "regression")


def test_a_text_target_is_refused_as_a_number_beside_its_control():
    tab = Tab("", "data").upload(PEOPLE).do("read", field="task", value="regression", **{"from": "role-4"})
    assert 'data-beside="role-4">Regression needs numbers' in tab.html
    assert tab.shown.source.dataset.target.name == "kind"


def test_confirming_the_encoding_keeps_the_corrections():
    tab = Tab("", "data").upload(PEOPLE.replace("age", "âge").encode("cp1252")).control("target", "pay")
    tab.do("read", field="encoding", value=tab.shown.source.dataset.reading.encoding)
    assert tab.shown.source.dataset.target.name == "pay"


def test_a_line_that_was_left_out_is_brought_back():
    tab = Tab("", "data").upload("x,z,kind\n1,2,a\n2,1,a\n8,9,b\n9,7,b\n3,3,a\n6,8,b\n29,30,Total\n")
    assert (len(tab.shown.rows), "Bring back" in tab.text) == (6, True)
    assert len(tab.do("bring-back", line=8).shown.rows) == 7


def test_a_second_table_is_predicted_in_its_own_units_and_has_its_own_settings():
    tab = Tab("data=iris&units=petal length,10&row=3", "data")
    tab.upload("petal width:petal length\n0.2:1.4\n1.3:4\n2.2:6\n", action="second")
    lines = tab.do("read-second", field="delimiter", value=":").download("download-predictions").splitlines()
    assert [line.split(",")[2] for line in lines[1:]] == ["setosa", "versicolor", "virginica"]
    assert "no values for the noise features" in tab.control("junk", 1).text


def test_a_second_table_shares_the_first_ones_missing_codes():
    tab = opened("code_999.csv", "data").do("read", field="missing", value="-999")
    tab.upload((CASES / "code_999_queries.csv").read_bytes(), action="second")
    answers = [line.split(",")[3:] for line in tab.download("download-predictions").splitlines()[1:]]
    assert (len(answers), answers[::2]) == (6, answers[1::2])
