"""A distance, worked out feature by feature."""

import math
from dataclasses import dataclass

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.engine import Engine
from knnviz.text.numbers import figure

MOST_TERMS = 4


@dataclass(frozen=True)
class Term:
    feature: str
    query: str
    row: str
    raw: str  # the difference in the data's units
    scaled: str
    share: float  # of the distance
    scaling: list[str]  # how the query's value and the row's are scaled, if they are


def shown_distances(engine: Engine, distances: Floats) -> list[str]:
    """With enough digits, up to a point, that only equal ones look equal. A dot product gets its sign back."""
    signed = -distances if engine.settings.definition.is_similarity else distances
    values = np.where(np.abs(distances) > _noise(engine, distances), signed, 0.0).tolist()
    distinct = len({f"{value:.7g}" for value in values[:12]})
    digits = next((n for n in (3, 4, 5) if len({figure(value, n) for value in values[:12]}) >= distinct), 6)
    return [figure(value, digits) for value in values]


def _noise(engine: Engine, distances: Floats) -> float:
    """What rounding may leave of a 0. Plain differences leave nothing, so distances in tiny units are kept."""
    metric = engine.settings.definition
    if metric.takes_categories:
        return 0.0
    if metric.is_similarity:
        return 1e-14 * float(np.abs(distances).max(initial=0))
    return 1e-14 if engine.space.origin is None else 1e-28  # these have no units, and 1 − cos is a square


def is_scaled(engine: Engine) -> bool:
    return (engine.settings.definition.scaling or engine.settings.scaling) != "none"


def _scaling_step(engine: Engine, feature: int, value: float) -> str:
    offset, scale = engine.space.scaler.offset[feature], engine.space.scaler.scale[feature]
    shifted = f"{figure(value)} {'+' if offset < 0 else '-'} {figure(abs(offset), 3)}"
    return f"({shifted}) / {figure(scale, 3)} = {figure((value - offset) / scale, 3)}".replace("-", "−")


def terms(engine: Engine, row: Floats, query: Floats) -> list[Term]:
    space = engine.space
    row, gaps, shares = space.scaler.fill(row), space.gaps(row[None], query)[0], space.portions(row[None], query)[0]
    return [
        Term(
            feature.name,
            figure(feature.decode(query[j])),
            figure(feature.decode(row[j])),
            ("same", "differs")[bool(gaps[j])] if feature.kind == "category" else figure(abs(row[j] - query[j]), 3),
            figure(gaps[j], 3),
            float(shares[j]),
            [_scaling_step(engine, j, values[j]) for values in (query, row)]
            * (is_scaled(engine) and not feature.levels),
        )
        for j, feature in enumerate(engine.examples.schema.features)
    ]


def formula(engine: Engine, row: Floats, query: Floats) -> str:
    """The metric's formula with the scaled values filled in."""
    space, metric = engine.space, engine.settings.definition
    ours, theirs = (space.scaler.fill(v) if metric.is_discrete else space.scaler.apply(v) for v in (query, row))
    terms, parts = space.terms(row[None], query)[0], []
    is_cut = len(terms) > MOST_TERMS  # then the largest are shown
    for j in np.sort(np.argsort(-np.abs(terms), kind="stable")[: MOST_TERMS - is_cut]):
        term, feature = terms[j], engine.examples.schema.features[j]
        if feature.kind == "category" or (feature.levels and metric.is_discrete):
            parts.append(figure(term))
        else:
            a, b = (f"({figure(v, 3)})" if v < 0 else figure(v, 3) for v in (theirs[j], ours[j]))
            parts.append(metric.term.format(a=a, b=b, p=figure(float(engine.settings.p)), term=figure(term, 3)))
    joined = metric.joiner.join([*parts, "…"] if is_cut else parts)
    lengths = " × ".join(figure(math.hypot(*values), 3) for values in (theirs, ours))
    return metric.formula.format(terms=joined, p=figure(float(engine.settings.p)), lengths=lengths).replace("-", "−")
