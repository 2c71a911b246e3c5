"""A scene as a public model. It takes rows as the user's own table has them, whatever the screen has made of that."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knnviz.core import inputs
from knnviz.core.arrays import Floats
from knnviz.core.encoding import Schema
from knnviz.core.engine import Engine
from knnviz.core.model import KNN, KNNClassifier, KNNRegressor
from knnviz.errors import InputError
from knnviz.scene import Resolved
from knnviz.text.phrases import listed


@dataclass(frozen=True)
class TableSchema(Schema):
    """The features of a scene, which may be some of a table's `columns`, in another order or other `units`."""

    columns: tuple[str, ...]
    units: tuple[str, float] | None

    @property
    def factors(self) -> Floats:
        """From the table's units to the screen's."""
        stretched, factor = self.units or (None, 1.0)
        return np.array([factor if name == stretched else 1.0 for name in self.names])

    def encode(self, table: Any) -> Floats:
        return self._checked(super().encode(self._features_of(table)) * self.factors)

    def _features_of(self, table: Any) -> Any:
        """Rows without names are the table's if they are as wide as it."""
        names, columns = self.names, list(self.columns)
        if hasattr(table, "iloc") and _is_numbered(table, columns):
            table = table.to_numpy()
        if names == columns or hasattr(table, "keys"):
            return table
        rows = inputs.as_table(table)
        if rows.shape[-1:] != (len(columns),):
            return table
        could_be_queries = rows.ndim == len(names) == 1  # of a lone feature
        if len(names) == len(columns) or not set(names) <= set(columns) or could_be_queries:
            raise InputError(
                f"The table has {listed(columns)}, but the model takes {listed(names)}. "
                "Give a DataFrame whose columns have the model's names."
            )
        return rows[..., [columns.index(name) for name in names]]


def _is_numbered(table: Any, columns: list[str]) -> bool:
    """Whether a frame or a series has mere positions for names."""
    is_default = type(table.keys()).__name__ == "RangeIndex"
    return is_default and (table.ndim == 1 or not {*map(str, table.keys())} & {*columns})


def fitted(shown: Resolved, columns: list[str] | None = None) -> KNN:
    """By default, the `columns` that it takes are those of the scene's table."""
    examples, settings = shown.model.engine.examples, shown.scene.settings
    units = units if (units := shown.scene.units) and units[0] in shown.rows.features else None
    schema = TableSchema(examples.schema.features, True, tuple(columns or shown.source.dataset.features), units)
    model = KNNRegressor() if examples.classes is None else KNNClassifier()
    values = vars(settings) | {"k": shown.k}
    model.set_params(**{name: values[name] for name in model.get_params()})
    model.engine_, model.n_features_in_ = Engine(replace(examples, schema=schema), settings), len(schema.features)
    return model


def query_of(shown: Resolved) -> dict[str, Any]:
    """In the table's units."""
    features = shown.rows.examples.schema.features
    values = {feature.name: feature.decode(value) for feature, value in zip(features, shown.query, strict=True)}
    if (units := shown.scene.units) and values.get(units[0]) is not None:
        values[units[0]] /= units[1]
    return values
