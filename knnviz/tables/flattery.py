"""What makes a score look better than the model is: a feature that gives the target away, and copied rows."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnviz.columns import Column
from knnviz.tables.dataset import GENERATED, Choice, Dataset
from knnviz.tables.formats.cells import Floats, Indices, Mask, counts_of, fixed_sample, mixed, unique

_CHANCE = 1e-5  # a pattern that is likelier than this may be luck
_MOST_LEAKS = 3


class Flattery(NamedTuple):
    sentence: str
    cure: str
    choice: Choice


def find_flattery(dataset: Dataset, features: Sequence[str]) -> list[Flattery]:
    """Only for what was read from a file, since the cure is to read it another way."""
    if dataset.reading.format == GENERATED:
        return []
    target, own = dataset.target, list(dataset.features)[: len(dataset.features) - dataset.noise]
    originals, are_unlikely = _copies([dataset.features[name].values for name in own], target.values)
    used = (name for name in own if name in features and len(own) > 1)
    found = []
    for name in islice((name for name in used if _gives(dataset.features[name], target, originals)), _MOST_LEAKS):
        cure = Choice(f"without {name}", "kinds", ((name, "ignore"),))
        found.append(Flattery(f"{name} alone gives {target.name} exactly", f"Drop {name}", cure))
    if are_unlikely and not dataset.overrides.drop_copies:
        sentence = f"{len(dataset) - len(originals):,} of {len(dataset):,} rows are copies"
        found.append(Flattery(sentence, "Drop the copies", Choice("without the copies", "drop_copies", True)))
    return found


def _gives(feature: Column, target: Column, originals: Indices) -> bool:
    """A few rows rule out nearly every feature; one that passes is tried on more, and then on all."""
    for most in (100, 2_000, len(originals)):
        rows = originals[fixed_sample(len(originals), most)] if most < len(originals) else originals
        chance = _log_chance(feature.values[rows], target.values[rows], feature.kind, target.kind != "number")
        if chance is None:
            return False
    return chance is not None and chance < math.log(_CHANCE)


def _log_chance(x: Floats, y: Floats, kind: str, are_classes: bool) -> float | None:
    """How likely shuffled targets are to follow from the feature as these do; None if they do not follow from it."""
    if np.isnan(x).sum() > len(x) / 2 and kind != "category":
        return None
    x, y = (np.nan_to_num(x, nan=-1), y) if kind == "category" else (x[~np.isnan(x)], y[~np.isnan(x)])
    order = np.argsort(x)
    x, y = x[order], y[order]
    steps = np.diff(y)
    if not len(x) or steps[np.diff(x) == 0].any():
        return None
    classes = counts_of(y)
    is_ranged = np.count_nonzero(steps) < len(classes) if are_classes else (steps >= 0).all() or (steps <= 0).all()
    if kind != "category" and is_ranged:  # each class has a range of its own, or the amounts rise or fall with it
        orders = math.lgamma(len(classes) + 1) if are_classes else math.log(2)
        return orders + sum(math.lgamma(count + 1) for count in classes.tolist()) - math.lgamma(len(y) + 1)
    # Otherwise rows that share a value must share a target, and most rows must share a value.
    repeats = len(x) - len(unique(x))
    return repeats * math.log(classes.max() / len(y)) if repeats > len(x) / 2 else 0


def _hashed(values: Floats, place: int) -> NDArray[np.uint64]:
    bits = np.nan_to_num(values + 0.0, nan=np.inf).view(np.uint64)
    return mixed(mixed(bits) + np.uint64(place + 1))


def _row_keys(columns: Sequence[Floats]) -> NDArray[np.uint64]:
    """A 64-bit hash of each row: a sum, so that a column can be taken out again."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for place, values in enumerate(columns):
        keys += _hashed(values, place)
    return keys


def is_copy(columns: Sequence[Floats]) -> Mask:
    """The rows that repeat an earlier one."""
    copies = np.ones(len(columns[0]), bool)
    copies[np.unique(_row_keys(columns), return_index=True)[1]] = False
    return copies


def _pairs(values: NDArray[np.generic]) -> float:
    counts = counts_of(values).astype(float)
    return float((counts * (counts - 1)).sum() / 2)


def _copies(features: list[Floats], target: Floats) -> tuple[Indices, bool]:
    """The rows that repeat no earlier one, and whether the others are more than chance explains.

    Where rows coincide by chance, many more agree in all features but one. Copied rows have no such near misses.
    """
    keys = _row_keys([*features, target])
    originals = np.sort(np.unique(keys, return_index=True)[1])
    if len(keys) - len(originals) < max(5, len(keys) / 20):
        return originals, False
    if len(originals) >= 20 and np.gcd.reduce(counts_of(keys)) > 1:  # the whole table, several times over
        return originals, True
    rows = fixed_sample(len(keys), 2_000)
    agreement = [_pairs(_hashed(values[rows], 0)) / math.comb(len(rows), 2) for values in features]
    equal, expected = _pairs(keys), 0.0
    for place in np.argsort(agreement)[:3].tolist():
        if agreement[place] < 1:
            near = _pairs(keys - _hashed(features[place], place)) - equal
            expected = max(expected, (near + 1) * agreement[place] / (1 - agreement[place]))
    is_varied = math.prod(agreement) * len(keys) < 1  # a few categories must repeat, however the rows came about
    return originals, is_varied and equal > 10 * expected
