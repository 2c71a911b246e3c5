import json
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from knnviz.cli import main, parser
from knnviz.core.metrics import METRICS
from knnviz.tables import BUILTINS


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", {})

    def run(line, **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        status = main(line.split())
        return status, *capsys.readouterr()

    return run


def test_help_imports_nothing_heavy_and_names_every_choice(capsys):
    code = "import sys; from knnviz.cli import parser; parser().format_help(); print(*sys.modules)"
    assert not {"numpy", "pandas", "streamlit"} & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
    with pytest.raises(SystemExit):
        parser().parse_args(["evaluate", "--help"])
    text = capsys.readouterr().out
    assert all(name in text for name in [*METRICS, *BUILTINS])


def test_inspect_reports_and_takes_overrides(run):
    table = "Id,size,grade,kind\n1,1,low,a\n2,2,high,a\n3,9,low,b\n"
    report = json.loads(run("inspect t --json", t=table)[1])
    assert (report["rows"], report["target"], report["classes"], report["ignored"]) == (
        3,
        "kind",
        {"a": 2, "b": 1},
        ["Id"],
    )
    report = json.loads(run("inspect t --json --kind Id=number --kind size=ignore --order grade=low,high")[1])
    assert report["features"] == [{"name": "Id", "kind": "number"}, {"name": "grade", "kind": "ordered"}]


def test_evaluate_gives_the_worked_values(run):
    report = json.loads(run("evaluate iris --folds loo --scaling none -k 15 --metric chebyshev --json")[1])
    assert (report["rows"], report["k"], report["mistakes"]) == (150, 15, 2)
    assert report["by_k"]["1"] == 145 / 150
    assert json.loads(run("evaluate iris --folds 3 --no-shuffle --json")[1])["score"] == 0
    assert json.loads(run("evaluate mpg --holdout 0.33 --json")[1])["tested"] == 130


def test_evaluate_prints_a_readable_table(run):
    text = run("evaluate toy -k 3 --scaling none")[1]
    for expected in [
        "0 of 8 right",
        "50% by always guessing",
        "Not a bug",
        "actual \\ predicted",
        "k = 1 scores best",
    ]:
        assert expected in text


def test_evaluate_shows_progress_on_a_terminal(run, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr("knnviz.commands.time.monotonic", iter(range(10**6)).__next__)
    assert "Held-out rows [" in run("evaluate iris")[2]


def test_predict_matches_columns_by_name(run):
    status, out, _ = run("predict toy q -k 3 --scaling none", q="note,y,x,prediction\n=1+1,1.1,1.2,?\n甲,0.1,0.1,?\n")
    assert (status, out.splitlines()) == (
        0,
        [
            "note,y,x,prediction (given),prediction,share A,share B",
            "'=1+1,1.1,1.2,?,B,0.333333,0.666667",
            "甲,0.1,0.1,?,A,0.666667,0.333333",
        ],
    )


def case(name):
    return (Path(__file__).parent / "tables" / "cases" / name).read_text("utf-8")


def test_evaluate_says_what_was_read_and_what_is_open(run):
    _, out, error = run("evaluate t --json", t=case("flags_at_the_end.csv"))
    assert (json.loads(out)["target"], json.loads(out)["task"]) == ("Has Card", "classification")
    assert "40 rows, predicting Has Card from 4 features" in error
    assert "--target 'Took Offer'" in error
    assert "Which column" not in run("evaluate t --target took_offer")[2]


@pytest.mark.parametrize("name", ["sign_of_a_feature.csv", "repeated_rows.csv"])
def test_a_score_that_flatters_comes_with_the_fair_one(run, name):
    _, out, error = run("evaluate t -k 1 --json", t=case(name))
    (flattery,) = json.loads(out)["flattery"]
    cured = json.loads(run(f"evaluate t -k 1 --json {flattery['option']}")[1])
    assert flattery["score_without"] == cured["score"] < json.loads(out)["score"]
    assert flattery["cause"] in error and flattery["option"] in error and not cured["flattery"]


def test_predict_reads_the_second_table_like_the_first(run):
    out = run("predict t --missing -999,-1 q", t=case("code_999.csv"), q=case("code_999_queries.csv"))[1]
    answers = [line.split(",")[3:] for line in out.splitlines()[1:]]
    assert len(answers) == 6 and answers[::2] == answers[1::2]
    out = run("predict toy q --queries-delimiter : --queries-skip 1 -k 1", q="1:2\nx:y\n0:0.1\n")[1]
    assert out.splitlines()[1].startswith("0,0.1,")


@pytest.mark.parametrize(
    ("queries", "predictions"),
    [
        ("x,y\n,\n1.1,1.2\n , \n0.1,0.1\n,\n", ["", "B", "", "A", ""]),
        (",\n1.1,1.2\n,\n0.1,0.1\n", ["", "B", "", "A"]),
        ("x,y\n\n1.1,1.2\n  \n0.1,0.1\n\n", ["B", "A"]),
        ("| x | y |\n|--|--|\n| 1.1 | 1.2 |\n| | |\n| 0.1 | 0.1 |\n", ["B", "", "A"]),
    ],
)
def test_predict_keeps_a_row_of_empty_cells_in_its_place(run, queries, predictions):
    _, out, error = run("predict toy q -k 3 --scaling none", q=queries)
    assert [line.split(",")[2] for line in out.splitlines()[1:]] == predictions
    assert out.splitlines().count(",,,,") == predictions.count("")
    assert ("No prediction for" in error) == ("" in predictions)


def test_predict_keeps_the_empty_rows_of_a_sheet_and_of_a_single_column(run):
    book = openpyxl.Workbook()
    for row in [[], ["x"], [1], [], [9]]:
        book.active.append(row)
    book.save("sheet")
    expected = ["x,prediction,share a,share b", "1,a,1.0,0.0", ",,,", "9,b,0.0,1.0"]
    assert run("predict t sheet -k 1", t="x,class\n1.5,a\n8,b\n")[1].splitlines() == expected
    assert run("predict t q -k 1", q="x\n1\n\n9\n\n")[1].splitlines() == expected
    assert ",,," not in run("predict t q -k 1", q="| x |\n|---|\n| 1 |\n| 9 |\n")[1]


def test_predict_passes_over_a_note_below_the_queries(run):
    book = openpyxl.Workbook()
    for row in [["x", "y"], [1.2, 1.1], [0.1, 0.1]]:
        book.active.append(row)
    book.active["A40"] = "Source: homework 3"
    book.save("sheet")
    plain = run("predict toy q -k 3", q="x,y\n1.2,1.1\n0.1,0.1\n")[1]
    assert run("predict toy sheet -k 3")[1] == plain
    assert run("predict toy q -k 3", q="x,y\n1.2,1.1\n0.1,0.1\nSource: homework 3,\n")[1] == plain


def test_predict_answers_homework_rows(run):
    out = run("predict t -k 3", t=case("query_row_marks.csv"))[1]
    assert out.splitlines()[1:] == ["3,3,??,a,1.0,0.0"]


@pytest.mark.parametrize(("more", "k"), [("", 3), ("--folds 2", 2), ("--study luck", 3), ("--test t", 5)])
def test_the_default_k_fits_the_rows_that_evaluate_trains_on(run, more, k):
    status, out, _ = run(f"evaluate t --json {more}", t="x,class\n1.5,a\n2,a\n4,a\n8,b\n9,b\n")
    assert (status, json.loads(out)["k"]) == (0, k)
    assert out == run(f"evaluate t --json {more} -k {k}")[1]
    assert run(f"evaluate t {more} -k 5")[0] == (0 if k == 5 else 2)


def test_the_default_k_fits_the_rows_that_predict_trains_on(run):
    _, out, error = run("predict t q", t="x,class\n1.5,a\n2,a\n4,a\n8,b\n", q="x\n3\n")
    assert out.splitlines()[1] == "3,a,1.0,0.0" and "k is 3" in error
    assert [run(f"predict t q -k {k}")[0] for k in (0, 4, 5)] == [2, 0, 2]


def test_rows_can_be_brought_back(run):
    table = "x,z,class\n1,2,a\n3,5,b\n4,4,a,oops\n7,1,b\n"
    assert [json.loads(run(f"inspect t --json {more}", t=table)[1])["rows"] for more in ("", "--keep-lines 4")] == [
        3,
        4,
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate nowhere.csv", "There is no file"),
        ("evaluate toy -k 9", "only 8"),
        ("evaluate toy -k 5 --folds 2", "trains on only 4"),
        ("evaluate toy -k x", "invalid int"),
        ("evaluate toy --metric taxi", "Unknown metric"),
        ("evaluate toy --folds many", "folds must be"),
        ("evaluate adult --folds loo", "limit is 5,000"),
        ("evaluate penguins --metric cosine", "is a category"),
        ("inspect toy --target z", "z"),
        ("inspect toy --kind x", "COLUMN=VALUE"),
        ("predict toy", "has a label"),
        ("predict toy q r", "unrecognized"),
        ("inspect toy --keep-lines x", "line numbers"),
        ("predict toy q", "no column “y”"),
        ("nowhere.csv", "There is no file"),
        ("serve toy --metric taxi", "Unknown metric"),
        ("--port 99999", "--port"),
        ("--lessons .", "no .toml file"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, line, cause):
    status, out, error = run(line, q="x,z\n1,2\n")
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert cause in error
