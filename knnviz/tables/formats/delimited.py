"""Delimited and aligned text -> Table. Workbooks, Markdown and LaTeX come through here too."""

import re

from knnviz.tables.dataset import Reading
from knnviz.tables.formats.dialect import first_lines, guess_dialect
from knnviz.tables.formats.grid import parse
from knnviz.tables.formats.layout import find_layout
from knnviz.tables.formats.non_data import drop_non_data
from knnviz.tables.formats.table import Findings, Table, to_table
from knnviz.tables.overrides import Overrides
from knnviz.tables.reasons import LeftOut

_EXCEL_HINT = re.compile(r'"?sep=([\t -!#-~])"?[,;\t ]*\n')
_WRAPPED = re.compile(r'"(?=.*[,;\t])(?:[^"]|"")*"')  # as a spreadsheet saves a CSV file that it failed to split


def read_delimited(text: str, overrides: Overrides, findings: Findings, every_row: bool) -> Table:
    skip = overrides.skip or 0
    delimiter = overrides.delimiter
    if hint := _EXCEL_HINT.match(text):
        skip, delimiter = max(skip, 1), delimiter or hint[1]
    lines = first_lines(text, skip)
    if len(lines) > 1 and all(_WRAPPED.fullmatch(line) for _, line in lines):
        findings.notes.append("Each line is wrapped in quotes, which are taken off.")
        text = re.sub(r'(?m)^"|"$', "", text).replace('""', '"')
        lines = first_lines(text, skip)
    dialect = guess_dialect(lines, delimiter)
    rows = dialect.rows(lines)
    layout = find_layout(rows, dialect, overrides, findings)
    above = [row for row in rows if row.line < layout.top]
    if above:
        findings.notes.append(f"The table starts on line {layout.top}.")
    for row in above:
        if row.line not in overrides.keep_lines:
            findings.skip(row.line, LeftOut.ABOVE, row.cells, dialect.delimiter)
    if layout.names is None:
        findings.notes.append("There is no header, so the columns are named by their position.")
        findings.empty_lines += [line for line, text in lines if line < layout.top and not any(dialect.split(text))]

    restored = [row for row in above if row.line in overrides.keep_lines]
    grid = parse(text, layout.first - 1, dialect, layout.width, findings, set(overrides.keep_lines), restored)
    grid = drop_non_data(grid, layout, overrides, findings, every_row)
    reading = Reading("text", delimiter=dialect.name, header=layout.names is not None, skip=layout.top - 1)
    return to_table(grid.columns, layout.names, grid.lines, reading, findings)
