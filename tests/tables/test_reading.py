"""However a table is saved, it reads as the clean one does."""

import gzip
import io
import json
import random
import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from knnviz.errors import InputError
from knnviz.tables import Ambiguous, Dataset, Overrides, read, summary

HEADER = "length,mass,kind"
ROWS = ["1.5,1200,ant", "2.25,950,bee", "-3.5,15000,ant", "4.75,80,bee", "0.5,7300,bee", "6.5,41,ant"]
BODY = "\n".join(ROWS) + "\n"
CLEAN = f"{HEADER}\n{BODY}"


def opened(content: str | bytes, **overrides: object) -> Dataset:
    return read(content.encode() if isinstance(content, str) else content, "table", Overrides.of(**overrides))


def assert_clean(data: Dataset) -> None:
    assert data.X.to_dict("list") == {
        "length": [1.5, 2.25, -3.5, 4.75, 0.5, 6.5],
        "mass": [1200, 950, 15000, 80, 7300, 41],
    }
    assert (data.y.name, list(data.y)) == ("kind", ["ant", "bee", "ant", "bee", "bee", "ant"])


def inserted(line: str, at: int = 3) -> str:
    return "\n".join([HEADER, *ROWS[:at], line, *ROWS[at:]]) + "\n"


def each_row(template: str, header: str = HEADER) -> str:
    return "\n".join([header, *(template.format(*row.split(","), n=n) for n, row in enumerate(ROWS, 1))])


def zipped(**files: str) -> bytes:
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return saved.getvalue()


FRAME = pd.read_csv(io.StringIO(CLEAN))
ARFF = "@relation r\n@attribute length real\n@attribute mass real\n@attribute kind {ant,bee}\n@data\n"

