"""Lessons: each step sets a scene, asks for a prediction, and then reveals the answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from knnviz.app.lessons.facts import Facts, worlds
from knnviz.app.lessons.library import Bookmark, library
from knnviz.app.pages import choose_k, drawing, explore, pointing
from knnviz.app.pages.drawing import Step
from knnviz.app.stage.markup import render
from knnviz.app.stage.screen import Page, Screen

_SHOWN = {"points": Step.QUERY, "neighbours": Step.TAKE, "everything": Step.VOTE}


def _render(screen: Screen) -> str:
    mark = screen.visit.bookmark
    lesson = library()[mark.lesson]
    step = mark.current
    before, after = worlds(step)
    shown = Step.VOTE if mark.revealed else _SHOWN[step.show]
    values = explore.stage_values(screen, shown, scored=step.score and mark.revealed)
    if step.chart == "curve" and mark.revealed:
        values |= choose_k.draw_curve(screen)
    else:
        drawing.draw_picture(screen, shown)
    names = list(library())
    return render(
        "lesson",
        **values,
        lesson=lesson,
        mark=mark,
        page=step,
        ask=Facts(before).fill,
        tell=Facts(after, Facts(before)).fill,
        strayed=screen.world.scene != screen.visit.bookmark_world().scene,
        number=names.index(mark.lesson) + 1,
        following=dict(enumerate(names)).get(names.index(mark.lesson) + 1),
    )


def _turn_to(screen: Screen, lesson: str, step: int) -> None:
    screen.visit.bookmark, screen.visit.lesson_world = Bookmark.from_link({"lesson": lesson, "step": str(step)}), None


def _reveal(screen: Screen, choice: int | None = None) -> None:
    screen.visit.bookmark = replace(screen.visit.bookmark, revealed=True, choice=choice)
    screen.visit.lesson_world = None


def _open_in_explore(screen: Screen) -> None:
    screen.visit.show(screen.world)
    screen.visit.destination = "explore"


def _on_the_chart(name: str) -> Callable[..., None]:
    """The pointer does nothing until the answer is out, so that the question stays true of the picture."""

    def act(screen: Screen, **fields: Any) -> None:
        mark = screen.visit.bookmark
        if mark.revealed:
            on_curve = mark.current.chart == "curve"
            (choose_k.PAGE.actions if on_curve else explore.ACTIONS)[name](screen, **fields)

    return act


PAGE = Page(
    "Lessons",
    _render,
    pointing.ACTIONS
    | {name: _on_the_chart(name) for name in ("press", "drag", "arrow")}
    | {"turn": _turn_to, "reveal": _reveal, "explore": _open_in_explore},
)
