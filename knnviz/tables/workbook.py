"""Spreadsheets (xlsx, xls, ods). The chosen sheet is written out as text, so that one set of rules reads both."""

import csv
import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import TYPE_CHECKING

from knnviz.errors import InputError
from knnviz.tables.dataset import Doubt
from knnviz.tables.delimited import read_delimited
from knnviz.tables.limits import SPARE_LINES, check_bytes, check_shape
from knnviz.tables.numerals import spell
from knnviz.tables.overrides import Overrides
from knnviz.tables.table import Findings, Table
from knnviz.tables.wording import listed, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]+)(\d{1,10})["'][^>/]{0,150}>""")


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def read_workbook(content: bytes, overrides: Overrides, findings: Findings) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        format = _check_archive(content) if content.startswith(_ZIP) else "xls"
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if overrides.sheet is not None and overrides.sheet not in names:
            raise InputError(f"There is no sheet {quoted(overrides.sheet)}. Choose from {listed(names, 15)}.")
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        candidates = [overrides.sheet] if overrides.sheet is not None else visible or list(names)
        sizes: dict[str, int] = {}
        best = None
        for name in candidates:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            sizes[name] = _size(sheet)
            if sizes[name] > 2 * (sizes[best.name] if best else 0):  # an earlier sheet of much the same size stays
                best = sheet
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError, OSError):
        raise InputError(
            "The file is not a readable workbook: it is damaged, has a password, or is another kind of archive. "
            "Unpack it, or save the table again as xlsx or CSV."
        ) from None
    if best is None:
        raise InputError("The sheet is empty. Choose a sheet or a file that holds a table.")
    _tell_choice(best.name, sizes, findings)
    table = read_delimited(_as_text(best), replace(overrides, delimiter="\t"), findings)
    return replace(table, reading=replace(table.reading, format=format, delimiter=None, sheet=best.name, sheets=names))


def _size(sheet: "CalamineSheet") -> int:
    """How much of a table the sheet seems to hold: its rows times its usual number of filled cells."""
    if sheet.end is None:
        return 0
    check_shape(sheet.end[0], sheet.width, SPARE_LINES)
    filled = sorted(sum(cell != "" for cell in row) for row in sheet.to_python(nrows=50))
    return sheet.height * max(1, filled[len(filled) // 2]) ** 2


def _tell_choice(chosen: str, sizes: dict[str, int], findings: Findings) -> None:
    if others := [name for name, size in sizes.items() if size and name != chosen]:
        findings.notes.append(f"Sheet {quoted(chosen)} is read, and not {listed(others)}.")
    if rivals := [name for name in others if sizes[name] * 20 > sizes[chosen]]:
        choices = tuple((name, name) for name in [chosen, *rivals])
        findings.doubts.append(Doubt("Which sheet holds the table?", "sheet", choices))


def _as_text(sheet: "CalamineSheet") -> bytes:
    """Tab-separated, with each row on the line that has its number in the sheet."""
    text = io.BytesIO()
    stream = io.TextIOWrapper(text, encoding="utf-8", newline="")
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    for row in sheet.iter_rows():
        writer.writerow(spell(cell) if isinstance(cell, float) else " ".join(str(cell).split()) for cell in row)
        check_bytes(text.tell(), "Unpacked, the sheet")  # one long text can be shared by every cell
    stream.flush()
    return text.getvalue()


def _check_archive(content: bytes) -> str:
    """Refuse a small file that unpacks to a huge one, before any of it is in memory. Returns the format's name."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the workbook")
        for member in archive.infolist():
            if "worksheets/" in member.filename and member.filename.endswith(".xml"):
                _check_extent(archive, member)
        return "ods" if "content.xml" in archive.namelist() else "xlsx"


def _check_extent(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    """A sheet is held as a full rectangle, so two cells in far corners would take hundreds of gigabytes."""
    letters: set[bytes] = set()
    rows = 0
    tail = b""  # a tag may lie across two chunks
    with archive.open(member) as stream:
        while chunk := stream.read(2**20):
            cells, tail = _FILLED_CELL.findall(tail + chunk), chunk[-200:]
            if cells:
                columns, numbers = zip(*cells, strict=True)
                letters.update(columns)
                rows = max(rows, *map(int, set(numbers)))
    widths = [sum((code % 32) * 26**place for place, code in enumerate(name[:-8:-1])) for name in letters]
    check_shape(rows, max(widths, default=0), SPARE_LINES)
