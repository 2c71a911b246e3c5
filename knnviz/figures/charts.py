"""What the charts share. A chart is a Plotly figure as a dictionary of JSON values, so making one needs no Plotly.

A colour is a hex code, or "ink", "paper" or "accent", which follow the theme. An opacity may follow: "ink/0.2".
"""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.figures.marks import Axis, LegendEntry
from knnviz.figures.palette import RAMP
from knnviz.figures.picture import Picture
from knnviz.text.phrases import shortened

Json = dict[str, Any]
Chart = Json  # {"data": [...], "layout": {...}}

_LIGHT = {"ink": "#1c2230", "paper": "#ffffff", "accent": "#4f46e5"}


def chart(traces: list[Json], **layout: Any) -> Chart:
    """In the look of the plane: the legend on top, on the page's own colour."""
    on_top = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"}
    look = {
        "paper_bgcolor": "paper",
        "plot_bgcolor": "paper",
        "font": {"color": "ink", "size": 13},
        "margin": {"l": 8, "r": 28, "t": 8, "b": 8},
        "legend": on_top | {"bgcolor": "paper/0", "tracegroupgap": 0},
        "showlegend": True,
        "hoverlabel": {"bgcolor": "paper", "bordercolor": "ink/0.3", "font": {"color": "ink"}, "align": "left"},
        "modebar": {"orientation": "v", "bgcolor": "paper/0", "color": "ink/0.4", "activecolor": "accent"},
    }
    return {"data": traces, "layout": look | layout}


def literal(text: str) -> str:
    """Plotly reads tags, $formulas$ and %{fields} in text."""
    return escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def listed(values: Array) -> list[float | None]:
    """A gap in a line is None, as JSON has no NaN."""
    return [value if value == value else None for value in values.tolist()]


def joined(paths: Sequence[Floats] | Floats) -> Floats:
    """Paths (corners, axes) as one line with gaps."""
    return np.vstack([part for path in paths for part in (path, np.full(path.shape[1], np.nan))])


def trace(at: Floats, mode: str, **style: Any) -> Json:
    """Points (points, 2 or 3). Unless `style` says so, they have no legend entry and no hover."""
    kind = {"type": "scatter3d" if at.shape[1] == 3 else "scatter", "mode": mode, "showlegend": "name" in style}
    quiet = {} if "hovertemplate" in style else {"hoverinfo": "skip"}
    return kind | dict(zip("xyz", map(listed, at.T), strict=False)) | quiet | style


def axis(labels: Axis, bounds: Floats, **more: Any) -> Json:
    style = {
        "title": {"text": literal(labels.title), "font": {"size": 15, "weight": 600}, "standoff": 8},
        "range": bounds.tolist(),
        "automargin": True,
        "zeroline": False,
        "gridcolor": "ink/0.07",
        "linecolor": "ink/0.25",
        "mirror": True,
        "ticks": "outside",
        "ticklen": 4,
        "tickcolor": "ink/0.5",
        "tickfont": {"color": "ink/0.75"},
        "ticksuffix": labels.suffix,
        "exponentformat": "e",
        "minexponent": 6,
    }
    named = {"tickvals": list(range(len(labels.categories))), "ticktext": list(map(literal, labels.categories))}
    return style | (named if labels.categories else {}) | more


def legend_traces(picture: Picture, more: Sequence[LegendEntry] = (), on_top: bool = True) -> list[Json]:
    """Empty traces that show the classes or the colour scale. A click on one hides the traces of its colour's group."""
    nowhere = np.full((2, 2), np.nan)
    traces = [
        trace(nowhere, "markers", name=literal(entry.label), legendgroup=entry.colour, marker=_swatch(entry))
        for entry in picture.legend(more)
    ]
    if picture.styles:
        return traces
    title = {"text": literal(shortened(picture.target, 16)) + ":\xa0\u200b", "side": "right", "font": {"size": 14}}
    bar = {"title": title, "thickness": 10, "len": 260, "lenmode": "pixels", "outlinewidth": 0, "exponentformat": "e"}
    if on_top:
        bar |= {"orientation": "h", "x": 0, "xanchor": "left", "y": 1, "yanchor": "bottom", "ypad": 2, "nticks": 5}
    scale = [[place / (len(RAMP) - 1), colour] for place, colour in enumerate(RAMP)]
    ramp = {"color": list(picture.value_range), "colorscale": scale, "colorbar": bar}
    return [*traces, trace(nowhere, "markers", marker=ramp)]


def _swatch(entry: LegendEntry) -> Json:
    return {"color": entry.colour, "symbol": "square" if entry.shape == "area" else entry.shape, "size": 11}


def faded(colour: str, opacity: float) -> str:
    return f"{colour}/{opacity:.2g}"


def in_light_theme(value: Any, key: str = "") -> Any:
    """A chart with the theme's colours filled in, as chart.js does in a browser."""
    if isinstance(value, dict):
        return {name: in_light_theme(part, name) for name, part in value.items()}
    if isinstance(value, list):
        return [in_light_theme(part, key) for part in value]
    if not (isinstance(value, str) and key.endswith("color")):
        return value
    name, _, opacity = value.partition("/")
    return "rgba({},{},{},{})".format(*bytes.fromhex(_LIGHT.get(name, name)[1:]), opacity or 1)
