"""Weka's ARFF and Orange's .tab: text formats that declare their columns' types."""

import re
from dataclasses import replace

import pyarrow.compute as pc

from knnviz.errors import InputError
from knnviz.tables.dataset import Reading
from knnviz.tables.delimited import to_table
from knnviz.tables.dialect import Dialect, guess_dialect
from knnviz.tables.grid import parse
from knnviz.tables.layout import Layout
from knnviz.tables.strays import drop_strays
from knnviz.tables.table import Declared, Findings, Table
from knnviz.tables.text import line_offset

_HEAD_BYTES = 2**21
_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+(?:'((?:\\.|[^'\\\n])*)'|"([^"\n]*)"|([^\s{]+))[ \t]*(.*)""")
_ORANGE_KINDS = {"c": "number", "continuous": "number", "d": "category", "discrete": "category"}
_ORANGE_TYPES = {*_ORANGE_KINDS, "s", "string", "text", "t", "time", ""}
_ORANGE_FLAG = re.compile(r"class|c|meta|m|ignore|i|weight|w|\S+=\S*")


def read_arff(text: bytes, findings: Findings) -> Table | None:
    """None if the text is not ARFF."""
    start = text[:_HEAD_BYTES]
    if b"@" not in start or not re.search(rb"(?im)^[ \t]*@relation\s", start):
        return None
    marker = re.search(rb"(?im)^[ \t]*@data\b.*\n?", start)
    head = start[: marker.end()].decode() if marker else ""
    attributes = [(a or b or c, kind.lower()) for a, b, c, kind in _ATTRIBUTE.findall(head)]
    if not attributes:
        raise InputError("The ARFF file lacks its @attribute lines or its @data line. Add them, or save it as CSV.")
    skip = head.count("\n")
    text = re.sub(rb"(?m)^[ \t]*%.*", b"", text) if b"%" in text else text
    data = text[line_offset(text, skip) :][:_HEAD_BYTES]
    if data.lstrip().startswith(b"{") or any(kind.startswith("relational") for _, kind in attributes):
        raise InputError("Sparse and relational ARFF files are not supported. Save the data as plain ARFF or CSV.")
    opening = re.search(rb"""(?m)(?:^|[,\t ])(['"])""", data)
    dialect = Dialect(",") if b"," in data else guess_dialect([], "whitespace")
    dialect = replace(dialect, quote=opening[1].decode() if opening else "'", escape="\\")
    names = [name for name, _ in attributes]
    table = _read_rows(text, skip, dialect, names, "ARFF", findings)

    types = dict(zip(table.columns, (kind for _, kind in attributes), strict=False))
    kinds = {name: "category" for name, kind in types.items() if kind.startswith("{")}
    kinds |= {name: "number" for name, kind in types.items() if kind.startswith(("numeric", "real", "integer"))}
    return replace(table, declared=Declared(kinds=kinds))


def read_orange(text: bytes, findings: Findings) -> Table | None:
    """None unless the names are followed by a row of types and a row of roles."""
    dialect = Dialect("\t")
    head = [line.split("\t") for line in text[:_HEAD_BYTES].decode(errors="ignore").split("\n", 3)[:3]]
    if len(head) < 3 or len(head[0]) < 2:
        return None
    names, types, flags = ([cell.strip() for cell in row + [""] * len(head[0])][: len(head[0])] for row in head)
    is_typed = set(types) & (_ORANGE_TYPES - {""}) and all(kind in _ORANGE_TYPES or " " in kind for kind in types)
    is_flagged = all(_ORANGE_FLAG.fullmatch(word) for flag in flags for word in flag.split())
    if not (is_typed and is_flagged and ("" in flags or "class" in flags)):
        return None
    table = _read_rows(text, 3, dialect, names, "Orange", findings)
    columns = {name: pc.if_else(pc.equal(cells, "~"), "", cells) for name, cells in table.columns.items()}
    described = [(kind, set(flag.split())) for name, kind, flag in zip(names, types, flags, strict=True) if name]
    target, kinds, ignored = None, {}, {}
    for name, (kind, words) in zip(columns, described, strict=False):
        if kind in _ORANGE_KINDS or " " in kind:  # a list of values is a category too
            kinds[name] = _ORANGE_KINDS.get(kind, "category")
        if words & {"class", "c"} and target is None:
            target = name
        elif any("=" not in word for word in words):
            ignored[name] = "the file marks it as not a feature"
    return replace(table, columns=columns, declared=Declared(target, kinds, ignored=ignored))


def _read_rows(text: bytes, skip: int, dialect: Dialect, names: list[str], format: str, findings: Findings) -> Table:
    grid = parse(text, skip, dialect, len(names), findings)
    grid = drop_strays(grid, Layout(skip, skip + 1, len(names), names, []), findings)
    return to_table(grid, names, Reading(format, delimiter=dialect.name), findings)
