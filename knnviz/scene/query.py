"""A query's cells, as they are typed and linked, and the same query as the core encodes it."""

from collections.abc import Sequence

import numpy as np

from knnviz.columns import MAX_MAGNITUDE
from knnviz.core.arrays import Floats
from knnviz.core.encoding import Feature
from knnviz.errors import InputError
from knnviz.tables import spelling
from knnviz.text.numbers import spell
from knnviz.text.phrases import quoted


def cell_of(value: object) -> str:
    return "" if value is None else spell(value) if isinstance(value, float) else str(value)


def query_cells(features: Sequence[Feature], query: Floats) -> tuple[str, ...]:
    return tuple(cell_of(feature.decode(value)) for feature, value in zip(features, query, strict=True))


def encode_query(features: Sequence[Feature], cells: Sequence[str]) -> Floats:
    return np.array(list(map(_encode, features, cells)))


def _encode(feature: Feature, cell: str) -> float:
    if feature.kind == "number":
        return read_number(feature.name, cell)
    names = ["" if level is None else str(level) for level in feature.levels]
    if cell in names:
        return float(names.index(cell))
    if not cell and feature.kind == "ordered":
        return np.nan
    raise InputError(f"{feature.name} has no category {quoted(cell)}.")


def read_number(name: str, cell: str) -> float:
    try:
        value = float(cell or "nan")
    except ValueError:
        raise InputError(f"{name} takes a number, such as 1.5, not {quoted(cell)}.") from None
    if abs(value) > MAX_MAGNITUDE:
        raise InputError(f"{name} takes a number within ±{MAX_MAGNITUDE:g}, not {quoted(cell)}.")
    return value


def typed_number(name: str, text: str, decimal: str) -> str:
    """A number as people type it, as a cell. `decimal` is the mark that the table itself uses."""
    text = text.strip()
    readings = {spelling.read_number(text, mark)[0] for mark in ".,"} if spelling.is_number(text) else set()
    if len(readings) > 1 and "," in text and decimal != ",":
        low, high = sorted(map(abs, readings))
        raise InputError(f"{quoted(text)} could be {spell(low)} or {spell(high)}. Type it without the comma.")
    cell = spell(spelling.read_number(text, "," if "," in text else ".")[0]) if readings else text
    return "" if np.isnan(value := read_number(name, cell)) else spell(value)
