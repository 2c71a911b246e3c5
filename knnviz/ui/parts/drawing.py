"""The main plot: which layers are made at once and which in the background, and what its surroundings need."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from knnviz.core.progress import ignore_progress
from knnviz.figures.layers import Phase, layers, legend
from knnviz.figures.marks import LegendEntry, Window
from knnviz.figures.three_d import three_d
from knnviz.scene import Resolved
from knnviz.scene.cache import CACHE, Key
from knnviz.ui.jobs import Urgency
from knnviz.ui.parts.answer import Answer
from knnviz.ui.parts.dial import dial, stops_beside
from knnviz.ui.parts.guides import chosen_guides
from knnviz.ui.parts.scoring import ask_score
from knnviz.ui.parts.viewing import FEW_ROWS, is_slow_to_measure, main_window, picture_of
from knnviz.ui.rendering import Rendering, to_json

_DRAFT_STEP = 6  # pixels
_SLOW = 200_000  # rows × k, from which the regions are first drawn coarsely


def _points_key(shown: Resolved) -> Key:
    """The model matters only through the rows that it holds out, and what the plane hides."""
    if shown.is_principal:
        return (*shown.model.key, shown.scene.axes)
    return (
        shown.plane_key if shown.plane.hidden or shown.model.kept is not None else (*shown.rows.key, shown.scene.axes)
    )


def draw_frame(out: Rendering, window: Window, more: Sequence[LegendEntry] = ()) -> None:
    shown = out.session.shown
    out.frame("main", picture_of(shown).frame(window, more), shown.scene.subject)


def draw_points(out: Rendering, window: Window) -> None:
    shown = out.session.shown
    make = layers(picture_of(shown), None, window, shown.k)["points"]
    key = (*_points_key(shown), window.key)
    if len(shown.rows) <= FEW_ROWS:
        out.layers["main.points"] = CACHE.get((*key, "points"), lambda: to_json(make(ignore_progress)))
    else:
        out.draw_slowly("main", "points", key, make)


def draw_regions(out: Rendering, plot: str, shown: Resolved, window: Window, k: int, ahead: Sequence[int] = ()) -> None:
    """Once the regions are ready, those of the ks `ahead` are painted too."""
    shade, finest = shown.scene.shade, 1 / (out.session.scale or 1)

    def paint(k: int, step: float = finest, urgency: Urgency = Urgency.PICTURE) -> str | None:
        make = layers(picture_of(shown), None, window, k, shade=shade, step=step)["regions"]
        return out.draw_slowly(plot, "regions", (*key, k, step), make, urgency).value

    key = (*shown.plane_key, window.key, shade)
    is_slow = len(shown.rows) * k >= _SLOW or is_slow_to_measure(shown)
    if is_slow and not CACHE.peek((*key, k, finest, "regions")):
        paint(k, _DRAFT_STEP)
    if paint(k):
        for next_k in ahead:
            paint(next_k, urgency=Urgency.AHEAD)


def draw_picture(out: Rendering, phase: Phase) -> None:
    session, shown = out.session, out.session.shown
    scene, picture = shown.scene, picture_of(shown)
    found = ask_score(out.jobs, shown).outcome.value if scene.mistakes and phase == Phase.VOTE else None
    mistakes = found.mistakes(shown.score_k) if found and found.classifies else None
    if scene.depth:
        depth, found_here = shown.rows.features.index(scene.depth), shown.explanation
        key = (*shown.model.key, scene, mistakes is None)
        out.draw_slowly(
            "space", "chart", key, lambda _: three_d(picture, found_here, depth, scene.turn, mistakes, scene.shade)
        )
        return
    window, inset = main_window(session), scene.inset and not scene.tool
    guides = chosen_guides(shown) if phase == Phase.VOTE else {}
    draw_frame(out, window, [*legend(picture, scene.shade, scene.mistakes), *(each.entry for each in guides.values())])
    if "main" not in session.sizes:  # the browser measures the plot inside that frame
        return
    made = layers(picture, shown.explanation, window, shown.k, mistakes=mistakes, phase=phase, inset=inset)
    draw_points(out, window)
    gesture = session.pointer.gesture
    if "regions" in made and gesture == "pen":  # each move lays a new plane, so they wait for the last
        out.layers["main.regions"] = None
    elif "regions" in made:
        draw_regions(out, "main", shown, window, shown.k, stops_beside(shown) if gesture == "dial" else ())
    for name, guide in guides.items():
        out.draw_slowly("main", name, (*shown.plane_key, window.key, shown.k), partial(guide.make, shown, window))
    for name in made.keys() - {"points", "regions"}:
        out.draw("main", name, made[name](ignore_progress))


def around_the_picture(out: Rendering, phase: Phase, scored: bool = True) -> dict[str, Any]:
    """What the templates of the plot, the k slider and the answer need."""
    shown, hover = out.session.shown, out.session.pointer.hover
    answer = Answer(shown)
    return {
        "shown": shown,
        "answer": answer,
        "phase": phase,
        "dial": dial(out, with_ribbon=phase == Phase.VOTE),
        "score": ask_score(out.jobs, shown, out.session.second) if scored else None,
        "pointed": to_json(hover),
        "tip": answer.tip(hover) if hover and phase >= Phase.MEASURE else [],
    }
