"""Explore: click, and see why."""

from collections.abc import Callable

import numpy as np

from knnviz import tables
from knnviz.errors import InputError
from knnviz.figures.layers import Phase
from knnviz.figures.marks import Axis, Frame
from knnviz.scene import Resolved, link_keys
from knnviz.scene.cache import CACHE
from knnviz.scene.carried import carrying_keys
from knnviz.scene.query import cell_of
from knnviz.scene.scene import PRESETS
from knnviz.ui.controls import chosen_controls
from knnviz.ui.course import Bookmark
from knnviz.ui.markup import render
from knnviz.ui.pages.explore import editing, exports, listings, scratch, snippets
from knnviz.ui.parts import drawing, images, pointing
from knnviz.ui.parts.guides import on_offer
from knnviz.ui.parts.predicting import unlabelled_of
from knnviz.ui.parts.viewing import main_window
from knnviz.ui.rendering import Actions, Page, Rendering
from knnviz.ui.session import Notice, Session

_MOST_UNLABELLED = 4  # rows that get a button each


def _render(out: Rendering) -> str:
    session, shown = out.session, out.session.shown
    tools = editing.tools(session) if _is_editing(session) else None
    if not len(shown.rows):
        out.frame("main", Frame(main_window(session).view, (Axis("x"), Axis("y"))))
        return render("blank", shown=shown, tools=tools)
    phase = Phase.VOTE if session.is_bare else Phase(shown.scene.how or Phase.VOTE)
    drawing.draw_picture(out, phase)
    if session.is_bare:
        values = drawing.around_the_picture(out, phase, scored=False)
        return render("bare", **values, tools=tools, chosen_controls=chosen_controls(session))
    return render(
        "explore",
        **drawing.around_the_picture(out, phase),
        tools=tools,
        is_pressed=bool(session.pointer.grip),
        headline=_headline(shown) if shown.source.file else None,
        caption=exports.caption(shown),
        carrying=_carrying(shown) if shown.source.file else {},
        guides=on_offer(shown),
        unlabelled=_unlabelled(shown),
        presets=PRESETS.get(shown.scene.data, ()),
        edits_fit_link=not shown.scene.edits or "edits" in link_keys(shown.scene),
        query_fits_link=shown.scene.row is not None or "q" in link_keys(shown.scene),
        sklearn_obstacle=snippets.sklearn_obstacle(shown),
        numpy_obstacle=scratch.numpy_obstacle(shown),
        code=listings.ask_listings(out.jobs, shown) if shown.scene.how and session.shows_code else None,
    )


def _headline(shown: Resolved) -> str:
    dataset = shown.source.dataset
    return CACHE.get((*shown.rows.key, "headline"), lambda: tables.headline(dataset, shown.scene.features))


def _carrying(shown: Resolved) -> dict[str, str]:
    return CACHE.get((*shown.rows.key, "carrying", shown.scene.test), lambda: carrying_keys(shown) or {})


def _unlabelled(shown: Resolved) -> list[tuple[int, list[str]]]:
    """The line and the cells of each of a few rows that have no label, and so ask to be predicted."""
    if not 0 < shown.source.dataset.unlabelled <= _MOST_UNLABELLED or shown.scene.junk:
        return []

    def make() -> list[tuple[int, list[str]]]:
        queries = unlabelled_of(shown)
        rows = zip(*(queries.features[name].cells() for name in shown.rows.features), strict=True)
        return [(int(line), list(map(cell_of, row))) for line, row in zip(queries.lines, rows, strict=True)]

    return CACHE.get((*shown.rows.key, "unlabelled"), make)


def _is_editing(session: Session) -> bool:
    return session.page == "explore" and bool(session.shown.scene.tool or not len(session.shown.rows))


def _press(session: Session, x: float, y: float) -> None:
    (editing.press if _is_editing(session) else pointing.press)(session, x, y)


def _drag(session: Session, x: float, y: float) -> None:
    (editing.drag if _is_editing(session) else pointing.place)(session, x, y)


def _arrow(session: Session, step: list[int], far: bool) -> None:
    scene = session.shown.scene
    if scene.depth:
        _turn(session, scene.turn[0] + 8 * step[0], scene.turn[1] - 8 * step[1])
    elif len(session.shown.rows):
        pointing.nudge(session, step, far)


def _turn(session: Session, yaw: float, pitch: float) -> None:
    session.change(turn=(float(round((yaw + 180) % 360 - 180)), float(round(np.clip(pitch, -90, 90)))))


def _open_three_d(session: Session) -> None:
    """Add a third axis, bringing another feature into a model that has only two."""
    shown, available = session.shown, list(session.shown.source.dataset.features)
    if shown.is_principal:
        raise InputError("The 3-D view plots features. Choose two under Across and Up first.")
    third = next(name for name in [*shown.rows.features, *available] if name not in shown.scene.axes)
    if third not in shown.rows.features:
        session.change(features=tuple(name for name in available if name in [*shown.rows.features, third]))
        session.notices.append(Notice(f"Three dimensions need a third feature, so the model now uses {third} too."))
    session.change(depth=third, tool=None, how=0)


def _start_lessons(session: Session) -> None:
    session.turn_to(Bookmark(next(iter(session.course.lessons))))
    session.destination = "lessons"


def _toggle_code(session: Session) -> None:
    session.shows_code = not session.shows_code


def _clicker(session: Session, step: int) -> None:
    session.change(k=max(session.shown.k + step, 1))


def _while_editing(handler: Callable[[Session], None]) -> Callable[[Session], None]:
    return lambda session: handler(session) if _is_editing(session) else None


ON_THE_PICTURE: Actions = {"press": _press, "drag": _drag, "arrow": _arrow, "turn": _turn}
PAGE = Page(
    "Explore",
    _render,
    {
        **pointing.ACTIONS,
        **ON_THE_PICTURE,
        **images.ACTIONS,
        **{name: _while_editing(getattr(editing, name)) for name in ("enter", "undo", "redo", "clear")},
        "lessons": _start_lessons,
        "code": _toggle_code,
        "clicker": _clicker,
        "three-d": _open_three_d,
        "download": exports.download,
    },
)
