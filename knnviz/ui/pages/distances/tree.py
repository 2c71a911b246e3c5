"""A k-d tree on the open dataset, step by step."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from knnviz.core.tree_walk import Moment
from knnviz.figures.tree import cut_marks, diagram, point_name, search_marks
from knnviz.scene import BLANK, Resolved, Scene, distances, resolve
from knnviz.scene.cache import CACHE
from knnviz.ui.jobs import Outcome
from knnviz.ui.parts import drawing, pointing
from knnviz.ui.parts.viewing import main_window, picture_of
from knnviz.ui.rendering import Actions, Rendering, to_json
from knnviz.ui.session import Session

_AT_ONCE = 300  # rows; a larger tree is built and searched in the background
_MOST_STOPS = 400  # of the slider


def draw(out: Rendering) -> dict[str, Any]:
    session, shown = out.session, out.session.shown
    values = {
        "shown": shown,
        "obstacle": distances.tree_obstacle(shown),
        "most_rows": distances.MOST_TREE_ROWS,
        "is_example": _is_example(shown.scene),
        "has_drawing": _drawing(session) is not None,
        "moment": None,
    }
    if values["obstacle"]:
        return values | {"cure": _cure(shown)}
    if len(shown.rows) <= _AT_ONCE:
        walk = Outcome(distances.walk(shown))
    else:
        walk = out.jobs.ask(distances.walk_key(shown), partial(distances.walk, shown))
    picture, moment = picture_of(shown), walk.value and walk.value.at(shown.scene.search)
    drawing.draw_frame(out, window := main_window(session))
    if "main" in session.sizes:
        drawing.draw_points(out, window)
        out.layers["main.cuts"] = out.layers["main.overlay"] = None
        if moment:
            key = (*shown.plane_key, window.key, min(moment.number, moment.walk.building + 1), "cuts")
            out.layers["main.cuts"] = CACHE.get(key, lambda: to_json(cut_marks(picture, moment, window)))
            out.draw("main", "overlay", search_marks(picture, moment, window))
    if not moment:
        return values | {"searching": walk}
    return values | {
        "moment": moment,
        "nodes": diagram(moment),
        "stops": _stops(moment),
        "features": picture.plane.features,
        "name": lambda row: point_name(picture, moment.walk.tree.values[row]),
        "is_ball": bool(moment.done) and bool(np.isfinite(moment.done[-1].radius)),
    }


def _stops(moment: Moment) -> list[int]:
    """The steps that the slider stops at, but for the last."""
    walk = moment.walk
    some = range(1, walk.last, walk.last // _MOST_STOPS + 1)
    return sorted({*range(1, walk.building + 2), *some, moment.number} - {walk.last})


def _cure(shown: Resolved) -> dict[str, Any]:
    """The changes after which the tree can be drawn on this dataset; none if there are no such."""
    scene, columns = shown.scene, shown.source.dataset.features
    names = dict.fromkeys([*scene.axes, *shown.rows.axes, *columns])
    ordered = [name for name in names if name in columns and columns[name].kind != "category"]
    if len(ordered) < 2 or shown.images or not 0 < len(shown.rows) <= distances.MOST_TREE_ROWS:
        return {}
    metric, axes, cure = scene.metric_entry, tuple(ordered[:2]), dict[str, Any]()
    if set(axes) != set(shown.rows.features):
        cure |= {"features": tuple(name for name in columns if name in axes), "axes": axes, "junk": 0}
    if metric.is_discrete or distances.mixes_features(metric):
        cure["metric"] = Scene.metric
    return cure


def _make_it_work(session: Session) -> None:
    session.change(**_cure(session.shown))


def _is_example(scene: Scene) -> bool:
    example = distances.six_points(scene).edits
    return scene.data == BLANK and scene.edits[: len(example)] == example


def _drawing(session: Session) -> Scene | None:
    """The visitor's own points, while the example stands in their place."""
    own = (scene for scene in reversed(session.cleared) if scene.data == BLANK and not _is_example(scene))
    return next(own, None) if _is_example(session.shown.scene) else None


def _show(session: Session, scene: Scene) -> None:
    session.show(resolve(replace(scene, **session.own.scene.across_datasets)))


def _open_example(session: Session) -> None:
    _show(session, distances.six_points(session.shown.scene))


def _bring_back(session: Session) -> None:
    if scene := _drawing(session):
        example = distances.six_points(scene).edits
        _show(session, scene)
        session.cleared = [each for each in session.cleared if each is not scene and each.edits != example]


def _step(session: Session, step: int = 1) -> None:
    """On from the result is the first step again."""
    shown = session.shown
    if distances.tree_obstacle(shown):
        return
    walk = distances.walk(shown) if len(shown.rows) <= _AT_ONCE else CACHE.peek(distances.walk_key(shown))
    if walk:
        session.change(search=max(walk.at(shown.scene.search).number + step, 1) % walk.last)


ON_THE_TREE: Actions = {**pointing.ACTIONS, "walk": _step, "enter": _step}
ACTIONS: Actions = {
    **ON_THE_TREE,
    "clicker": _step,
    "fit-tree": _make_it_work,
    "example": _open_example,
    "drawing": _bring_back,
    "undo": _bring_back,
}
