"""Where the table starts among the first rows, and whether its top row is a header."""

import re
from itertools import pairwise
from typing import NamedTuple

from knnviz.errors import InputError
from knnviz.tables.dataset import Doubt
from knnviz.tables.formats.dialect import Dialect, Row, usual_width
from knnviz.tables.formats.table import Findings
from knnviz.tables.overrides import Overrides
from knnviz.tables.spelling import ABSENT, is_date, is_number, is_word, spelling_key
from knnviz.text.phrases import counted

_UNIT = re.compile(r"[(\[].*[)\]]|[-%$€£]|°.?|[kcmµ]?[mgl][23²³]?|s|ms|min|h|years?")
_MARKER = re.compile(r"^(?:#+|%+|//)\s+")
_BARE_MARKERS = ("#", "%")  # in aligned text, a comment's marker is a cell of its own
_WIDE = 100  # in a table of more columns, fewer rows are judged


class Layout(NamedTuple):
    top: int  # the line of the header, or of the first row
    first: int  # the line of the first row
    width: int
    names: list[str] | None  # None without a header
    numeric: list[int]  # the columns that hold numbers


def find_layout(rows: list[Row], dialect: Dialect, overrides: Overrides, findings: Findings) -> Layout:
    if not rows:
        raise InputError("The table has no rows of data. Check the file, and how many lines are skipped.")
    width = usual_width(rows)
    body = [row for row in rows if width in (len(row.cells), row.reach) and not row.is_comment] or rows
    numeric = _numeric_columns(body[1:] or body, width)
    top = rows[0] if overrides.skip is not None else _top_row(rows, body, numeric, width)
    below = [row for row in body if row.line > top.line]
    names = _uncommented(top, width)
    has_header = overrides.header
    if has_header is None:
        has_header = _is_header(Row(top.line, names), below, numeric, findings)
    if not has_header:
        return Layout(top.line, top.line, width, None, numeric)

    reach = max((row.reach for row in below), default=0)
    if len(names) == width - 1 and reach == width:
        names = _completed(names, below, numeric, dialect, findings)
    is_long = dialect.gap and len(names) > max(len(row.cells) for row in rows[-1:] + rows[rows.index(top) + 1 :])
    if is_long or len(names) < _middle([row.reach for row in below] or [0]):
        cure = "Join the words of a name or value with _" if dialect.gap else "Quote values that hold the delimiter"
        raise InputError(
            f"Line {top.line} has {counted(len(names), 'name')}, but the rows below have {width} cells. {cure}, "
            "name every column, or set the delimiter or the lines to skip."
        )
    width = max(width, Row(top.line, names).reach)
    return Layout(top.line, top.line + top.height, width, (names + [""] * width)[:width], numeric)


