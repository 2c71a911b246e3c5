"""Seeded tables, and the cases that the Python suites are written in."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from knnviz import KNNClassifier, KNNRegressor

Shape = Literal["blobs", "noise", "duplicates", "categories", "mixed", "far apart"]


def table(
    rows: int, features: int, shape: Shape = "blobs", classes: int = 3, seed: int = 0
) -> tuple[pd.DataFrame, np.ndarray]:
    """Features and targets. With `classes=0`, the target is a number.

    blobs: one Gaussian cloud per class, overlapping a little, with features in different units.
    noise: the same clouds with random labels, so that regions are as ragged as they get.
    duplicates: the clouds rounded to about 8 values per feature.
    categories: those values as text. mixed: every second feature as text.
    far apart: every second row is shifted by a million.
    """
    rng = np.random.default_rng(seed)
    clouds = classes or 3
    labels = rng.permutation(np.arange(rows) % clouds)
    values = rng.normal(size=(clouds, features))[labels] * 2 + rng.normal(size=(rows, features))
    y = labels if classes else np.sin(values[:, 0]) + values[:, -1] + rng.normal(size=rows) / 4
    X = pd.DataFrame(values * rng.choice([1, 3, 10], features), columns=[f"x{j + 1}" for j in range(features)])
    if shape == "far apart":
        X.iloc[::2] += 1e6
    rounded = {"duplicates": X.columns, "categories": X.columns, "mixed": X.columns[1::2]}.get(shape, [])
    for name in rounded:
        levels = ((X[name] - X[name].min()) / np.ptp(X[name]) * 7).round()
        X[name] = levels if shape == "duplicates" else levels.astype(int).astype(str).astype("category")
    return X, rng.permutation(y) if shape == "noise" else y


@dataclass(frozen=True)
class Case:
    """A table and a model. Scaling is min-max throughout."""

    rows: int
    features: int
    shape: Shape = "blobs"
    classes: int = 3
    k: int = 5
    metric: str = "euclidean"
    p: float = 2
    weights: str = "uniform"
    ties: str = "nearest"
    quick: bool = False  # part of the quick run

    def table(self, extra: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
        return table(self.rows + extra, self.features, self.shape, self.classes)

    def model(self) -> Any:
        settings = self.k, self.metric, self.p, self.weights
        return KNNClassifier(*settings, ties=self.ties) if self.classes else KNNRegressor(*settings)

    def __str__(self) -> str:
        notes = {
            self.shape: self.shape != "blobs",
            f"{self.classes} classes" if self.classes else "regression": self.classes != 3,
            f"k = {self.k}": self.k != 5,
            f"p = {self.p:g}" if self.metric == "minkowski" else self.metric: self.metric != "euclidean",
            "distance weights": self.weights == "distance",
            f"ties: {self.ties}": self.ties != "nearest",
        }
        return ", ".join([f"{self.rows:,} × {self.features}", *(note for note, shown in notes.items() if shown)])
