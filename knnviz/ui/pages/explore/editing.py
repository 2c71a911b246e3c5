"""Adding, moving, relabelling and deleting training points."""

from typing import NamedTuple

import numpy as np

from knnviz.errors import InputError
from knnviz.figures.overlay import query_position
from knnviz.figures.palette import Style, class_styles
from knnviz.scene import BLANK, Resolved, Scene, resolve
from knnviz.scene.scene import OF_THE_ROWS
from knnviz.scene.spellings import MOST_EDITS
from knnviz.tables.edits import Edit
from knnviz.text.numbers import figure, spell
from knnviz.ui.parts import pointing
from knnviz.ui.parts.viewing import main_window, picture_of
from knnviz.ui.session import Session

_GRASP = 14  # pixels


class Tools(NamedTuple):
    """What the bar shows."""

    tool: str
    brush: str
    brushes: list[Style]
    can_undo: bool
    can_redo: bool


def tools(session: Session) -> Tools:
    shown = session.shown
    tool, can_undo = (shown.scene.tool if len(shown.rows) else None) or "add", _before_undo(session) is not None
    return Tools(tool, _brush(shown), class_styles(shown.rows.labels), can_undo, bool(session.undone))


def _brush(shown: Resolved) -> str:
    """The class or value that added and relabelled points take."""
    if shown.scene.brush is not None:
        return shown.scene.brush
    labels, values = shown.rows.labels, shown.source.dataset.target.values
    return str(labels[0]) if labels else figure(float(np.median(values))).replace(",", "")


def press(session: Session, x: float, y: float, grasp: float = _GRASP) -> None:
    shown, tool, pixel = session.shown, session.shown.scene.tool, main_window(session).pixel
    target = (shown.rows.dataset.target.name, _brush(shown))
    if not len(shown.rows):
        cells = [(name, spell(pointing.tidy(value, pixel[0]))) for name, value in (("x", x), ("y", y))]
        session.change(tool="add")
        return _commit(session, (*shown.scene.edits, Edit(None, (*cells, target))))
    picture = picture_of(shown)
    if tool == "add":
        if picture.is_flat and not shown.rows.labels:
            target = (target[0], spell(pointing.tidy(y, pixel[1])))
        names = [name for name in shown.rows.features if name in (*shown.source.dataset.features, *shown.scene.axes)]
        return _commit(session, (*shown.scene.edits, Edit(None, (*_cells(session, x, y, names), target))))
    gaps = np.hypot(*((picture.positions() - (x, y)) / pixel).T)
    row = len(gaps) - 1 - int(gaps[::-1].argmin())  # of a stack, the latest
    if gaps[row] > grasp:
        return None
    if tool == "move":
        session.pointer.grip = (row, shown.scene.edits)
        return None
    if tool == "delete" and len(gaps) == 1 and shown.scene.data != BLANK:
        raise InputError("The last point has to stay. Pick the blank canvas to start from nothing.")
    return _commit(session, (*shown.scene.edits, Edit(row, (target,) if tool == "relabel" else ())))


def drag(session: Session, x: float, y: float) -> None:
    """A whole drag is one edit."""
    if session.pointer.grip:
        row, before = session.pointer.grip
        _commit(session, (*before, Edit(row, _cells(session, x, y, list(session.shown.scene.axes)))))


def enter(session: Session) -> None:
    """The keyboard's click: the tool acts at the query, on the nearest point."""
    shown = session.shown
    x, y = query_position(picture_of(shown), shown.explanation) if len(shown.rows) else (5.0, 5.0)
    press(session, x, y, grasp=np.inf)
    drag(session, x, y)
    pointing.release(session)


def clear(session: Session) -> None:
    session.show(session.shown.changed(edits=()))


def _before_undo(session: Session) -> Scene | None:
    """The scene without its last edit; or, once there is none, the one whose edits were last cleared."""
    scene = session.shown.scene
    if scene.edits:
        return scene.changed(edits=scene.edits[:-1])
    return next((cleared for cleared in reversed(session.cleared) if cleared.data == scene.data), None)


def undo(session: Session) -> None:
    now = session.shown.scene
    if earlier := _before_undo(session):
        _return_to(session, earlier)
        session.cleared = [scene for scene in session.cleared if scene is not earlier]
        session.undone.append(now)


def redo(session: Session) -> None:
    now = session.shown.scene
    if session.undone:
        _return_to(session, later := session.undone[-1])
        session.cleared += [now] * (not later.edits)
        session.undone.pop()


def _return_to(session: Session, scene: Scene) -> None:
    """Only its edits, unless they belong to other rows than the scene's."""
    now = session.shown.scene
    if all(getattr(scene, key) == getattr(now, key) for key in OF_THE_ROWS):
        session.change(edits=scene.edits)
    else:
        session.shown = resolve(scene.changed(tool=now.tool), session.shown.source.given)


def _cells(session: Session, x: float, y: float, names: list[str]) -> tuple[tuple[str, str], ...]:
    """The values at a position, in the data's original units."""
    shown, units = session.shown, session.shown.scene.units
    query = pointing.query_at(shown, main_window(session), (x, y))
    values = dict(zip(shown.rows.features, shown.cells_of(query), strict=True))
    if units and values.get(units[0]):
        values[units[0]] = f"{float(values[units[0]]) / units[1]:.12g}"
    return tuple((name, values[name]) for name in names)


def _commit(session: Session, edits: tuple[Edit, ...]) -> None:
    if len(edits) > MOST_EDITS:
        raise InputError(f"A scene holds {MOST_EDITS:,} edits at most. Download the points and upload them to go on.")
    scene = session.shown.scene
    view = scene.view if scene.data == BLANK else pointing.pinned_view(session, main_window(session))
    session.change(edits=edits, view=view)
    session.undone = []
