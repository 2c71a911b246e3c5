"""Things to take away. Each export is a file's name and its text."""

from collections.abc import Callable

import pandas as pd

from knnviz import tables
from knnviz.app import snippets
from knnviz.app.pages.answer import Answer, Dial, ribbon
from knnviz.app.pages.drawing import legend
from knnviz.app.stage.bundle import script, styles
from knnviz.app.stage.markup import render
from knnviz.app.stage.screen import to_json
from knnviz.app.world import World
from knnviz.figures.overlay import loupe, overlay
from knnviz.figures.points import points
from knnviz.figures.surface import surface

_PAGE_SIZE = (680, 460)
_PAGE_KS = (*range(1, 22), 25, 31, 41, 51, 75, 101, 150, 201, 301)
_PAGE_WORK = 3_000_000  # rows × k; a large table's page stops at a smaller k, and has coarser regions


def points_csv(world: World) -> tuple[str, str]:
    return snippets.POINTS_FILE, tables.to_csv(pd.concat([world.dataset.X, world.dataset.y], axis=1))


def saved_page(world: World) -> tuple[str, str]:
    """One HTML file that needs no server: it holds the picture and the answer at each stop of its k slider."""
    window, rows = world.window(_PAGE_SIZE), len(world.engine.examples)
    stops = sorted({*(k for k in _PAGE_KS if k <= rows and (k <= 10 or k * rows <= _PAGE_WORK)), world.k})
    cells = ribbon(world, stops)
    step = 1 if rows <= 2_000 and not world.engine.space.norm.categorical.any() else 3

    def picture_at(k: int) -> dict[str, object]:
        at_k = World(world.scene.with_keys({"k": str(k), "worked": ""}), world.file)
        picture, explanation = at_k.picture, at_k.explanation
        return {
            "html": render("saved_stop", world=at_k, answer=Answer(at_k), dial=Dial(k, stops, cells)),
            "main.regions": surface(picture, window, k, world.scene.shade, step if k <= 50 else 2 * step),
            "main.overlay": [*overlay(picture, explanation, window), *loupe(picture, explanation, window)],
        }

    saved = {
        "size": _PAGE_SIZE,
        "first": stops.index(world.k),
        "shared": {
            "main.frame": world.picture.frame(window, legend(world.changed({"mistakes": ""}))),
            "main.points": points(world.picture, window),
        },
        "stops": [picture_at(k) for k in stops],
    }
    data = to_json(saved).replace("<", "\\u003c")  # so that no text can close the script element
    return "knnviz.html", render(
        "saved", title=world.dataset.name, data=data, script=script("saved.js"), styles=styles()
    )


EXPORTS: dict[str, Callable[[World], tuple[str, str]]] = {
    "csv": points_csv,
    "html": saved_page,
    "knnviz": lambda world: ("scene_knnviz.py", snippets.for_knnviz(world)),
    "sklearn": lambda world: ("scene_sklearn.py", snippets.for_sklearn(world)),
}
