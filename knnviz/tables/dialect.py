"""What separates the cells of a text file, judged from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from knnviz.errors import InputError
from knnviz.tables.limits import check_shape
from knnviz.tables.numerals import is_number
from knnviz.tables.overrides import WHITESPACE

COMMENT = r"^(?:#+|%+|//)[ \t]"
_SAMPLE_BYTES = 2**20
_SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 60_000


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def reach(self) -> int:
        """The width without empty cells at the end."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)

    @property
    def is_comment(self) -> bool:
        return bool(self.cells and re.match(COMMENT, self.cells[0]))


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    gap: str | None = None  # in aligned text, the run of blanks that stands for one delimiter
    quote: str = '"'
    escape: str | None = None

    @property
    def name(self) -> str:
        return WHITESPACE if self.gap else self.delimiter

    def tidy(self, text: bytes) -> bytes:
        """Rewrite the blanks that a plain CSV parser would trip on. Every line keeps its number."""
        edits = []
        if self.gap:
            edits = [(r"(?m)^[ \t]+|[ \t]+$", ""), (self.gap, self.delimiter)]
        elif re.search(padded := f"({re.escape(self.delimiter)}) +({self.quote})", _start_of(text)):
            edits = [(padded, r"\1\2")]
        for pattern, replacement in edits:
            text = pc.replace_substring_regex(pa.array([text], pa.binary()), pattern, replacement)[0].as_py()
        return text

    def split(self, record: str, strict: bool = False) -> list[str]:
        try:
            reader = csv.reader(
                [record], delimiter=self.delimiter, quotechar=self.quote, escapechar=self.escape, strict=strict
            )
            return [cell.strip() for cell in next(reader, [])]
        except csv.Error:
            raise InputError("A quote is never closed, or a cell is far too long. Check the file's quotes.") from None

    def rows(self, lines: list[tuple[int, str]]) -> list[Row]:
        """Numbered lines as rows, joining those that a quoted cell runs across. Blank rows are left out."""
        tidied = self.tidy("\n".join(text for _, text in lines).encode()).decode().split("\n")
        reader = csv.reader(
            (text + "\n" for text in tidied), delimiter=self.delimiter, quotechar=self.quote, escapechar=self.escape
        )
        rows, start = [], 0
        try:
            for cells in reader:
                rows.append(Row(lines[start][0], [cell.strip() for cell in cells]))
                start = reader.line_num
        except csv.Error:
            pass  # a cell beyond the csv module's limit ends the sample
        return [row for row in rows if row.filled]


# Where two fit equally well, the earlier wins.
_DELIMITED = [Dialect(delimiter) for delimiter in "\t;,|"]
_ALIGNED = [Dialect(" ", gap=r"[ \t]+"), Dialect("\t", gap=r"[ \t]{2,}")]  # the second lets values hold single spaces


def _start_of(text: bytes) -> str:
    return text[:_SAMPLE_BYTES].decode(errors="ignore")


def first_lines(text: bytes, first: int) -> list[tuple[int, str]]:
    """A sample from the top, numbered from `first`, without blank lines."""
    lines = _start_of(text).split("\n")
    if len(text) > _SAMPLE_BYTES and len(lines) > 1:
        lines.pop()  # cut short
    sample: list[tuple[int, str]] = []
    size = count = 0
    for number, line in enumerate(lines, first):
        if line.strip():
            sample.append((number, line))
        if line.strip(" \t,;") and not re.match(COMMENT, line):
            size, count = size + len(line), count + 1
        if count >= _SAMPLE_LINES or (count >= 20 and size > _SAMPLE_CHARACTERS):
            break
    return sample


def guess_dialect(lines: list[tuple[int, str]], delimiter: str | None) -> Dialect:
    if delimiter not in (None, WHITESPACE):
        return Dialect(str(delimiter))
    lines = [line for line in lines if not re.match(COMMENT, line[1])] or lines
    fits = {dialect: _fit(dialect, lines) for dialect in (_ALIGNED if delimiter else _DELIMITED + _ALIGNED)}
    best = max(fits, key=fits.__getitem__)
    return best if delimiter or fits[best] > 0.1 else _DELIMITED[0]


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells, not counting lone cells, which are titles and notes."""
    widths = Counter(len(row.cells) for row in reversed(rows) if len(row.cells) > 1 and not row.is_comment)
    width = max(widths, key=widths.__getitem__, default=1)
    return width


def _fit(dialect: Dialect, lines: list[tuple[int, str]]) -> float:
    """The share of rows that are equally wide, less the share of cells that still seem to hold several values."""
    rows = dialect.rows(lines)
    width = usual_width(rows)
    regular = [row for row in rows if width in (len(row.cells), row.reach)]
    if width == 1:
        return 0
    cells = [cell for row in regular[-20:] for cell in row.cells[:50]]
    split = sum(len(row.cells) > 1 for row in rows)
    fit = (len(regular) + (split - len(regular)) / 3) / len(rows) - sum(map(_crowding, cells)) / len(cells)
    if fit > 0.9:
        check_shape(0, min(row.reach for row in regular))
    return fit - (0.1 if dialect.gap else 0)


def _crowding(cell: str) -> float:
    if is_number(cell):
        return 0
    if re.search(r"[\t;]|^[,|]|[,|]$", cell) or sum(map(is_number, cell.split()[:50])) > 1:
        return 1
    return 0.5 if "," in cell or "|" in cell else 0
