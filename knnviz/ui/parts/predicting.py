"""Rows to predict: those of a second table, or the first table's own rows that have no label."""

from dataclasses import replace

from knnviz import tables
from knnviz.errors import InputError
from knnviz.scene import Resolved
from knnviz.tables import Queries
from knnviz.tables.edits import stretched
from knnviz.ui.session import SecondTable


def unlabelled_of(shown: Resolved) -> Queries:
    return _in_the_scenes_units(shown, tables.unlabelled_queries(shown.source.dataset, _own_features(shown)))


def queries_of(shown: Resolved, second: SecondTable) -> Queries:
    file, dataset = second.file, shown.source.dataset
    return _in_the_scenes_units(
        shown, tables.read_queries(file.content, file.name, dataset, _own_features(shown), second.read)
    )


def _own_features(shown: Resolved) -> list[str]:
    if shown.scene.junk:
        raise InputError("New rows have no values for the noise features. Set those to 0, under More in the sidebar.")
    return shown.rows.features


def _in_the_scenes_units(shown: Resolved, queries: Queries) -> Queries:
    units = shown.scene.units
    if units and units[0] in queries.features:
        return replace(queries, features=stretched(queries.features, *units))
    return queries
