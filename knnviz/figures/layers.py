"""The picture of the plane, composed: its layers of marks, and what its legend says of them."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from knnviz.core.arrays import Floats, Ints
from knnviz.core.explanation import Explanation, explain
from knnviz.core.progress import Progress
from knnviz.figures.marks import Labels, LegendEntry, Mark, Window
from knnviz.figures.overlay import loupe, overlay, query_marks, query_position, spokes
from knnviz.figures.picture import Picture
from knnviz.figures.points import crosses, points
from knnviz.figures.regions import region_marks
from knnviz.figures.worked import shown_distances

MOST_RANKED = 50
SLICE = LegendEntry("a slice through the query", "ink", "dashes")
MISTAKE = LegendEntry("misclassified", "ink", "x")
CLOSE_VOTE = LegendEntry("fainter: a closer vote", "#c8ccd4", "area")

Layer = Callable[[Progress], list[Mark]]


class Phase(IntEnum):
    """How much of the method is shown, as "How it works" goes through it."""

    QUERY = 0
    MEASURE = 1
    SORT = 2
    TAKE = 3
    VOTE = 4


def layers(
    picture: Picture,
    explanation: Explanation | None,
    window: Window,
    k: int,
    *,
    shade: bool = False,
    mistakes: Ints | None = None,
    phase: Phase = Phase.VOTE,
    inset: bool = False,
    step: float = 1,
) -> dict[str, Layer]:
    """What makes each layer, the lowest first. Regions and mistakes give the answer away, so they wait for the vote.

    `mistakes` are table rows. `inset` allows a close-up, and `step` is the size of the regions' cells in pixels.
    """
    made: dict[str, Layer] = {}
    if phase == Phase.VOTE:
        made["regions"] = lambda progress: region_marks(picture, window, k, shade, step, progress)
    made["points"] = lambda _: points(picture, window)
    if phase == Phase.VOTE and mistakes is not None:
        made["mistakes"] = lambda _: crosses(picture, mistakes, window)
    made["overlay"] = lambda _: _overlay(picture, explanation, window, phase, inset) if explanation else []
    return made


def legend(picture: Picture, shade: bool, mistakes: bool) -> list[LegendEntry]:
    """What the picture shows besides the classes."""
    classifies = bool(picture.styles)
    entries = {SLICE: picture.plane.hidden, MISTAKE: mistakes and classifies, CLOSE_VOTE: shade and classifies}
    return [entry for entry, shown in entries.items() if shown]


def ranking(picture: Picture, explanation: Explanation) -> tuple[Ints, Floats]:
    """The nearest table rows and their distances, going on a little past the k-th."""
    engine = explanation.engine
    found = explain(engine, explanation.query, min(len(explanation.neighbours) + 7, len(engine.examples)))
    return picture.table_rows(found.neighbours[:MOST_RANKED]), found.distances[:MOST_RANKED]


def _overlay(picture: Picture, explanation: Explanation, window: Window, phase: Phase, inset: bool) -> list[Mark]:
    close_up = loupe(picture, explanation, window) if inset and phase >= Phase.SORT else []
    if phase >= Phase.TAKE:
        return [*overlay(picture, explanation, window, answered=phase == Phase.VOTE), *close_up]
    query = query_marks(picture, explanation, window, answered=False)
    return query if phase == Phase.QUERY else [*_measuring(picture, explanation, phase), *query, *close_up]


def _measuring(picture: Picture, explanation: Explanation, phase: Phase) -> list[Mark]:
    """Spokes to all rows, with their distances if they are few; once sorted, to the nearest, with their ranks."""
    rows, distances = ranking(picture, explanation)
    at = picture.positions(rows)
    if phase == Phase.SORT:
        first = np.sort(np.unique(at, axis=0, return_index=True)[1])
        ends, texts = at[first], [str(rank + 1) for rank in first]
        at = ends
    else:
        ends = picture.positions(np.flatnonzero(~picture.held_out)[:: len(picture.examples) // 400 + 1])
        texts = shown_distances(explanation.engine, distances) if len(ends) <= len(at) < 15 else []
    lines = spokes(query_position(picture, explanation), ends, 0.5 if len(ends) < 30 else 0.16)
    beside = picture.dot_radius + 3
    return [lines, Labels(at, texts, (beside, -beside), "left", size=14, optional=True)] if texts else [lines]
