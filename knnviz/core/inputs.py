"""Whatever a caller passes as X or y, as typed columns. DataFrames are known by their methods: pandas may be absent."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from typing import Any

import numpy as np

from knnviz.columns import MAX_MAGNITUDE, Column
from knnviz.core.arrays import Array, Floats, Ints
from knnviz.errors import InputError

MOST_SPARSE_CELLS = 60_000_000
_TIMES = (date, time, timedelta, np.datetime64, np.timedelta64)


def as_table(table: Any) -> Any:
    """A DataFrame or an array."""
    if hasattr(table, "iloc") and table.ndim == 2:
        return table
    if hasattr(table, "toarray"):
        if np.prod(table.shape, dtype=float) > MOST_SPARSE_CELLS:
            raise InputError(f"X has over {MOST_SPARSE_CELLS:,} cells, zeros included. Keep fewer rows or features.")
        return table.toarray()
    try:
        array = np.asarray(table)
    except ValueError:
        raise InputError("The rows differ in length.") from None
    return np.asarray(table, dtype=object) if array.dtype.kind in "US" else array  # keeps numbers beside text


def column_names(table: Any) -> list[str] | None:
    return list(map(str, table.columns.tolist())) if hasattr(table, "iloc") else None


def split_columns(table: Any) -> list[Any]:
    return [cells for _, cells in table.items()] if hasattr(table, "iloc") else list(table.T)


def all_numbers(table: Any) -> bool:
    dtypes = set(table.dtypes.tolist()) if hasattr(table, "iloc") else {table.dtype}
    return all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes)


def as_column(name: str, cells: Any) -> Column:
    """A Series or an array, as it is stored: all but numbers are categories, sorted unless they declare an order."""
    if hasattr(cells, "cat"):
        codes, levels = np.where(cells.array.codes < 0, np.nan, cells.array.codes), cells.dtype.categories.tolist()
        return Column(name, "ordered" if cells.dtype.ordered else "category", codes, tuple(levels))
    if cells.dtype.kind in "biuf":
        numbers = cells.to_numpy(float, na_value=np.nan) if hasattr(cells, "iloc") else cells
        return Column(name, "number", np.asarray(numbers, float))
    codes, levels = _factorize(name, cells)
    if any(isinstance(level, complex) for level in levels):
        raise InputError(f"Complex data not supported: {name!r} holds complex numbers.")
    if cells.dtype.kind in "mM" or any(isinstance(level, _TIMES) or hasattr(level, "freq") for level in levels):
        raise InputError(f"{name!r} holds dates or times. Turn them into numbers, such as days, or leave them out.")
    return Column(name, "category", codes, levels)


def infer_column(name: str, cells: Any) -> Column:
    """`as_column`, but numbers held as text or objects are numbers. A few levels, as in 2, 4, more, may be mixed."""
    column = as_column(name, cells)
    if column.kind == "number" or hasattr(cells, "cat"):
        return column
    counts = np.bincount(column.values[~np.isnan(column.values)].astype(np.intp))
    words = counts[[isinstance(level, bool) or _number(level) is None for level in column.levels]].sum()
    if 2 * words > counts.sum() or (len(counts) <= 10 and words >= max(10, len(column) / 10)):
        return column
    return Column(name, "number", as_numbers(column, " Correct it, or make the column a pd.Categorical."))


def as_numbers(column: Column, cure: str = "") -> Floats:
    if column.kind == "number":
        return column.values
    numbers = [_number(level) for level in column.levels]
    for row in np.flatnonzero(recode(column, [number is None for number in numbers], False))[:1]:
        cell = column.levels[int(column.values[row])]
        raise InputError(f"{column.name!r} takes numbers, but row {row + 1} holds {cell!r}.{cure}")
    return recode(column, numbers, np.nan)


def recode(column: Column, by_level: Sequence[Any], missing: float) -> Floats:
    """For each row of a category, its level's entry."""
    return np.array([*by_level, missing], float).take(np.fmin(column.values, len(by_level)).astype(np.intp))


