"""The halfway stage of every format: named columns of cells, not yet typed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from knnviz.tables.dataset import Doubt, Reading, Skipped
from knnviz.tables.formats.cells import Cells, Indices, Rows, TextCells
from knnviz.tables.limits import check_shape
from knnviz.tables.reasons import Aside, LeftOut
from knnviz.tables.spelling import is_number
from knnviz.text.phrases import counted, quoted, shortened

_SHOWN_ROWS, _SHOWN_CELLS, _SHOWN_CHARACTERS = 2_000, 16, 80


@dataclass
class Findings:
    """What the user is to be told, collected while reading."""

    notes: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    empty_lines: list[int] = field(default_factory=list)  # of rows of empty cells; a blank line has no cells

    def skip(self, line: int, reason: LeftOut, cells: Sequence[str], delimiter: str = ",") -> None:
        """A row can come back if it could hold a feature and a label."""
        text = shortened(delimiter.join(cells), _SHOWN_CHARACTERS)
        self.skipped.append(Skipped(line, reason, text, reason != LeftOut.NO_LABEL and sum(map(bool, cells)) > 1))

    def skip_rows(self, columns: Sequence[Cells], lines: Indices, rows: Rows, reason: LeftOut) -> None:
        """Nobody reads the text of thousands, so only the first ones get theirs."""
        shown = [cells[rows][:_SHOWN_ROWS].texts() for cells in columns[:_SHOWN_CELLS]]
        delimiter = getattr(columns[0], "delimiter", "") or ","
        for line, *cells in zip(lines[rows].tolist(), *shown, strict=False):
            self.skip(line, reason, cells, delimiter)
        rest = lines[rows][_SHOWN_ROWS:].tolist()
        self.skipped += [Skipped(line, reason, "…", reason != LeftOut.NO_LABEL) for line in rest]


class Declared(NamedTuple):
    """What a file says about its own columns, as ARFF, Orange and the built-ins do."""

    target: str | None = None
    kinds: Mapping[str, str] = {}
    orders: Mapping[str, tuple[str, ...]] = {}
    ignored: Mapping[str, str] = {}  # column -> why
    levels: Mapping[str, tuple[str, ...]] = {}  # labels, even if they look like gaps
    usual_target: str | None = None  # by the format's custom


@dataclass(frozen=True)
class Table:
    columns: dict[str, Cells]
    lines: Indices
    reading: Reading
    declared: Declared = field(default_factory=Declared)
    findings: Findings = field(default_factory=Findings)

    def take(self, rows: Rows) -> "Table":
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])


def columns_of(rows: Sequence[Sequence[str]], width: int) -> list[Cells]:
    """From rows that all have that width."""
    check_shape(len(rows), width)
    return [TextCells.of(cells) for cells in (zip(*rows, strict=True) if rows else [()] * width)]


def to_table(
    cells: Sequence[Cells], names: Sequence[str] | None, lines: Indices, reading: Reading, findings: Findings
) -> Table:
    """Give each column a name of its own, dropping those that have neither a name nor a value."""
    columns: dict[str, Cells] = {}
    ignored: dict[str, str] = {}
    for written, column in zip(names or [""] * len(cells), cells, strict=True):
        if not (written or any(column[:3].texts()) or any(column.distinct()[0])):
            continue
        name = wanted = " ".join(normalize("NFC", written).split()) or f"column {len(columns) + 1}"
        copy = 1
        while name in columns:
            copy += 1
            name = f"{wanted} ({copy})"
        if copy > 1:
            findings.notes.append(f"Another column is also named {quoted(wanted)}; it becomes {quoted(name)}.")
        if names and not written and (reason := _why_unnamed(column[:1000].texts(), is_first=not columns)):
            ignored[name] = reason
        columns[name] = column
    if dropped := len(cells) - len(columns):
        findings.notes.append(f"{counted(dropped, 'empty column')} without a name passed over.")
    check_shape(len(lines), len(columns))
    return Table(columns, np.asarray(lines, np.intp), reading, Declared(ignored=ignored), findings)


def _why_unnamed(cells: list[str], is_first: bool) -> Aside | None:
    """What a column that the header does not name is there for, if not as data."""
    if cells.count("") * 2 > len(cells):
        return Aside.MARGIN
    is_labels = len(set(cells)) == len(cells) and all(cell.isdecimal() or not is_number(cell) for cell in cells)
    return Aside.ROW_NAMES if is_first and is_labels else None
