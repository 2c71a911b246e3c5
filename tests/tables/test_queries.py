"""Tables of rows to predict, and the CSV that goes back."""

import io

import pandas as pd
import pytest

from knnviz.errors import InputError
from knnviz.tables import GUESS, Overrides, Queries, corrections, load, read, read_queries, to_csv, unlabelled_queries

DATA = read(b"leaf size,mass,region,kind\n1.5,20,NA,a\n2.5,30,EU,b\n4.5,70,NA,a\n", "data")
FEATURES = ["leaf size", "mass", "region"]


def cells(queries: Queries) -> dict[str, list[object]]:
    return {name: column.cells() for name, column in queries.features.items()}


def asked(text: str, features: list[str] = FEATURES) -> Queries:
    return read_queries(text.encode(), "queries.csv", DATA, features)


@pytest.mark.parametrize(
    "text",
    [
        "leaf size,mass,region\n1.5,20,NA",
        "region;note;Mass;Leaf_Size\nNA;hello;20;1,5\n",
        "1.5,20,NA\n",
        "1.5 20 NA a\n",
    ],
)
def test_one_row_in_any_form(text: str) -> None:
    assert cells(asked(text)) == {"leaf size": [1.5], "mass": [20], "region": ["NA"]}


def test_the_table_stays_as_written_and_no_row_is_lost() -> None:
    queries = asked("id,leaf size,mass,region\n007,1.50,?,eu\n008,,,\nlast,2,3,Mars\n")
    assert list(queries.table["id"]) == ["007", "008", "last"]
    assert queries.table["leaf size"][0] == "1.50"
    assert cells(queries)["region"] == ["EU", None, "Mars"]
    assert cells(queries)["mass"] == [None, None, 3]
    assert any("Mars" in note for note in queries.notes)


def test_a_single_column() -> None:
    assert cells(asked("mass\n1,5\n2,5\n", ["mass"]))["mass"] == [1.5, 2.5]
    assert cells(asked("7\n", ["mass"]))["mass"] == [7]


