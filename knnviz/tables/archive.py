"""Measuring a zipped workbook (xlsx, ods) before it is unpacked, since a small file can hold a huge one."""

import io
import zipfile
from functools import lru_cache
from xml.parsers import expat

from knnviz.errors import InputError
from knnviz.tables.limits import SPARE_LINES, check_bytes, check_shape

_DIGITS = "0123456789"


def check_archive(content: bytes) -> str:
    """Refuse a workbook past the limits. Returns the format's name."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if "content.xml" not in names and "xl/workbook.xml" not in names:
            raise InputError("The file is an archive, but not an xlsx or ods workbook. Unpack it, or save it as xlsx.")
        check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the workbook")
        for name in names:
            if name.endswith(".xml"):
                parser = expat.ParserCreate()
                parser.StartElementHandler = _Extent().visit
                with archive.open(name) as stream:
                    parser.ParseFile(stream)
    return "ods" if "content.xml" in names else "xlsx"


class _Extent:
    """Follows a sheet's XML. Sheets are held as full rectangles, so two far-apart cells could take gigabytes."""

    def __init__(self) -> None:
        self.row = self.column = self.height = self.width = 0

    def visit(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if name == "c":
            self.column += 1
            if letters := (place := attributes.get("r", "")).rstrip(_DIGITS):
                self.column, self.row = _column_number(letters), int(place[len(letters) :] or self.row)
        elif name in ("v", "is"):
            self._fill()
        elif name == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif name == "table-row":  # an ods file has all its sheets in one part, and they count together
            self.row, self.column = self.row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif name in ("table-cell", "covered-table-cell"):
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            if any(key.startswith("office:") for key in attributes):
                self._fill()
        elif name == "table":
            self.row = self.height

    def _fill(self) -> None:
        if self.row > self.height or self.column > self.width:
            self.height, self.width = max(self.height, self.row), max(self.width, self.column)
            check_shape(self.height, self.width, SPARE_LINES)


@lru_cache(maxsize=2048)
def _column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum(ord(letter) % 32 * 26**place for place, letter in enumerate(letters[:-8:-1]))
