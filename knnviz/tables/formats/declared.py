"""Weka's ARFF and Orange's tables: text formats that declare their columns' types."""

import re
from dataclasses import replace

import numpy as np

from knnviz.errors import InputError
from knnviz.tables.dataset import Reading
from knnviz.tables.formats.cells import TextCells
from knnviz.tables.formats.dialect import Dialect
from knnviz.tables.formats.grid import parse
from knnviz.tables.formats.table import Declared, Findings, Table, columns_of, to_table
from knnviz.tables.formats.text import line_offset
from knnviz.tables.limits import SPARE_LINES, check_shape
from knnviz.tables.overrides import Overrides
from knnviz.tables.reasons import Aside, LeftOut
from knnviz.tables.spelling import is_number

_HEAD = 2**21
_QUOTED = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\""""
_ATTRIBUTE = rf"(?im)^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)[ \t]*(\{{(?:{_QUOTED}|[^}}])*\}}|.*)"
_ARFF_KINDS = {"numeric": "number", "real": "number", "integer": "number", "date": "date"}
_ORANGE_KINDS = {"c": "number", "continuous": "number", "n": "number", "numeric": "number", "t": "date", "time": "date"}
_ORANGE_KINDS |= {"d": "category", "discrete": "category", "s": "text", "string": "text", "text": "text"}
_ORANGE_FLAG = r"class|c|meta|m|ignore|i|weight|w|\S+=\S*"
_ORANGE_PREFIX = r"([cmiw]?[CDTS]?|[CDTS][cmiw])#(.+)"


def read_arff(text: str, overrides: Overrides, findings: Findings) -> Table | None:
    """None if the text is not ARFF."""
    if text.find("@", 0, _HEAD) < 0 or not re.search(r"(?im)^[ \t]*@relation\s", text[:_HEAD]):
        return None
    marker = re.search(r"(?im)^[ \t]*@data\b.*\n?", text[:_HEAD])
    head = text[: marker.end()] if marker else ""
    attributes = [(_unquoted(name), kind) for name, kind in re.findall(_ATTRIBUTE, head)]
    if not attributes:
        raise InputError("The ARFF file lacks its @attribute lines or its @data line. Add them, or save it as CSV.")
    types = ["{" if kind.startswith("{") else re.split(r"\W", kind.lower())[0] for _, kind in attributes]
    if "relational" in types:
        raise InputError("Relational ARFF files are not supported. Save the data as plain ARFF or CSV.")
    levels = [tuple(_arff_values(kind[1:-1])) if kind.startswith("{") else () for _, kind in attributes]
    check_shape(text.count("\n", len(head)), len(attributes), SPARE_LINES)
    rows, lines = _arff_rows(text[len(head) :], head.count("\n") + 1, levels, overrides, findings)
    names = [name for name, _ in attributes]
    table = to_table(columns_of(rows, len(names)), names, np.array(lines), Reading("ARFF", delimiter=","), findings)
    kinds = dict(zip(table.columns, map({**_ARFF_KINDS, "{": "category"}.get, types), strict=False))
    declared = Declared(
        kinds={name: kind for name, kind in kinds.items() if kind},
        levels=dict(zip(table.columns, levels, strict=False)),
        usual_target=list(table.columns)[-1] if table.columns else None,
    )
    return replace(table, declared=declared)


def _arff_rows(
    data: str, first: int, levels: list[tuple[str, ...]], overrides: Overrides, findings: Findings
) -> tuple[list[list[str]], list[int]]:
    rows, lines, width, is_weighted = [], [], len(levels), False
    for line, record in enumerate(data.split("\n"), first):
        if "%" in record:
            record = re.sub(f"({_QUOTED})|%.*", r"\1", record)
        if not (record := record.strip()):
            continue
        if record.endswith("}") and (weight := re.search(r"[,\s]\s*\{[\d.eE+ -]+\}$", record)):
            record, is_weighted = record[: weight.start()].rstrip(", "), True
        if record.startswith("{"):  # sparse: what is not given is 0, or the first level
            cells = [known[0] if known else "0" for known in levels]
            for place, value in re.findall(rf"(\d+)\s+({_QUOTED}|[^,}}\s]+)", record):
                cells[min(int(place[:9]), width) : int(place[:9]) + 1] = [_unquoted(value)]
        else:
            cells = _arff_values(record)
        if len(cells) != width and line not in overrides.keep_lines:
            findings.skip(line, LeftOut.TOO_LONG if len(cells) > width else LeftOut.TOO_SHORT, cells)
            continue
        rows.append((cells + [""] * width)[:width])
        lines.append(line)
    if is_weighted:
        findings.notes.append("The rows' weights are passed over: every row counts once.")
    return rows, lines


def _arff_values(record: str) -> list[str]:
    if "'" not in record and '"' not in record:
        return [cell.strip() for cell in record.rstrip(", ").split(",")] if "," in record else record.split()
    bare = r"[^,\s][^,]*" if "," in re.sub(_QUOTED, "", record) else r"\S+"
    return [_unquoted(cell.strip()) for cell in re.findall(f"{_QUOTED}|{bare}", record)]


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[0] != value[-1]:
        return value
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], value[1:-1])


def read_orange(text: str, overrides: Overrides, findings: Findings) -> Table | None:
    """None unless types and roles are declared: in two rows below the names, or before each name, as in cD#kind."""
    head = text[: min(line_offset(text, 3), _HEAD)].split("\n")[:3]
    dialect = Dialect(max("\t,;", key=head[0].count))
    names, *below = (dialect.split(line) for line in head)
    if len(names) < 2 or len(below) < 2 or is_number(names[0]):
        return None
    types, flags = ((row + [""] * len(names))[: len(names)] for row in below)
    skip = 3
    if not _are_orange_rows(types, flags):
        parts = [found.groups() if (found := re.fullmatch(_ORANGE_PREFIX, name)) else ("", name) for name in names]
        if not any(prefix for prefix, _ in parts) or any(name.startswith(" ") for _, name in parts):
            return None
        skip, names = 1, [name for _, name in parts]
        types = [re.sub("[a-z]", "", prefix).lower() for prefix, _ in parts]
        flags = [re.sub("[A-Z]", "", prefix) for prefix, _ in parts]
    grid = parse(text, skip, dialect, len(names), findings, set(overrides.keep_lines), [])
    written = [[cell if cell != "~" else "" for cell in cells.texts()] for cells in grid.columns]
    filled = np.array([any(row) for row in zip(*written, strict=True)], bool)
    names = [name or f"column {place}" for place, name in enumerate(names, 1)]
    reading = Reading("Orange", delimiter=dialect.name)
    table = to_table([TextCells.of(cells)[filled] for cells in written], names, grid.lines[filled], reading, findings)

    target, kinds, levels, ignored = None, {}, {}, {}
    for name, kind, flag in zip(table.columns, types, flags, strict=True):
        if kind:
            kinds[name] = _ORANGE_KINDS.get(kind, "category")
            levels[name] = () if kind in _ORANGE_KINDS else tuple(re.split(r"(?<!\\) ", kind))
        if {"class", "c"} & set(flag.split()) and target is None:
            target = name
        elif any("=" not in word for word in flag.split()):
            ignored[name] = Aside.DECLARED
    return replace(table, declared=Declared(target, kinds, ignored=ignored, levels=levels))


def _are_orange_rows(types: list[str], flags: list[str]) -> bool:
    """A type may be a list of values. Rows of one-letter labels, such as c and d, must not pass for declarations."""
    is_flagged = all(re.fullmatch(_ORANGE_FLAG, word) for flag in flags for word in flag.split())
    is_typed = all(not kind or kind in _ORANGE_KINDS or " " in kind for kind in types)
    is_evident = "class" in flags or "meta" in flags or ("" in flags and bool(set(types) & set(_ORANGE_KINDS)))
    return is_flagged and is_typed and is_evident
