"""Whole commands, start-up included, beside the pandas and scikit-learn script that does the same on both cores."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Result, timed
from benchmarks.inputs import table

_PEER = """
import sys, pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
X = pd.read_csv(sys.argv[1]); y = X.pop("label")
"""
_SCRIPTS = {
    "evaluate": _PEER
    + """
grid = {"kneighborsclassifier__n_neighbors": range(1, 51)}
search = GridSearchCV(make_pipeline(MinMaxScaler(), KNeighborsClassifier()), grid, n_jobs=2, refit=False,
                      cv=StratifiedKFold(10, shuffle=True, random_state=0))
print(search.fit(X, y).cv_results_["mean_test_score"])
""",
    "predict": _PEER
    + """
model = make_pipeline(MinMaxScaler(), KNeighborsClassifier(n_jobs=2)).fit(X, y)
queries = pd.read_csv(sys.argv[2])
shares = pd.DataFrame(model.predict_proba(queries), columns=model.classes_)
pd.concat([queries.assign(prediction=shares.idxmax(axis=1)), shares], axis=1).to_csv(sys.stdout, index=False)
""",
    "inspect": "import sys, pandas as pd; table = pd.read_csv(sys.argv[1]); table.info(); print(table.describe())",
}


def _time(*words: object) -> float:
    command = [sys.executable, *map(str, words)]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True), 3, 3)[0]


def run(quick: bool) -> Iterator[Result]:
    yield Result(
        "knnviz --help", "beside streamlit --help", _time("-m", "knnviz", "--help"), _time("-m", "streamlit", "--help")
    )
    with tempfile.TemporaryDirectory() as folder:
        data, queries = Path(folder) / "data.csv", Path(folder) / "queries.csv"
        for rows in [150] if quick else [150, 10_000, 200_000]:
            X, y = table(2 * rows, 4)
            X.round(5).assign(label=y)[:rows].to_csv(data, index=False)
            X.round(5)[rows:].to_csv(queries, index=False)
            for command, more in {"inspect": [], "predict": [queries], "evaluate": ["--json"]}.items():
                if command != "evaluate" or rows <= 10_000:
                    ours, peer = (
                        _time("-m", "knnviz", command, data, *more),
                        _time("-c", _SCRIPTS[command], data, *more),
                    )
                    yield Result(f"knnviz {command}", f"{rows:,} × 4", ours, peer)
