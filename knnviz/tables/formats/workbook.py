"""Spreadsheets (xlsx, xls, ods). The chosen sheet is written out as text, so that one set of rules reads both."""

import io
from collections import Counter
from dataclasses import replace
from itertools import islice
from zipfile import ZipFile

from knnviz.errors import InputError
from knnviz.tables.dataset import Doubt
from knnviz.tables.formats.delimited import read_delimited
from knnviz.tables.formats.dialect import tab_separated
from knnviz.tables.formats.ods import open_ods
from knnviz.tables.formats.sheets import Book, Sheet
from knnviz.tables.formats.table import Findings, Table
from knnviz.tables.formats.xlsx import open_xlsx
from knnviz.tables.limits import SPARE_LINES, check_bytes, check_shape
from knnviz.tables.overrides import Overrides
from knnviz.tables.reasons import LeftOut
from knnviz.text.phrases import listed, quoted


def read_workbook(content: bytes, format: str, overrides: Overrides, findings: Findings, every_row: bool) -> Table:
    try:
        names, hidden, sheet_named = _open(content, format)
        if overrides.sheet is not None and overrides.sheet not in names:
            raise InputError(f"There is no sheet {quoted(overrides.sheet)}. Choose from {listed(names, 15)}.")
        visible = [name for name in names if name not in hidden]
        sizes: dict[str, int] = {}
        chosen, best = "", {}
        for name in [overrides.sheet] if overrides.sheet is not None else visible or names:
            sizes[name] = _size(sheet := sheet_named(name))
            if sizes[name] > 2 * sizes.get(chosen, 0):  # an earlier sheet of much the same size stays
                chosen, best = name, sheet
    except InputError:
        raise
    except Exception:  # a damaged file can fail anywhere in a parser
        raise InputError(
            "The workbook is damaged, has a password or holds an impossible date. Save the table again as xlsx or CSV."
        ) from None
    if not best:
        raise InputError("The sheet is empty. Choose a sheet or a file that holds a table.")
    if others := [name for name, size in sizes.items() if size and name != chosen]:
        findings.notes.append(f"Sheet {quoted(chosen)} is read, and not {listed(others)}.")
    if rivals := [name for name in others if sizes[name] * 20 > sizes[chosen]]:
        findings.doubts.append(Doubt.about("sheet", "Which sheet holds the table?", {n: n for n in [chosen, *rivals]}))
    text = _as_text(best, findings)
    delimiter = "\t" if "\t" in text else overrides.delimiter  # one column may be a CSV file that was never split
    table = read_delimited(text, replace(overrides, delimiter=delimiter), findings, every_row)
    top = table.reading.skip + 1 if table.reading.header else (overrides.skip or 0) + 1
    findings.empty_lines = [line for line in range(top, table.lines.max(initial=0)) if line not in best]
    return replace(table, reading=replace(table.reading, format=format, delimiter=None, sheet=chosen, sheets=names))


def _open(content: bytes, format: str) -> Book:
    if format == "xls":
        from knnviz.tables.formats.xls import open_xls

        return open_xls(content)
    return (open_xlsx if format == "xlsx" else open_ods)(ZipFile(io.BytesIO(content)))


def _size(sheet: Sheet) -> int:
    """How much of a table the sheet seems to hold: its rows, and its usual number of filled cells."""
    filled = sorted(map(len, islice(sheet.values(), 50)))
    return len(sheet) * filled[len(filled) // 2] ** 2 if sheet else 0


def _as_text(sheet: Sheet, findings: Findings) -> str:
    """Tab-separated, with each row on its own line. Empty columns go, and so do lone cells beside the table."""
    used = Counter(column for cells in sheet.values() if len(cells) > 1 for column in cells)
    for line, cells in list(sheet.items()):
        if used and not cells.keys() <= used.keys():
            findings.skip(line, LeftOut.NOTE, list(sheet.pop(line).values()))
    columns = sorted(used or {column for cells in sheet.values() for column in cells})
    check_shape(len(sheet), len(columns), SPARE_LINES)
    # One long text can be shared by every cell.
    check_bytes(sum(sum(map(len, cells.values())) for cells in sheet.values()), "Unpacked, the sheet")
    rows = (sheet.get(line) for line in range(1, max(sheet) + 1))
    return tab_separated([cells.get(column, "") for column in columns] if cells else () for cells in rows)
