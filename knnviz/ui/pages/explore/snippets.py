"""Runnable Python for a scene. Users' text enters it only through `repr`."""

from typing import Any

import numpy as np

from knnviz.columns import Column
from knnviz.errors import InputError
from knnviz.scene import Resolved
from knnviz.scene.testing import picked_rows
from knnviz.tables import BUILTINS

POINTS_FILE = "points.csv"
_MOST_INLINE_CELLS = 100_000
_SCALERS = {"minmax": "MinMaxScaler", "zscore": "StandardScaler"}
_INVERSE_SQUARE = """
def inverse_square(distances):
    exact = distances == 0  # exact matches take all the weight
    return np.where(exact.any(axis=1, keepdims=True), exact, 1 / np.where(exact, 1, distances) ** 2)
"""
_GET_KNNVIZ = "pip install . in a clone of knnviz"


def _call(name: str, *positional: str, **keywords: Any) -> str:
    return f"{name}({', '.join([*positional, *(f'{key}={value!r}' for key, value in keywords.items())])})"


def _column(column: Column) -> str:
    if column.kind == "number":
        return repr(column.cells())
    return _call(
        "pd.Categorical", repr(column.cells()), categories=list(column.levels), ordered=column.kind == "ordered"
    )


def _data(shown: Resolved) -> list[str]:
    """Lines that define X, y and query, and `kept` for the training rows."""
    scene, file, dataset, features = shown.scene, shown.source.file, shown.rows.dataset, shown.rows.features
    schema = shown.rows.examples.schema
    is_on_disk = scene.data in BUILTINS or (file and "." in file.name)  # pasted text is not
    if dataset is shown.source.dataset and is_on_disk:
        load = _call("knnviz.load", repr(file.name if file else scene.data), **scene.read.given())
        lines = [f"data = {load}", f"X, y = data.X[{features!r}], data.y"]
    elif shown.rows.cells <= _MOST_INLINE_CELLS:
        lines = [
            "X = pd.DataFrame({",
            *(f"    {name!r}: {_column(dataset.features[name])}," for name in features),
            "})",
        ]
        lines.append(f"y = pd.Series({dataset.target.cells()!r})")
    else:
        orders = {f.name: list(f.levels) for f in schema.features if f.kind == "ordered"}
        reading = {"target": dataset.target.name, "task": dataset.task, "features": features, "orders": orders}
        load = _call("knnviz.load", repr(POINTS_FILE), **reading)
        lines = [f"data = {load}  # from Share > Points as CSV", f"X, y = data.X[{features!r}], data.y"]
    values = [feature.decode(value) for feature, value in zip(schema.features, shown.query, strict=True)]
    typed = f"query = pd.DataFrame([{values!r}], columns=X.columns)"
    if shown.model.kept is not None:
        held = np.setdiff1d(np.arange(len(dataset)), shown.model.kept).tolist()
        return [
            *lines,
            typed if any(scene.shift) else f"query = X.iloc[[{scene.row}]]",
            f"kept = X.index.difference({held!r})  # the rest are held out",
        ]
    return [*lines, typed, "kept = X.index"]


def _scoring(shown: Resolved) -> list[str]:
    scene, ks = shown.scene, [shown.score_k]
    if scene.test_table:
        call = _call("knnviz.cross_validate", "model", "X", "y", "test=(X_test, y_test)", ks=ks)
        return [f"\n# The score is that of your second table. Read it into X_test and y_test, and then:\n# {call}"]
    if scene.test:
        rows = np.flatnonzero(picked_rows(shown.rows.dataset, scene.test[0], scene.test[1:]).mask).tolist()
        call = _call("knnviz.cross_validate", "model", "X", "y", f"test=X.index.isin({rows})", ks=ks)
    else:
        splitter = {key: value for key, value in vars(scene.splitter).items() if value is not None}
        if not scene.holdout:
            splitter.pop("holdout_from", None)
        call = _call("knnviz.cross_validate", "model", "X", "y", ks=ks, **splitter)
    measure = "accuracy" if shown.rows.dataset.task == "classification" else "RMSE"
    return [f"\nresult = {call}", f'print("{measure}:", result.scores[0])']