SAVED_AS: dict[str, str | bytes] = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": each_row('"{}",{},{}').replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "one doubled tab": CLEAN.replace(",", "\t").replace("\t950", "\t\t950"),
    "bars": CLEAN.replace(",", " | "),
    "markdown": each_row("| {} | {} | {} |", "| length | mass | kind |\n|---|---:|---|"),
    "markdown in prose": "My table:\n\n"
    + each_row("{} | {} | **{}**", "length | mass | kind\n:-: | - | -")
    + "\n\nThanks",
    "boxed": "+---+---+---+\n" + each_row("| {} | {} | {} |\n+---+---+---+", "| length | mass | kind |\n+===+===+===+"),
    "LaTeX": "\\begin{table}\n\\begin{tabular}{|r|p{2cm}|l|}\\toprule\n"
    + each_row("${}$ & {} &\n {} \\\\ \\hline % row {n}", "\\textbf{length} & mass & kind \\\\ \\midrule")
    + "\n\\end{tabular}\n\\caption{Insects}\n\\end{table}",
    "single quotes": each_row("{}, '{}', '{}'", "'length', 'mass', 'kind'"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(**{"README.txt": "About", "data/insects.csv": CLEAN, "__MACOSX/._insects.csv": "x"}),
    **{f"JSON {orient}": FRAME.to_json(orient=orient) for orient in ("records", "columns", "index", "split")},
    "JSON lines": FRAME.to_json(orient="records", lines=True),
    "JSON in a wrapper": '{"count": 6, "rows": ' + FRAME.to_json(orient="records", indent=2) + "}",
    "Parquet": FRAME.to_parquet(),
    "sparse ARFF": each_row("{{0 {}, 1 {}, 2 {}}}, {{2}}", ARFF).replace(", 2 ant", ""),
    "ARFF with tabs": ARFF + BODY.replace(",", "\t"),
    "statistics at the foot": CLEAN + "2,4095.2,Mean\n6.5,15000,Max\n",
    "aligned": each_row("{:>8}{:>8}  {:<6}", "  length    mass  kind").replace("\n", "\r\n"),
    "padded quotes": each_row('{}, {}, "{}" ', 'length, "mass", "kind"'),
    "thousands": CLEAN.replace("1200", '"1,200"').replace("15000", '"15,000"'),
    "European thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200").replace("15000", "15 000"),
    "signs": each_row("{}%,${},{}"),
    "units in cells": each_row("{} cm,{}kg,{}"),
    "units with powers": each_row("{} m2,{} kg/m3,{}"),
    "accounting": CLEAN.replace("-3.5", "(3.5)"),
    "true minus": CLEAN.replace("-", "−"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "doubled CR": CLEAN.replace("\n", "\r\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-le"),
    "DOS end mark": CLEAN + "\x1a",
    "whole lines in quotes": each_row('"{},{},""{}"""', f'"{HEADER}"'),
    "notes in the margin": each_row("{},{},{},", HEADER + ",").replace("950,bee,", "950,bee,check"),
    "sep line": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "title": "Insects, measured in May\n\n" + CLEAN,
    "title as wide as the table": "Insects, May, by Ann\n" + CLEAN,
    "title with an open quote": '"Insects\n' + CLEAN,
    "padded title": "Insects,,\nRows,6,\n,,\n" + CLEAN,
    "long preamble": "Some words about the data.\n" * 40 + CLEAN,
    "comments": "# one, two, three\n# four\n" + inserted("# a, b, c") + "# end\n",
    "commented header": "# " + CLEAN.replace(",", " "),
    "commented row": inserted("#9.5,9,ant"),
    "group row": "size,,\n" + CLEAN,
    "units row": inserted("cm,g,", 0),
    "bracketed units row": inserted("[cm],[g],[name]", 0),
    "empty rows": "\n\n" + inserted(",,") + "\n \n,,\n",
    "empty columns": each_row(",{},,{},{},", ",length,,mass,kind,"),
    "delimiter after the header": f"{HEADER},\n{BODY}",
    "delimiter after the rows": each_row("{},{},{},"),
    "R's write.csv": each_row('"{n}",{},{},"{}"', '"","length","mass","kind"'),
    "R's write.table": each_row('"{n}" {} {} "{}"', '"length" "mass" "kind"'),
    "repeated header": inserted(HEADER),
    "footer": CLEAN + "\nSource: our survey, 2020\n",
    "total row": CLEAN + "12,24571,Total\n",
    "unlabelled sums": CLEAN + "12,24571,all\n",
    "space for a comma": CLEAN.replace("4.75,80", "4.75 80"),
    "label spellings": CLEAN.replace("80,bee", "80, Bee ").replace("41,ant", "41,ant."),
    "ARFF": "%\n@RELATION r\n@ATTRIBUTE 'length' REAL\n@attribute mass numeric\n@attribute kind {ant,bee}\n@DATA\n"
    + BODY.replace("ant", "'ant'")
    + "%\n% it's the end\n",
    "Orange": f"{HEADER}\nc,c,d\n,,class\n{BODY}".replace(",", "\t"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_reads_like_the_clean_file(way: str) -> None:
    assert_clean(opened(SAVED_AS[way]))


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_reading_can_be_given_back_as_overrides(way: str) -> None:
    used = opened(SAVED_AS[way]).reading
    settings = {name: getattr(used, name) for name in ("encoding", "delimiter", "decimal", "header", "skip")}
    assert_clean(opened(SAVED_AS[way], **settings))


def test_oddities_far_down_a_large_file() -> None:
    odd = "# halfway,,\n,,\n" + HEADER + "\n1.5\u00a0,2,\u3000ant\n"
    data = opened(CLEAN + BODY * 20_000 + odd + BODY)
    assert [(row.line, row.text) for row in data.skipped] == [(120_008, "# halfway,,"), (120_010, HEADER)]
    assert (len(data), data.target.levels, data.gaps()) == (120_013, ("ant", "bee"), [])


@pytest.mark.parametrize("blank", [" ", "\t", "\n", "\u00a0", "\u200b", "\u3000", "\ufeff"])
def test_blanks_around_a_cell_are_trimmed(blank: str) -> None:
    data = opened(CLEAN + BODY * 3 + f'1.5,7,"ant{blank}"\n', kinds={"kind": "category"}, target="kind")
    assert set(data.y) == {"ant", "bee"}


def test_every_number_is_the_nearest_float() -> None:
    chance = random.Random(0)
    styles = ["{:.0f}", "{:.3f}", "{:.9f}", "{:.14f}", "{!r}", "{:e}", "{:+.5f}", " {:.2f} ", '"{:.4f}"']
    cells = [chance.choice(styles).format(chance.gauss(0, 10 ** chance.randint(-3, 9))) for _ in range(50_000)]
    cells += [f"{2**53 + n}{end}" for n in range(4) for end in ("", ".0", ".001")] + ["9999999999999999999", "-0.0"]
    data = opened("x,kind\n" + "".join(f"{cell},{'ab'[at % 2]}\n" for at, cell in enumerate(cells)), features=["x"])
    assert data.features["x"].values.tolist() == [float(cell.strip('"')) for cell in cells]


@pytest.mark.parametrize("seed", range(150))
def test_random_tables_in_random_dialects(seed: int) -> None:
    chance = random.Random(seed)
    rows, width = chance.randint(12, 40), chance.randint(1, 5)
    delimiter = chance.choice([",", ";", "\t", "|", " ", "   "])
    decimal, quote_all, has_header = chance.choice(".,"), chance.random() < 0.2, chance.random() < 0.7
    numbers = np.random.default_rng(seed).normal(0, 10 ** chance.randint(0, 4), (rows, width)).round(2)
    numbers[chance.randrange(1, rows), 0] = np.nan
    gap = chance.choice(["?", "NA"] + [""] * bool(delimiter.strip(" ")))
    names = chance.sample(["red fox", 'the "grey"', "a,b", "x;y", "café", "o'clock", "owl"], 3)
    labels = [names[row % 3] for row in range(rows)]
    grouping = chance.choice(["", ","])

    def number(value: float) -> str:
        text = gap if np.isnan(value) else f"{value:{grouping}.2f}"
        return text.translate(str.maketrans(".,", ",.")) if decimal == "," else text

    def cell(text: str) -> str:
        must = quote_all or delimiter[0] in text or '"' in text
        return '"' + text.replace('"', '""') + '"' if must else text

    table = [[f"size {'abcde'[column]}" for column in range(width)] + ["sort"]] * has_header
    table += [[*map(number, values), label] for values, label in zip(numbers, labels, strict=True)]
    lines = chance.choice([[], ["Survey"], ["# made today", ""]]) + [delimiter.join(map(cell, row)) for row in table]
    text = chance.choice(["\n", "\r\n"]).join(lines + [""] * chance.randint(0, 2))

    data = opened(text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])))
    np.testing.assert_array_equal(data.X.to_numpy(), numbers)
    assert list(data.y) == labels
    assert list(data.lines) == list(range(len(lines) - rows + 1, len(lines) + 1))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "身高,类别\n170,甲\n155,乙\n160,甲"),
        ("cp1252", "Größe in £,Art\n170,grün\n155,weiß\n160,grün"),
        ("cp1250", "výška,třída\n170,žlutý kůň\n155,černá řeka\n160,žlutý kůň"),
        ("cp1250", "długość,gatunek\n170,żółć gęśla\n155,świerk łąkowy\n160,żółć gęśla"),
        ("cp1254", "ağırlık,sınıf\n170,başarılı öğrenci\n155,başarısız\n160,başarılı öğrenci"),
        ("cp1251", "рост,класс\n170,да\n155,нет\n160,да"),
    ],
)
def test_legacy_encodings_keep_the_text(encoding: str, text: str) -> None:
    data = opened(text.encode(encoding))
    assert "\n".join(map(",".join, [[column.name for column in data.columns], *data.preview])) == text