def _completed(
    names: list[str], below: list[Row], numeric: list[int], dialect: Dialect, findings: Findings
) -> list[str]:
    """A header one name short leaves out the rows' names, as R's write.table does, or else the labels."""
    last = len(names)
    is_whole = [all(_cell(row, column).lstrip("-").isdecimal() for row in below) for column in range(last + 1)]
    may_be_split = dialect.delimiter == "," and all(is_whole[:2]) and not _is_series([r.cells[0] for r in below], 2)
    if _has_row_names(below) and not may_be_split:
        return ["", *names]
    if 0 in numeric and any(before and after for before, after in pairwise(is_whole)):
        return names  # the extra cell may as well be the decimals after an unquoted comma
    kinds = [(column in numeric, len({_cell(row, column) for row in below})) for column in (0, last)]
    is_first = kinds[0] <= kinds[1]
    findings.notes.append(f"The header is one name short, so the {'first' if is_first else 'last'} column has none.")
    return ["", *names] if is_first else [*names, ""]


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _middle(counts: list[int]) -> int:
    return sorted(counts)[(len(counts) - 1) // 2]


def _numeric_columns(body: list[Row], width: int) -> list[int]:
    """Judged from the end of the sample, away from any titles."""
    numeric = []
    rows = body[len(body) // 4 :]
    rows = rows[:: len(rows) // 30 + 1] if width > _WIDE else rows
    for column in range(width):
        cells = [cell for row in rows if (cell := _cell(row, column)) not in ABSENT]
        numbers = [is_number(cell) for cell in cells]
        words = [cell for cell, fits in zip(cells, numbers, strict=True) if not fits]
        is_scale = len(words) > 2 * len(set(words)) and len(words) > len(cells) / 10  # such as 2, 3, 4, 5more
        if sum(numbers) * 2 >= len(cells) and not is_scale and re.search(r"\d", "".join(cells)):  # not just Inf
            numeric.append(column)
    return numeric


def _uncommented(row: Row, width: int) -> list[str]:
    """NumPy writes its header as a comment."""
    if row.cells[0] in _BARE_MARKERS and len(row.cells) == width + 1:
        return row.cells[1:]
    return [_MARKER.sub("", row.cells[0]) if row.cells[0].startswith("#") else row.cells[0], *row.cells[1:]]


def _top_row(rows: list[Row], body: list[Row], numeric: list[int], width: int) -> Row:
    """Above the first complete row of data, the best row of names; if there is none, the first row of data."""
    fills = [row.filled for row in body[len(body) // 2 :]]
    usual, used = _middle(fills), max(fills)

    def is_data(row: Row) -> bool:
        if row.is_comment or len(row.cells) <= width / 2 or row.reach > width + 1:
            return False
        if not numeric:
            return row.filled >= min(usual, max(2, used - 1))
        cells = [_cell(row, column) for column in numeric]
        words = sum(map(is_word, cells))
        return sum(map(is_number, cells)) > words or (row.filled > 1 and not words and "" not in cells)

    def could_be_names(row: Row, below: Row) -> bool:
        names = Row(row.line, _uncommented(row, width))
        if row.is_comment or row.cells[0] in _BARE_MARKERS:
            return names.reach == width and below.line == row.line + 1 and (is_data(below) or not row.is_comment)
        if is_data(row) or names.filled <= (used - 1) / 2 or names.reach < min(2, used):
            return False
        if names.reach > width + 1 and not is_data(below):  # right above the data, it may name empty columns
            return False
        alike, unlike = _compare_labels(row, [other for other in body if other.cells != row.cells], numeric)
        return alike <= unlike or row is rows[0]

    def merit(row: Row) -> tuple[int, bool, int]:
        names = _uncommented(row, width)
        distinct = len({name for name in names if name and not _UNIT.fullmatch(name)})
        is_named = _is_series(names, 2) or not any(map(is_number, names))  # or else it may be data with a slip
        return min(distinct, used) - 2 * abs(len(names) - width) - row.is_comment, is_named, row.line

    complete = next((row for row in rows if is_data(row) and row.filled >= usual), body[0])
    top_rows = [row for row in rows if row.line <= complete.line]
    first_data = next(filter(is_data, top_rows), complete)
    # Below what seemed to be data, only a full row of names shows that those were notes such as "Rows, 150".
    headers = [
        row
        for row, below in pairwise(top_rows)
        if numeric and could_be_names(row, below) and (row.line < first_data.line or row.filled >= used)
    ]
    return max(headers, key=merit, default=first_data)


def _is_header(top: Row, below: list[Row], numeric: list[int], findings: Findings) -> bool:
    """Names are words above numbers, and do not come again in their own columns."""
    below = [row for row in below if row.cells != top.cells]
    if len(top.cells) == usual_width(below) - 1 and _has_row_names(below) and all(map(is_word, top.cells)):
        return True
    alike, unlike = _compare_labels(top, below, numeric)
    cells = [_cell(top, column) for column in numeric]
    words, numbers = sum(map(is_word, cells)), sum(map(is_number, cells))

    if words and numbers:  # names of which some are numbers, or data with a slip
        verdict = not alike and (words >= numbers or unlike > 0 or _is_series(cells, 2) or is_word(top.cells[-1]))
        is_sure = alike > 0 and words < numbers
    elif words:
        verdict = is_sure = True
    elif numbers:
        verdict = not alike and len(below) >= 5 and _is_series(cells, 2 if unlike or _is_fractional(below) else 4)
        is_sure = not verdict and (alike > 0 or not unlike)
    else:
        verdict = alike <= unlike / 3 and (unlike > 0 or not numeric)
        is_sure = (unlike if verdict else alike) >= 2
    if not is_sure:
        question = f"Does line {top.line} hold column names or data?"
        findings.doubts.append(Doubt.about("header", question, {"column names": True, "a row of data": False}, verdict))
    return verdict


def _compare_labels(top: Row, below: list[Row], numeric: list[int]) -> tuple[int, int]:
    """In how many columns of text the top cell is like those below, and in how many it stands out."""
    alike = unlike = 0
    for column in set(range(len(top.cells))) - set(numeric):
        if (cell := top.cells[column]) in ABSENT:
            continue
        values = [spelling_key(_cell(row, column)) for row in below]
        if spelling_key(cell) in values or is_date(cell):
            alike += 1
        elif any(values) and (len(set(values)) * 3 <= len(values) or is_date(values[0])):
            unlike += 1
    return alike, unlike


def _is_series(cells: list[str], least: int) -> bool:
    """Numbers as names: 0, 1, 2 from pandas, or years, or wavelengths."""
    numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,9}", cell)]
    steps = {after - before for before, after in pairwise(numbers)}
    is_even = steps == {1} or (len(numbers) >= 4 and len(steps) == 1 and min(steps) > 0)
    return is_even and least <= len(numbers) == sum(map(is_number, cells))


def _is_fractional(rows: list[Row]) -> bool:
    return all(any(re.search(r"\d[.,]\d", cell) for cell in row.cells) for row in rows[:5])


def _has_row_names(rows: list[Row]) -> bool:
    """Whether the first cells are all different and, if they are numbers, count upwards or are many."""
    firsts = [row.cells[0] for row in rows]
    return (
        len(set(firsts)) == len(firsts)
        and all(cell.isdecimal() or is_word(cell) for cell in firsts)
        and (len(firsts) > 20 or not firsts[0].isdecimal() or int(firsts[0][:9]) <= 1)
    )
