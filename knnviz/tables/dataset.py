"""What reading a table gives: the data, and an account of every decision taken on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isqrt
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from knnviz.columns import Column
from knnviz.errors import InputError
from knnviz.lazy import lazy
from knnviz.tables.overrides import GUESS, Overrides, Task
from knnviz.text.numbers import spell

if TYPE_CHECKING:
    import pandas as pd

    from knnviz.tables.formats.table import Table

Role = Literal["feature", "target", "ignored"]
Kind = Literal["number", "category", "ordered", "text", "date"]

PREVIEW_ROWS = 50
GENERATED = "generated"


class ColumnReport(NamedTuple):
    """One column of the file, why it has its role, and how its values are written."""

    name: str
    role: Role
    kind: Kind
    reason: str
    missing: int
    column: Column  # its values, whatever its role
    mark: str = "."
    unit: str = ""
    unreadable: Mapping[int, str] = {}  # line -> text among its numbers


class Skipped(NamedTuple):
    line: int
    reason: str  # a `LeftOut`
    text: str
    restorable: bool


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


class Choice(NamedTuple):
    """An answer: a value for one field of `Overrides`, or more items for a field that lists them."""

    label: str
    field: str
    value: Any


class Doubt(NamedTuple):
    """A question that the file cannot settle. If it was read all the same, the first choice is the one taken."""

    question: str
    choices: tuple[Choice, ...]

    @classmethod
    def about(cls, field: str, question: str, values: Mapping[str, Any], taken: object = None) -> "Doubt":
        """The choice whose value is `taken` comes first."""
        choices = (Choice(label, field, value) for label, value in values.items())
        return cls(question, tuple(sorted(choices, key=lambda choice: choice.value != taken)))

    @property
    def field(self) -> str:
        """The setting that would change the guess."""
        return self.choices[-1].field


class Ambiguous(InputError):
    """A doubt with no safe default: the file is read only once it is answered."""

    def __init__(self, doubt: Doubt) -> None:
        super().__init__(doubt)
        self.doubt = doubt

    def __str__(self) -> str:
        values = " or ".join(repr(choice.value) for choice in self.doubt.choices)
        return f"{self.doubt.question} Set {self.doubt.field} to {values}."


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table ready for a model. Row i of every column stands on line `lines[i]` of the file."""

    name: str
    features: dict[str, Column]
    target: Column  # of numbers for a regression
    axes: tuple[str, ...]
    columns: tuple[ColumnReport, ...]
    preview: list[list[str]]
    lines: NDArray[np.intp]
    reading: Reading
    possible_targets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    overrides: Overrides = GUESS  # those that it was read with
    homework: "Table | None" = field(default=None, repr=False)  # the rows whose label is to be found
    noise: int = 0  # how many of the features, the last ones, are added noise
    pixels: tuple[str, ...] = ()  # the features, line after line, if each row is a square image

    @classmethod
    def of(cls, name: str, features: Sequence[Column], target: Column) -> Self:
        """Wrap generated or hand-edited points as they are."""
        columns = (*features, target)
        shown = [replace(column, values=column.values[:PREVIEW_ROWS]).cells() for column in columns]
        roles: list[Role] = ["target" if column is target else "feature" for column in columns]
        return cls(
            name=name,
            features={column.name: column for column in features},
            target=target,
            axes=tuple(column.name for column in features[:2]),
            columns=tuple(
                ColumnReport(c.name, role, c.kind, "given", int(np.isnan(c.values).sum()), c)
                for c, role in zip(columns, roles, strict=True)
            ),
            preview=[list(map(_shown, row)) for row in zip(*shown, strict=True)],
            lines=np.arange(1, len(target) + 1),
            reading=Reading(GENERATED),
            possible_targets=(target.name,),
        )

    def __len__(self) -> int:
        return len(self.target)

    def __bool__(self) -> bool:
        return True  # a blank canvas is a dataset too

    @property
    def task(self) -> Task:
        return "regression" if self.target.kind == "number" else "classification"

    @property
    def side(self) -> int:
        """Of its images, or 0."""
        return isqrt(len(self.pixels))

    @property
    def unlabelled(self) -> int:
        return len(self.homework.lines) if self.homework else 0

    @lazy
    def X(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({name: _series(column) for name, column in self.features.items()}, copy=False)

    @lazy
    def y(self) -> "pd.Series[Any]":
        labels = _series(self.target)
        return labels.astype("int64") if self.target.levels and type(self.target.levels[0]) is int else labels

    def gaps(self) -> list[tuple[int, str, str]]:
        """The missing feature cells: line, column, and the text, which is empty for a plain missing value."""
        unreadable = {report.name: report.unreadable for report in self.columns}
        found = [
            (line, name, unreadable.get(name, {}).get(line, ""))
            for name, column in self.features.items()
            for line in self.lines[np.isnan(column.values)].tolist()
        ]
        return sorted(found, key=lambda gap: gap[0])


def _shown(cell: object) -> str:
    return "" if cell is None else spell(cell) if isinstance(cell, float) else str(cell)


def _series(column: Column) -> "pd.Series[Any]":
    import pandas as pd

    if column.kind == "number":
        return pd.Series(column.values, name=column.name, copy=True)
    codes = np.nan_to_num(column.values, nan=-1).astype(np.intp)
    labels = pd.Categorical.from_codes(codes, pd.Index(column.levels), ordered=column.kind == "ordered")
    return pd.Series(labels, name=column.name)