def test_an_accent_far_down_decides_the_encoding() -> None:
    assert opened((CLEAN + BODY * 5000 + "1,2,guêpe\n").encode("cp1252")).y.iloc[-1] == "guêpe"


def test_line_numbers_allow_for_titles_blanks_and_cells_with_line_breaks() -> None:
    data = opened('Title\n\nx,"long\nnote",kind\n1.5,"a\nb",p\n\n2.5,c,q\n9,9,9,9\nabc def\n?,d,p\n')
    assert list(data.lines) == [5, 8, 11]
    assert [row.line for row in data.skipped] == [1, 9, 10]
    assert data.gaps() == [(11, "x", "")]


def test_a_large_file_with_one_bad_line_keeps_its_line_numbers() -> None:
    data = opened(CLEAN + BODY * 60_000 + "1,2,ant,4\nslip,2,bee\n")
    assert data.skipped == ((360_008, "more cells than the other rows", "1,2,ant,4", True),)
    assert data.gaps() == [(360_009, "length", "slip")]


def test_aligned_text_may_hold_single_spaces() -> None:
    data = opened("leaf length   tree\n1.5           red oak\n2.5           elm\n3.5           red oak\n")
    assert (list(data.X), list(data.y)) == (["leaf length"], ["red oak", "elm", "red oak"])


