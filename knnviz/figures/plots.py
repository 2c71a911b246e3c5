"""The public figures: the explorer's picture and the score curve, for a notebook."""

from typing import TYPE_CHECKING, Any

import numpy as np

from knnviz.core.model import KNN, engine_of
from knnviz.core.plane import Axes
from knnviz.core.principal import plane_of
from knnviz.core.progress import ignore_progress
from knnviz.core.validation import Validation
from knnviz.errors import InputError
from knnviz.figures.charts import Chart, Json, axis, chart, faded, in_light_theme, joined, legend_traces, literal, trace
from knnviz.figures.hidden import slice_note
from knnviz.figures.layers import layers
from knnviz.figures.marks import Dots, Image, Labels, Lines, Mark, Pies
from knnviz.figures.overlay import holding_query
from knnviz.figures.palette import class_styles
from knnviz.figures.picture import Picture
from knnviz.figures.scores import score_curve
from knnviz.text import results as words

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

SIZE = (680, 480)
_MARGIN = {"l": 100, "r": 150, "t": 85, "b": 55}  # fixed, so that the plot keeps the proportions of SIZE


def plot(model: KNN, query: Any = None, features: Axes = (0, 1)) -> "Figure":
    """The regions, the training rows, and the query with its ball and neighbours.

    `features` are the two to plot, or "pca" for the first two principal components. The regions are the slice
    through the query. Without a query, there is no overlay, and hidden features are held at typical values.
    """
    engine = engine_of(model)
    examples, explanation = engine.examples, None if query is None else model.explain(query)
    plane = plane_of(engine, features, explanation.query if explanation else None)
    picture = Picture(plane, examples, [] if examples.classes is None else class_styles(examples.classes.tolist()))
    extent = picture.extent()
    window, title = picture.window(SIZE, extent), words.model_name(engine.settings, model.k)
    if explanation:
        window = holding_query(picture, explanation, window, extent)
        title = f"{words.answer(explanation)}: {words.verdict(explanation)}"
    marks = [mark for make in layers(picture, explanation, window, model.k).values() for mark in make(ignore_progress)]
    drawn = chart(
        [*(part for mark in marks for part in _traces(mark)), *legend_traces(picture, on_top=False)],
        images=[_image(mark) for mark in marks if isinstance(mark, Image)],
        annotations=[note for mark in marks if isinstance(mark, Labels) and not mark.optional for note in _notes(mark)],
        xaxis=axis(picture.axes[0], window.view[0], showgrid=False),
        yaxis=axis(picture.axes[1], window.view[1], showgrid=False),
        legend={},
        margin=_MARGIN | {"autoexpand": False},
    )
    size = SIZE[0] + _MARGIN["l"] + _MARGIN["r"], SIZE[1] + _MARGIN["t"] + _MARGIN["b"]
    notes = words.tie_notes(explanation) if explanation else []
    return _figure(drawn, title, slice_note(plane) + " ".join(notes), size)


def plot_scores(result: Validation) -> "Figure":
    """The held-out and the training score against k, for a result of `cross_validate`."""
    if not isinstance(result, Validation):
        raise InputError(f"plot_scores takes the result of knnviz.cross_validate, not a {type(result).__name__}.")
    drawn = score_curve(result, result.training_scores(), None)
    drawn["layout"]["margin"]["t"] = 105
    return _figure(drawn, words.best_k(result), f"{words.model_name(result.settings)}; {words.splitter_name(result)}")


def _figure(drawn: Chart, title: str, subtitle: str, size: tuple[int | None, int] = (None, 480)) -> "Figure":
    from plotly.graph_objects import Figure

    heading = {"text": literal(title), "subtitle": {"text": literal(subtitle)}, "x": 0.02, "y": 1, "yanchor": "top"}
    drawn["layout"] |= {"title": heading | {"pad": {"t": 24}}, "template": "none", "width": size[0], "height": size[1]}
    return Figure(in_light_theme(drawn))


def _traces(mark: Mark) -> list[Json]:
    match mark:
        case Lines() if len(mark.paths):
            dash = "dash" if mark.dashed else "solid"
            line = {"color": faded(mark.colour, mark.opacity), "width": mark.width, "dash": dash}
            fill = {"fill": "toself", "fillcolor": faded(mark.colour, mark.fill)} if mark.fill else {}
            return [trace(joined(mark.paths), "lines", line=line, **fill)]
        case Dots():
            marker = {
                "color": mark.colour,
                "size": 2 * mark.radius,
                "symbol": mark.shape + "-open" * mark.hollow,
                "opacity": mark.opacity,
                "line": {"width": mark.width, "color": "paper"},
            }
            group = {"legendgroup": mark.colour} if isinstance(mark.colour, str) else {}
            return [trace(mark.at, "markers", marker=marker, hoverinfo="x+y" if mark.is_data else "skip", **group)]
        case Pies():  # Plotly has no split marker, so the classes nest, each with its share of the area
            sizes = 2 * mark.radius * np.sqrt(mark.shares[:, ::-1].cumsum(axis=1)[:, ::-1])
            return [
                trace(mark.at[has], "markers", marker={"color": colour, "size": size[has], "opacity": 1})
                for colour, has, size in zip(mark.colours, mark.shares.T > 0, sizes.T, strict=True)
            ]
    return []


def _image(mark: Image) -> Json:
    (left, right), (bottom, top) = mark.bounds
    place = {"x": left, "y": top, "sizex": right - left, "sizey": top - bottom, "xref": "x", "yref": "y"}
    return {"source": mark.source, "sizing": "stretch", "layer": "below", **place}


def _notes(mark: Labels) -> list[Json]:
    style = {"xshift": mark.offset[0], "yshift": -mark.offset[1], "xanchor": mark.align, "showarrow": False}
    style["font"] = {"size": mark.size}
    return [{"x": x, "y": y, "text": literal(text), **style} for (x, y), text in zip(mark.at, mark.texts, strict=True)]
