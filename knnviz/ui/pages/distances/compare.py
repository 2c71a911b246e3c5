"""Two settings on the open dataset."""

from dataclasses import replace
from functools import partial
from typing import Any

from knnviz.core.metrics import METRICS
from knnviz.errors import InputError
from knnviz.figures.contrast import Contrast
from knnviz.scene import Resolved
from knnviz.ui.parts import drawing, pointing
from knnviz.ui.parts.answer import Answer
from knnviz.ui.parts.viewing import main_window, picture_of
from knnviz.ui.rendering import Actions, Rendering
from knnviz.ui.session import Session


def _rival(shown: Resolved) -> Resolved:
    """It shares the very query, however that was snapped."""
    return replace(shown, scene=shown.scene.rival, given_query=shown.query)


def _contrast(shown: Resolved, rival: Resolved) -> Contrast:
    return Contrast((picture_of(shown), picture_of(rival)), (shown.explanation, rival.explanation))


def draw(out: Rendering) -> dict[str, Any]:
    session, shown = out.session, out.session.shown
    try:
        rival = session.rival = _rival(shown)
        contrast = _contrast(shown, rival)
    except InputError as error:
        return {"shown": shown, "problem": str(error)}
    drawing.draw_frame(out, window := main_window(session))
    if "main" in session.sizes:
        drawing.draw_points(out, window)
        key = (*shown.plane_key, shown.k, rival.scene.settings, rival.k, window.key, "contrast")
        out.draw_slowly("main", "regions", key, partial(contrast.shading, window))
        out.draw("main", "overlay", contrast.overlay(window))
    both, *changed = contrast.neighbours()
    went, came = (Answer(shown).rows(rows[:30]) for rows in changed)
    answers, counts = (Answer(shown), Answer(rival)), [len(rows) for rows in (both, *changed)]
    return {"shown": shown, "problem": None, "answers": answers, "went": went, "came": came, "counts": counts}


def start(session: Session) -> None:
    """Open the comparison on two settings that do differ."""
    scene = session.shown.scene
    other = next(name for name in METRICS if name != scene.metric)
    session.change(compare=True, **({"vs_metric": other} if scene.rival == scene else {}))


def _find(session: Session) -> None:
    place = _contrast(session.shown, _rival(session.shown)).find_disagreement(main_window(session))
    if place is None:
        raise InputError("The two settings agree everywhere in this view. Zoom in on a boundary, or change one more.")
    pointing.place(session, place[0], place[-1])


ACTIONS: Actions = {**pointing.ACTIONS, "find": _find}
