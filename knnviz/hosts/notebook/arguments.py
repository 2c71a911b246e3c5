"""What is passed to `explore`, as the session that it opens on."""

from collections.abc import Mapping
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from knnviz.columns import Column
from knnviz.core import inputs
from knnviz.core.encoding import UNRANKED, UNSEEN, Feature, Schema
from knnviz.core.engine import Examples
from knnviz.core.inputs import as_tuple
from knnviz.core.metrics import Settings, check_k
from knnviz.core.model import KNN, require_knn
from knnviz.errors import InputError
from knnviz.hosts.courses import make_course
from knnviz.hosts.notebook.model import TableSchema, fitted
from knnviz.scene import KEYS, Resolved
from knnviz.scene.scene import BLANK
from knnviz.scene.sources import GivenTable
from knnviz.tables import Dataset, Overrides
from knnviz.tables.generators import GENERATORS
from knnviz.tables.infer.axes import choose_axes
from knnviz.tables.infer.fields import Field
from knnviz.tables.infer.target import is_class_like
from knnviz.tables.limits import MAX_CLASSES, check_shape
from knnviz.text.phrases import listed, quoted
from knnviz.ui.session import Session

_OF_THE_MODEL = ("k", *(field.name for field in fields(Settings)))
_SETTINGS = (*_OF_THE_MODEL, "features", "axes", "query", "task", "height")


def open_session(X: Any, y: Any, settings: Mapping[str, Any]) -> Session:
    is_named, is_drawn = isinstance(X, str | PathLike), isinstance(X, str) and X in (*GENERATORS, BLANK)
    overrides = [field.name for field in fields(Overrides)] if is_named and not is_drawn else ["task"]
    known = list(dict.fromkeys([*_SETTINGS, *overrides]))
    if unknown := [name for name in settings if name not in known]:
        raise InputError(f"There is no setting {quoted(unknown[0])} here; choose from {listed(known, len(known))}.")
    given = {name: value for name, value in settings.items() if value is not None or name in _OF_THE_MODEL}
    given |= {name: as_tuple(given[name]) for name in ("features", "axes") if name in given}
    read = Overrides.typed(**{name: given.get(name) for name in overrides})
    if y is not None and (is_named or isinstance(X, Dataset | KNN)):
        raise InputError("y goes with an array or a DataFrame. A name, a path, a dataset or a model brings its own.")
    if is_drawn:
        if read.task == "regression":
            raise InputError(f"{quoted(X)} has classes, so it cannot show a regression.")
        course = make_course(keys={"data": X} | _model_keys(given))
    elif is_named:
        course = make_course(X if isinstance(X, str) else str(Path(X).absolute()), read, _model_keys(given))
    else:
        given = require_knn(X).get_params() | given if _is_model(X) else given
        dataset = _dataset(X, y, read.task)
        scaling = {} if dataset.pixels else {"scaling": Settings.scaling}  # as a model's, however short the table
        keys = _model_keys(scaling | given)
        if _is_model(X) and isinstance(schema := X.engine.examples.schema, TableSchema) and schema.units:
            keys["units"] = KEYS["units"]["spelling"].write(schema.units)
        course = make_course(GivenTable(dataset), keys=keys)
    session = Session(course)
    session.open({})
    if not is_named:
        session.own = session.own.whole  # images would open with a row held out
    session.own = _aimed(session.own, given.get("features"), given.get("axes"), given.get("query"))
    return session


def _is_model(X: Any) -> bool:
    """Of any library."""
    return callable(getattr(X, "fit", None))


def _model_keys(given: Mapping[str, Any]) -> dict[str, str]:
    """The settings as a link's keys, once they have passed a model's own checks."""
    values = {name: given[name] for name in _OF_THE_MODEL if name in given}
    settings = Settings(**{name: value for name, value in values.items() if name != "k"})
    if callable(settings.metric) or callable(settings.weights):
        raise InputError("The explorer cannot show a function of your own. Name a built-in one, or use knnviz.plot.")
    if "k" in values:
        check_k(values["k"])
    if values.keys() & {"metric", "p"}:
        values.pop("p", None)
        if settings.metric == "minkowski" and settings.p == np.inf:
            values["metric"] = "chebyshev"
        else:
            values |= {"metric": settings.metric} | ({} if settings.definition.p else {"p": settings.p})
    return {name: KEYS[name]["spelling"].write(value) for name, value in values.items()}


