"""An xlsx workbook's cells as they are shown.

Libraries hold a sheet as a full rectangle, which one stray cell can blow up to gigabytes. So it is read here, filled
cell by filled cell.
"""

from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from knnviz.tables.formats.sheets import BUILT_IN_FORMATS, EPOCH, EPOCH_1904, Book, Sheet, number_text
from knnviz.tables.limits import MAX_COLUMNS, SPARE_LINES, check_shape


def open_xlsx(archive: ZipFile) -> Book:
    book = _Workbook(archive)
    return Book(tuple(book.parts), book.hidden, book.sheet)


class _Workbook:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        book, links = (fromstring(archive.read(f"xl/{part}")) for part in ("workbook.xml", "_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links if "worksheet" in link.get("Type", "")}
        self.parts: dict[str, str] = {}
        self.hidden = set()
        for sheet in book.iterfind(".//{*}sheet"):
            if target := targets.get(next((value for key, value in sheet.items() if key.endswith("}id")), "")):
                self.parts[name := sheet.get("name", "")] = target[1:] if target.startswith("/") else f"xl/{target}"
                self.hidden |= {name} if sheet.get("state", "visible") != "visible" else set()
        is_1904 = any(item.get("date1904") in ("1", "true") for item in book.iterfind("{*}workbookPr"))
        self.epoch = EPOCH_1904 if is_1904 else EPOCH
        self.strings = [_string(item) for item in self._elements("xl/sharedStrings.xml", "si")]
        codes = {item.get("numFmtId"): item.get("formatCode", "") for item in self._elements("xl/styles.xml", "numFmt")}
        self.formats = {
            str(place): codes.get(code, BUILT_IN_FORMATS.get(int(code), ""))
            for styles in self._elements("xl/styles.xml", "cellXfs")
            for place, code in enumerate(style.get("numFmtId", "0") for style in styles)
        }

    def sheet(self, name: str) -> Sheet:
        rows: Sheet = {}
        line = 0
        for row in self._elements(self.parts[name], "row"):
            line, column, cells = int(row.get("r", line + 1)), 0, {}
            for cell in row:
                column = _column_number(cell.get("r", "").rstrip("0123456789")) or column + 1
                if len(cell) and (text := self._text(cell)):
                    cells[column] = text
            if cells:
                rows[line] = cells
                check_shape(line, len(cells) if len(cells) > MAX_COLUMNS else 0, SPARE_LINES)
        return rows

    def _elements(self, part: str, tag: str) -> Iterator[Element]:
        for name in self.archive.namelist():
            if name.lower() == part.lower():
                with self.archive.open(name) as stream:
                    for _, element in iterparse(stream):
                        if element.tag.endswith(tag) and element.tag.rpartition("}")[2] == tag:
                            yield element
                            element.clear()

    def _text(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return _string(cell[-1])
        value = next((part.text for part in cell if part.tag[-2:] in ("}v", "v")), None)
        if not value or kind not in ("n", "s", "b"):
            return " ".join((value or "").split())
        if kind != "n":
            return self.strings[int(value)] if kind == "s" else str(value != "0")
        return number_text(float(value), self.formats.get(cell.get("s", "0"), ""), self.epoch)


def _string(item: Element) -> str:
    """Plain, or in runs of several styles; without the phonetic guides."""
    parts = (part.text or "" for path in ("{*}t", "{*}r/{*}t") for part in item.iterfind(path))
    return " ".join("".join(parts).replace("_x000D_", " ").split())


@lru_cache(maxsize=2048)
def _column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum(ord(letter) % 32 * 26**place for place, letter in enumerate(letters[:-8:-1]))
