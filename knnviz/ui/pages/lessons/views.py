"""What a step shows beside its card. A step's `chart` names one of VIEWS."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from knnviz.figures.layers import Phase
from knnviz.figures.overlay import ball_marks
from knnviz.lessons.exercises import setting_name
from knnviz.lessons.facts import Facts, facts_of
from knnviz.scene.scene import STUDIES
from knnviz.text.numbers import figure
from knnviz.ui.pages.choose_k.curve import ON_THE_CURVE, draw_curve
from knnviz.ui.pages.choose_k.studies import draw_study
from knnviz.ui.pages.distances import cost, dimensions, pair, tree
from knnviz.ui.pages.explore import ON_THE_PICTURE
from knnviz.ui.pages.explore.listings import ask_listings
from knnviz.ui.parts import drawing, images, pointing
from knnviz.ui.parts.viewing import main_window, picture_of
from knnviz.ui.rendering import Actions, Rendering

Values = dict[str, Any]


class View(NamedTuple):
    macro: str  # of lesson_views.html. One with _panel after its name goes under the card
    draw: Callable[[Rendering, Values], Values]  # takes the page's values, and returns more for the macros
    actions: Actions  # they work once the answer is out
    is_about_query: bool = False  # whether the verdict and the ribbon belong with it
    has_dial: bool = True
    has_data: bool = True


def _picture(out: Rendering, values: Values) -> Values:
    """With the other setting's ball too, in a step that compares two."""
    session, scene = out.session, out.session.shown.scene
    drawing.draw_picture(out, values["phase"])
    rival = Facts(session.shown).rival if values["phase"] >= Phase.TAKE and not scene.depth else None
    if rival and "main" in session.sizes:
        marks = ball_marks(picture_of(rival.shown), rival.shown.explanation, main_window(session), "accent", True)
        out.draw("main", "overlay", [*marks, *json.loads(out.layers["main.overlay"] or "[]")])
    return {"compared": rival and (setting_name(scene, False), setting_name(scene, True))}


def _code(out: Rendering, values: Values) -> Values:
    shown = out.session.shown
    return _picture(out, values | {"phase": Phase(shown.scene.how)}) | {"code": ask_listings(out.jobs, shown)}


def _images(out: Rendering, values: Values) -> Values:
    """A step about one of the table's own images has no pad."""
    return {"has_pad": facts_of(values["step"])[0].shown.scene.row is None}


def _study(name: str) -> View:
    return View("study", lambda out, _: {"study": draw_study(out, name)}, {}, has_dial=name != "optimism")


def _of_distances(macro: str, draw: Callable[[Rendering], Values], actions: Actions) -> View:
    return View(macro, lambda out, _: draw(out), actions, has_dial=False, has_data=macro == "tree")


def _table(out: Rendering, values: Values) -> Values:
    """Every row, to calculate with; after the reveal, with the neighbours' distances."""
    shown, answer = out.session.shown, values["answer"]
    examples = shown.rows.examples
    features = examples.schema.features
    cells = [[figure(each.decode(v), 8) for each, v in zip(features, row, strict=True)] for row in examples.rows]
    rows = list(zip(cells, answer.picture.styles_of(examples.targets), strict=True))
    distances = {row.number: row.distance for row in answer.neighbours} if values["mark"].revealed else {}
    return {"rows": rows, "distances": distances}


_ON_THE_PLANE = {**pointing.ACTIONS, **ON_THE_PICTURE}

VIEWS = {
    "picture": View("picture", _picture, _ON_THE_PLANE, is_about_query=True),
    "curve": View("curve", lambda out, _: draw_curve(out), ON_THE_CURVE),
    "table": View("table", _table, {}, is_about_query=True),
    **{name: _study(name) for name in STUDIES},
    "images": View("images", _images, images.ACTIONS),
    "code": View("code", _code, _ON_THE_PLANE),
    "pair": _of_distances("pair", pair.draw, pair.ACTIONS),
    "typed": _of_distances("typed", lambda out: dimensions.typed_values(out.session.shown), dimensions.ACTIONS),
    "dimensions": _of_distances("dimensions", dimensions.draw, {}),
    "tree": _of_distances("tree", tree.draw, tree.ON_THE_TREE),
    "cost": _of_distances("cost", cost.draw, {}),
}
