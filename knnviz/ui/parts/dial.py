"""The k slider, and the ribbon of this query's winners under it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from knnviz.core.explanation import sweep
from knnviz.figures.palette import Style
from knnviz.scene import Resolved
from knnviz.ui.parts.viewing import FEW_ROWS, picture_of
from knnviz.ui.rendering import Rendering

Cell = tuple[int, Style, bool]  # k, its winner, and whether the vote is tied


class Dial(NamedTuple):
    k: int
    stops: Sequence[int]
    cells: list[Cell] | None = None  # the ribbon, once it is ready

    @property
    def stop(self) -> int:
        return int(np.abs(np.array(self.stops) - self.k).argmin())

    @property
    def has_ties(self) -> bool:
        return any(tied for _, _, tied in self.cells or ())


@lru_cache(64)
def k_stops(rows: int) -> tuple[int, ...]:
    """Every k while there are few; otherwise every small k, and larger ones ever more thinly."""
    if rows <= 70:
        return tuple(range(1, rows + 1))
    return tuple(dict.fromkeys([*range(1, 31), *np.geomspace(30, rows, 41).round().astype(int).tolist()]))


def stops_beside(shown: Resolved) -> list[int]:
    """Where a step of the slider leads."""
    stops = k_stops(len(shown.model))
    return [*stops[bisect_right(stops, shown.k) :][:1], *stops[: bisect_left(stops, shown.k)][-1:]]


def ribbon(shown: Resolved, stops: Sequence[int]) -> list[Cell]:
    winners, tied = sweep(shown.model.engine, shown.query, np.array(stops))
    return list(zip(stops, picture_of(shown).styles_of(winners), tied.tolist(), strict=True))


def dial(out: Rendering, with_ribbon: bool) -> Dial:
    """A large table's ribbon waits until the pointer is lifted."""
    shown = out.session.shown
    stops, cells = k_stops(len(shown.model)), None
    if with_ribbon and len(shown.rows) <= FEW_ROWS:
        cells = ribbon(shown, stops)
    elif with_ribbon and not out.session.pointer.grip:
        cells = out.jobs.ask((*shown.model.key, shown.query.tobytes(), "ribbon"), lambda _: ribbon(shown, stops)).value
    return Dial(shown.k, stops, cells)
