"""A table of queries, returned with its predictions and vote shares."""

from typing import Any

import numpy as np

from knnviz.core.engine import Engine
from knnviz.core.progress import Progress, ignore_progress
from knnviz.tables import Queries


def with_predictions(
    queries: Queries, engine: Engine, k: int, progress: Progress = ignore_progress
) -> dict[str, list[Any]]:
    """The file's own columns come first. One that is named like a new column gains "(given)".

    An empty row stays, empty, so that the result lines up with the file.
    """
    examples = engine.examples
    rows = examples.schema.encode_columns([queries.features[name] for name in examples.schema.names])
    if examples.classes is None:
        added = {"prediction": engine.predict(rows, np.array([k]), progress)[:, 0].tolist()}
    else:
        winners, shares = engine.vote(rows, k, progress)
        added = {"prediction": examples.decode(winners).tolist()}
        added |= {f"share {label}": shares[:, at].round(6).tolist() for at, label in enumerate(examples.classes)}
    table: dict[str, list[Any]] = {}
    for name, cells in queries.table.items():
        shown = name
        while shown in added or shown in table or (shown != name and shown in queries.table):
            shown += " (given)"
        table[shown] = cells
    table |= added
    if not queries.empty_lines:
        return table
    order = np.argsort([*queries.lines.tolist(), *queries.empty_lines]).tolist()
    return {name: [cells[row] if row < len(cells) else "" for row in order] for name, cells in table.items()}
