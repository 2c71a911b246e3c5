"""Files and built-ins -> Dataset.

bytes -> Table (columns of text)  reader: text, workbook, declared -> delimited: dialect, layout, grid, strays
Table -> Dataset                  assemble: fields and numerals, target, roles, axes
"""

from knnviz.tables.builtin import BUILTINS, Builtin, load_builtin
from knnviz.tables.dataset import Ambiguous, Column, Dataset, Doubt, Reading
from knnviz.tables.export import to_csv
from knnviz.tables.overrides import Overrides
from knnviz.tables.queries import Queries, read_queries
from knnviz.tables.reader import load, read, read_file
from knnviz.tables.report import describe, summary

__all__ = [
    "BUILTINS",
    "Ambiguous",
    "Builtin",
    "Column",
    "Dataset",
    "Doubt",
    "Overrides",
    "Queries",
    "Reading",
    "describe",
    "load",
    "load_builtin",
    "read",
    "read_file",
    "read_queries",
    "summary",
    "to_csv",
]
