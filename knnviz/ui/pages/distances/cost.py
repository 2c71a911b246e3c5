"""What a query costs: the distances that the k-d tree measures, against brute force."""

from functools import partial
from typing import Any

from knnviz.core.dimensions import QUERIES, TABLE_SIZES
from knnviz.figures.dimensions import cost_by_dimensions, cost_by_rows
from knnviz.scene import distances
from knnviz.ui.jobs import Outcome, Urgency
from knnviz.ui.rendering import Rendering


def draw(out: Rendering) -> dict[str, Any]:
    """Each number of dimensions is a job, the chosen one first, so the curve grows as they finish."""
    shown, scene = out.session.shown, out.session.shown.scene
    stops = sorted({*distances.COST_DIMENSIONS, scene.dims})
    outcomes = {
        dims: out.jobs.ask(
            distances.costs_key(shown, dims),
            partial(distances.tree_costs, shown, dims),
            Urgency.PICTURE if dims == scene.dims else Urgency.SCORE,
        )
        for dims in stops
    }
    costs = {dims: outcome.value for dims, outcome in outcomes.items() if outcome.value is not None}
    out.chart("by-dimensions", cost_by_dimensions(costs, stops, scene.dims))
    if scene.dims in costs:
        out.chart("by-rows", cost_by_rows(costs[scene.dims]))
    error, is_whole = next((each.error for each in outcomes.values() if each.error), None), len(costs) == len(stops)
    return {
        "scene": scene,
        "stops": stops,
        "rows": TABLE_SIZES[-1],
        "queries": QUERIES,
        "measured": round(costs[scene.dims][-1]) if scene.dims in costs else None,
        "counting": None if is_whole else Outcome(error=error, share=len(costs) / len(stops)),
        "useless_from": distances.stops_helping(costs) if is_whole else None,
        "most_tried": distances.COST_DIMENSIONS[-1],
        "no_help": distances.NO_HELP,
    }
