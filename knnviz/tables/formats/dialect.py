"""What separates the cells of a text file, judged from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import NamedTuple

from knnviz.tables.export import unescaped
from knnviz.tables.formats.text import line_offset
from knnviz.tables.limits import check_shape
from knnviz.tables.overrides import WHITESPACE
from knnviz.tables.spelling import is_number

COMMENT = r"^(?:#+|%+|//)[ \t]"
_LINE = re.compile(r"(?m)^.*")
_SAMPLE_BYTES = 2**20
_SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 60_000


class Row(NamedTuple):
    line: int
    cells: list[str]
    height: int = 1  # in lines
    is_comment: bool = False

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def reach(self) -> int:
        """The width without empty cells at the end."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)


class Dialect(NamedTuple):
    delimiter: str
    gap: str | None = None  # in aligned text, the run of blanks that stands for one delimiter
    quote: str = '"'

    @property
    def name(self) -> str:
        return WHITESPACE if self.gap else self.delimiter

    def tidy(self, text: str) -> str:
        """Rewrite the blanks that a plain CSV parser would trip on. Every line keeps its number."""
        if self.gap:
            text = re.sub(r"\n[ \t]+", "\n", re.sub(self.gap, self.delimiter, text).lstrip(" \t"))
            return text.replace(self.delimiter + "\n", "\n").rstrip(" \t")
        if f" {self.quote}" not in text[:_SAMPLE_BYTES]:
            return text
        return re.sub(rf"(?m)(^|{re.escape(self.delimiter)}) +(?={self.quote}[^{self.quote}])", r"\1", text)

    def split(self, record: str) -> list[str]:
        try:
            return self.next_row(iter([record]), strict=False)
        except csv.Error:
            return [record]  # a cell past the csv module's limit, as a whole line is under the wrong delimiter

    def next_row(self, lines: Iterator[str], strict: bool = True) -> list[str]:
        reader = csv.reader(lines, delimiter=self.delimiter, quotechar=self.quote, strict=strict)
        return [unescaped(cell.strip()) for cell in next(reader, [])]

    def rows(self, lines: list[tuple[int, str]]) -> list[Row]:
        """Numbered lines as rows, joining those that a quoted cell runs across. Blank rows are left out."""
        sample = self.tidy("\n".join(text for _, text in lines))
        tidied = [text + "\n" for text in sample.split("\n")]
        rows, start = [], 0
        while start < len(lines):
            rest = iter(tidied[start:])
            try:
                cells, end = self.next_row(rest), len(lines) - length_hint(rest)
            except csv.Error:  # a stray quote, as in a title, spoils only its own line
                cells, end = self.split(tidied[start]), start + 1
            rows.append(Row(lines[start][0], cells, lines[end - 1][0] - lines[start][0] + 1))
            start = end
        # What starts like a comment is a label if it recurs, with numbers beside it.
        rows = [row for row in rows if row.filled]
        marked = [row for row in rows if re.match(COMMENT, row.cells[0])]
        labels = Counter(row.cells[0] for row in marked if any(map(is_number, row.cells)))
        comments = {row.line for row in marked if labels[row.cells[0]] < 2}
        return [row._replace(is_comment=True) if row.line in comments else row for row in rows]


# Where two fit equally well, the earlier wins.
_DELIMITED = [Dialect(delimiter) for delimiter in "\t;,|"]
# The second lets values hold single spaces.
_ALIGNED = [Dialect(" ", gap=r"\t[ \t]*| [ \t]+"), Dialect("\t", gap=r"[ \t]{2,}")]


def tab_separated(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def first_lines(text: str, skip: int) -> list[tuple[int, str]]:
    """A sample of numbered lines after the first `skip`, without blank ones."""
    start = line_offset(text, skip)
    end = start + _SAMPLE_BYTES
    if end < len(text):
        end = text.rfind("\n", start, end) + 1 or end  # a line that is cut short counts only if it is the first
    lines = (found[0] for found in _LINE.finditer(text, start, end))
    sample: list[tuple[int, str]] = []
    size = count = 0
    for number, line in enumerate(lines, skip + 1):
        if line.strip():
            sample.append((number, line))
        if line.strip(" \t,;") and not re.match(COMMENT, line):
            size, count = size + len(line), count + 1
        if count >= _SAMPLE_LINES or (count >= 20 and size > _SAMPLE_CHARACTERS):
            break
    return sample


def guess_dialect(lines: list[tuple[int, str]], delimiter: str | None) -> Dialect:
    lines = [line for line in lines if not re.match(COMMENT, line[1])] or lines
    quote = _quote(lines) if delimiter != "'" else '"'
    if delimiter not in (None, WHITESPACE):
        return Dialect(str(delimiter), quote=quote)
    dialects = [dialect._replace(quote=quote) for dialect in (_ALIGNED if delimiter else _DELIMITED + _ALIGNED)]
    sample = "".join(text for _, text in lines)
    fits = {d: _fit(d, lines) if d.delimiter in sample or (d.gap and re.search(d.gap, sample)) else 0 for d in dialects}
    best = max(fits, key=fits.__getitem__)
    return best if delimiter or fits[best] > 0.1 else dialects[0]


def _quote(lines: list[tuple[int, str]]) -> str:
    """Single quotes count only if they wrap whole cells more often than double ones do."""
    sample = "\n".join(text for _, text in lines)
    if "'" not in sample:
        return '"'
    wrapped = {q: len(re.findall(rf"(?m)(?:^|[,;\t|] *|[\d'] +){q}[^{q}\n]*{q}(?=[,;\t| ]|$)", sample)) for q in "'\""}
    apostrophes = len(re.findall(r"(?m)(?:^|[,;\t|])'", sample)) - wrapped["'"]
    return "'" if wrapped["'"] > max(wrapped['"'], 4 * apostrophes) else '"'


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells, not counting lone cells, which are titles and notes."""
    widths = Counter(len(row.cells) for row in reversed(rows) if len(row.cells) > 1 and not row.is_comment)
    return max(widths, key=widths.__getitem__, default=1)


def _fit(dialect: Dialect, lines: list[tuple[int, str]]) -> float:
    """The share of rows that are equally wide, less the share of cells that still seem to hold several values."""
    rows = dialect.rows(lines)
    width = usual_width(rows)
    regular = [row for row in rows if width in (len(row.cells), row.reach)]
    if width == 1:
        return 0
    count = len(rows)
    if len(regular) >= 5:  # then what stands above them is a preamble, which costs only a little
        rows = [row for row in rows if row.line >= regular[0].line]
    cells = [cell for row in regular[-20:] for cell in row.cells[:50]]
    ragged = sum(len(row.cells) > 1 for row in rows) - len(regular)
    fit = (len(regular) + ragged / 3) / len(rows) - sum(_crowding(cell, dialect) for cell in cells) / len(cells)
    if fit > 0.9:
        check_shape(0, min(row.reach for row in regular))
    return fit - (0.1 if dialect.gap else 0) - 0.1 * (1 - len(rows) / count)


def _crowding(cell: str, dialect: Dialect) -> float:
    if len(cell) < 2 or is_number(cell):
        return 0
    if re.search(r'\t|\d;|;-?\d|;.*;|^[,;|]|[,;|]$|"\s+"', cell) or sum(map(is_number, cell.split()[:50])) > 1:
        return 1
    splits_a_number = dialect.delimiter == "," and re.match(r"[\d.]+\s", cell)
    return 0.5 if splits_a_number or re.search(r",(?!\s)|\|", cell) else 0
