"""A shortlist for each tile of pixels, with the least and the most that its distances can be within the tile."""

import numpy as np

from knnviz.core.arrays import Floats, Ints
from knnviz.core.norms import lp_combine
from knnviz.core.proof import Spans
from knnviz.core.routes import Route
from knnviz.core.search import Index
from knnviz.core.slices import Placed, Slice

# A route and how many entries to ask it for; or (tiles, entries) that are known to include every neighbour.
Source = tuple[Route, int] | Ints


def span_tiles(index: Index, cut: Slice, k: int, x: Floats, y: Floats, source: Source) -> Spans:
    """The tiles' pixels lie at `x` (1, width, tiles) and `y` (height, 1, tiles)."""
    outline = cut.place([x, y] if cut.separable else [x[:, [0, -1]], y[[0, -1]]])
    centres = cut.place([(x[0, 0] + x[0, -1]) / 2, (y[0, 0] + y[-1, 0]) / 2]).points()
    step = _longest_step(index, cut, outline, centres)
    if isinstance(source, tuple):
        route, width = source
        entries, bound, lengths = route.open(centres)(np.arange(len(centres)), width)
    else:
        entries, bound, lengths = source, np.full(len(centres), np.inf), None
    if cut.separable:
        least, most = _by_intervals(index, entries, outline)
    else:  # by the triangle inequality, as for the entries that are not listed
        lengths = index.measure(entries, centres) if lengths is None else lengths
        least, most = np.maximum(lengths - step, 0), lengths + step
    least, most, unlisted = map(index.norm.distances, (least, most, np.maximum(bound[:, None] - step, 0)))
    counts = None if index.counts is None else index.counts[entries]
    floors = 2 * _ends(outline.floors)[1]
    return Spans(k, entries, index.targets[entries], counts, least, most, unlisted, floors, bound <= step[:, 0])


def _longest_step(index: Index, cut: Slice, outline: Placed, centres: Floats) -> Floats:
    """(tiles, 1): the length from each tile's centre to its farthest pixel."""
    offsets = [index.norm.gap(j, part, centres[:, j]) for j, part in enumerate(outline.coordinates)]
    if cut.separable:
        step = lp_combine([_ends(offset)[1] for offset in offsets], index.norm.p)
    else:
        step = _ends(lp_combine(offsets, index.norm.p))[1]
    if index.norm.shift is not None:
        step[step > 0.7] = 2  # on a sphere, the corners bound only a narrow cone, which the origin is outside of
    return step * (1 + 1e-12)


def _by_intervals(index: Index, entries: Ints, outline: Placed) -> tuple[Floats, Floats]:
    """A tile is a box, so each coordinate's gap has a range of its own."""
    norm, nearest, farthest = index.norm, [], []
    for j, part in enumerate(outline.coordinates):
        own, (low, high) = index.points[entries, j], _ends(part)
        nearest.append(norm.gap(j, own, own.clip(low, high)))
        farthest.append(np.maximum(norm.gap(j, own, low), norm.gap(j, own, high)))
    return lp_combine(nearest, norm.p), lp_combine(farthest, norm.p)


def _ends(part: Floats) -> tuple[Floats, Floats]:
    """(tiles, 1): the lowest and the highest value in each tile."""
    by_tile = part.reshape(-1, part.shape[-1])
    return by_tile.min(axis=0)[:, None], by_tile.max(axis=0)[:, None]
