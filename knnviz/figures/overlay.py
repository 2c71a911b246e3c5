"""The marks that follow the query: its ball, its ringed neighbours and their spokes."""

import numpy as np

from knnviz.core.arrays import Floats, Ints
from knnviz.core.balls import ball
from knnviz.core.explanation import Explanation
from knnviz.figures.marks import Dots, Labels, Lines, Loupe, Mark, Window
from knnviz.figures.picture import LARGEST_DOT, Picture, with_margin
from knnviz.figures.points import MOST_MARKERS, badges, markers, stacks

MOST_RINGS = 300
MOST_SPOKES = 60
_NARROW = 400  # pixels; on such a plot the query's name is large enough to hide a row that matters
_CRAMPED = 85  # pixels; a neighbourhood smaller than this is shown again, enlarged


def query_position(picture: Picture, explanation: Explanation) -> Floats:
    values: Floats = picture.plane.project(explanation.query[None])[0]
    if not picture.is_flat:
        return values
    if explanation.prediction is None:  # no answer: between two classes
        return np.append(values, (len(picture.styles) - 1) // 2 + 0.5)
    height = list(explanation.votes).index(explanation.prediction) if picture.styles else explanation.prediction
    return np.append(values, height)


def query_marks(picture: Picture, explanation: Explanation, window: Window, answered: bool = True) -> list[Mark]:
    at = query_position(picture, explanation)
    star: list[Mark] = [Dots(at[None], "ink", 9.5, "star", width=1.5)]
    if picture.dot_radius <= LARGEST_DOT:  # or it would cover a stack's count
        star += _name(picture, explanation, window, at)
    if not picture.is_flat:
        return star
    # The height on a one-feature picture is the answer itself.
    return [Lines([np.column_stack([at[[0, 0]], window.view[1]])], dashed=True), *star * answered]


def _name(picture: Picture, explanation: Explanation, window: Window, at: Floats) -> list[Mark]:
    """On the first side of the star where it fits and hides no neighbour; on a narrow plot, no row. Or nowhere."""
    spares_all = window.size[0] < _NARROW and len(picture.examples) <= MOST_MARKERS
    rows = slice(None) if spares_all else picture.table_rows(explanation.neighbours[:MOST_SPOKES])
    spared = (picture.positions(rows) - at) / window.pixel
    half = np.array([3.6 * len(picture.query_name), 7])  # of the text's size, in pixels
    for right, up in ((0, -22), (0, 22), (half[0] + 16, 0), (-half[0] - 16, 0)):
        fits = window.holds(at + np.add((right, up), [-half, half]) * window.pixel).all()
        if fits and not (np.abs(spared - (right, up)) < half + 7).all(axis=1).any():
            return [Labels(at[None], [picture.query_name], (float(right), -up), size=14)]
    return []


def ball_marks(
    picture: Picture, explanation: Explanation, window: Window, colour: str = "ink", dashed: bool = False
) -> list[Mark]:
    found = ball(picture.plane, explanation.radius, window.view)
    outlines, fill = list(map(window.rounded, found.outlines)), 0.06 if picture.plane.stops(0) is None else 0.13
    marks: list[Mark] = [Lines(outlines, colour, 2, 0.85, fill, dashed)]
    if found.origin:
        origin = np.array([found.origin])
        marks += [Dots(origin, colour, 4, "cross"), Labels(origin, ["origin"], (0, 16), colour=colour)]
    return marks


def spokes(start: Floats, ends: Floats, opacity: float = 0.6) -> Lines:
    return Lines(np.stack([np.broadcast_to(start, ends.shape), ends], axis=1), width=1.2, opacity=opacity)


def rings(picture: Picture, rows: Ints, colour: str = "ink") -> list[Mark]:
    """The rows, at full strength, ringed and counted."""
    positions, radius = picture.positions(rows), min(max(picture.dot_radius, 4), LARGEST_DOT)
    at = stacks(positions)[0]
    if len(at) > MOST_RINGS:  # the ball tells the story
        return []
    few = len(at) <= MOST_SPOKES
    return [
        Dots(at, colour, radius + (4.5 if few else 2.5), hollow=True, width=2 if few else 1),
        *markers(picture, rows, positions, radius),
        badges(picture, positions, of_neighbours=True),
    ]


def overlay(picture: Picture, explanation: Explanation, window: Window, answered: bool = True) -> list[Mark]:
    rows = picture.table_rows(explanation.neighbours)
    marks = ball_marks(picture, explanation, window, dashed=bool(picture.plane.hidden))
    if len(rows) <= 50_000:
        at = stacks(picture.positions(rows))[0]
        if len(at) <= MOST_SPOKES and not picture.is_flat:
            marks.append(spokes(query_position(picture, explanation), at))
        marks += rings(picture, rows)
    marks += query_marks(picture, explanation, window, answered)
    return sorted(marks, key=lambda mark: isinstance(mark, Labels))  # so that the query hides no count


def neighbourhood(picture: Picture, explanation: Explanation, window: Window) -> Floats:
    """A view centred on the query that just holds its neighbours, in the window's proportions."""
    centre = query_position(picture, explanation)
    offsets = np.abs(picture.positions(picture.table_rows(explanation.neighbours)) - centre) / window.pixel
    pixels = 1.35 * float(np.hypot(*offsets.T).max()) or 20.0
    half = np.maximum(pixels * window.pixel, 1e-9 * np.abs(centre))
    return np.asarray(centre[:, None] + half[:, None] * [-1, 1])


def loupe(picture: Picture, explanation: Explanation, window: Window) -> list[Loupe]:
    """An inset, when the neighbours are too close together to count."""
    if picture.is_flat or picture.plane.is_projected:
        return []
    if len(explanation.neighbours) > MOST_SPOKES or min(window.size) < 340:
        return []
    rows, view = picture.table_rows(explanation.neighbours), neighbourhood(picture, explanation, window)
    cramped = np.diff(view[0])[0] / window.pixel[0] < 1.35 * _CRAMPED
    if not cramped or len(stacks(picture.positions(rows))[0]) < 2 or not window.holds(view.mean(axis=1)):
        return []
    sample = picture.positions(slice(0, None, len(picture.examples) // 500 + 1))
    across = (sample - window.view[:, 0]) / np.diff(window.view).T
    corners = [(False, True), (True, False), (True, True), (False, False)]
    return [Loupe(view, sorted(corners, key=lambda corner: (np.abs(across - corner) < 0.36).all(axis=1).sum()))]


def holding_query(picture: Picture, explanation: Explanation, window: Window, extent: Floats) -> Window:
    """A window onto the data's `extent`, widened if it leaves the query out."""
    query = query_position(picture, explanation)
    if window.holds(query):
        return window
    both = np.column_stack([np.minimum(extent[:, 0], query), np.maximum(extent[:, 1], query)])
    return picture.window(window.size, extent, with_margin(both, 0.04))
