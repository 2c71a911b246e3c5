"""The one CSV writer. Spreadsheets run cells that look like formulas, so such text is marked as text."""

import pandas as pd

_FORMULA = r"\s*[=+\-@]|[\t\r]"
_SIGNED_NUMBER = r"\s*[-+](?:[0-9][0-9.,]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?%?\s*"


def to_csv(frame: pd.DataFrame) -> str:
    """The frame without its index, with an apostrophe before each cell or heading that would be run."""
    safe = frame.copy(deep=False)
    for position, (_, values) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(values):
            safe.isetitem(position, _defused(values).array)
    # With this ending the writer quotes a cell that holds either kind of line break.
    text = safe.to_csv(index=False, header=list(_defused(frame.columns.to_series())), lineterminator="\r\n")
    return text.replace("\r\n", "\n")


def _defused(values: pd.Series) -> pd.Series:
    text = values.astype("str").reset_index(drop=True)
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_SIGNED_NUMBER), "'" + text)
