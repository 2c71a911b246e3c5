"""Changes made to a dataset by hand: edited points, a feature in other units, and features of pure noise."""

from bisect import insort
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knnviz.errors import InputError
from knnviz.tables.dataset import Dataset


class Edit(NamedTuple):
    """`cells` pairs a column, the target included, with its new value as text. No `row` adds one; no cells deletes."""

    row: int | None
    cells: tuple[tuple[str, str], ...] = ()


def apply_edits(dataset: Dataset, edits: Sequence[Edit]) -> Dataset:
    """Each edit's row counts in the table as the edits before it left it."""
    table = pd.concat([dataset.X, dataset.y], axis=1)
    changes: dict[str, dict[int, str]] = {name: {} for name in table.columns}
    deleted: list[int] = []
    size = len(table)
    for edit in edits:
        if edit.row is None:
            row, size = size, size + 1
        else:
            row = edit.row
            for gone in deleted:
                row += gone <= row
        if not 0 <= row < size:
            raise InputError("An edit names a row that the data lacks.")
        if not edit.cells:
            insort(deleted, row)
        for column, text in edit.cells:
            changes.get(column, {})[row] = text  # the column may have been set aside since
    kept = np.delete(np.arange(size), deleted) if deleted else slice(None)
    columns = {name: _changed(table[name], size, cells).array[kept] for name, cells in changes.items()}
    table = pd.DataFrame(columns, copy=False)  # a column that no edit touches is not copied
    return Dataset.from_frame(dataset.name, table.iloc[:, :-1], table.iloc[:, -1], dataset.task)


def _changed(column: "pd.Series[Any]", size: int, cells: dict[int, str]) -> "pd.Series[Any]":
    values: list[Any] = [text or None for text in cells.values()]
    result = column.reindex(range(size))
    try:
        if pd.api.types.is_numeric_dtype(column):
            values = [float(text or "nan") for text in cells.values()]
        if cells:
            result.iloc[list(cells)] = values
        return result.astype(column.dtype)
    except (TypeError, ValueError):
        raise InputError(f"An edit gives {column.name!r} a value that it cannot take.") from None


def stretched(X: pd.DataFrame, feature: str, factor: float) -> pd.DataFrame:
    """With one feature in other units, as from centimetres to millimetres."""
    if feature not in X or not pd.api.types.is_numeric_dtype(X[feature]):
        raise InputError(f"There is no numeric feature {feature!r} to change the units of.")
    X = X.copy(deep=False)
    X[feature] = X[feature] * factor
    return X


def noise_names(count: int) -> list[str]:
    return [f"random {number}" for number in range(1, count + 1)]


def add_noise(dataset: Dataset, count: int) -> Dataset:
    """Features that know nothing about the target. Their values stay the same as more are added."""
    rows = len(dataset.X)
    if taken := set(noise_names(count)) & {*dataset.X, dataset.y.name}:
        raise InputError(f"The data already has a column named {min(taken)!r}, so noise cannot be added.")
    noise = {
        name: np.random.RandomState(seed).random_sample(rows).round(3) for seed, name in enumerate(noise_names(count))
    }
    return replace(dataset, X=pd.concat([dataset.X, pd.DataFrame(noise)], axis=1))
