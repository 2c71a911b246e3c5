"""A second table whose rows are to be predicted: matched to a dataset's columns, and read as they were."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from knnviz.columns import Column
from knnviz.errors import InputError
from knnviz.tables.dataset import ColumnReport, Dataset, Doubt, Reading
from knnviz.tables.formats import read_table
from knnviz.tables.formats.cells import Indices
from knnviz.tables.formats.table import Findings, Table
from knnviz.tables.formats.text import UNICODE
from knnviz.tables.infer.assemble import skipped_notes
from knnviz.tables.infer.fields import Field, check_magnitudes, number_field, type_column, value_notes, with_levels
from knnviz.tables.infer.numbers import Gaps, Numbers, decimal_marks, parse_numbers
from knnviz.tables.overrides import GUESS, Overrides
from knnviz.tables.reasons import LeftOut
from knnviz.tables.spelling import UNKNOWN, find_name, is_number, places_among
from knnviz.text.phrases import counted, listed, on_lines, quoted

_MOST_FRACTION = 10  # 1000%; from here on, a number without % is no fraction
_TRUTHS = {"false": 0.0, "true": 1.0}  # in a column of 0 and 1, as a DataFrame's bools are


@dataclass(frozen=True, eq=False)
class Queries:
    table: dict[str, list[str]]  # every column, the way it was written
    features: dict[str, Column]  # row for row; unseen categories come after the dataset's own
    target: Column | None  # if the table has that column
    lines: Indices
    empty_lines: Sequence[int]  # of further rows, which have nothing to predict from
    reading: Reading
    notes: tuple[str, ...]
    doubts: tuple[Doubt, ...]

    def __len__(self) -> int:
        return len(self.lines)


def read_queries(
    content: bytes, name: str, dataset: Dataset, features: Sequence[str], overrides: Overrides = GUESS
) -> Queries:
    """The overrides say how to read this file. What they leave open follows the dataset."""
    table = _read(content, dataset, features, overrides)
    findings = table.findings
    for row in findings.skipped:
        if row.reason in (LeftOut.TOO_LONG, LeftOut.TOO_SHORT) or (row.reason == LeftOut.NOTE and row.restorable):
            what = "too few cells" if row.reason == LeftOut.NOTE else row.reason
            raise InputError(f"Line {row.line} of {quoted(name)} has {what}. Correct it, to have it predicted.")
    if not len(table.lines):
        raise InputError(f"{quoted(name)} has no rows to predict. Add some below the header.")
    if empty := findings.empty_lines:
        findings.notes.append(f"No prediction for {counted(len(empty), 'empty row')} ({on_lines(empty)}).")
    wanted = [*features, dataset.target.name]
    is_named = table.reading.header or table.reading.format == "LIBSVM"
    sources = _by_name(table, wanted) if is_named else _by_position(table, dataset, features)
    if absent := [feature for feature in features if feature not in sources]:
        raise InputError(
            f"{quoted(name)} has no column {listed(absent)}; it has {listed(list(table.columns), 10)}. "
            "Give it a header that names every feature."
        )
    matched = replace(table, columns={column: table.columns[sources[column]] for column in wanted if column in sources})
    first = dataset.overrides
    is_settled = first.decimal and dataset.reading.format != "built-in"  # a mark that was set is not asked about again
    told = Findings() if is_settled else findings
    marks = decimal_marks(replace(matched, findings=told), overrides.decimal, dataset.reading.decimal)
    if overrides.missing is None or overrides.keep_usual:
        keeps_usual = first.missing is None or first.keep_usual
        codes = (*(first.missing or ()), *(overrides.missing or ()))
        overrides = replace(overrides, missing=codes, keep_usual=keeps_usual)
    overrides = replace(overrides, not_missing=(*first.not_missing, *overrides.not_missing))
    return _queries(table, matched, dataset, features, marks, overrides)


def unlabelled_queries(dataset: Dataset, features: Sequence[str]) -> Queries:
    """The dataset's own rows whose label is ?, ?? or empty."""
    if dataset.homework is None:
        raise InputError(f"Every row of {quoted(dataset.name)} has a label. Give a second table of rows to predict.")
    table = replace(dataset.homework, findings=Findings())
    if absent := [feature for feature in features if feature not in table.columns]:
        raise InputError(f"The rows without a label have no {listed(absent)}. Leave that out of the features.")
    matched = replace(table, columns={feature: table.columns[feature] for feature in features})
    marks = {report.name: report.mark for report in dataset.columns}
    return _queries(table, matched, dataset, features, marks, dataset.overrides)


