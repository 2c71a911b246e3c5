"""Bad input gets one line that names the cause."""

import gzip
import random
from pathlib import Path

import pytest

from knnviz.errors import InputError
from knnviz.tables import Overrides, describe, limits, load, load_builtin, read

GOOD = b"x,hue,kind\n1.5,red,a\n2.5,blue,b\n4,red,a\n"

BAD = {
    "empty": (b"", "empty"),
    "blank": (b" \n\n", "empty"),
    "binary": (random.Random(0).randbytes(2000), "not a table"),
    "compressed": (gzip.compress(GOOD, mtime=0)[:-12], "damaged"),
    "packed twice": (gzip.compress(gzip.compress(GOOD)), "another archive"),
    "huge once unpacked": (gzip.compress(bytes(2**20)) * 201, "200 MB"),
    "JSON": (b'[{"x": 1, "y": 2},\n{"x": 2, "y": 3]', "JSON is broken on line 2"),
    "deep JSON that closes as it goes": (b"[[]," * 100_000, "holds no table"),
    "deep JSON": (b"[" * 100_000, "holds no table"),
    "Parquet": (b"PAR1\0\0PAR1", "damaged"),
    "wide LIBSVM": (b"1 1:2 999999:1\n-1 2:1\n", "columns"),
    "header only": (b"x,kind\n", "no rows"),
    "one row": (b"x,kind\n1,a\n", "only one row"),
    "one column": (b"x\n1\n2\n3\n", "only one column"),
    "one class": (b"x,z,tree\n1,4.5,a\n2,3.5,a\n7,1.5,a\n", "only one class"),
    "all missing": (b"x,kind\n?,?\nNA,?\n", "missing"),
    "all missing or empty": (b"a,b,c\n?,?,?\nNA,,\n", "Every cell of the table is missing"),
    "no labels": (b"x,z,class\n1,2,\n3,5,\n", "fewer than two rows"),
    "only an identifier": (b"id,kind\n1,a\n2,a\n3,b\n", "No column is left"),
    "infinity": (b"x,kind\n1,a\n-inf,b\n2,b\n", "Line 3 has an infinite number in “x”"),
    "huge": (b"x,kind\n1e308,a\n-1e308,b\n", "Line 2 has 1e+308 in “x”"),
    "stray quote": (b'x,kind\n1,a\n2,b\n3,a\n4,"b\n5,a\n6,b\n', "quote on line 5"),
    "unquoted decimal commas": (b"x,z,kind\n1,5,2,5,a\n3,5,4,5,b\n2,5,1,5,b\n", "Line 1 has 3 names"),
    "web page": (b"<!DOCTYPE html><table><tr><td>1</td></tr></table>", "web page"),
    "ARFF without data": (b"@relation r\n@attribute a real\n@attribute b real\n", "@data"),
    "broken LIBSVM": (b"1 1:2 2:1\n-1 2:1\n1 1:x\n", "Line 3 is not a label"),
    "relational ARFF": (b"@relation r\n@attribute a relational\n@attribute b real\n@data\n", "Relational"),
    "many classes": (b"x,class\n" + b"".join(b"%d.5,c%d\n" % (n, n % 201) for n in range(900)), "201 classes"),
    "many columns": (b"\n".join([b",".join([b"1"] * 2001)] * 3), "2,001 columns"),
    "very many columns": (b"\n".join([b",".join([b"1"] * 90_000)] * 3), "90,000 columns"),
    "many rows": (b"1,a\n2,b\n" * 500_001, "1,000,000 rows"),
    "many cells": (b"\n".join([b",".join([b"1"] * 100)] * 400) + b"\n1" * 700_000, "60,000,000 cells"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_files(case: str) -> None:
    content, cause = BAD[case]
    with pytest.raises(InputError) as refusal:
        read(content, "bad.csv")
    assert cause in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"target": "nope"}, "no column “nope”"),
        ({"target": "x", "features": ["x"]}, "is the target"),
        ({"target": "kind", "task": "regression"}, "needs numbers"),
        ({"task": "clustering"}, "task"),
        ({"features": []}, "features"),
        ({"features": "x"}, "features"),
        ({"kinds": {"x": "date"}}, "kinds"),
        ({"kinds": {"hue": "number"}}, "no numbers"),
        ({"orders": {"hue": ["red"]}}, "leaves out “blue”"),
        ({"header": "yes"}, "header"),
        ({"skip": -1}, "skip"),
        ({"skip": 10**9}, "no rows"),
        ({"delimiter": "ab"}, "delimiter"),
        ({"delimiter": ";"}, "one column"),
        ({"decimal": "x"}, "decimal"),
        ({"encoding": "zlib"}, "encoding"),
        ({"encoding": "utf-32"}, "not valid utf-32"),
        ({"colour": "red"}, "no setting"),
    ],
)
def test_bad_settings(settings: dict[str, object], cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        read(GOOD, "good.csv", Overrides.of(**settings))


def test_paths(tmp_path: Path) -> None:
    (path := tmp_path / "good.csv").write_bytes(GOOD)
    assert load(path).name == "good.csv"
    with pytest.raises(InputError, match="no built-in"):
        load_builtin(str(path))
    with pytest.raises(InputError, match="no file"):
        load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="Cannot read"):
        load(tmp_path)
    with path.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="200 MB"):
        load(path)


@pytest.mark.parametrize("seed", range(200))
def test_any_jumble_opens_or_is_refused_in_one_line(seed: int) -> None:
    chance = random.Random(seed)
    cells = [
        "1",
        "2",
        "2.5",
        "1,5",
        "-3",
        "",
        " ",
        "a",
        "b",
        "NA",
        "?",
        '"',
        "# c",
        "1e99",
        "é",
        "Total",
        "5%",
        "\t",
        "id",
    ]
    width, delimiter = chance.randint(1, 4), chance.choice(",;\t ")
    rows = [chance.choices(cells, k=width + (chance.random() < 0.1)) for _ in range(chance.choice([1, 3, 8, 30]))]
    try:
        data = read("\n".join(map(delimiter.join, rows)).encode(), "jumble")
    except InputError as refusal:
        assert "\n" not in str(refusal)
    else:
        assert len(data.X) == len(data.y.dropna()) == len(data.lines) >= 2
        assert len(data.gaps()) == data.X.isna().sum().sum()
        assert describe(data).startswith("jumble")
