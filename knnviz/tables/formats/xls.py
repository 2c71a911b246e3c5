"""An xls workbook's cells as they are shown."""

import io
from typing import Any

import xlrd

from knnviz.tables.formats.sheets import BUILT_IN_FORMATS, EPOCH, EPOCH_1904, Book, Sheet, number_text


def open_xls(content: bytes) -> Book:
    _check_chains(content)
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    formats = [BUILT_IN_FORMATS.get(xf.format_key) or book.format_map[xf.format_key].format_str for xf in book.xf_list]

    def text(cell: Any) -> str:
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            return number_text(cell.value, formats[cell.xf_index] or "", EPOCH_1904 if book.datemode else EPOCH)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
        return str(bool(cell.value)) if cell.ctype == xlrd.XL_CELL_BOOLEAN else " ".join(cell.value.split())

    def sheet(name: str) -> Sheet:
        rows = book.sheet_by_name(name).get_rows()
        filled = ({at: shown for at, cell in enumerate(row) if (shown := text(cell))} for row in rows)
        return {line: cells for line, cells in enumerate(filled, 1) if cells}

    return Book(tuple(book.sheet_names()), {each.name for each in book.sheets() if each.visibility}, sheet)


def _check_chains(content: bytes) -> None:
    """A small workbook lies in a chain of short sectors, and xlrd would follow one that loops for ever."""
    file = xlrd.compdoc.CompDoc(content, logfile=io.StringIO())
    streams = (entry for entry in file.dirlist if entry.name.lower() in ("workbook", "book"))
    seen = set()
    for sector in (stream.first_SID for stream in streams if stream.tot_size < file.min_size_std_stream):
        while sector >= 0:
            if sector in seen:
                raise ValueError("The sectors form a loop.")
            seen.add(sector)
            sector = file.SSAT[sector]
