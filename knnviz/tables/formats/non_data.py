"""Rows inside a table that are not data: blank rows, comments, repeated headers, units, notes and totals."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from knnviz.tables.dataset import Choice, Doubt
from knnviz.tables.formats.cells import Floats, Indices, Mask, TextCells
from knnviz.tables.formats.dialect import COMMENT
from knnviz.tables.formats.grid import Grid
from knnviz.tables.formats.layout import Layout
from knnviz.tables.formats.table import Findings
from knnviz.tables.overrides import Overrides
from knnviz.tables.reasons import LeftOut
from knnviz.tables.spelling import ABSENT, is_number, is_word, possible_marks, read_number
from knnviz.text.phrases import counted, quoted

_TOTAL = r"(?:(?:grand|sub)[- ]?)?totals?|sum|summe|gesamt|totale?|合计|总计|итого|totals?\b.*:"
_STATISTIC = r"average|avg|mean|median|min(?:imum)?|max(?:imum)?|std|sd|st\.? ?dev|count|mittelwert|平均"
_COMMENTED_OUT = r"(?:#+|%+|//)(?:[^A-Z]|[A-Z][a-z]|$)"  # and not #N/A
_SUMMARIES = (np.sum, np.mean, np.median, np.min, np.max, lambda column: column.std(ddof=1), len)
_FOOTER_ROWS = 8


def drop_non_data(grid: Grid, layout: Layout, overrides: Overrides, findings: Findings, every_row: bool) -> Grid:
    """With `every_row`, as for rows to predict, only comments, repeated headers and a lone word for a number go."""
    numberless = np.arange(len(grid.lines))  # only rows without a number need a closer look
    for cells in (grid.columns[column] for column in layout.numeric):
        if len(numberless):
            numberless = numberless[np.isnan(cells[numberless].plain_numbers(_mark(cells)))]
        numberless = _rows_where_all([cells], lambda cell: not is_number(cell), numberless)
    blank = _rows_where_all(grid.columns, lambda cell: not cell, numberless)
    inside = blank[blank - np.arange(len(blank)) < len(grid.lines) - len(blank)]
    if every_row:  # in one column, the blank lines at the end cannot be told from empty cells
        findings.empty_lines += grid.lines[blank if len(grid.columns) > 1 else inside].tolist()
    elif len(inside):
        findings.notes.append(f"{counted(len(inside), 'empty row')} passed over.")
    is_data = np.ones(len(grid.lines), bool)
    is_data[blank] = False
    kept = set(overrides.keep_lines)
    surely_no_data = [LeftOut.COMMENT, LeftOut.HEADER, *[LeftOut.NOTE] * (_lead(grid) in layout.numeric)]

    def drop(found: Iterable[tuple[Indices, LeftOut]]) -> None:
        for rows, reason in found:
            if not every_row or reason in surely_no_data:
                rows = rows[is_data[rows] & np.array([line not in kept for line in grid.lines[rows].tolist()], bool)]
                findings.skip_rows(grid.columns, grid.lines, rows, reason)
                is_data[rows] = False

    if len(grid.columns) > 1:
        drop(_text_rows(grid, layout, numberless[is_data[numberless]]))
        if layout.numeric and not every_row:
            drop(_total_rows(grid, layout, np.flatnonzero(is_data), overrides, findings))
    return grid if is_data.all() else grid.take(is_data)


def _lead(grid: Grid) -> int:
    """The first column that is not empty."""
    return next((at for at, cells in enumerate(grid.columns) if any(cells[:10].texts())), 0)


def _mark(cells: TextCells) -> str:
    return "," if any("," in cell and possible_marks(cell) == "," for cell in cells[:50].texts()) else "."


def _passes(cells: TextCells, test: Callable[[str], object]) -> Mask:
    texts, codes = cells.distinct()
    return np.array([bool(test(text)) for text in texts], bool)[codes]


def _rows_where_all(columns: Iterable[TextCells], test: Callable[[str], object], rows: Indices) -> Indices:
    """Those of `rows` that pass in every column. Each column tests only the rows still left, usually none."""
    for cells in columns:
        if not len(rows):
            break
        rows = rows[_passes(cells[rows], test)]
    return rows


def _text_rows(grid: Grid, layout: Layout, numberless: Indices) -> Iterator[tuple[Indices, LeftOut]]:
    """Where a row has several reasons, the first counts."""
    first, everything = grid.columns[0], np.arange(len(grid.lines))
    if 0 in layout.numeric:  # a row of data may be commented out
        marked = _rows_where_all([first], re.compile(_COMMENTED_OUT).match, first.starting_with("#%/"))
    else:
        marked = _rows_where_all([first], re.compile(COMMENT).match, numberless)
    if len(marked) < len(first) / 2:
        yield marked, LeftOut.COMMENT

    if layout.names:
        repeats = everything if any(map(is_number, layout.names)) else numberless
        for cells, name in zip(grid.columns, layout.names, strict=True):
            repeats = _rows_where_all([cells], name.__eq__, repeats) if name else repeats
        yield repeats, LeftOut.HEADER
    if len(layout.numeric) >= 2 and len(numberless):
        words = sum(_passes(grid.columns[column][numberless], is_word).astype(int) for column in layout.numeric)
        yield numberless[words > len(layout.numeric) / 2], LeftOut.WORDS

    # A lone cell is a note, unless it marks a gap or its column has such values in proper rows too.
    lead = _lead(grid)
    lone = _rows_where_all(grid.columns[:lead:-1], lambda cell: not cell, numberless)
    if 0 < len(lone) < len(first):
        proper = ABSENT.union(grid.columns[lead][np.delete(everything, lone)].distinct()[0])
        yield _rows_where_all([grid.columns[lead]], lambda cell: cell not in proper, lone), LeftOut.NOTE


def _total_rows(
    grid: Grid, layout: Layout, rows: Indices, overrides: Overrides, findings: Findings
) -> Iterator[tuple[Indices, LeftOut]]:
    """Rows at the foot that sum up the others. A word alone proves nothing: Max is a name, and "average" a grade."""
    end = len(rows)
    while end > max(2, len(rows) - _FOOTER_ROWS) and (
        _summary_word(grid, rows[end - 1], rows[: end - 1]) or _sums_up(grid, layout, rows[end - 1], rows[: end - 1])
    ):
        end -= 1
    above = rows[:end]
    for at in rows[end:]:
        row, line = grid.row(at), int(grid.lines[at])
        word = _summary_word(grid, at, above)
        usual = grid.row(above[-1])
        has_gaps = any(other and not cell for cell, other in zip(row, usual, strict=True))
        is_odd = has_gaps or any(row[column] == word for column in layout.numeric)
        is_sum, says_total = _sums_up(grid, layout, at, above), bool(re.fullmatch(f"(?i)(?:{_TOTAL})[:.]?", word))
        is_statistic = bool(word) and _sums_up(grid, layout, at, above, any_statistic=True)
        has_label = any(is_word(cell) and cell != word for cell in row)
        is_total = is_sum or (says_total and is_odd) or (is_statistic and not has_label)
        is_sure = (has_gaps or (says_total and is_sum)) if is_total else not (says_total or is_statistic or is_odd)
        if not is_sure and line not in (*overrides.keep_lines, *overrides.drop_lines):
            choices = (Choice("a row of data", "keep_lines", (line,)), Choice("a summary", "drop_lines", (line,)))
            question = f"Is line {line}, {quoted(', '.join(row))}, a row of data or a summary of the others?"
            findings.doubts.append(Doubt(question, choices[::-1] if is_total else choices))
        if is_total:
            yield np.array([at]), LeftOut.TOTAL
        else:
            above = np.append(above, at)


def _summary_word(grid: Grid, at: int, above: Indices) -> str:
    """A word such as Total or Mean that no row above has in its column."""
    for cells, cell in zip(grid.columns, grid.row(at), strict=True):
        is_summary = cell[:1].isalpha() and re.fullmatch(f"(?i)(?:{_TOTAL}|{_STATISTIC})[:.]?", cell)
        if is_summary and cell not in cells[above].distinct()[0]:
            return cell
    return ""


def _sums_up(grid: Grid, layout: Layout, at: int, above: Indices, any_statistic: bool = False) -> bool:
    """Whether the row's first numbers are their columns' sums, or all the same other statistic."""
    written = ((grid.columns[column], grid.columns[column][at : at + 1].texts()[0]) for column in layout.numeric[:12])
    numbers = [(cells, cell) for cells, cell in written if is_number(cell)][:3]
    if not numbers or (not any_statistic and (len(above) < 5 or len(numbers) < 2)):
        return False
    summaries: Sequence[Any] = _SUMMARIES if any_statistic else [np.sum]
    fits = np.ones(len(summaries), bool)
    for cells, cell in numbers:
        mark = _mark(cells)
        value = read_number(cell, mark)[0]
        if not any_statistic and not 1e100 > value > _numbers(cells[above[:20]], mark).max(initial=0):
            return False  # which spares reading the whole column
        if len(column := _numbers(cells[above], mark)) < 2:
            return False
        rounding = 0.5 / 10 ** len(re.sub(r"^\D*\d*\D?|\D.*", "", cell)[:20]) if any_statistic else 0
        with np.errstate(all="ignore"):
            fits &= np.isclose([summary(column) for summary in summaries], value, rtol=1e-4, atol=rounding)
    return bool(fits.any())


def _numbers(cells: TextCells, mark: str) -> Floats:
    values = cells.plain_numbers(mark)
    texts, codes = cells[np.isnan(values)].distinct()
    values[np.isnan(values)] = np.array([read_number(text, mark)[0] for text in texts])[codes]
    return values[~np.isnan(values)]