def as_vector(y: Any, rows: int, name: str = "y") -> Column:
    return as_column(name, _one_per_row(y, rows, name))


def _one_per_row(y: Any, rows: int, name: str = "y") -> Any:
    if hasattr(y, "categories"):  # a bare pd.Categorical
        y = sys.modules["pandas"].Series(y)
    y = y if hasattr(y, "iloc") else as_table(y)
    if y.shape not in {(rows,), (rows, 1)}:
        raise InputError(f"{name} should be a 1d array, with a value for each of the {rows} rows, not {y.shape}.")
    return y if y.ndim == 1 else split_columns(y)[0]


def read_labels(y: Any, rows: int, known: Array | None = None) -> tuple[Ints, Array]:
    """Each row's class number, and the classes in sorted order. They must be of the same type as any `known` ones."""
    cells = _one_per_row(y, rows)
    column = as_column("y", cells)
    if column.kind == "number":
        _require_values(column.values)
        classes = np.unique(np.asarray(cells))
        numbers = np.searchsorted(classes, np.asarray(cells))
    else:
        numbers, classes = sort_labels(column)
    fractions = [label for label in classes.tolist() if isinstance(label, float) and not label.is_integer()]
    if known is not None and isinstance(known[0], str) != isinstance(classes[0], str):
        raise InputError(f"y has labels like {classes.item(0)!r}, but the model's are like {known.item(0)!r}.")
    if fractions and not hasattr(cells, "cat") and (known is None or fractions[0] not in known):
        raise InputError(f"y is continuous: it holds {fractions[0]}. Use KNNRegressor, or make the labels text.")
    return numbers, classes


def sort_labels(column: Column) -> tuple[Ints, Array]:
    """`read_labels` for a category. Only the levels that occur are classes."""
    codes = _require_values(column.values).astype(np.intp)
    try:
        order = sorted(np.flatnonzero(np.bincount(codes)).tolist(), key=column.levels.__getitem__)
    except TypeError:
        raise InputError("The labels mix text and numbers. Make them all text.") from None
    numbers, labels = np.zeros(len(column.levels), np.intp), [column.levels[code] for code in order]
    numbers[order] = np.arange(len(order))
    return numbers[codes], np.array(labels) if isinstance(labels[0], int | float) else np.fromiter(labels, object)


def read_values(column: Column) -> Floats:
    """A regression's targets."""
    values = _require_values(as_numbers(column))
    if np.abs(values).max() > MAX_MAGNITUDE:
        raise InputError(f"The target's values must lie within ±{MAX_MAGNITUDE:g}.")
    return values


def _require_values(values: Floats) -> Floats:
    for row in np.flatnonzero(np.isnan(values))[:1]:
        raise InputError(f"Row {row + 1} has no target value. Leave such rows out.")
    return values


def _factorize(name: str, cells: Any) -> tuple[Floats, tuple[Any, ...]]:
    """The sorted distinct values, after each cell's position among them; NaN where it is missing."""
    values = cells.tolist()
    try:
        codes: dict[Any, float] = dict.fromkeys(values, np.nan)
    except TypeError as error:
        raise InputError(f"A cell of {name!r} is neither a number nor text: {error}.") from None
    levels = [value for value in codes if value is not None and type(value).__name__ != "NAType" and value == value]
    with suppress(TypeError):  # text beside numbers stays in the order of the rows
        levels = sorted(levels)
    codes.update(zip(levels, range(len(levels)), strict=True))
    return np.fromiter(map(codes.__getitem__, values), float, len(values)), tuple(levels)


def _number(cell: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return float(cell)
    return None


def as_tuple(given: Any) -> tuple[Any, ...]:
    """A lone name or number stands for a list of one."""
    return tuple(given) if np.iterable(given) and not isinstance(given, str) else (given,)
