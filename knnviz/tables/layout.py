"""Where the table starts among the first rows, and whether its top row is a header."""

import re
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from knnviz.errors import InputError
from knnviz.tables.dataset import Doubt
from knnviz.tables.dialect import Row, usual_width
from knnviz.tables.fields import DATE, MISSING, MISSING_NUMBER, spelling_key
from knnviz.tables.numerals import is_number
from knnviz.tables.overrides import Overrides
from knnviz.tables.table import Findings
from knnviz.tables.wording import counted

ABSENT = frozenset(("", *MISSING, *MISSING_NUMBER))
_UNIT = re.compile(r"[(\[].*[)\]]|[-%$€£]|°.?|[kcmµ]?[mgl][23²³]?|s|ms|min|h|years?")
_MARKER = re.compile(r"^(?:#+|%+|//)\s+")
_JUDGED_COLUMNS = 100


@dataclass(frozen=True)
class Layout:
    top: int  # the line of the header, or of the first row
    width: int
    names: list[str] | None  # None without a header
    numeric: list[int]  # the columns that hold numbers


def find_layout(rows: list[Row], overrides: Overrides, findings: Findings) -> Layout:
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
        return Layout(top.line, width, None, numeric)

    reach = max((row.reach for row in below), default=0)
    if len(names) == width - 1 and reach == width and _has_row_names(below):
        names = ["", *names]  # R's write.table gives its row names no heading
    if len(names) < median_low([row.reach for row in below] or [0]):
        raise InputError(
            f"Line {top.line} has {counted(len(names), 'name')}, but the rows below have {width} cells. Name every "
            "column, quote values that hold the delimiter, or set the delimiter or the lines to skip."
        )
    width = max(width, Row(top.line, names).reach)
    return Layout(top.line, width, (names + [""] * width)[:width], numeric)


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _is_word(cell: str) -> bool:
    return cell not in ABSENT and not is_number(cell)