@pytest.mark.parametrize(
    ("text", "rows", "target"),
    [
        ("0,0,a\n80000,50000,b", 2, "column 3"),
        ("1,2,3,a\n4,5,7,b", 2, "column 4"),
        ("low,2,no\nhigh,more,no\nlow,more,yes\nhigh,2,yes", 4, "column 3"),
        ("sky,wind,play\nsun,weak,no\nrain,weak,yes\nsun,strong,no", 3, "play"),
        ("0,1,2\n" + BODY, 6, "2"),
        ("0,1,kind\n" + BODY, 6, "kind"),
        ("2019,2020,kind\n" + BODY, 6, "kind"),
        ("?,?,ant\n" + BODY, 7, "column 3"),
        ("oops,12,ant\n" + BODY, 7, "column 3"),
        ("#,hue,size,kind\n1,#FF0000,2.5,a\n2,#00FF00,3.5,b\n3,#FF0000,1.5,a", 3, "kind"),
        ("x,grade\n1.5,poor\n2.5,good\n3.5,poor\n4.5,average", 4, "grade"),
    ],
)
def test_header_or_data(text: str, rows: int, target: str) -> None:
    data = opened(text)
    assert (len(data.y), data.y.name) == (rows, target)


def test_whole_parts_before_unquoted_decimal_commas_are_no_row_names() -> None:
    with pytest.raises(InputError, match="2 names, but the rows below have 3 cells"):
        opened("x,class\n1,5,a\n2,5,b\n7,1,a\n")
    for from_r in ("x,class\n1,5,a\n2,5,b\n3,1,a\n", "x class\n1 5 a\n2 5 b\n7 1 a\n"):
        assert list(opened(from_r).X["x"]) == [5, 5, 1]


def test_a_number_that_reads_two_ways_is_asked_about() -> None:
    text = "x\tkind\n1,234\ta\n950\tb\n"
    with pytest.raises(Ambiguous, match="1,234") as asked:
        opened(text)
    doubt = asked.value.doubt
    assert [opened(text, **{choice.field: choice.value}).X["x"][0] for choice in doubt.choices] == [1234, 1.234]


def workbook(**sheets: list[list[object]]) -> bytes:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(rows: str, hidden_rows: str = "") -> bytes:
    names = ("office", "table", "text", "style")
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in names)
    style = '<style:style style:name="off"><style:table-properties table:display="false"/></style:style>'
    hidden = f'<table:table table:name="H" table:style-name="off">{hidden_rows}</table:table>'
    body = f'<office:spreadsheet>{hidden}<table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    parts = f"<office:automatic-styles>{style}</office:automatic-styles><office:body>{body}</office:body>"
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {spaces}>{parts}</office:document-content>")
    return saved.getvalue()


def test_the_table_is_found_on_the_second_sheet_below_a_title() -> None:
    cells = pd.read_csv(io.StringIO(CLEAN)).to_numpy().tolist()
    table = [[], [None, "Insects"], *([None, *row] for row in [HEADER.split(","), *cells])]
    content = workbook(About=[["A line of notes"]] * 20, Data=table)
    data = opened(content)
    assert_clean(data)
    assert (data.reading.sheet, data.reading.sheets, data.lines[0]) == ("Data", ("About", "Data"), 4)
    with pytest.raises(InputError, match="no sheet “Nope”"):
        opened(content, sheet="Nope")


