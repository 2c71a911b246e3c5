"""What reading a table gives: the data, and an account of every decision taken on the way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knnviz.errors import InputError

Task = Literal["classification", "regression"]
Role = Literal["feature", "target", "ignored"]
Kind = Literal["number", "category", "ordered", "text", "date"]

PREVIEW_ROWS = 200


@dataclass(frozen=True)
class Column:
    """One column of the file, and why it has its role."""

    name: str
    role: Role
    kind: Kind
    reason: str
    missing: int


@dataclass(frozen=True)
class Reading:
    """How the file was read. The values are spelt as `Overrides` takes them; None means "does not apply"."""

    format: str
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str = "."
    header: bool = True
    skip: int = 0
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Doubt:
    """A question that the file cannot settle: each choice is a label and a value for one field of `Overrides`.

    Where a dataset was read in spite of the doubt, the first choice is the one that was taken.
    """

    question: str
    field: str
    choices: tuple[tuple[str, Any], ...]


class Ambiguous(InputError):
    """A doubt with no safe default: the file is read only once it is answered."""

    def __init__(self, doubt: Doubt) -> None:
        super().__init__(doubt)
        self.doubt = doubt

    def __str__(self) -> str:
        values = " or ".join(repr(value) for _, value in self.doubt.choices)
        return f"{self.doubt.question} Set {self.doubt.field} to {values}."


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table ready for a model. Row i of `X` and `y` stands on line `lines[i]` of the file."""

    name: str
    X: pd.DataFrame
    y: pd.Series
    task: Task
    axes: tuple[str, ...]
    columns: tuple[Column, ...]
    preview: pd.DataFrame
    lines: NDArray[np.int64]
    reading: Reading
    notes: tuple[str, ...] = ()
    skipped: tuple[tuple[int, str], ...] = ()
    doubts: tuple[Doubt, ...] = ()
    unreadable: Mapping[str, pd.Series] = field(default_factory=dict)  # column -> text that is no number, by line

    @classmethod
    def from_frame(cls, name: str, X: pd.DataFrame, y: pd.Series, task: Task | None = None) -> Self:
        """Wrap generated or hand-edited points as they are. Unless `task` is given, float labels mean regression."""
        X = X.reset_index(drop=True).rename(columns=str)
        X = X.astype({column: "float64" if kind_of(X[column]) == "number" else "category" for column in X})
        y = y.reset_index(drop=True).rename("class" if y.name is None else str(y.name))
        columns = [Column(str(c), "feature", kind_of(X[c]), "given", int(X[c].isna().sum())) for c in X]
        return cls(
            name=name,
            X=X,
            y=y,
            task=task or ("regression" if pd.api.types.is_float_dtype(y) else "classification"),
            axes=tuple(X.columns[:2]),
            columns=(*columns, Column(str(y.name), "target", kind_of(y), "given", 0)),
            preview=pd.concat([X.head(PREVIEW_ROWS), y.head(PREVIEW_ROWS)], axis=1),
            lines=np.arange(1, len(X) + 1),
            reading=Reading("generated"),
        )

    def gaps(self) -> pd.DataFrame:
        """The missing feature cells: `line`, `column`, and `text`, which is empty for a plain missing value."""
        rows, columns = np.nonzero(self.X.isna().to_numpy())
        lines = self.lines[rows]
        text = pd.Series("", index=range(len(rows)), dtype="str")
        for name, cells in self.unreadable.items():
            here = columns == self.X.columns.get_loc(name)
            text[here] = cells.reindex(lines[here], fill_value="").array
        return pd.DataFrame({"line": lines, "column": self.X.columns[columns], "text": text})


def kind_of(values: pd.Series) -> Kind:
    """The kind of a column that is already typed."""
    if isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered:
        return "ordered"
    return "number" if pd.api.types.is_numeric_dtype(values) else "category"