def _queries(
    table: Table, matched: Table, dataset: Dataset, features: Sequence[str], marks: dict[str, str], read: Overrides
) -> Queries:
    findings, target = table.findings, None
    reports = {report.name: report for report in dataset.columns}
    fields = [_typed(matched, dataset.features[f], reports.get(f), marks[f], read) for f in features]
    if (name := dataset.target.name) in matched.columns:
        with suppress(InputError):  # it is not needed to predict
            target = _typed(matched, dataset.target, reports[name], marks[name], read)
    doubts = {doubt.choices: doubt for typed in fields for doubt in typed.doubts}
    asked = {doubt.choices for doubt in dataset.doubts}  # an answer for the first table holds for this one too
    return Queries(
        table={column: cells.texts() for column, cells in table.columns.items()},
        features={typed.name: typed.column() for typed in fields},
        target=target.column() if target else None,
        lines=table.lines,
        empty_lines=findings.empty_lines,
        reading=replace(table.reading, decimal="," if "," in marks.values() else "."),
        notes=(*findings.notes, *skipped_notes(findings.skipped), *value_notes(fields)),
        doubts=(*findings.doubts, *(doubt for choices, doubt in doubts.items() if choices not in asked)),
    )


def _read(content: bytes, dataset: Dataset, features: Sequence[str], overrides: Overrides) -> Table:
    """A few rows say little about their own layout and encoding, so what the dataset knows settles them."""
    if overrides.delimiter is None:
        heading = content[:1000].decode("utf-8-sig", errors="ignore").splitlines()[:1]
        if heading and find_name(heading[0], list(features)) and "\t" not in heading[0]:
            overrides = replace(overrides, delimiter="\t")  # one column, whatever commas or spaces it holds
    table = read_table(content, overrides, every_row=True)
    if overrides.encoding is None and not {table.reading.encoding, dataset.reading.encoding} & {None, *UNICODE}:
        with suppress(InputError):
            table = read_table(content, replace(overrides, encoding=dataset.reading.encoding), every_row=True)
            overrides = replace(overrides, encoding=dataset.reading.encoding)
    if overrides.header is not None:
        return table
    top = [text for cells in table.columns.values() for text in cells[:1].texts()]
    labels = {str(level) for feature in features for level in dataset.features[feature].levels}
    if table.reading.header:
        is_data = sum(column in labels or is_number(column) for column in table.columns) * 2 >= len(table.columns)
        has_header = bool(_by_name(table, features)) or not is_data
    else:
        has_header = all(find_name(feature, top) for feature in features)
    # Without a header, nothing above the first full row is a title either, unless it is a lone cell.
    above = [row.line - 1 for row in table.findings.skipped if row.reason == LeftOut.ABOVE and row.restorable]
    skip = above[0] if above and not has_header else overrides.skip
    if has_header != table.reading.header or skip != overrides.skip:
        return read_table(content, replace(overrides, header=has_header, skip=skip), every_row=True)
    table.findings.doubts = [doubt for doubt in table.findings.doubts if doubt.field != "header"]
    return table


def _by_name(table: Table, wanted: Sequence[str]) -> dict[str, str]:
    """The dataset's name -> the file's column."""
    sources, spare = {}, [column for column in table.columns if column not in wanted]
    for name in wanted:
        if found := name if name in table.columns else find_name(name, spare):
            sources[name] = found
            spare = [column for column in spare if column != found]
    return sources


