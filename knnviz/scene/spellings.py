"""How values are spelt in a link. A `Spelling` reads text, raising ValueError on nonsense, and writes it back."""

import base64
import json
import math
import zlib
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any, NamedTuple

from knnviz.columns import MAX_MAGNITUDE
from knnviz.errors import InputError
from knnviz.tables import Overrides
from knnviz.tables.edits import Edit
from knnviz.text.lists import join, split
from knnviz.text.numbers import spell
from knnviz.text.phrases import quoted

MOST_EDITS = 2_000
_MOST_UNPACKED_BYTES = 2**22


class Spelling(NamedTuple):
    expects: str
    read: Callable[[str], Any]
    write: Callable[[Any], str] = str

    def checked(self, text: str, title: str) -> Any:
        """`read`, which says what is allowed."""
        try:
            return self.read(text)
        except ValueError:
            raise InputError(f"{title} must be {self.expects}, not {quoted(text)}.") from None


def number(low: float, high: float, whole: bool = False) -> Spelling:
    def read(text: str) -> float:
        value = int(text) if whole else float(text)
        if not low <= value <= high:
            raise ValueError
        return value

    return Spelling(f"a {'whole ' * whole}number from {low:,} to {high:,}", read, spell)


def choice(options: Collection[str]) -> Spelling:
    def read(text: str) -> str:
        if text not in options:
            raise ValueError
        return text

    return Spelling(f"one of {', '.join(options)}", read)


def numbers(*counts: int, limit: float = MAX_MAGNITUDE, whole: bool = False) -> Spelling:
    def read(text: str) -> tuple[float, ...]:
        values = tuple(map(int if whole else float, text.split(",")))
        if len(values) not in counts or not all(abs(value) <= limit for value in values):
            raise ValueError
        return values

    return Spelling(
        f"{counts[0]} {'whole ' * whole}numbers from {-limit:g} to {limit:g}",
        read,
        lambda values: ",".join(map(spell, values)),
    )


def _read_view(text: str) -> tuple[float, ...]:
    view: tuple[float, ...] = numbers(4).read(text)
    if not all(high - low > max(1e-11 * abs(high), 1e-305) for low, high in (view[:2], view[2:])):
        raise ValueError
    return view


def _read_units(text: str) -> tuple[str, float]:
    feature, factor = split(text)
    if not (math.isfinite(float(factor)) and float(factor) > 0):
        raise ValueError
    return feature, float(factor)


def _read_overrides(text: str) -> Overrides:
    try:
        return Overrides.of(**json.loads(text))
    except (TypeError, RecursionError) as error:
        raise ValueError from error


def pack(content: bytes, level: int = 6) -> str:
    return base64.urlsafe_b64encode(zlib.compress(content, level)).decode().rstrip("=")


def unpack(text: str, most_bytes: int) -> bytes:
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(base64.urlsafe_b64decode(text + "=="), most_bytes + 1)
    except zlib.error as error:
        raise ValueError from error
    if not unpacker.eof:
        raise ValueError
    return content


def _read_edits(text: str) -> tuple[Edit, ...]:
    try:
        edits = json.loads(unpack(text, _MOST_UNPACKED_BYTES))
        if len(edits) > MOST_EDITS:
            raise ValueError
        return tuple(
            Edit(None if row is None else int(row), tuple((str(column), str(value)) for column, value in cells))
            for row, cells in edits
        )
    except (TypeError, RecursionError, OverflowError) as error:
        raise ValueError from error


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@lru_cache(64)
def _write_edits(edits: tuple[Edit, ...]) -> str:
    return pack(_compact(edits).encode())


TEXT = Spelling("text", str)
TEXTS = Spelling("a comma-separated list", split, join)
NAMES = Spelling(TEXTS.expects, lambda text: None if text == "*" else split(text), lambda v: join(v) if v else "*")
FLAG = Spelling("0 or 1", lambda text: bool(("0", "1").index(text)), lambda value: str(int(value)))
ROW = Spelling("a row's number, from 1", lambda text: number(1, 10**7, True).read(text) - 1, lambda row: str(row + 1))
FOLDS = Spelling(
    "auto, loo or a whole number from 2 to 100",
    lambda text: text if text in ("auto", "loo") else number(2, 100, True).read(text),
)
VIEW = Spelling("four ascending bounds", _read_view, numbers(4).write)
UNITS = Spelling("a feature and a factor above 0", _read_units, lambda units: join([units[0], spell(units[1])]))
OVERRIDES = Spelling("as knnviz writes them", _read_overrides, lambda overrides: _compact(overrides.given()))
EDITS = Spelling("as knnviz writes them", _read_edits, _write_edits)
