"""Whether each row is a square image, line after line, with a column for each pixel."""

from collections import Counter
from collections.abc import Sequence
from math import isqrt
from string import digits

import numpy as np

from knnviz.errors import InputError
from knnviz.tables.dataset import Dataset, Role
from knnviz.tables.infer.fields import Field
from knnviz.tables.reasons import Aside
from knnviz.text.phrases import quoted

_SMALLEST_SIDE = 8  # that is guessed; 4, 9 or 16 columns are far likelier to be measurements
_MOST_LABELS = 100
_SAMPLE_ROWS = 300


def _stem(field: Field) -> str:
    return field.name.rstrip(digits)


def may_be_pixel(role: Role, reason: str) -> bool:
    """A feature, or a column that is set aside only for what an image's corners are like."""
    return role == "feature" or reason in (Aside.CONSTANT, Aside.NEARLY_EMPTY, Aside.RESTATES)


def may_be_images(dataset: Dataset) -> bool:
    """Whether to offer the choice: its numbers make a square of 3 × 3 or more, or are so many that a part may."""
    count = sum(column.kind == "number" and may_be_pixel(column.role, column.reason) for column in dataset.columns)
    return bool(dataset.pixels) or count > _SMALLEST_SIDE**2 or (count >= 9 and isqrt(count) ** 2 == count)


def are_pixels(fields: Sequence[Field], told: bool | None = None) -> bool:
    """The guess needs shades between -1 and 255 that resemble those beside and below them more than those far off."""
    side = isqrt(len(fields))
    is_square = side > 1 and side**2 == len(fields) and all(field.kind == "number" for field in fields)
    if told and not is_square:
        others = [field.name for field in fields if field.kind != "number"]
        fault = f"not categories such as {quoted(others[0])}" if others else f"and the table has {len(fields):,}"
        raise InputError(
            f"Square images need 4, 9, 16, 25, … columns of numbers, {fault}. "
            "Set the other columns aside, or read the rows as measurements."
        )
    if told is not None or not is_square or side < _SMALLEST_SIDE:
        return bool(told)
    stems = Counter(map(_stem, fields))
    if len(stems) == 2 and min(stems.values()) == 1:  # one is named unlike all the rest, as the label is
        return False
    step = len(fields[0].sampled_rows) // _SAMPLE_ROWS + 1
    shades = np.column_stack([field.sampled_rows[::step] for field in fields])
    if np.isnan(shades).mean() > 0.01 or np.nanmin(shades) < -1 or np.nanmax(shades) > 255:
        return False
    shades = np.nan_to_num(shades)
    shades -= shades.mean(axis=0)

    def likeness(lag: int) -> float:
        return float((shades[:, lag:] * shades[:, :-lag]).mean() / (np.square(shades).mean() or 1))

    # Along a spectrum or a time series, likeness only falls. In an image it returns after one line.
    return min(likeness(1), likeness(side)) > max(likeness(side // 2), 0) + 0.15


def label_of_images(fields: Sequence[Field], told: bool | None) -> str | None:
    """The first column or the last, if all others are pixels.

    A corner pixel is named like the rest, and has one usual shade, or very many.
    """
    ends = [(fields[0], fields[1:]), (fields[-1], fields[:-1])] if fields and told is not False else []
    ends = [(end, others) for end, others in ends if _stem(end) != _stem(fields[len(fields) // 2])] or ends
    labels = [
        (label.counts.max() / len(label.sample), label.name)
        for label, others in ends
        if 1 < label.distinct <= _MOST_LABELS and (label.is_whole or label.kind != "number") and are_pixels(others)
    ]
    usual = [(share, name) for share, name in labels if share < 0.8]
    return usual[0][1] if len(usual) == 1 else None