def _numeric_columns(body: list[Row], width: int) -> list[int]:
    """Judged from the end of the sample, away from any titles."""
    numeric = []
    rows = body[len(body) // 4 :]
    rows = rows[:: len(rows) // 30 + 1] if width > _JUDGED_COLUMNS else rows
    for column in range(width):
        cells = [cell for row in rows if (cell := _cell(row, column)) not in ABSENT]
        numbers = [is_number(cell) for cell in cells]
        words = [cell for cell, fits in zip(cells, numbers, strict=True) if not fits]
        is_scale = len(words) > 2 * len(set(words)) and len(words) > len(cells) / 10  # such as 2, 3, 4, 5more
        if sum(numbers) * 2 >= len(cells) > 0 and not is_scale:
            numeric.append(column)
    return numeric


def _uncommented(row: Row, width: int) -> list[str]:
    """NumPy writes its header as a comment."""
    if row.cells[0] in ("#", "%") and len(row.cells) == width + 1:
        return row.cells[1:]
    return [_MARKER.sub("", row.cells[0]) if row.cells[0].startswith("#") else row.cells[0], *row.cells[1:]]


def _top_row(rows: list[Row], body: list[Row], numeric: list[int], width: int) -> Row:
    """Above the first complete row of data, the best row of names; if there is none, the first row of data."""
    usual = median_low(row.filled for row in body[len(body) // 2 :])
    used = max(row.filled for row in body[len(body) // 2 :])

    def is_data(row: Row) -> bool:
        if row.is_comment or not width / 2 < len(row.cells) or row.reach > width + 1:
            return False
        if not numeric:
            return row.filled >= min(usual, max(2, used - 1))
        cells = [_cell(row, column) for column in numeric]
        return sum(map(is_number, cells)) > sum(map(_is_word, cells)) or (
            row.filled > 1 and not any(map(_is_word, cells)) and not any(cell == "" for cell in cells)
        )

    def merit(row: Row) -> tuple[int, int]:
        names = _uncommented(row, width)
        distinct = len({name for name in names if name and not _UNIT.fullmatch(name)})
        return min(distinct, used) - 2 * abs(len(names) - width), row.line

    def could_be_names(row: Row) -> bool:
        names = Row(row.line, _uncommented(row, width))
        if row.cells != names.cells and names.reach != width:
            return False
        return not is_data(row) and names.filled > (used - 1) / 2 and names.filled >= min(2, used - 1)

    complete = next((row for row in rows if is_data(row) and row.filled >= usual), body[0])
    above = [row for row in rows if row.line < complete.line]
    headers = [row for row in above if could_be_names(row) and (numeric or row.is_comment)]
    data_above = [row for row in above if is_data(row)]
    # Under some rows of data, only a full row of names shows that those were notes such as "Rows, 150".
    headers = [row for row in headers if not data_above or row.line < data_above[0].line or row.filled >= used]
    if headers and numeric:
        # A longer line may be a title, or else a header with names for columns that are empty.
        fitting = [row for row in headers if row.reach <= width + 1 or row is above[-1]]
        if fitting:
            return max(fitting, key=merit)
    return data_above[0] if data_above else complete


def _is_header(top: Row, below: list[Row], numeric: list[int], findings: Findings) -> bool:
    """Names are words above numbers, and do not come again in their own columns."""
    width = usual_width(below)
    if len(top.cells) == width - 1 and _has_row_names(below) and all(map(_is_word, top.cells)):
        return True
    others = [row for row in below if row.cells != top.cells]
    recurs, stands_out = 0, 0
    for column, cell in enumerate(top.cells[:width]):
        if column in numeric or cell in ABSENT:
            continue
        values = [spelling_key(_cell(row, column)) for row in others]
        if spelling_key(cell) in values or re.match(DATE, cell):
            recurs += 1
        elif len(set(values)) * 3 <= len(values) or (values and re.match(DATE, values[0])):
            stands_out += 1
    cells = [_cell(top, column) for column in numeric]
    words, numbers = sum(map(_is_word, cells)), sum(map(is_number, cells))

    if words:
        verdict = words >= numbers or (
            not recurs and (stands_out > 0 or _is_series(cells, 2) or _is_word(top.cells[-1]))
        )
        verdict = verdict or (not recurs and _is_word(top.cells[0]))
        is_sure = not numbers or (recurs > 0 and not verdict)
    elif numbers:
        verdict = (
            not recurs and len(others) >= 5 and _is_series(cells, 2 if stands_out or _is_fractional(others) else 4)
        )
        is_sure = not verdict and (recurs > 0 or not stands_out)
    else:
        verdict = not numeric or (top.filled > 1 and not recurs and stands_out > 0)
        verdict = verdict and recurs <= stands_out / 3
        is_sure = stands_out >= 2 if verdict else recurs >= 2
    if not is_sure:
        choices = (("column names", True), ("a row of data", False))
        question = f"Does line {top.line} hold column names or data?"
        findings.doubts.append(Doubt(question, "header", choices if verdict else choices[::-1]))
    return verdict


def _is_series(cells: list[str], least: int) -> bool:
    """Numbers as names: 0, 1, 2 from pandas, or years, or wavelengths."""
    numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,9}", cell)]
    steps = set(np.diff(numbers))
    return (
        least <= len(numbers) == sum(map(is_number, cells))
        and len(steps) == 1
        and (steps == {1} or (len(numbers) >= 4 and steps.pop() > 0))
    )


def _is_fractional(rows: list[Row]) -> bool:
    return all(any(re.search(r"\d[.,]\d", cell) for cell in row.cells) for row in rows[:5])


def _has_row_names(rows: list[Row]) -> bool:
    """Whether the first cells are all different and, if they are numbers, count upwards or are many."""
    firsts = [row.cells[0] for row in rows]
    return (
        len(set(firsts)) == len(firsts)
        and all(cell.isdecimal() or _is_word(cell) for cell in firsts)
        and (len(firsts) > 20 or not firsts[0].isdecimal() or int(firsts[0][:9]) <= 1)
    )
