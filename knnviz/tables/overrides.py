"""The user's answers in place of the reader's guesses."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from knnviz.errors import InputError
from knnviz.text.numbers import spell
from knnviz.text.phrases import listed, quoted

Task = Literal["classification", "regression"]

WHITESPACE = "whitespace"
_KINDS = ("number", "category", "feature", "ignore")
_SWITCHES = ("header", "keep_usual", "drop_copies", "percent", "images")


@dataclass(frozen=True)
class Overrides:
    """A field left at its default is guessed. Values may come from a link, so each is checked."""

    target: str | None = None
    task: Task | None = None
    features: tuple[str, ...] | None = None  # exactly these, even ones that would be set aside
    kinds: tuple[tuple[str, str], ...] = ()  # column -> "number", "category", "feature" (as guessed) or "ignore"
    orders: tuple[tuple[str, tuple[str, ...]], ...] = ()  # column -> its categories, low to high
    header: bool | None = None
    skip: int | None = None  # lines above the table
    delimiter: str | None = None  # one character, or "whitespace"
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] | None = None  # besides the empty cell; they replace the usual codes, unless `keep_usual`
    keep_usual: bool | None = None
    not_missing: tuple[str, ...] = ()  # values, though they look like codes for a gap
    keep_lines: tuple[int, ...] = ()  # rows, though they look like titles or totals
    drop_lines: tuple[int, ...] = ()
    drop_copies: bool | None = None
    images: bool | None = None  # whether each row is a square image
    percent: bool | None = None  # whether a second table's 0.95 is the first one's 95%
    assumed: str | None = None  # the target, for as long as the question about it is open

    def __post_init__(self) -> None:
        for name, (accepts, expected) in _RULES.items():
            value = getattr(self, name)
            if not (accepts(value) or value is getattr(Overrides, name)):
                raise InputError(f"The {name} setting must be {expected}, not {quoted(value)}.")

    @classmethod
    def of(cls, **settings: Any) -> Self:
        """Build from looser values: lists and dicts for tuples, and `tab` or `\\t` for the tab."""
        if unknown := sorted(settings.keys() - _RULES.keys()):
            raise InputError(f"There is no setting {quoted(unknown[0])}; choose from {listed(list(_RULES), 20)}.")
        if settings.get("delimiter") in ("tab", "\\t"):
            settings["delimiter"] = "\t"
        return cls(**{name: _frozen(value) for name, value in settings.items() if value is not None})

    @classmethod
    def typed(cls, **settings: Any) -> Self:
        """As given in code or on the command line: codes for `missing` add to the usual ones."""
        if isinstance(codes := settings.get("missing"), list | tuple):
            settings["missing"] = codes = [spell(code) if isinstance(code, int | float) else code for code in codes]
            if codes:
                settings.setdefault("keep_usual", True)
        return cls.of(**settings)

    def given(self) -> dict[str, Any]:
        """The fields that are set."""
        return {field.name: value for field in fields(self) if (value := getattr(self, field.name)) != field.default}


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        value = list(value.items())
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not any("\ud800" <= character <= "\udfff" for character in value)


def _is_texts(value: object) -> bool:
    return isinstance(value, tuple) and all(map(_is_text, value))


def _is_distinct_texts(value: Any) -> bool:
    return _is_texts(value) and 0 < len(value) == len(set(value))


def _per_column(accepts: Callable[[Any], bool]) -> Callable[[object], bool]:
    return lambda value: (
        isinstance(value, tuple)
        and all(isinstance(pair, tuple) and len(pair) == 2 and _is_text(pair[0]) and accepts(pair[1]) for pair in value)
    )


def _is_lines(value: object) -> bool:
    return isinstance(value, tuple) and all(type(line) is int and 0 < line < 2**31 for line in value)


def _is_delimiter(value: Any) -> bool:
    return value == WHITESPACE or (_is_text(value) and len(value) == 1 and value.isascii() and value not in '"\r\n\0')


def _is_encoding(value: Any) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=value).read()
    except (LookupError, TypeError, ValueError):
        return False
    return value not in ("locale", "punycode", "idna")


_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "target": (_is_text, "a column's name"),
    "task": (lambda task: task in ("classification", "regression"), "classification or regression"),
    "features": (_is_distinct_texts, "a list of one or more different columns"),
    "kinds": (_per_column(lambda kind: kind in _KINDS), "number, category, feature or ignore for each column named"),
    "orders": (_per_column(_is_distinct_texts), "a list of different categories for each column named"),
    **dict.fromkeys(_SWITCHES, (lambda value: isinstance(value, bool), "true or false")),
    **dict.fromkeys(("keep_lines", "drop_lines"), (_is_lines, "a list of line numbers")),
    "skip": (lambda skip: type(skip) is int and 0 <= skip < 2**31, "a number of lines, 0 or more"),
    "delimiter": (_is_delimiter, "one plain character other than a quote, or whitespace"),
    "decimal": (lambda mark: mark in (".", ","), "a point or a comma"),
    "encoding": (_is_encoding, "a text encoding such as utf-8, cp1252 or gbk"),
    "sheet": (_is_text, "a sheet's name"),
    "missing": (_is_texts, "a list of the texts that mean a missing value"),
    "not_missing": (_is_texts, "a list of the texts that are values"),
    "assumed": (_is_text, "a column's name"),
}

GUESS = Overrides()
