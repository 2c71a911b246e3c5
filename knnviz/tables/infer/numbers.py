"""Columns of numbers: their decimal mark, their unit, and the codes that stand for gaps in them."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from knnviz.tables import spelling
from knnviz.tables.dataset import Ambiguous, Doubt
from knnviz.tables.formats.cells import Cells, Floats, Mask, NumberCells, fixed_sample
from knnviz.tables.formats.table import Table
from knnviz.tables.overrides import Overrides
from knnviz.text.phrases import quoted


class Gaps(NamedTuple):
    """What means missing in a column."""

    labels: frozenset[str]
    among_numbers: frozenset[str]
    numbers: tuple[float, ...]  # so that -999 is also -999.0
    settled: frozenset[str] | None  # the codes that need no question; None for all

    @classmethod
    def of(cls, overrides: Overrides, levels: tuple[object, ...] = ()) -> "Gaps":
        own, values = overrides.missing or (), {*overrides.not_missing, *map(str, levels)}
        has_usual = overrides.missing is None or overrides.keep_usual
        labels = frozenset(("", *own, *(set(spelling.MISSING if has_usual else ()) - values)))
        numbers = (spelling.read_number(code, overrides.decimal or ".")[0] for code in own)
        return cls(
            labels,
            labels | (set(spelling.MISSING_NUMBER if has_usual else ()) - values),
            tuple(number for number in numbers if number == number),
            frozenset((*own, *values)) if has_usual else None,
        )

    def is_open(self, code: str) -> bool:
        return self.settled is not None and code not in self.settled


class Numbers(NamedTuple):
    values: Floats  # NaN where a cell is missing or is no number
    is_word: Mask  # the cells that are neither
    unit: str


def parse_numbers(cells: Cells, mark: str, gaps: Gaps, known_unit: str = "") -> Numbers:
    """Read each cell in the one way that it can be read; `mark` is the decimal mark where there are two ways."""
    values = cells.plain_numbers(mark)
    is_word, unit = np.isnan(values), ""
    if len(rest := np.flatnonzero(is_word)):
        texts, codes = cells[rest].distinct()
        is_gap = np.array([text in gaps.among_numbers for text in texts])
        numbers, units = zip(*(spelling.read_number(text, mark) for text in texts), strict=True)
        tally: Counter[str] = Counter()
        for each, count, number in zip(units, np.bincount(codes).tolist(), numbers, strict=True):
            tally[each] += count * (number == number)
        unit = _shared_unit(tally, len(cells) - len(rest), known_unit)
        values[rest] = np.where([each in ("", unit) for each in units] & ~is_gap, numbers, np.nan)[codes]
        is_word[rest] = np.isnan(values[rest]) & ~is_gap[codes]
    for code in gaps.numbers:
        values[values == code] = np.nan
    return Numbers(values, is_word, unit)


def _shared_unit(tally: Counter[str], plain: int, known: str) -> str:
    """The column's one unit. A rare one counts only if most values carry it: “5more” beside 2, 3 and 4 is a label."""
    unit = max((unit for unit in tally if unit), key=tally.__getitem__, default="")
    is_usual = tally[unit] > 0.8 * (tally.total() + plain)
    is_common = spelling.is_number(f"1{unit}") or spelling.is_number(f"{unit}1")
    return unit if unit == known or is_usual or is_common else ""


def decimal_marks(table: Table, chosen: str | None, fallback: str | None = None) -> dict[str, str]:
    """Each column's decimal mark. Only cells such as 1,234 need one; the column decides, or else the other columns."""
    columns = table.columns
    if chosen:
        return dict.fromkeys(columns, chosen)
    marks: dict[str, str] = {}
    unsettled: dict[str, str] = {}
    samples = {
        name: cells[fixed_sample(len(cells), max(20, min(500, 10_000 // len(columns))))].texts()
        for name, cells in columns.items()
        if not isinstance(cells, NumberCells)
    }
    if table.reading.delimiter == ";" or any("," in "".join(sample) for sample in samples.values()):
        for name, sample in samples.items():
            fits = {cell: found for cell in sample if (found := spelling.possible_marks(cell))}
            filled = [cell for cell in sample if cell not in spelling.ABSENT]
            if fits and sum(map(spelling.may_be_number, filled)) * 2 >= len(filled):
                points, commas = (list(fits.values()).count(mark) for mark in ".,")
                if points or commas:
                    marks[name] = "." if points >= commas else ","
                else:
                    unsettled[name] = next(iter(fits))
    usual = _usual_mark(set(marks.values()), unsettled, table, fallback)
    return {name: marks.get(name, usual) for name in columns}


def _usual_mark(used: set[str], unsettled: dict[str, str], table: Table, fallback: str | None) -> str:
    """The mark for columns that do not show their own: that of the others, or else what goes with the delimiter."""
    delimiter = table.reading.delimiter
    if used == {"."} or (used == {","} and delimiter != ",") or not unsettled:
        return "," if used == {","} else "."
    column, cell = max(unsettled.items(), key=lambda item: "," in item[1])
    if "," not in cell and delimiter != ";" and used != {","}:
        return "."
    question = f"In {quoted(column)}, {quoted(cell)} could have decimals or a thousands separator."
    mark = "," if used == {","} else fallback or ({";": ",", ",": "."}.get(delimiter or "") if "," in cell else None)
    doubt = Doubt.about("decimal", question, {"decimal point: 1,234.5": ".", "decimal comma: 1.234,5": ","}, mark)
    if mark is None:
        raise Ambiguous(doubt)
    table.findings.doubts.append(doubt)
    return mark
