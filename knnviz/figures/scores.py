"""Charts of a validation: the score against k, and predicted against actual values."""

import numpy as np

from knnviz.core.arrays import Floats, Ints
from knnviz.core.validation import Validation
from knnviz.figures.charts import Chart, Json, axis, chart, faded, joined, literal, trace
from knnviz.figures.marks import Axis
from knnviz.figures.palette import GREEN, GREY, ORANGE, PINK
from knnviz.figures.picture import with_margin
from knnviz.figures.points import MOST_MARKERS
from knnviz.text import results as words

_GUESS = {"color": GREY, "width": 2, "dash": "7px,5px"}
_POINTER = {"unifiedhovertitle": {"text": "k = %{x}"}, "spikecolor": "ink/0.4", "spikethickness": -1}


def score_axis(validation: Validation) -> tuple[Axis, int]:
    """And the factor from a score to its place on that axis."""
    return (Axis("accuracy", suffix="%"), 100) if validation.classifies else (Axis("RMSE (lower is better)"), 1)


def score_curve(validation: Validation, training: Floats | None, k: int | None, ceiling: float | None = None) -> Chart:
    """With the `training` scores once they are ready, and the best possible accuracy where it is known."""
    best, (score, factor) = validation.best_k, score_axis(validation)
    ks, scored = np.unique(validation.ks, return_index=True)
    ks, scored = ks[ks <= validation.largest_k], scored[ks <= validation.largest_k]
    scores, spreads = validation.scores[scored] * factor, validation.spreads[scored] * factor
    baseline, top = validation.baseline * factor, validation.score(best) * factor

    def line(values: Floats, texts: list[str], label: str, **style: object) -> Json:
        hover = {"text": texts, "hovertemplate": f"{label}: %{{text}}<extra></extra>"}
        return trace(np.column_stack([ks, values]), "lines", **hover, **style)

    band: Floats = np.column_stack([np.append(ks, ks[::-1]), np.append(scores - spreads, (scores + spreads)[::-1])])
    held_out = {"legendgroup": "held out"}
    texts = [f"{words.score(validation, validation.score(n))} {words.spread(validation, n)}" for n in ks.tolist()]
    heights, traces = band[:, 1], [trace(band, "none", fill="toself", fillcolor="accent/0.16", **held_out)]
    if training is not None:
        heights, own = np.append(heights, training[scored] * factor), {"color": ORANGE, "width": 2}
        shown = [words.score(validation, score) for score in training[scored].tolist()]
        traces.append(line(training[scored] * factor, shown, "training rows", name="training rows", line=own))
    if validation.ties_matter.any():
        fair, dotted = validation.fair_scores[scored], {"color": PINK, "width": 2.5, "dash": "3px,3px"}
        heights, shown = np.append(heights, fair * factor), [words.score(validation, score) for score in fair.tolist()]
        traces.append(line(fair * factor, shown, "ties drawn by lot", name="ties drawn by lot", line=dotted))
    if ceiling is not None:
        heights, level = np.append(heights, ceiling * factor), np.array([[0, ks[-1] * 2], [ceiling * factor] * 2]).T
        name = f"best possible: {words.score(validation, ceiling)}"
        traces.append(trace(level, "lines", name=name, line={"color": "ink", "width": 1.5, "dash": "10px,4px"}))
    if abs(baseline - heights.mean()) < 2.5 * np.ptp(heights) or not np.ptp(heights):  # or it would flatten the curve
        heights = np.append(heights, baseline)
    view = with_margin(np.array([[ks[0], ks[-1]], [heights.min(), heights.max()]]), 0.14)
    view[0] = ks[0] - 0.5 - 0.01 * ks[-1], ks[-1] * 1.01 + 0.5
    dots, curve = np.column_stack([ks, scores])[(ks == k) | (len(ks) < 15)], {"color": "accent", "width": 2.5}
    traces += [
        trace(np.column_stack([view[0], [baseline] * 2]), "lines", line=_GUESS),
        line(scores, texts, "held out", name="held out, ± 1 standard error", line=curve, legendrank=1, **held_out),
        trace(dots, "markers", marker={"color": "accent", "size": 10}, **held_out),
        trace(np.array([[best, top]]), "markers", marker={"color": GREEN, "size": 16, "symbol": "star"}),
        _strip(ks, np.flatnonzero(validation.as_good[scored])),
    ]
    side = "left" if best - ks[0] <= 0.7 * (ks[-1] - ks[0]) else "right"
    whole = {"dtick": 1} if ks[-1] - ks[0] < 8 else {}
    return chart(
        traces,
        xaxis=axis(Axis("k"), view[0], showgrid=False, **whole) | _POINTER,
        yaxis=axis(score, view[1]),
        yaxis2={"overlaying": "y", "range": [0, 1], "fixedrange": True, "visible": False},
        shapes=[] if k is None else [upright(k)],
        annotations=[
            note(f"best: k = {best}", x=best, y=top, xanchor=side, yshift=-22, xshift=6 if side == "left" else -6),
            _baseline_note(validation, baseline, view[1]),
        ],
        hovermode="x unified",
        meta={"picks": True},
    )


def _strip(ks: Ints, rivals: Ints) -> Json:
    """A bar along the foot of the chart, under each k that is as good as the best."""
    edges = np.concatenate([[ks[0] - 0.5], (ks[1:] + ks[:-1]) / 2, [ks[-1] + 0.5]])
    bars = joined([np.column_stack([edges[[i, i + 1, i + 1, i]], [0, 0, 0.035, 0.035]]) for i in rivals])
    return trace(bars, "none", name="as good as the best", yaxis="y2", fill="toself", fillcolor=faded(GREEN, 0.7))


def note(text: str, **place: object) -> Json:
    return {"text": text, "showarrow": False, "font": {"weight": 600}, "bgcolor": "paper/0.7", **place}


def upright(k: int) -> Json:
    line = {"color": "ink/0.55", "width": 1.5}
    return {"type": "line", "x0": k, "x1": k, "y0": 0, "y1": 1, "yref": "paper", "line": line}


def _baseline_note(validation: Validation, baseline: float, bounds: Floats) -> Json:
    """On its line, or pointing to it when that is out of view."""
    inside = bounds + np.diff(bounds) * [0.05, -0.1]
    arrow = " ↓" if baseline < inside[0] else " ↑" if baseline > bounds[1] else ""
    text = f"always guessing: {words.score(validation, validation.baseline)}{arrow}"
    return note(text, x=1, xref="paper", xanchor="right", xshift=-4, y=float(np.clip(baseline, *inside)), yshift=12)


def predicted_against_actual(validation: Validation, k: int, target: str) -> Chart:
    pairs = np.column_stack([validation.actual, validation.predictions(k)])
    view, every = with_margin(np.array([[pairs.min(), pairs.max()]] * 2)), len(pairs) // MOST_MARKERS + 1
    rows = trace(
        pairs[::every],
        "markers",
        marker={"color": "accent", "size": 7, "opacity": 0.6},
        customdata=validation.row_numbers[::every].tolist(),
        hovertemplate=f"Row %{{customdata:,}}: {literal(target)} %{{x:,.6~g}}<br>predicted %{{y:,.6~g}}<extra></extra>",
    )
    return chart(
        [trace(view.T, "lines", name="a perfect prediction", line=_GUESS), rows],
        xaxis=axis(Axis(f"actual {target}"), view[0]),
        yaxis=axis(Axis(f"predicted {target}"), view[1]),
    )
