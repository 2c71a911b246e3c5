"""What the spreadsheet formats share: a sheet as text, and a number as its cell shows it."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from knnviz.text.numbers import spell

Sheet = dict[int, dict[int, str]]  # line -> column -> text, for the cells that have any

EPOCH, EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
# Of the formats that Excel knows by number alone, those that change what a number means.
BUILT_IN_FORMATS = {9: "0%", 10: "0%"} | dict.fromkeys((*range(14, 23), *range(27, 37), 45, 46, 47), "d")


class Book(NamedTuple):
    names: tuple[str, ...]
    hidden: set[str]
    sheet: Callable[[str], Sheet]


def number_text(number: float, format: str = "", epoch: datetime = EPOCH) -> str:
    """A percentage, a date or a code such as 007, if Excel's `format` shows it so. No digit is rounded away."""
    marks = _marks(format)
    if "%" in marks:
        return number_text(float(f"{number * 100:.15g}")) + "%"
    if marks and re.search("(?i)[dmyhs]", marks):
        try:
            return str(epoch + timedelta(seconds=round(number * 86_400))).removesuffix(" 00:00:00")
        except OverflowError:
            return "#NUM!"
    text = spell(number)
    if text[-4:-3] == "." and "e" not in text:
        text += "0"  # 1.2340 cannot be taken for thousands
    return text if marks.strip("0") else text.zfill(len(marks))


@lru_cache(maxsize=256)
def _marks(format: str) -> str:
    """Without its literal text, colours and padding."""
    return re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General', "", format)
