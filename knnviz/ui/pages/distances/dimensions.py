"""Many dimensions: distances that grow alike, and two typed points."""

from contextlib import suppress
from typing import Any

from knnviz.core import dimensions
from knnviz.core.metrics import Metric
from knnviz.core.progress import Progress
from knnviz.errors import InputError
from knnviz.figures import worked
from knnviz.figures.dimensions import histogram, ratio_curve
from knnviz.scene import Resolved, distances
from knnviz.text.numbers import figure
from knnviz.ui.jobs import Urgency
from knnviz.ui.rendering import Actions, Rendering
from knnviz.ui.session import Session

_STOPS = (*range(1, 11), 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200, 300, 500, 700, 1000)
_LONGEST_KEPT = 2_000  # characters of a point that cannot be read


def draw(out: Rendering) -> dict[str, Any]:
    shown = out.session.shown
    scene, metric = shown.scene, shown.scene.ruler_entry

    def every_stop(progress: Progress) -> dict[int, float]:
        """This also leaves each stop's distances in the cache, so that the slider follows the pointer."""
        ratios = {}
        for dims in _STOPS:
            progress(dims / _STOPS[-1])
            ratios[dims] = distances.nearest_to_farthest(shown, dims)
        return ratios

    spread = out.jobs.ask(distances.spread_key(shown, scene.dims), lambda _: distances.spread(shown))
    curve = out.jobs.ask((None, "ratios", distances.ruler_of(scene)), every_stop, Urgency.SCORE)
    ratio = None
    if spread.value is not None:
        ratio = dimensions.nearest_to_farthest(spread.value)
        out.chart("spread", histogram(spread.value, metric.is_similarity))
        out.chart("ratios", ratio_curve((curve.value or {}) | {scene.dims: ratio}, scene.dims, metric.is_similarity))
    return {
        "stops": sorted({*_STOPS, scene.dims}),
        "rows": dimensions.ROWS,
        "spread": spread,
        "ratio": ratio,
        **typed_values(shown),
    }


def typed_values(shown: Resolved) -> dict[str, Any]:
    try:
        points = distances.typed(shown)
        return {
            "scene": shown.scene,
            "problem": None,
            "general": _general_formula(points.engine.settings.definition),
            "formula": worked.formula(points.engine, points.a, points.b),
            "distance": figure(points.distance).replace("-", "−"),
        }
    except InputError as error:
        return {"scene": shown.scene, "problem": str(error)}


def _general_formula(metric: Metric) -> str:
    first, last = (metric.term.format(a=f"a{i}", b=f"b{i}", p="(p)", term=f"term{i}") for i in "₁ₙ")
    return metric.formula.format(terms=metric.joiner.join([first, "…", last]), p="p", lengths="‖a‖ × ‖b‖")


def _type_point(session: Session, point: str, value: str) -> None:
    """What cannot be read stays in its box as it was typed, with the reason beside it."""
    cells: tuple[str, ...] = (value[:_LONGEST_KEPT] + "…" * (len(value) > _LONGEST_KEPT) or " ",)
    with suppress(InputError):
        cells = distances.read_point(point.upper(), value)
    session.change(**{"a" if point == "a" else "b": cells})


ACTIONS: Actions = {"point": _type_point}
