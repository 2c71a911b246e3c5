"""Typing: from a column of cells to numbers, categories, dates or free text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from knnviz.columns import MAX_MAGNITUDE, Column
from knnviz.errors import InputError
from knnviz.lazy import lazy
from knnviz.tables import spelling
from knnviz.tables.dataset import Choice, ColumnReport, Doubt, Kind, Role
from knnviz.tables.formats.cells import Cells, Floats, Indices, Mask, TextCells, counts_of, fixed_sample, unique
from knnviz.tables.formats.table import Table
from knnviz.tables.infer.numbers import Gaps, Numbers, decimal_marks, parse_numbers
from knnviz.tables.limits import MAX_CLASSES
from knnviz.tables.overrides import Overrides
from knnviz.text.numbers import spell
from knnviz.text.phrases import counted, listed, on_lines, quoted

SAMPLE_ROWS = 2_000
_PLACEHOLDERS = ("unknown", "Unknown", "UNKNOWN", "TBD", "__", "___", "____", "...", "…")  # labels, until told
_SENTINELS = (-99, -999, -9999, -99999)
_LONG = 200_000  # rows, from which two threads share the columns; the site, which has none, takes fewer


@dataclass(frozen=True, eq=False)
class Field:
    """A typed column, as in `Column`, with what the guesses about its role go by.

    Text and dates have levels too, but in a long table only those of the sampled rows: the rest share one.
    """

    name: str
    kind: Kind
    values: Floats
    levels: tuple[str, ...] = ()
    mark: str = "."
    unit: str = ""
    unreadable: Mapping[int, str] = field(default_factory=dict)  # line -> text among numbers
    notes: tuple[str, ...] = ()  # these and the doubts matter only if the column is used
    doubts: tuple[Doubt, ...] = ()

    @lazy
    def words(self) -> list[str]:
        return spelling.words_of(self.name)

    @lazy
    def missing(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

    @lazy
    def sampled_rows(self) -> Floats:
        """The same few rows of every column."""
        return self.values[fixed_sample(len(self.values), SAMPLE_ROWS)].clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)

    @lazy
    def sample(self) -> Floats:
        return self.sampled_rows[~np.isnan(self.sampled_rows)]

    @lazy
    def counts(self) -> Indices:
        return counts_of(self.sample)

    @property
    def distinct(self) -> int:
        return len(self.counts)

    @lazy
    def is_whole(self) -> bool:
        return self.kind == "number" and bool(((np.rint(self.sample) == self.sample) & (abs(self.sample) < 1e30)).all())

    @lazy
    def is_constant(self) -> bool:
        return self.distinct <= 1 and not np.fmin.reduce(self.values) < np.fmax.reduce(self.values)

    def column(self) -> Column:
        return Column(self.name, "category" if self.kind in ("text", "date") else self.kind, self.values, self.levels)

    def report(self, role: Role, reason: str) -> ColumnReport:
        written = self.mark, self.unit, self.unreadable
        return ColumnReport(self.name, role, self.kind, reason, self.missing, self.column(), *written)

    def first_text(self) -> str:
        value = self.values[~np.isnan(self.values)][0]
        return spell(value) if self.kind == "number" else self.levels[int(value)]

    def keeping(self, rows: Mask) -> "Field":
        values = self.values[rows]
        if self.kind in ("number", "ordered"):
            return replace(self, values=values)
        used = unique(values[~np.isnan(values)])
        levels = tuple(self.levels[int(code)] for code in used)
        return replace(self, values=np.where(np.isnan(values), np.nan, np.searchsorted(used, values)), levels=levels)


def type_columns(table: Table, overrides: Overrides) -> dict[str, Field]:
    orders = {**table.declared.orders, **dict(overrides.orders)}
    for name, kind in overrides.kinds:
        if kind != "ignore" and name not in dict(overrides.orders):
            orders.pop(name, None)
    kinds = {**table.declared.kinds, **{name: kind for name, kind in overrides.kinds if kind in ("number", "category")}}
    if overrides.task == "regression":  # whatever the target was as a feature
        orders.pop(overrides.target or "", None)
        kinds.pop(overrides.target or "", None)
    marks = decimal_marks(table, overrides.decimal)

    def type_named(name: str) -> Field:
        cells = table.columns[name]
        gaps = Gaps.of(overrides, (*table.declared.levels.get(name, ()), *orders.get(name, ())))
        given = "category" if name in orders else kinds.get(name)
        typed = type_column(name, cells, table.lines, given, marks[name], gaps)
        is_wanted = name in (overrides.target, *(overrides.features or ())) or (name, "feature") in overrides.kinds
        if is_wanted and typed.kind in ("text", "date"):
            typed = type_column(name, cells, table.lines, "category", marks[name], gaps)
        return _in_order(typed, orders[name]) if name in orders else typed

    if len(table.lines) < _LONG:
        return {name: type_named(name) for name in table.columns}
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(2) as pool:
        return dict(zip(table.columns, pool.map(type_named, table.columns), strict=True))


def type_column(name: str, cells: Cells, lines: Indices, kind: str | None, mark: str, gaps: Gaps) -> Field:
    """A `kind` of None is guessed."""
    if kind == "number" or (kind is None and _may_hold_numbers(cells, gaps)):
        numbers = parse_numbers(cells, mark, gaps)
        if kind == "number" or _holds_numbers(cells, numbers, gaps):
            return number_field(name, cells, lines, numbers, mark, gaps)
    rows = fixed_sample(len(cells), SAMPLE_ROWS)
    written, codes = cells[rows].distinct()
    kind = kind or _text_kind([text for code in codes.tolist() if (text := written[code]) not in gaps.labels])
    is_unused = kind in ("text", "date")
    if len(rows) < len(cells):
        is_long = is_unused and len(written) > 2 * MAX_CLASSES
        written, codes = _abridged(cells, rows, gaps) if is_long and isinstance(cells, TextCells) else cells.distinct()
    if is_unused:
        labels = {text: text for text in written if text not in gaps.labels}
        return Field(name, "text" if kind == "text" else "date", *_recoded(written, codes, labels))
    return replace(_categories(name, written, codes, gaps, merge=kind is None), mark=mark)


def _abridged(cells: TextCells, rows: Indices, gaps: Gaps) -> tuple[list[str], Indices]:
    """The texts of those rows and of the gaps. Telling a million names apart would take longer than all the rest."""
    rows = np.concatenate([rows, cells.starting_with("".join(gap[:1] for gap in gaps.labels))])
    written, found = cells[rows].distinct()
    codes = np.full(len(cells), len(written))
    codes[rows] = found
    return [*written, "…"], codes


def _may_hold_numbers(cells: Cells, gaps: Gaps) -> bool:
    for most in (2, 60):
        filled = [cell for cell in cells[:: len(cells) // most + 1].texts() if cell not in gaps.among_numbers]
        if any(map(spelling.may_be_number, filled)):
            return True
    return not filled


def _holds_numbers(cells: Cells, numbers: Numbers, gaps: Gaps) -> bool:
    """Numbers with a few slips are numbers. A short scale with a word on it, such as 2, 3, 4, 5more, is not."""
    if (is_finite := np.isfinite(numbers.values)).all():
        return True
    values = numbers.values[is_finite]
    if not len(values) or values.min() == values.max():  # beside a single number, “-”, NA or Inf is the other label
        others = set(cells[~is_finite].distinct()[0])
        return others <= (gaps.labels - set(spelling.MISSING_WORDS) if len(values) else gaps.labels)
    if not (slips := int(np.count_nonzero(numbers.is_word))):
        return True
    share = slips / (slips + len(values))
    if share <= 0.02 or share > 0.4:
        return share <= 0.02
    words, distinct = len(cells[numbers.is_word].distinct()[0]), len(unique(values))
    return distinct >= 4 * words and (distinct > 12 or slips == words)


def _text_kind(sample: list[str]) -> Kind | None:
    distinct = set(sample)
    dates = set(filter(spelling.is_date, distinct))
    if sum(cell in dates for cell in sample) > 0.8 * len(sample):
        return "date"
    is_prose = sum(map(len, sample)) > 40 * len(sample)
    return "text" if len(distinct) > len(sample) / 2 and (len(distinct) > 26 or is_prose) else None


def number_field(name: str, cells: Cells, lines: Indices, numbers: Numbers, mark: str, gaps: Gaps) -> Field:
    values, failed, unit = numbers
    unreadable = dict(zip(lines[failed].tolist(), cells[failed].texts(), strict=True)) if failed.any() else {}
    notes = [f"{quoted(name)} is read as numbers, without its {quoted(unit)}."] if unit else []
    if unit == "%":
        small = np.flatnonzero((values != 0) & (abs(values) <= 1))
        if bare := [
            int(line) for line, text in zip(lines[small], cells[small].texts(), strict=True) if "%" not in text
        ]:
            notes.append(f"{quoted(name)} has no % on {on_lines(bare)}, where 0.5 is taken for 0.5% and not 50%.")
    if unreadable:
        notes.append(
            f"{quoted(name)} is read as numbers, so text such as {quoted(next(iter(unreadable.values())))} counts as "
            f"missing in {counted(len(unreadable), 'cell')} ({on_lines(lines[failed][:4].tolist())})."
        )
    doubts = []
    lowest = np.fmin.reduce(values, initial=0)
    is_sentinel = lowest in _SENTINELS and not (values[values > lowest] <= lowest / 2).any()
    if is_sentinel and gaps.is_open(code := spell(lowest)):
        question = f"In {quoted(name)}, is {code} a number or a missing value?"
        doubts.append(Doubt(question, _gap_choices("a number", code)))
    return Field(name, "number", values, (), mark, unit, unreadable, tuple(notes), tuple(doubts))


def _gap_choices(label: str, code: str) -> tuple[Choice, ...]:
    return Choice(label, "not_missing", (code,)), Choice("missing", "missing", (code,))


def _recoded(written: list[str], codes: Indices, labels: Mapping[str, str]) -> tuple[Floats, tuple[str, ...]]:
    """Values and sorted levels. A text that has no label is missing."""
    levels = tuple(sorted(set(labels.values())))
    places = {level: place for place, level in enumerate(levels)}
    return np.array([places[labels[text]] if text in labels else np.nan for text in written], float)[codes], levels


def _categories(name: str, written: list[str], codes: Indices, gaps: Gaps, merge: bool) -> Field:
    absent, doubts = set(gaps.labels), []
    if gaps.numbers:
        absent |= {text for text in written if spelling.read_number(text)[0] in gaps.numbers}
    for code in filter(gaps.is_open, sorted({*spelling.MISSING_WORDS, *_PLACEHOLDERS}.intersection(written))):
        choices = _gap_choices("a label", code)
        others = set(written) - absent
        is_region = code == "NA" and any(re.fullmatch("(?!YES|NO$|TRUE|MALE)[A-Z]{2,4}", text) for text in others)
        # Beside EU, NA is North America; and one label needs a second.
        if is_label := is_region or len(others) == 1 or code in _PLACEHOLDERS:
            absent.discard(code)
        question = f"In {quoted(name)}, is {quoted(code)} a label or a missing value?"
        doubts.append(Doubt(question, choices if is_label else choices[::-1]))
    counts = {text: n for text, n in zip(written, np.bincount(codes).tolist(), strict=True) if text not in absent}
    usual = _usual_spellings(counts) if merge else {label: label for label in counts}
    notes = []
    is_guessed = merge and len(counts) <= SAMPLE_ROWS
    words = sorted(label for label in counts if not spelling.is_number(label)) if is_guessed else []
    if words and sum(counts[word] for word in words) * 2 <= len(codes) and len(words) < len(counts):
        notes.append(f"{quoted(name)} is read as categories, not numbers, as it holds {listed(words, 3)}.")
    if variants := [label for label in usual if usual[label] != label]:
        notes.append(
            f"In {quoted(name)}, other spellings are merged: {listed(variants)} into "
            f"{listed([usual[label] for label in variants])}. Set its kind to category to keep them apart."
        )
    usual = {text: usual[text] for text in written if text in usual}
    return Field(name, "category", *_recoded(written, codes, usual), notes=tuple(notes), doubts=tuple(doubts))


def _usual_spellings(counts: dict[str, int]) -> dict[str, str]:
    """Each label's commonest spelling. Short codes such as Aa and aa stay apart, unless one is a rare slip."""
    commonest: dict[str, str] = {}
    usual = {}
    for label in sorted(counts, key=counts.__getitem__, reverse=True):
        key = spelling.spelling_key(label)
        first = commonest.setdefault(key, label)
        usual[label] = first if len(key) > 2 or key == "no" or counts[label] * 5 <= counts[first] else label
    return usual


