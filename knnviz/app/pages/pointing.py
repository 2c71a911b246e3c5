"""Actions that every page with a query shares: set keys, place or type the query, zoom and hover."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from knnviz import links
from knnviz.app.stage.screen import FEW_ROWS, Actions, Screen
from knnviz.app.world import World
from knnviz.core.arrays import Floats
from knnviz.figures.marks import Window
from knnviz.figures.overlay import neighbourhood


def main_window(screen: Screen) -> Window:
    return screen.world.window(screen.size("main"))


def tidy(value: float, pixel: float) -> float:
    """A pointer's position without the digits that lie below a tenth of a pixel."""
    return round(float(value), 1 - int(np.floor(np.log10(pixel))))


def query_at(world: World, window: Window, position: Sequence[float] | Floats) -> Floats:
    """The query that a click at `position` makes: snapped where it must be, with the hidden values as they are."""
    plane, query = world.picture.plane, world.query.copy()
    for axis, feature in enumerate(plane.axes):
        snaps = plane.stops(axis) is not None
        query[feature] = (
            plane.snap(axis, np.array(position[axis])) if snaps else tidy(position[axis], window.pixel[axis])
        )
    return query


def pinned(screen: Screen) -> World:
    """The world, with its view fixed as it is on screen."""
    return _with_view(screen.world, main_window(screen))


def _with_view(world: World, window: Window) -> World:
    return World(replace(world.scene, view=world.scene.view or tuple(window.view.ravel().tolist())), world.file)


def place(screen: Screen, x: float, y: float) -> None:
    window = main_window(screen)
    _move(screen, query_at(screen.world, window, (x, y)))
    if not np.array_equal(main_window(screen).view, window.view):  # the plot must not move under the pointer
        screen.world = World.of(_with_view(screen.world, window).scene, screen.world.file)


def _move(screen: Screen, query: Floats) -> None:
    if screen.world.is_free_to_move:
        screen.world = screen.world.moved(query)
    else:
        screen.change(q=links.join(screen.world.spell(query)))


def press(screen: Screen, x: float, y: float) -> None:
    screen.grip = "query" if len(screen.world.examples) > FEW_ROWS else None  # the ribbon waits for the release
    place(screen, x, y)


def release(screen: Screen) -> None:
    screen.grip = None


def nudge(screen: Screen, step: list[int], far: bool) -> None:
    """Move the query by a round amount of a few pixels, or to the next value on an axis that snaps."""
    plane, query, window = screen.world.picture.plane, screen.world.query.copy(), main_window(screen)
    for axis, feature in enumerate(plane.axes):
        if not step[axis]:
            continue
        value, stops = plane.through[feature], plane.stops(axis)
        if stops is None:
            stride = 10 ** np.round(np.log10(3 * window.pixel[axis]))
            query[feature] = tidy(value + step[axis] * stride * (10 if far else 1), window.pixel[axis])
        elif len(beyond := stops[(stops - value) * step[axis] > 0]):
            query[feature] = beyond[0 if step[axis] > 0 else -1]
    _move(screen, query)


def type_value(screen: Screen, feature: int, value: str) -> None:
    values = list(screen.world.scene.q)
    is_number = not screen.world.examples.schema.features[feature].levels
    values[feature] = value.strip().replace("−", "-") if is_number else value
    screen.change(q=links.join(values))
    screen.change(q=links.join(screen.world.spell(screen.world.query)))
    if not main_window(screen).holds(np.resize(screen.world.explanation.query[screen.world.picture.plane.axes], 2)):
        screen.change(view="")


def set_view(screen: Screen, view: Sequence[float] | Floats) -> None:
    screen.change(view=links.VIEW.write(view))


def zoom_to_neighbours(screen: Screen) -> None:
    world = screen.world
    set_view(screen, neighbourhood(world.picture, world.explanation, main_window(screen)).ravel())


def hover(screen: Screen, at: list[float] | None) -> None:
    screen.hover = (float(at[0]), float(at[1])) if at else None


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
