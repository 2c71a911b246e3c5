"""The two features to open on: those from which nearby rows predict the target best."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from knnviz.columns import Column
from knnviz.tables.formats.cells import Floats, Indices, fixed_sample, unique

_SAMPLE_ROWS = 400
_SHORTLIST = 6
_BANDWIDTH = 0.3  # in standard deviations


def choose_axes(features: dict[str, Column], target: Column) -> tuple[str, ...]:
    """Shortlist the features one by one, then try each pair of them, on a sample. The pair keeps the file's order."""
    if len(features) <= 2:
        return tuple(features)
    rows = fixed_sample(len(target), _SAMPLE_ROWS)
    goal = goal_of(target.values[rows], target.kind != "number")
    places = {name: _places(column, rows) for name, column in features.items()}
    # Few distinct values stack the points, which makes a poor picture.
    appeal = {name: min(1, 0.45 + len(unique(places[name])) / 30) for name in features}
    alone = {name: appeal[name] * (0.02 + explained_by_bins(places[name], goal)) for name in features}
    best = sorted(alone, key=alone.__getitem__, reverse=True)[:_SHORTLIST]
    nearness = {name: _nearness(places[name], features[name].kind == "category") for name in features if name in best}

    def merit(pair: tuple[str, str]) -> float:
        a, b = pair
        return appeal[a] * appeal[b] * (0.05 + _explained_by_neighbours(nearness[a] * nearness[b], goal))

    return max(combinations(nearness, 2), key=merit)


def goal_of(values: Floats, are_classes: bool) -> Floats:
    """What is to be explained, (rows, outputs): centred, with a total sum of squares of 1."""
    goal = (values[:, None] == unique(values)).astype(float) if are_classes else values[:, None]
    goal = goal - goal.mean(axis=0)
    return np.asarray(goal / (np.linalg.norm(goal) or 1))


def _places(column: Column, rows: Indices) -> Floats:
    values = column.values[rows]
    if column.kind != "number":
        return np.nan_to_num(values, nan=-1)
    absent = np.isnan(values)
    return np.where(absent, 0 if absent.all() else values[~absent].mean(), values)


def explained_by_bins(places: Floats, goal: Floats) -> float:
    """The share of the goal's variance that lies between up to eight equally full bins."""
    bins = np.searchsorted(np.sort(places), places) * min(8, len(places) // 3 + 1) // len(places)
    members = np.eye(8)[bins]
    return float(((members.T @ goal) ** 2 / np.maximum(members.sum(axis=0), 1)[:, None]).sum())


def _nearness(places: Floats, is_category: bool) -> NDArray[np.float32]:
    """(rows, rows) weights, which multiply across features. No row is its own neighbour."""
    scaled = ((places - places.mean()) / (_BANDWIDTH * places.std() or 1)).astype(np.float32)
    squares = (scaled[:, None] - scaled) ** 2
    nearness = np.exp(-np.minimum(np.where(squares > 0, np.float32(20), squares) if is_category else squares, 40) / 2)
    np.fill_diagonal(nearness, 0)
    return np.asarray(nearness)


def _explained_by_neighbours(nearness: NDArray[np.float32], goal: Floats) -> float:
    predicted = nearness @ goal.astype(np.float32) / (nearness.sum(axis=1, keepdims=True) + 0.05)
    return max(0.0, 1 - float(((goal - predicted) ** 2).sum()))
