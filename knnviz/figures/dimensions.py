"""Charts of many dimensions: distances that grow alike, and what a k-d tree still saves."""

from collections.abc import Mapping, Sequence

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.dimensions import MOST_DIMENSIONS, TABLE_SIZES
from knnviz.figures.charts import Chart, Json, axis, chart, trace
from knnviz.figures.marks import Axis
from knnviz.figures.palette import GREEN, ORANGE, VERMILION

_BINS = 50
_BRUTE = {"color": ORANGE, "width": 2.5, "dash": "7px,5px"}
_CURVE = {"color": "accent", "width": 2.5}


def _linear(title: str, top: float, suffix: str = "", low: float = 0) -> Json:
    return axis(Axis(title, suffix=suffix), np.array([low, top]), fixedrange=True)


def _logarithmic(title: str, ticks: Sequence[int], top: float) -> Json:
    bounds = np.log10([ticks[0], top]) + np.array([-0.06, 0.06])
    named = {"tickvals": list(ticks), "ticktext": [f"{tick:,}" for tick in ticks]}
    return axis(Axis(title), bounds, type="log", fixedrange=True, **named)


def _curve(at: Floats, hover: str, **style: object) -> Json:
    return trace(at.reshape(-1, 2), "lines+markers", line=_CURVE, hovertemplate=f"{hover}<extra></extra>", **style)


def _here(x: float, y: float) -> Json:
    ring = {"color": "paper", "size": 13, "line": {"color": "ink", "width": 2.5}}
    return trace(np.array([[x, y]]), "markers", marker=ring, cliponaxis=False)


def histogram(distances: Floats, is_similarity: bool) -> Chart:
    """As shares of the largest, so that the axis stands still. The `distances` come nearest first."""
    shares = 100 * (distances / distances.max() if distances.max() else np.ones(len(distances)))
    counts, edges = np.histogram(shares, _BINS, (0, 100))
    bars = {"type": "bar", "x": (edges[1:] - 50 / _BINS).tolist(), "y": counts.tolist(), "width": 90 / _BINS}
    bars |= {"marker": {"color": "accent/0.75"}, "hovertemplate": "%{y} rows<extra></extra>"}
    top = 1.2 * int(counts.max())
    ends = [(float(shares[0]), "nearest", GREEN), (float(shares[-1]), "farthest", VERMILION)]
    lines = [
        trace(np.array([[x, 0], [x, top]]), "lines", name=name, line={"color": colour, "width": 2.5})
        for x, name, colour in ends
    ]
    title = "product, as a share of the largest" if is_similarity else "distance, as a share of the farthest"
    return chart([bars | {"showlegend": False}, *lines], xaxis=_linear(title, 102, "%", -2), yaxis=_linear("rows", top))


def ratio_curve(ratios: Mapping[int, float], dims: int, is_similarity: bool) -> Chart:
    at = np.array(sorted(ratios.items())) * [1, 100]
    return chart(
        [_curve(at, "%{x:,}: %{y:.1f}%", marker={"size": 4}), _here(dims, 100 * ratios[dims])],
        xaxis=_logarithmic("dimensions", (1, 3, 10, 30, 100, 300, 1000), MOST_DIMENSIONS),
        yaxis=_linear("least ÷ most" if is_similarity else "near ÷ far", 105, "%", -5),
        showlegend=False,
    )


def cost_by_rows(costs: Floats) -> Chart:
    sizes = np.array(TABLE_SIZES, float)
    return chart(
        [
            trace(np.column_stack([sizes, sizes]), "lines", name="brute force", line=_BRUTE),
            _curve(np.column_stack([sizes, costs]), "%{y:,.0f} of %{x:,} rows", name="k-d tree"),
            _here(sizes[-1], costs[-1]),
        ],
        xaxis=_logarithmic("rows", TABLE_SIZES, sizes[-1]),
        yaxis=_logarithmic("distances", (1, 10, 100, 1000), 1.3 * sizes[-1]),
    )


def cost_by_dimensions(costs: Mapping[int, Floats], stops: Sequence[int], dims: int) -> Chart:
    """For the largest table. `costs` has those of the `stops` that are counted so far."""
    rows, ticks = TABLE_SIZES[-1], [2**n for n in range(stops[-1].bit_length())]
    at = np.array([(each, costs[each][-1]) for each in sorted(costs)])
    return chart(
        [
            trace(np.array([[stops[0], rows], [stops[-1], rows]]), "lines", line=_BRUTE),
            _curve(at, "%{x:,} dimensions: %{y:,.0f}"),
            *([_here(dims, costs[dims][-1])] if dims in costs else []),
        ],
        xaxis=_logarithmic(f"dimensions, with {rows:,} rows", ticks, stops[-1]),
        yaxis=_linear("distances", 1.08 * rows, low=-0.05 * rows),
        showlegend=False,
    )