def _dataset(X: Any, y: Any, task: str | None) -> Dataset:
    """Every row and column, as a model takes them."""
    pixels = X.pixels if isinstance(X, Dataset) else ()
    if isinstance(X, Dataset):
        X, y, task = X.X, X.y, task or X.task
    if _is_model(X):
        examples = require_knn(X).engine.examples
        if isinstance(examples.schema, TableSchema):  # another widget's
            examples = replace(examples, rows=examples.rows / examples.schema.factors)
        if task and X.classifies != (task == "classification"):
            raise InputError(f"A {type(X).__name__} cannot show a {task}. Pass X and y in its place.")
    elif y is None or isinstance(y, str):
        raise InputError("Give y too, with a value for each row of X. Or give a built-in's name, a path or a model.")
    else:
        examples = Examples.encode(X, y, task == "classification" if task else _holds_classes(X, y))
    check_shape(*examples.rows.shape)
    classes = () if examples.classes is None else tuple(examples.classes.tolist())
    if len(classes) > MAX_CLASSES:
        raise InputError(f"y has {len(classes):,} classes; the explorer's limit is {MAX_CLASSES}.")
    name = y.name if isinstance(getattr(y, "name", None), str) and y.name else "target"
    while name in examples.schema.names:
        name += "′"
    target = Column(name, "category" if classes else "number", examples.targets.astype(float), classes)
    dataset = Dataset.of("X and y", list(map(_column, examples.schema.features, examples.rows.T)), target)
    return replace(dataset, axes=choose_axes(dataset.features, target), pixels=pixels)


def _holds_classes(X: Any, y: Any) -> bool:
    """Numbers are amounts, unless they are whole, few and repeated."""
    table = inputs.as_table(X)
    if table.ndim != 2 or not len(table) or (column := inputs.as_vector(y, len(table))).kind != "number":
        return True
    numbers = Field("y", "number", column.values)
    return bool((column.values == column.values.round()).all()) and is_class_like(numbers)


def _column(feature: Feature, values: Any) -> Column:
    levels = tuple(level for level in feature.levels if level is not None)
    is_missing = (values == len(levels)) & (feature.kind == "category")
    return Column(feature.name, feature.kind, np.where(is_missing, np.nan, values), levels)


def _aimed(shown: Resolved, features: list[Any] | None, axes: list[Any] | None, query: Any) -> Resolved:
    """A built-in may open on some of its features. It gets them all if the axes or the query need more."""
    table = Schema(tuple(map(Feature, shown.source.dataset.features)), named=True)

    def names(wanted: list[Any]) -> tuple[str, ...]:
        if not wanted:
            raise InputError("Name at least one feature.")
        return tuple(table.names[table.position(str(each) if str(each) in table.names else each)] for each in wanted)

    size = len(query) if isinstance(query, Mapping) else np.asarray(query, object).size
    if features is not None:
        shown = shown.changed(features=names(features))
    elif size == len(table.names) or (axes and not set(names(axes)) <= set(shown.rows.features)):
        shown = shown.changed(features=None)
    if axes is not None:
        shown = shown.changed(axes=names(axes))
    if query is None:
        return shown
    if size != len(shown.rows.features) and not hasattr(query, "keys"):
        raise InputError(f"The query has {size} values, but the features are {listed(shown.rows.features)}.")
    encoded = fitted(shown, shown.rows.features).encode_query(query)
    for feature, value in zip(shown.rows.examples.schema.features, encoded, strict=True):
        if feature.kind != "number" and value in (UNSEEN, UNRANKED):
            raise InputError(f"The query's {feature.name} must be one of {listed(list(map(str, feature.levels)))}.")
    return shown.changed(q=shown.cells_of(encoded))
