"""Corrections change what they say and nothing else, and stored ones keep their meaning."""

import pytest

from knnviz.errors import InputError
from knnviz.tables import GUESS, Overrides, read
from knnviz.tables.corrections import answer, with_lines, with_order, with_role, with_setting

TABLE = """Id,size,Pclass,pay,hue,species
1,1.5,1,"under $30,000",rosé,oak
2,-999.0,12,"over $30,000",red,elm
3,?,2,"under $30,000",Red,oak
4,4.5,10,"over $30,000",red,elm
5,2.5,1,"over $30,000",rosé,NA
""".encode("cp1252")


def corrected(*steps, content=TABLE, overrides=GUESS):
    for correction, *arguments in steps:
        overrides = correction(overrides, read(content, "t", overrides), *arguments)
    return read(content, "t", overrides)


@pytest.mark.parametrize("field", ["encoding", "delimiter", "header", "skip", "decimal"])
def test_confirming_a_guess_changes_nothing(field):
    guess = getattr(corrected().reading, field)
    data = corrected((with_role, "pay", "target"), (with_role, "hue", "ignore"), (with_setting, field, guess))
    assert (data.target.name, "hue" in data.features) == ("pay", False)


def test_corrections_go_only_where_their_columns_may():
    steps = (with_role, "pay", "target"), (with_role, "hue", "ordered"), (with_role, "size", "ignore")
    data = corrected(*steps, (with_setting, "encoding", "cp1251"))
    assert (data.target.name, data.features["hue"].kind, "size" in data.features) == ("pay", "category", False)
    assert corrected(*steps, (with_setting, "header", False)).target.name.startswith("column")


def test_text_cannot_be_made_a_number():
    for column in ("species", "hue"):
        with pytest.raises(InputError, match=f"“{column}” holds text"):
            corrected((with_role, column, "number"))
    with pytest.raises(InputError, match="“species” holds no numbers"):
        read(TABLE, "t", Overrides.of(kinds={"species": "number"}))


def test_the_first_order_is_the_natural_one():
    data = corrected((with_role, "Pclass", "category"), (with_role, "Pclass", "ordered"), (with_role, "pay", "ordered"))
    assert data.features["Pclass"].levels == ("1", "2", "10", "12")
    assert data.features["pay"].levels == ("under $30,000", "over $30,000")
    words = b"heat,class\nhigh,a\nlow,b\nmedium,a\nlow,b\n"
    assert corrected((with_role, "heat", "ordered"), content=words).features["heat"].levels == ("low", "medium", "high")
    levels = ("over $30,000", "under $30,000")
    assert corrected((with_order, "pay", levels)).features["pay"].levels == levels


def test_ordered_then_the_target_then_a_number():
    data = corrected(*((with_role, "Pclass", role) for role in ("ordered", "target", "number")))
    assert (data.task, data.target.cells()) == ("regression", [1, 12, 2, 10, 1])


def test_added_codes_add_to_the_usual_ones():
    data = corrected((with_setting, "missing", ["-999"]))
    assert (data.gaps(), len(data)) == ([(3, "size", ""), (4, "size", "")], 4)


def test_a_stored_list_of_codes_replaces_the_usual_ones():
    stored = Overrides.of(missing=["?", "N/A"])
    assert read(TABLE, "t", stored).target.levels == ("NA", "elm", "oak")
    assert read(TABLE, "t", Overrides.of(missing=["-1"])).target.levels == ("NA", "elm", "oak")


def test_typed_codes_add_to_the_usual_ones_even_if_they_name_one():
    typed = read(
        b"x,y\n?,a\nNULL,b\nNA,a\n-999,b\n2,a\n3,b\n", "t", Overrides.typed(missing=["NA", "-999"], target="y")
    )
    assert typed.X["x"].isna().tolist() == [True] * 4 + [False] * 2


def test_a_column_comes_back_into_listed_features():
    data = corrected((with_role, "Id", "number"), overrides=Overrides.of(features=["size"]))
    assert list(data.features) == ["size", "Id"]


def test_a_column_s_name_may_differ_in_case():
    assert read(TABLE, "t", Overrides.of(target="PCLASS", features=["Size"])).target.name == "Pclass"


def test_every_row_left_out_can_be_brought_back():
    rows = "".join(f"{n}.5,{n * n},{'ab'[n % 2]}\n" for n in range(6))
    content = f"seen,7,a\nx,z,class\n{rows}1,2,b,oops\nlow,high,a\n18,55,Total\n".encode()
    data = read(content, "t")
    assert [(row.line, row.restorable) for row in data.skipped] == [(1, True), (9, True), (10, True), (11, True)]
    again = read(content, "t", with_lines(Overrides.of(kinds={"x": "number", "z": "number"}), [1, 9, 10, 11]))
    assert (again.skipped, list(again.lines)) == ((), [1, *range(3, 12)])


def test_a_doubtful_total_is_kept_and_asked_about():
    content = b"x,z,class\n1.5,7,a\n2.5,3,b\n9.5,4,a\n3.5,1,Total\n"
    data = read(content, "t")
    (doubt,) = data.doubts
    answers = [read(content, "t", answer(GUESS, data, choice)) for choice in doubt.choices]
    assert [(len(each), each.doubts) for each in answers] == [(4, ()), (3, ())]
