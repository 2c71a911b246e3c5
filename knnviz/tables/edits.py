"""Changes made to a dataset by hand: edited points, a feature in other units, and features of pure noise."""

from bisect import insort
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from knnviz.columns import Column
from knnviz.errors import InputError
from knnviz.tables.dataset import Dataset
from knnviz.tables.formats.cells import Floats
from knnviz.tables.spelling import places_among


class Edit(NamedTuple):
    """`cells` pairs a column, the target included, with its new value as text. No `row` adds one; no cells deletes."""

    row: int | None
    cells: tuple[tuple[str, str], ...] = ()


def apply_edits(dataset: Dataset, edits: Sequence[Edit]) -> Dataset:
    """Each edit's row counts in the table as the edits before it left it. An added row gets noise of its own."""
    columns = [*dataset.features.values(), dataset.target]
    changes: dict[str, dict[int, str]] = {column.name: {} for column in columns}
    deleted: list[int] = []
    size = len(dataset)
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
        for name, text in edit.cells:
            changes.get(name, {})[row] = text  # the column may have been set aside since
    seeds = {name: seed for seed, name in enumerate(noise_names(dataset.noise))}
    edited = []
    for column in columns:
        if column is dataset.target:
            column = _with_labels(column, set(changes[column.name].values()) - {""})
        column = _changed(column, size, changes[column.name])
        if column.name in seeds:
            noise = _noise(seeds[column.name], size)
            column = replace(column, values=np.where(np.isnan(column.values), noise, column.values))
        edited.append(replace(column, values=np.delete(column.values, deleted)) if deleted else column)
    if np.isnan(edited[-1].values).any():
        raise InputError(f"An edit leaves a row without a value for {dataset.target.name!r}.")
    return replace(Dataset.of(dataset.name, edited[:-1], edited[-1]), noise=dataset.noise)


def _with_labels(target: Column, labels: set[str]) -> Column:
    """An edit may bring a new class."""
    if target.kind == "number":
        return target
    places = places_among(list(labels), target.levels)
    new: list[Any] = [label for label, place in zip(labels, places, strict=True) if place is None]
    if target.levels and isinstance(target.levels[0], int):
        new = [int(label) for label in new if label.removeprefix("-").isdecimal() and len(label) < 16]
    if not new:
        return target
    levels = tuple(sorted({*target.levels, *new}))
    moved = np.array([levels.index(level) for level in target.levels], float)
    return replace(target, values=moved[target.values.astype(np.intp)], levels=levels)


def _changed(column: Column, size: int, cells: dict[int, str]) -> Column:
    if not cells and size == len(column):
        return column
    values = np.append(column.values, np.full(size - len(column), np.nan))
    texts = list(cells.values())
    try:
        places: list[Any] = texts if column.kind == "number" else places_among(texts, column.levels)
        values[list(cells)] = [float(place) if text else np.nan for text, place in zip(texts, places, strict=True)]
    except (TypeError, ValueError):
        raise InputError(f"An edit gives {column.name!r} a value that it cannot take.") from None
    return replace(column, values=values)


def stretched(features: dict[str, Column], feature: str, factor: float) -> dict[str, Column]:
    """With one feature in other units, as from centimetres to millimetres."""
    if feature not in features or features[feature].kind != "number":
        raise InputError(f"There is no numeric feature {feature!r} to change the units of.")
    with np.errstate(over="ignore"):  # the model refuses what is too large
        return features | {feature: replace(features[feature], values=features[feature].values * factor)}


def noise_names(count: int) -> list[str]:
    return [f"random {number}" for number in range(1, count + 1)]


def add_noise(dataset: Dataset, count: int) -> Dataset:
    """Features that know nothing about the target. Their values stay the same as more features or rows are added."""
    names = noise_names(count)
    if taken := set(names) & {*dataset.features, dataset.target.name}:
        raise InputError(f"The data already has a column named {min(taken)!r}, so noise cannot be added.")
    noise = {name: Column(name, "number", _noise(seed, len(dataset))) for seed, name in enumerate(names)}
    return replace(dataset, features=dataset.features | noise, noise=count)


def _noise(seed: int, rows: int) -> Floats:
    return np.random.RandomState(seed).random_sample(rows).round(3)
