"""The one CSV writer. Spreadsheets run cells that look like formulas, so such text is marked as text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

# Where Excel splits at semicolons, a cell also starts after one, and after a line break that commas would have quoted.
_START = r"(?:^|(?<=[;\t\r\n]))"
_SIGNED_NUMBER = r" *[-+](?:[0-9][0-9.,]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?%? *"
_FORMULA = r"""[ "\u00a0\u3000]*[-=+@＝＋－＠]"""
_QUOTED_FOR = '",;\t\r\n'


def to_csv(table: Mapping[str, Sequence[Any]]) -> str:
    """None and NaN are empty cells. Text that would be run gets an apostrophe, which reading takes off again."""
    columns = [[_text(name), *_cells(values)] for name, values in table.items()]
    return "".join([(row or '""') + "\n" for row in map(",".join, zip(*columns, strict=True))])


def unescaped(text: str) -> str:
    """A cell as it was before it was exported."""
    return re.sub(f"{_START}'(?={_FORMULA})", "", text) if "'" in text else text


def _cells(values: Sequence[Any]) -> list[str]:
    texts = ["" if value is None or value != value else str(value) for value in values]
    if not _may_need_care("\0".join(["", *texts, ""])):
        return texts
    safe = {text: _text(text) for text in set(texts)}
    return [safe[text] for text in texts]


def _may_need_care(column: str) -> bool:
    """One look at a whole column, whose cells stand between NULs. Most hold nothing to quote or to mark."""
    return any(mark in column for mark in _QUOTED_FOR) or bool(
        re.search(rf"\0(?={_FORMULA})(?!{_SIGNED_NUMBER}\0)", column)
    )


def _text(text: str) -> str:
    if not re.fullmatch(_SIGNED_NUMBER, text):
        text = re.sub(rf"{_START}(?={_FORMULA})|^(?=[\t\r])", "'", text)
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in _QUOTED_FOR) else text
