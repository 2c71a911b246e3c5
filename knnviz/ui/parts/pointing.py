"""Actions that every page with a query shares: place or type the query, zoom and hover."""

from collections.abc import Sequence

import numpy as np

from knnviz.core.arrays import Bools, Floats
from knnviz.core.principal import PrincipalPlane
from knnviz.figures.marks import Window
from knnviz.figures.overlay import neighbourhood
from knnviz.scene import Resolved, read_keys
from knnviz.scene.query import typed_number
from knnviz.scene.spellings import VIEW
from knnviz.ui.parts.viewing import FEW_ROWS, main_window, picture_of
from knnviz.ui.rendering import Actions
from knnviz.ui.session import Session


def tidy(value: float, pixel: float) -> float:
    """A pointer's position without the digits that lie below a tenth of a pixel."""
    return round(float(value), 1 - int(np.floor(np.log10(pixel))))


def query_at(shown: Resolved, window: Window, position: Sequence[float] | Floats, axes: Bools | None = None) -> Floats:
    """The query that a click at `position` makes: snapped where it must be, with the hidden values as they are.

    With `axes`, a feature that is plotted on another axis keeps its value too.
    """
    plane, query = shown.plane, shown.query.copy()
    if isinstance(plane, PrincipalPlane):  # every feature moves
        return plane.tidied(plane.queries(np.array([position], float))[0])
    for axis, feature in enumerate(plane.axes):
        if axes is None or axes[axis]:
            is_free, value = plane.stops(axis) is None, position[axis]
            query[feature] = tidy(value, window.pixel[axis]) if is_free else plane.snap(axis, np.array(value))
    return query


def pinned_view(session: Session, window: Window) -> tuple[float, ...]:
    return session.shown.scene.view or tuple(window.view.ravel().tolist())


def place(session: Session, x: float, y: float) -> None:
    window = main_window(session)
    _move(session, query_at(session.shown, window, (x, y)))
    if not np.array_equal(main_window(session).view, window.view):  # the plot must not move under the pointer
        session.change(view=pinned_view(session, window))


def _move(session: Session, query: Floats) -> None:
    session.change(q=session.shown.cells_of(query))


def press(session: Session, x: float, y: float) -> None:
    """On a large table, the ribbon and what is out of sight wait for the release."""
    session.pointer.grip = "query" if len(session.shown.rows) > FEW_ROWS else None
    place(session, x, y)


def release(session: Session) -> None:
    session.pointer.grip = None


def nudge(session: Session, step: list[int], far: bool) -> None:
    """Move the query by a round amount of a few pixels, or to the next value on an axis that snaps."""
    plane, window = session.shown.plane, main_window(session)
    position = plane.at.copy()
    for axis, value in enumerate(plane.at):
        if (stops := plane.stops(axis)) is None:
            position[axis] += step[axis] * 10 ** np.round(np.log10(3 * window.pixel[axis])) * (10 if far else 1)
        elif len(beyond := stops[np.sign(stops - value) == step[axis]]):
            position[axis] = beyond[0 if step[axis] > 0 else -1]
    _move(session, query_at(session.shown, window, position, position != plane.at))


def type_value(session: Session, feature: int, value: str) -> None:
    shown = session.shown
    cells, about = list(shown.cells_of(shown.query)), shown.rows.examples.schema.features[feature]
    cells[feature] = value if about.levels else typed_number(about.name, value, shown.source.dataset.reading.decimal)
    session.change(q=tuple(cells))
    if not main_window(session).holds(np.resize(session.shown.plane.at, 2)):
        session.change(view=None)


def set_view(session: Session, view: Sequence[float] | Floats) -> None:
    session.change(**read_keys({"view": VIEW.write(view)}))  # checked as a link's is


def zoom_to_neighbours(session: Session) -> None:
    shown = session.shown
    set_view(session, neighbourhood(picture_of(shown), shown.explanation, main_window(session)).ravel())


def hover(session: Session, at: list[float] | None) -> None:
    session.pointer.hover = (float(at[0]), float(at[1])) if at else None


ACTIONS: Actions = {
    "press": press,
    "drag": place,
    "release": release,
    "arrow": nudge,
    "value": type_value,
    "view": set_view,
    "near": zoom_to_neighbours,
    "hover": hover,
}
