"""A space as the queries on one plane see it: a few coordinates that keep every distance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.norms import Norm


class Placed(NamedTuple):
    """Queries on a plane. The arrays broadcast against each other, so a grid can stay a row and a column."""

    coordinates: list[Floats]
    floors: Floats

    def points(self) -> Floats:
        """(queries, coordinates), of queries that were given as a list."""
        return np.column_stack(np.broadcast_arrays(*self.coordinates))


@dataclass(frozen=True)
class Slice:
    reduce: Callable[[Floats], Floats] | None  # embedded rows -> the slice's points; None: they stay as they are
    norm: Norm
    place: Callable[[Sequence[Floats]], Placed]  # from the values along each plotted axis
    separable: bool  # whether each coordinate follows from one axis alone