def for_knnviz(shown: Resolved) -> str:
    scene, classifies = shown.scene, shown.rows.dataset.task == "classification"
    keys = ["metric", "weights", "scaling", *["p"] * (not scene.metric_entry.p), "ties" if classifies else "aggregate"]
    settings = {"k": shown.k} | {key: getattr(scene, key) for key in keys}
    axes = "pca" if shown.is_principal else scene.axes
    return "\n".join(
        [
            f"# First: {_GET_KNNVIZ}\nimport pandas as pd\n\nimport knnviz\n",
            *_data(shown),
            f"\nmodel = {_call('knnviz.KNNClassifier' if classifies else 'knnviz.KNNRegressor', **settings)}",
            "model.fit(X.loc[kept], y.loc[kept])",
            'print("prediction:", model.predict(query)[0])',
            'print("distances:", model.explain(query).distances)',
            *_scoring(shown),
            f"\nfigure = {_call('knnviz.plot', 'model', 'query', features=axes)}  # figure.show() opens it\n",
        ]
    )


def sklearn_obstacle(shown: Resolved) -> str | None:
    """What scikit-learn's nearest neighbours have no equivalent for, if anything."""
    if not shown.scene.metric_entry.sklearn:
        return "this metric"
    if shown.rows.dataset.task == "regression" and shown.scene.aggregate == "median":
        return "the median"
    return "categories" if any(feature.levels for feature in shown.rows.examples.schema.features) else None


def _tie_warning(shown: Resolved) -> list[str]:
    """What scikit-learn cannot match: shared seats, and any rule for tied votes but its own."""
    (seats, vote), rule, lines = shown.explanation.ties, shown.scene.ties, []
    if shown.explanation.votes and rule != "first":
        lines.append(
            f"# scikit-learn has no ties={rule!r}. It gives a tied vote to the first label, as ties='first' does."
        )
    if seats or (vote and rule != "first"):
        what = "several rows tie for the last seats" if seats else "the vote is tied"
        warning = f"In this scene {what}. scikit-learn settles that by order, so its answer may differ from knnviz's:"
        lines.append(f"print({warning!r}, {shown.explanation.prediction!r})")
    return lines


def for_sklearn(shown: Resolved) -> str:
    if obstacle := sklearn_obstacle(shown):
        raise InputError(f"scikit-learn's nearest neighbours have no equivalent for {obstacle}.")
    scene, metric, data = shown.scene, shown.scene.metric_entry, _data(shown)
    classifies, reads = shown.rows.dataset.task == "classification", data[0].startswith("data")
    kind = "KNeighborsClassifier" if classifies else "KNeighborsRegressor"
    scaler = _SCALERS.get(metric.scaling or scene.scaling)
    is_squared = scene.weights == "inverse-square"
    neighbours = f"n_neighbors={shown.k}, weights={'inverse_square' if is_squared else repr(scene.weights)}"
    settings: dict[str, Any] = {"metric": metric.sklearn, "algorithm": "brute"}
    settings |= {} if metric.p else {"p": scene.p}
    steps = ['SimpleImputer(strategy="median")', *([f"{scaler}()"] if scaler else [])]
    covariance = 'model.set_params(metric_params={"VI": np.linalg.pinv(np.atleast_2d(np.cov(rows.T)))})'
    predict = "model.predict(prepare.transform(query))[0]"
    return "\n".join(
        [
            "# First: pip install scikit-learn pandas" + f"; and {_GET_KNNVIZ}" * reads,
            "import numpy as np\nimport pandas as pd\nfrom sklearn.impute import SimpleImputer",
            f"from sklearn.neighbors import {kind}\nfrom sklearn.pipeline import make_pipeline",
            *[f"from sklearn.preprocessing import {scaler}"] * bool(scaler),
            *["\nimport knnviz  # only to read the table"] * reads,
            "",
            *data,
            *[_INVERSE_SQUARE] * is_squared,
            f"\nprepare = make_pipeline({', '.join(steps)})",
            "rows = prepare.fit_transform(X.loc[kept])",
            *["classes, numbers = np.unique(y.loc[kept].tolist(), return_inverse=True)"] * classifies,
            f"model = {_call(kind, neighbours, **settings)}",
            *[covariance] * (metric.sklearn == "mahalanobis"),
            f"model.fit(rows, {'numbers' if classifies else 'y.loc[kept]'})",
            f'print("prediction:", {f"classes[{predict}]" if classifies else predict})',
            *_tie_warning(shown),
            "",
        ]
    )