def test_a_sheet_s_own_numbers_are_never_taken_for_thousands() -> None:
    data = opened(workbook(S=[["x", "y", "kind"], [1.234, "1,5", "a"], [2.345, "2,5", "b"]]))
    assert data.X.to_numpy().tolist() == [[1.234, 1.5], [2.345, 2.5]]


def shown_xlsx() -> bytes:
    book = openpyxl.Workbook()
    for row in [SHOWN_NAMES, [0.07, 45_000, 0.5, True, "#DIV/0!", 1], [1.2555, 45_001.5, 0.26, False, 1.234, 2]]:
        book.active.append(row)
    for column, shown in {"A": "0%", "B": "dd/mm/yyyy", "C": "hh:mm", "F": "00"}.items():
        for cell in book.active[column]:
            cell.number_format = shown
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods_cell(shown: str, kind: str = "string", value: object = None) -> str:
    key = f"{kind}-value" if kind in ("date", "time", "boolean") else "value"
    held = "" if value is None else f'office:{key}="{value}"'
    comment = "<office:annotation><text:p>Checked</text:p></office:annotation>"
    return f'<table:table-cell office:value-type="{kind}" {held}>{comment}<text:p>{shown}</text:p></table:table-cell>'


def shown_ods() -> bytes:
    columns = [
        [("7%", "percentage", 0.07), ("126%", "percentage", 1.2555)],
        [("15/03/2023", "date", "2023-03-15"), ("16/03/2023", "date", "2023-03-16T12:00:00")],
        [("12:00", "time", "PT12H00M00S"), ("06:14", "time", "PT06H14M24S")],
        [("WAHR", "boolean", "true"), ("FALSCH", "boolean", "false")],
        [("#DIV/0!", "float", 0), ("1,23", "float", 1.234)],
        [("01", "float", 1), ("02", "float", 2)],
    ]
    header = [(name.replace(" ", "<text:s/>"),) for name in SHOWN_NAMES]
    rows = ["".join(ods_cell(*cell) for cell in row) for row in [header, *zip(*columns, strict=True)]]
    return ods("".join(f"<table:table-row>{row}</table:table-row>" for row in rows))


def shown_xls() -> bytes:
    """The cells and formats of `shown_xlsx`, written by xlwt."""
    return Path(__file__).with_name("shown.xls").read_bytes()


SHOWN_NAMES = ["share", "day", "time", "is sure", "ratio", "class"]


@pytest.mark.parametrize("saved", [shown_xlsx, shown_ods, shown_xls])
def test_cells_count_as_they_are_shown(saved) -> None:
    data = opened(saved(), features=["share"])
    assert ([column.name for column in data.columns], list(data.X["share"])) == (SHOWN_NAMES, [7, 125.55])
    assert data.preview == [
        ["7%", "2023-03-15", "1899-12-30 12:00:00", "True", "#DIV/0!", "01"],
        ["125.55%", "2023-03-16 12:00:00", "1899-12-30 06:14:24", "False", "1.2340", "02"],
    ]


def test_a_fraction_among_percentages_is_pointed_out() -> None:
    data = opened("share,class\n40%,a\n0.95,b\n0.5%,a\n70,b\n0,a\n")
    assert list(data.X["share"]) == [40, 0.95, 0.5, 70, 0]
    assert any("no % on line 3," in note for note in summary(data)["notes"])


def test_an_archive_of_several_tables_names_them() -> None:
    with pytest.raises(InputError, match="holds “train”, “test”"):
        opened(zipped(train=CLEAN, test=CLEAN))


def test_xls() -> None:
    """The file holds `CLEAN`, written by xlwt."""
    assert_clean(opened(Path(__file__).with_name("clean.xls").read_bytes()))


