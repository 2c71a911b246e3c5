"""Filling and normalization, fitted on training rows only."""

from functools import cached_property

import numpy as np

from knnviz.core.arrays import ROUNDING, Bools, Floats

SCALINGS = {"none": "None", "minmax": "Min–max", "zscore": "Z-score"}


class Scaler:
    """A scaled value is `(value - offset) / scale`. Categories and constant features are divided by 1."""

    def __init__(self, rows: Floats, categorical: Bools, scaling: str) -> None:
        self._rows = rows
        columns = np.ascontiguousarray(self.fill(rows).T)
        self.low, self.high = columns.min(axis=1), columns.max(axis=1)
        self.varies = ~categorical & (self.high - self.low > ROUNDING * np.abs(self.high))
        offset, scale = np.zeros(len(columns)), np.ones(len(columns))
        if scaling == "minmax":
            offset, scale = self.low, self.high - self.low
        elif scaling == "zscore":
            offset, scale = columns.mean(axis=1), columns.std(axis=1)
        self.offset: Floats = np.where(categorical, 0.0, offset)
        self.scale: Floats = np.where(self.varies & (scale > 0), scale, 1.0)

    @cached_property
    def medians(self) -> Floats:
        known = (column[~np.isnan(column)] for column in self._rows.T)
        return np.array([np.median(values) if len(values) else 0.0 for values in known])

    def fill(self, rows: Floats) -> Floats:
        """Missing numbers become the training median."""
        missing = np.isnan(rows)
        return np.where(missing, self.medians, rows) if missing.any() else rows

    def apply(self, rows: Floats) -> Floats:
        return (self.fill(rows) - self.offset) / self.scale

    def rounding(self, rows: Floats) -> Floats:
        """How far rounding may have moved each row, in scaled units. Constant features move all distances alike."""
        return np.nan_to_num(np.abs(self.fill(rows)), posinf=0.0) @ (ROUNDING * self.varies / self.scale)
