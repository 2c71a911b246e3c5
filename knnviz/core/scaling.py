"""Filling and normalization, fitted on training rows only."""

import numpy as np

from knnviz.core.arrays import ROUNDING, Bools, Floats
from knnviz.core.parallel import lazy

SCALINGS = {"none": "None", "minmax": "Min–max", "zscore": "Z-score"}


class Scaler:
    """A scaled value is `(value - offset) / scale`. Categories and constant features are divided by 1."""

    def __init__(self, rows: Floats, categorical: Bools, scaling: str) -> None:
        self._rows = rows
        self.low, self.high = _by_column(np.minimum, rows), _by_column(np.maximum, rows)
        if np.isnan(self.low).any():
            rows = self.fill(rows)
            self.low, self.high = _by_column(np.minimum, rows), _by_column(np.maximum, rows)
        self.varies = ~categorical & (self.high - self.low > ROUNDING * np.abs(self.high))
        offset, scale = np.zeros(rows.shape[1]), np.ones(rows.shape[1])
        if scaling == "minmax":
            offset, scale = self.low, self.high - self.low
        elif scaling == "zscore":
            columns = np.array(rows.T, order="C")  # along contiguous values, NumPy sums pairwise, which is accurate
            offset = columns.mean(axis=1)
            columns -= offset[:, None]
            scale = np.sqrt(np.square(columns, out=columns).mean(axis=1))
        self.offset: Floats = np.where(categorical, 0.0, offset)
        self.scale: Floats = np.where(self.varies & (scale > 0), scale, 1.0)

    @lazy
    def medians(self) -> Floats:
        known = (column[~np.isnan(column)] for column in self._rows.T)
        return np.array([np.median(values) if len(values) else 0.0 for values in known])

    def fill(self, rows: Floats) -> Floats:
        """Missing numbers become the training median."""
        missing = np.isnan(rows)
        return np.where(missing, self.medians, rows) if missing.any() else rows

    def apply(self, rows: Floats) -> Floats:
        return (self.fill(rows) - self.offset) / self.scale

    @lazy
    def rounding(self) -> Floats:
        """How far rounding may move a scaled value, per unit of its size. A constant feature moves all rows alike."""
        return ROUNDING * self.varies / self.scale


def _by_column(combine: np.ufunc, rows: Floats) -> Floats:
    """NumPy reduces short rows slowly, so many are laid side by side first."""
    abreast = min(1024 // rows.shape[1], len(rows) // 64)
    if abreast > 1:
        whole = len(rows) - len(rows) % abreast
        first = combine.reduce(rows[:whole].reshape(-1, abreast * rows.shape[1]))
        rows = np.vstack([first.reshape(abreast, -1), rows[whole:]])
    return np.asarray(combine.reduce(rows))
