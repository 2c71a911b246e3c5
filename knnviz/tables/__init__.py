"""Files and built-ins -> Dataset."""

from knnviz.tables.builtin import BUILTINS, Builtin, load_builtin
from knnviz.tables.dataset import Ambiguous, Column, Dataset, Doubt, Reading
from knnviz.tables.export import to_csv
from knnviz.tables.overrides import Overrides
from knnviz.tables.report import describe, summary

__all__ = [
    "BUILTINS",
    "Ambiguous",
    "Builtin",
    "Column",
    "Dataset",
    "Doubt",
    "Overrides",
    "Reading",
    "describe",
    "load_builtin",
    "summary",
    "to_csv",
]