def with_levels(typed: Field, levels: tuple[str, ...], places: list[int | None]) -> Field:
    """With each of its own levels moved to a place among other ones."""
    moved = np.array([*places, None], float)[np.nan_to_num(typed.values, nan=-1).astype(np.intp)]
    return replace(typed, values=moved, levels=levels)


def _in_order(typed: Field, order: tuple[str, ...]) -> Field:
    places = spelling.places_among(list(typed.levels), order, typed.mark)
    if unranked := [level for level, place in zip(typed.levels, places, strict=True) if place is None]:
        raise InputError(f"The order for {quoted(typed.name)} leaves out {listed(unranked)}. List every category.")
    return replace(with_levels(typed, order, places), kind="ordered")


def check_magnitudes(typed: Field, lines: Indices) -> None:
    if typed.kind == "number" and max(np.fmax.reduce(typed.values), -np.fmin.reduce(typed.values)) > MAX_MAGNITUDE:
        row = int((abs(typed.values) > MAX_MAGNITUDE).argmax())
        what = "an infinite number" if np.isinf(typed.values[row]) else f"{typed.values[row]:g}"
        raise InputError(
            f"Line {lines[row]} has {what} in {quoted(typed.name)}, and distances need numbers within "
            f"±{MAX_MAGNITUDE:g}. Correct or empty that cell, or leave the column out."
        )


def value_notes(fields: list[Field]) -> list[str]:
    """What was retyped, and what will be filled."""
    notes = [note for typed in fields for note in typed.notes]
    for is_ranked, fate in ((True, "filled with the training median"), (False, "treated as a category of its own")):
        if holed := [typed for typed in fields if typed.missing and (typed.kind in ("number", "ordered")) == is_ranked]:
            cells = counted(sum(typed.missing for typed in holed), "missing cell")
            notes.append(f"{cells} in {listed([typed.name for typed in holed])}: {fate}.")
    return notes