def _by_position(table: Table, dataset: Dataset, features: Sequence[str]) -> dict[str, str]:
    """Without a header, the width must tell which of the dataset's columns these are."""
    everything = [column.name for column in dataset.columns]
    layouts = [
        [name for name in everything if name in features],
        [name for name in everything if name != dataset.target.name],
        everything,
        [name for name in everything if name in dataset.features],
    ]
    fitting = {tuple(layout) for layout in layouts if len(layout) == len(table.columns)}
    if set(UNKNOWN).issuperset(list(table.columns.values())[-1].distinct()[0]):  # a last ? is the label asked for
        labelled = {(*layout, dataset.target.name) for layout in layouts if dataset.target.name not in layout}
        fitting = {layout for layout in labelled if len(layout) == len(table.columns)} or fitting
    if len(fitting) != 1:
        raise InputError(
            f"The rows to predict have no header and {counted(len(table.columns), 'column')}, so they cannot be "
            f"matched to {listed(features, 10)}. Add a header with those names."
        )
    (layout,) = fitting
    table.findings.notes.append(f"The columns are taken to be, in order: {listed(layout, 10)}.")
    return dict(zip(layout, table.columns, strict=True))


def _typed(table: Table, known: Column, report: ColumnReport | None, mark: str, overrides: Overrides) -> Field:
    name, cells, gaps = known.name, table.columns[known.name], Gaps.of(overrides, known.levels)
    if known.kind == "number":
        unit = report.unit if report else ""
        numbers = parse_numbers(cells, mark, gaps, unit)
        if numbers.is_word.any() and np.isin(known.values[~np.isnan(known.values)], (0, 1)).all():
            truths = np.array([_TRUTHS.get(text.lower(), np.nan) for text in cells.texts()])
            numbers = Numbers(np.fmax(numbers.values, truths), numbers.is_word & np.isnan(truths), numbers.unit)
        typed = number_field(name, cells, table.lines, numbers, mark, gaps)
        if len(typed.unreadable) > len(cells) - typed.missing:
            line, text = next(iter(typed.unreadable.items()))
            raise InputError(f"{quoted(name)} needs numbers, but line {line} has {quoted(text)}. Correct or empty it.")
        check_magnitudes(typed, table.lines)
        return _in_units(typed, known, unit, overrides.percent, table.findings)

    typed = type_column(name, cells, table.lines, "category", mark, gaps._replace(settled=None))
    places = places_among(list(typed.levels), known.levels, mark)
    unseen = [level for level, place in zip(typed.levels, places, strict=True) if place is None]
    after = iter(range(len(known.levels), len(known.levels) + len(unseen)))
    typed = with_levels(typed, (*known.levels, *unseen), [next(after) if at is None else at for at in places])
    notes = [f"In {quoted(name)}, the data never have {listed(unseen)}."] if unseen else []
    return replace(typed, kind=known.kind, notes=tuple(notes))


def _in_units(typed: Field, known: Column, unit: str, percent: bool | None, findings: Findings) -> Field:
    """Where only one table writes %, the other may hold fractions. Other units are never converted."""
    if typed.unit == unit or typed.missing == len(typed.values):
        return typed
    if typed.unit and unit:
        raise InputError(
            f"{quoted(typed.name)} is in {quoted(typed.unit)} here, but in {quoted(unit)} in the data. Convert it."
        )
    if "%" not in (typed.unit, unit):
        return typed
    written, bare = (np.fmax.reduce(abs(each.values)) for each in ((typed, known) if typed.unit else (known, typed)))
    is_fraction = False
    if bare < _MOST_FRACTION:
        is_fraction = bool(written > 1 and bare <= max(1, written / 80)) if percent is None else percent
        if percent is None and not any(doubt.field == "percent" for doubt in findings.doubts):
            question = f"Only one of the tables writes {quoted(typed.name)} with %. What is 0.5 in the other?"
            answers = {"0.5 is 50%": True, "0.5 is 0.5%": False}
            findings.doubts.append(Doubt.about("percent", question, answers, is_fraction))
    meant = bare * 100 if is_fraction else bare
    findings.notes.append(f"Where {quoted(typed.name)} has no %, {bare:g} is taken for {meant:g}%.")
    scaled = np.round(typed.values / 100 if typed.unit else typed.values * 100, 12)
    return replace(typed, values=scaled) if is_fraction else typed