def test_categories_without_a_header_keep_their_order() -> None:
    car = load("car")
    for text in (b"low,low,2,4,big,high\n", b"low,low,5more,more,big,high\n"):
        queries = read_queries(text, "cars", car, list(car.X))
        assert all((c.kind, c.levels) == ("ordered", car.features[c.name].levels) for c in queries.features.values())
        assert [cell for (cell,) in cells(queries).values()] == text.decode().strip().split(",")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("leaf size,region\n1,EU\n", "no column “mass”"),
        ("leaf size\n1\n", "no column “mass”"),
        ("1,2\n", "no header and 2 columns"),
        ("leaf size,mass,region\n", "no rows"),
        ("leaf size,mass,region\n1,heavy,EU\n", "line 2 has “heavy”"),
        ("leaf size,mass,region\n1,inf,EU\n", "Line 2 has an infinite"),
        ("leaf size,mass,region\n1,2,EU\n1,2,EU\n1,2,5,EU\n", "Line 4"),
    ],
)
def test_refusals(text: str, cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        asked(text)


def test_no_row_is_taken_for_a_total_or_a_note() -> None:
    rows = "".join(f"{name},1,2,EU\n" for name in "abcde") + "Total,5,10,EU\nMean,1,2,\nAnn,,,\n"
    assert len(asked("who,leaf size,mass,region\n" + rows)) == 8
    assert len(asked("?,?,EU\n1,2,EU\n3,4,NA\n")) == 3


def test_labels_are_matched_to_the_first_table_s() -> None:
    data = read(b"x,grade\n1.5,1\n2.5,2\n4.5,1\n", "data")
    assert read_queries(b"x,Grade\n1,2.0\n2,?\n3,1\n", "q", data, ["x"]).target.cells() == [2, None, 1]
    assert read_queries(b"x\n1\n", "q", data, ["x"]).target is None


def test_units_must_agree() -> None:
    data = read(b"x,share,kind\n1 cm,40%,a\n2 cm,90%,b\n4 cm,60%,a\n", "data")
    with pytest.raises(InputError, match="in “mm” here, but in “cm”"):
        read_queries(b"x\n30 mm\n", "q", data, ["x"])
    fractions = b"x,share\n3 cm,0.95\n2,0.07\n"
    queries = read_queries(fractions, "q", data, ["x", "share"])
    assert cells(queries) == {"x": [3, 2], "share": [95, 7]}
    overrides = corrections.answer(GUESS, None, queries.doubts[0].choices[1])
    queries = read_queries(fractions, "q", data, ["share"], overrides)
    assert (cells(queries), queries.doubts) == ({"share": [0.95, 0.07]}, ())


@pytest.mark.parametrize("column", ["share", "growth"])
@pytest.mark.parametrize(
    ("first", "second", "value", "told", "is_asked"),
    [
        (["40%", "130%"], "1.2", 120, "1.2 is taken for 120%", True),
        (["0.4", "1.3"], "120%", 1.2, "1.3 is taken for 130%", True),
        (["2.5%", "7%"], "3", 3, "3 is taken for 3%", True),
        (["40%", "130%"], "95", 95, "95 is taken for 95%", False),
    ],
)
def test_a_percent_sign_in_one_table_only_is_never_passed_over(column, first, second, value, told, is_asked) -> None:
    text = "share,growth\n" + "".join(f"{cell},{cell}\n" for cell in first)
    data = read(text.encode(), "data", Overrides.of(target="growth", task="regression", features=["share"]))
    row = {"share": first[0], "growth": first[0], column: second}
    queries = read_queries(f"share,growth\n{','.join(row.values())}\n".encode(), "q", data, ["share"])
    assert {**queries.features, "growth": queries.target}[column].cells() == [value]
    assert f"Where “{column}” has no %, {told}." in queries.notes
    assert [doubt.field for doubt in queries.doubts] == ["percent"] * is_asked


def test_the_second_table_has_settings_of_its_own() -> None:
    queries = read_queries(
        b"mass:x\n1,200:a\n-1:b\n", "q", DATA, ["mass"], Overrides.typed(delimiter=":", decimal=",", missing=[-1])
    )
    assert cells(queries) == {"mass": [1.2, None]}


def test_homework_rows_are_queries() -> None:
    data = read(b"x;hue;class\n1,5;red;a\n2,5;blue;b\n3,5;red;?\n4,5;pink;??\n7;Red;\n8;red;#N/A\n9;red;a\n", "data")
    queries = unlabelled_queries(data, ["x", "hue"])
    assert (len(data), data.unlabelled, list(queries.lines)) == (3, 3, [4, 5, 6])
    assert cells(queries) == {"x": [3.5, 4.5, 7], "hue": ["red", "pink", "red"]}


def test_exported_text_is_never_a_formula_and_numbers_stay_numbers() -> None:
    formulas, harmless = ["=1+1", "+a", "-2+3", "@x", "\tq", "＝1+1", " =1"], ["-3", "-1.5e3", "a-b", 'a,"b"', "plain"]
    inner = {"x;=1+1": "x;'=1+1", "a\r=1": "a\r'=1", 'x;"=1': "x;'\"=1"}
    written = [*formulas, *harmless, *inner]
    back = pd.read_csv(io.StringIO(to_csv({"=head": written, "n": [-3] * len(written)})), dtype=str)
    assert list(back) == ["'=head", "n"]
    assert list(back["'=head"]) == [*(f"'{cell}" for cell in formulas), *harmless, *inner.values()]
    assert set(back["n"]) == {"-3"}


def test_a_download_reads_back() -> None:
    table = {"-x": [1.5, None, float("nan"), -1e-7], "class": ["+", "x;=1", 'é, "b"', "+"]}
    data = read(to_csv(table).encode("utf-8-sig"), "download")
    assert (data.features["-x"].cells(), data.target.cells()) == ([1.5, None, None, -1e-7], table["class"])


@pytest.mark.parametrize("formula", ["-2+3", "=1", "+1e5x", " @x", "-", "\u3000－1", "-1 -1"])
def test_a_lone_formula_among_numbers_is_exported_as_text(formula: str) -> None:
    numbers = ["-1e-05", "+3", "-.5", "-12%"]
    assert to_csv({"x": [*numbers, formula]}).split("\n") == ["x", *numbers, f"'{formula}", ""]


def test_true_and_false_are_numbers_only_in_a_column_of_0_and_1():
    data = read(b"member,mass,kind\n1,20,a\n0,30,b\n1,70,a\n", "data")
    queries = read_queries(b"member,mass\nTrue,1\nFALSE,2\n,3\n1,4\n", "queries.csv", data, ["member", "mass"])
    assert cells(queries)["member"] == [1, 0, None, 1]
    with pytest.raises(InputError, match="needs numbers"):
        read_queries(b"member,mass\n1,True\n", "queries.csv", data, ["member", "mass"])
