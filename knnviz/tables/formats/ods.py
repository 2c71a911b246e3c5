"""An OpenDocument spreadsheet's cells as they are shown."""

import re
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from knnviz.tables.formats.sheets import EPOCH, Book, Sheet, number_text
from knnviz.tables.limits import SPARE_LINES, check_shape

_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text", "style")
)
_SPACES = {f"{_TEXT}{name}" for name in ("s", "tab", "line-break")}
_SECONDS = {"D": 86_400, "H": 3_600, "M": 60, "S": 1}


def open_ods(archive: ZipFile) -> Book:
    """A few bytes can repeat a cell a billion times, so the sheets count towards the limits together."""
    sheets: dict[str, Sheet] = {}
    rows: Sheet = {}
    hidden, hiding_styles = set(), set()
    above = line = width = 0
    with archive.open("content.xml") as stream:
        for _, element in iterparse(stream):
            if element.tag == f"{_TABLE}table-row":
                first, line = line + 1, line + int(element.get(f"{_TABLE}number-rows-repeated", 1))
                if cells := _cells(element):
                    check_shape(above + line, width := max(width, len(cells)), SPARE_LINES)
                    rows |= dict.fromkeys(range(first, line + 1), cells)
                element.clear()
            elif element.tag == f"{_TABLE}table" and (name := element.get(f"{_TABLE}name")):
                if element.get(f"{_TABLE}style-name") in hiding_styles:
                    hidden.add(name)
                sheets[name], above, rows, line = rows, above + len(rows), {}, 0
            elif element.tag == f"{_STYLE}style" and element.find(f"*[@{_TABLE}display='false']") is not None:
                hiding_styles.add(element.get(f"{_STYLE}name"))
    return Book(tuple(sheets), hidden, sheets.__getitem__)


def _cells(row: Element) -> dict[int, str]:
    cells: dict[int, str] = {}
    column = 0
    for cell in row:
        first, column = column, column + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if text := _text(cell):
            check_shape(0, len(cells) + column - first)
            for at in range(first, column):
                cells[at] = text
    return cells


def _text(cell: Element) -> str:
    kind, shown = cell.get(f"{_OFFICE}value-type"), _shown(cell)
    if kind in (None, "string", "void", "error") or re.match("#[A-Z]|Err:", shown):  # an error may have the value 0
        return shown or cell.get(f"{_OFFICE}string-value", "")
    if kind == "boolean":
        return str(cell.get(f"{_OFFICE}boolean-value") in ("true", "1"))
    if kind == "date":
        moment = datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"]).replace(tzinfo=None)
        return number_text((moment - EPOCH) / timedelta(days=1), "d")
    if kind == "time":  # such as PT11H05M00S
        parts = re.findall(r"([\d.]+)([DHMS])", cell.attrib[f"{_OFFICE}time-value"])
        return number_text(sum(float(count) * _SECONDS[unit] for count, unit in parts) / 86_400, "h")
    zeros = "0" * len(shown) if shown.isdecimal() else ""
    return number_text(float(cell.attrib[f"{_OFFICE}value"]), "%" if kind == "percentage" else zeros)


def _shown(cell: Element) -> str:
    """Its own paragraphs, and not those of a comment on it."""
    for element in cell.iter():
        if element.tag in _SPACES:
            element.text = " "
    return " ".join(word for part in cell if part.tag == f"{_TEXT}p" for word in "".join(part.itertext()).split())
