"""Tables of rows to predict, and the CSV that goes back."""

import io

import numpy as np
import pandas as pd
import pytest

from knnviz.errors import InputError
from knnviz.tables import Queries, load, read, read_queries, to_csv

DATA = read(b"leaf size,mass,region,kind\n1.5,20,NA,a\n2.5,30,EU,b\n4.5,70,NA,a\n", "data")
FEATURES = ["leaf size", "mass", "region"]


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
    assert asked(text).X.to_dict("list") == {"leaf size": [1.5], "mass": [20], "region": ["NA"]}


def test_the_table_stays_as_written_and_no_row_is_lost() -> None:
    queries = asked("id,leaf size,mass,region\n007,1.50,?,eu\n008,,,\nlast,2,3,Mars\n")
    assert list(queries.table["id"]) == ["007", "008", "last"]
    assert queries.table["leaf size"][0] == "1.50"
    assert list(queries.X["region"].astype("str").fillna("gap")) == ["EU", "gap", "Mars"]
    assert np.isnan(queries.X["mass"][0])
    assert any("Mars" in note for note in queries.notes)


def test_a_single_column() -> None:
    assert list(asked("mass\n1,5\n2,5\n", ["mass"]).X["mass"]) == [1.5, 2.5]
    assert list(asked("7\n", ["mass"]).X["mass"]) == [7]


def test_categories_without_a_header_keep_their_order() -> None:
    car = load("car")
    for text in (b"low,low,2,4,big,high\n", b"low,low,5more,more,big,high\n"):
        queries = read_queries(text, "cars", car, list(car.X))
        assert (queries.X.dtypes == car.X.dtypes).all()
        assert queries.X.to_numpy().tolist() == [text.decode().strip().split(",")]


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


def test_exported_text_is_never_a_formula_and_numbers_stay_numbers() -> None:
    cells = ["=1+1", "+a", "-2+3", "@x", "\tq", "-3", "-1.5e3", "a\r=1", "plain"]
    frame = pd.DataFrame({"=head": cells, "category": pd.Categorical(cells), "n": -3})
    back = pd.read_csv(io.StringIO(to_csv(frame)), dtype=str)
    assert list(back) == ["'=head", "category", "n"]
    assert list(back["'=head"]) == list(back["category"]) == [f"'{cell}" for cell in cells[:5]] + cells[5:]
    assert set(back["n"]) == {"-3"}
