"""Explore: click, and see why."""

from typing import Any

import numpy as np

from knnviz import links
from knnviz.app import exports, snippets
from knnviz.app.pages import drawing, editing, pointing, scoring
from knnviz.app.pages.answer import Answer
from knnviz.app.pages.drawing import Step
from knnviz.app.stage.markup import render
from knnviz.app.stage.screen import Actions, Page, Screen, to_json
from knnviz.figures.marks import Axis, Frame
from knnviz.figures.palette import class_styles
from knnviz.scene import PRESETS


def _render(screen: Screen) -> str:
    world = screen.world
    tools = (
        {"world": world, "brush": editing.brush(world), "brushes": class_styles(world.labels)}
        if world.scene.tool or world.is_empty
        else {}
    )
    if world.is_empty:
        screen.frame("main", Frame(editing.blank_window(screen).view, (Axis("x"), Axis("y"))))
        return render("blank", **tools)
    step = Step(world.scene.how or Step.VOTE)
    drawing.draw_picture(screen, step)
    return render(
        "explore",
        **stage_values(screen, step) | tools,
        presets=PRESETS.get(world.scene.data, ()),
        edits_fit_link=not world.scene.edits or bool(world.scene.keys().get("edits")),
        sklearn_obstacle=snippets.sklearn_obstacle(world),
    )


def stage_values(screen: Screen, step: Step, scored: bool = True) -> dict[str, Any]:
    """What the templates of the plot, the k slider and the answer need."""
    world, answer = screen.world, Answer(screen.world)
    return {
        "world": world,
        "answer": answer,
        "step": step,
        "dial": drawing.dial(screen, with_ribbon=step == Step.VOTE),
        "score": scoring.ask_score(screen) if scored else None,
        "pointed": to_json(screen.hover),
        "tip": answer.tip(screen.hover) if screen.hover and step >= Step.MEASURE else [],
    }


def _press(screen: Screen, x: float, y: float) -> None:
    scene = screen.world.scene
    if scene.depth:
        screen.grip = (x, y, scene.turn)
    elif scene.tool or screen.world.is_empty:
        editing.press(screen, x, y)
    else:
        pointing.press(screen, x, y)


def _drag(screen: Screen, x: float, y: float) -> None:
    if screen.world.scene.depth:
        if screen.grip:
            _turn(screen, screen.grip[2], 110 * (x - screen.grip[0]), 110 * (screen.grip[1] - y))
    elif screen.world.scene.tool or screen.world.is_empty:
        editing.drag(screen, x, y)
    else:
        pointing.place(screen, x, y)


def _arrow(screen: Screen, step: list[int], far: bool) -> None:
    if screen.world.scene.depth:
        _turn(screen, screen.world.scene.turn, 8 * step[0], -8 * step[1])
    elif not screen.world.is_empty:
        pointing.nudge(screen, step, far)


def _enter(screen: Screen) -> None:
    if (screen.world.scene.tool or screen.world.is_empty) and not screen.world.scene.depth:
        editing.enter(screen)


def _turn(screen: Screen, start: tuple[float, ...], yaw: float, pitch: float) -> None:
    turn = round((start[0] + yaw + 180) % 360 - 180), round(float(np.clip(start[1] + pitch, -90, 90)))
    screen.change(turn=links.join(turn))


def _open_solid(screen: Screen) -> None:
    """Add a third axis, bringing another feature into a model that has only two."""
    world, available = screen.world, screen.world.original.X.columns.tolist()
    third = next(name for name in [*world.features, *available] if name not in world.scene.axes)
    if third not in world.features:
        screen.change(features=links.join(name for name in available if name in [*world.features, third]))
        screen.visit.notices.append(f"Three dimensions need a third feature, so the model now uses {third} too.")
    screen.change(depth=third, tool="", how="")


def _download(screen: Screen, what: str) -> None:
    screen.download = exports.EXPORTS[what](screen.world)


ACTIONS: Actions = {**pointing.ACTIONS, "press": _press, "drag": _drag, "arrow": _arrow, "solid": _open_solid}
PAGE = Page("Explore", _render, {**ACTIONS, "enter": _enter, "undo": editing.undo, "download": _download})