def test_an_xls_whose_sectors_form_a_loop_is_refused() -> None:
    content = bytearray(shown_xls())
    root = content.index("Root Entry".encode("utf-16-le"))
    content[60:68] = struct.pack("<ii", 7, 1)  # the table of short sectors is now padding, where 0 leads to 0
    content[root + 116 : root + 124] = struct.pack("<ii", 0, 512)
    content[root + 248 : root + 252] = struct.pack("<i", 64)  # and the workbook is small enough to lie in them
    sectors = 512 * (1 + struct.unpack_from("<i", content, 76)[0])
    content[sectors : sectors + 4] = struct.pack("<i", -2)
    with pytest.raises(InputError, match="damaged") as refusal:
        opened(bytes(content))
    assert "loop" in str(refusal.value.__context__)


def test_ods() -> None:
    rows = [f"<table:table-row>{''.join(map(ods_cell, row.split(',')))}</table:table-row>" for row in CLEAN.split()]
    padding = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    assert_clean(opened(ods("".join(rows) + padding, hidden_rows="".join(rows * 5) + padding)))


def test_ods_repeats_rows_and_cells() -> None:
    twice = '<table:table-cell table:number-columns-repeated="2" office:value-type="float" office:value="{}"/>'
    row = '<table:table-row table:number-rows-repeated="2">{}{}</table:table-row>'
    data = opened(ods(row.format(twice.format(1.5), ods_cell("a")) + row.format(twice.format(4), ods_cell("b"))))
    assert (data.X.to_numpy().tolist(), list(data.y)) == ([[1.5, 1.5]] * 2 + [[4, 4]] * 2, list("aabb"))


def test_small_workbooks_that_unpack_to_huge_ones_are_refused() -> None:
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value-type="float" office:value="1"/>'
    repeats = ods(f'<table:table-row table:number-rows-repeated="900000">{cell}</table:table-row>')
    with pytest.raises(InputError, match="60,000,000 cells"):
        opened(repeats)


def test_a_damaged_workbook_is_named() -> None:
    with pytest.raises(InputError, match="damaged"):
        opened(workbook(S=[[1, 2]])[:900])


def test_declared_types_and_roles_are_kept() -> None:
    orange = opened(
        "name\tlegs\tsort\tmass\nstring\td\td\tc\nmeta\t\tclass\t\nant\t6\ta\t1\ncat\t4\tb\t~\nox\t4\tb\t9\n"
    )
    assert summary(orange)["features"] == [{"name": "legs", "kind": "category"}, {"name": "mass", "kind": "number"}]
    assert (orange.y.name, summary(orange)["ignored"]) == ("sort", ["name"])
    arff = opened("@relation r\n@attribute a {1,2}\n@attribute b {'it\\'s, so',no}\n@data\n1,'it\\'s, so'\n2,no\n")
    assert (list(arff.X["a"]), list(arff.y)) == (["1", "2"], ["it's, so", "no"])


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ('{"x": [1.5, 4], "kind": ["a", "b"]}', {"x": [1.5, 4]}),
        ('[{"size": {"x": 1.5}, "kind": "a"}, {"size": {"x": 4}, "kind": "b"}]', {"size.x": [1.5, 4]}),
        ('[{"at": [1.5, 7], "kind": "a"}, {"at": [4, 2], "kind": "b"}]', {"at.1": [1.5, 4], "at.2": [7, 2]}),
    ],
)
def test_json_of_lists_and_nested_fields(text: str, features: dict[str, list[float]]) -> None:
    assert opened(text).X.to_dict("list") == features


def test_an_arff_row_of_another_width_is_left_out_until_it_is_kept() -> None:
    text = "@relation r\n@attribute x real\n@attribute class {a,b}\n@data\n1.5,a\n7,b,9\n4,b\n"
    assert [row.line for row in opened(text).skipped] == [6]
    assert list(opened(text, keep_lines=[6]).X["x"]) == [1.5, 7, 4]


def test_brackets_within_the_strings_of_json_are_no_nesting() -> None:
    rows = ",".join(json.dumps({"x": row % 7, "mood": ["sad :[", "odd :{"][row % 2]}) for row in range(300))
    assert read(f"[{rows}]".encode(), "t").target.levels == ("odd :{", "sad :[")
