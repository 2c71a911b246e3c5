"""Charts of how a score comes about: its folds, the luck of one split, and validation against test rows."""

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.studies import Optimism
from knnviz.core.validation import Validation
from knnviz.figures.charts import Chart, Json, axis, chart, joined, trace
from knnviz.figures.marks import Axis
from knnviz.figures.palette import GREEN, VERMILION
from knnviz.figures.picture import with_margin
from knnviz.figures.scores import note, score_axis, upright
from knnviz.text import results as words

MOST_FOLDS, MOST_ROWS = 15, 400  # drawn


def folds_chart(found: Validation, k: int) -> Chart:
    """A band of all the rows for each fold. Of a long table, evenly spaced rows stand for the rest."""
    scores, rows = found.fold_scores(k)[:MOST_FOLDS], len(found.folds)
    lanes, step = np.unique(found.folds[found.tested])[:MOST_FOLDS], rows // (MOST_ROWS + 1) + 1
    drawn = np.arange(0, rows, step)
    drawn = drawn[np.isin(found.folds[drawn], lanes)]
    wrong = np.isin(drawn, found.mistakes(k) if found.classifies else [])

    def boxes(cells: list[tuple[int, int, int]], name: str, colour: str) -> list[Json]:
        """Each cell is a fold, its first row and its length."""
        corners = [np.array([[0, -1], [n, -1], [n, 1], [0, 1]]) * [1, 0.38] + [at + 0.5, fold] for fold, at, n in cells]
        return [trace(joined(corners), "none", name=name, fill="toself", fillcolor=colour)] if cells else []

    right, mistaken = ([(found.folds[row], row, step) for row in part] for part in (drawn[~wrong], drawn[wrong]))
    beside = {"x": 1, "xref": "paper", "xanchor": "left", "xshift": 4}
    names = Axis("", [f"fold {fold + 1}" if len(lanes) > 1 else "" for fold in range(lanes[-1] + 1)])
    order = "the second table's rows, then the training rows" if found.apart is not None else "row"
    return chart(
        [
            *boxes([(fold, 0, rows) for fold in lanes], "trains", "ink/0.1"),
            *boxes(right, "tested: right" if found.classifies else "tested", "accent"),
            *boxes(mistaken, "tested: wrong", VERMILION),
        ],
        xaxis=axis(Axis(order), np.array([0.5, rows + 0.5]), showgrid=False, fixedrange=True),
        yaxis=axis(names, np.array([lanes[-1] + 0.6, -0.6]), showgrid=False, fixedrange=True),
        annotations=[note(words.score(found, s), y=int(fold), **beside) for fold, s in zip(lanes, scores, strict=True)],
        margin={"l": 8, "r": 60, "t": 8, "b": 8},
    )


def luck_chart(found: Validation, scores: Floats) -> Chart:
    """One dot for each seed, stacked where the scores are alike."""
    title, factor = score_axis(found)
    places = scores
    if len(np.unique(scores)) > 25:
        places = scores.min() + np.round((scores - scores.min()) / np.ptp(scores) * 24) * np.ptp(scores) / 24
    heights = np.array([np.count_nonzero(places[: seed + 1] == place) for seed, place in enumerate(places)])
    dots, mean, top = np.column_stack([places * factor, heights]), scores.mean() * factor, heights.max() * 1.15 + 1
    texts = [f"seed {seed}: {words.score(found, score)}" for seed, score in enumerate(scores.tolist())]
    seed = found.splitter.seed if found.splitter.seed < len(scores) else 0
    average = f"average: {words.score(found, float(scores.mean()))}"
    own = {"color": VERMILION, "size": 14, "symbol": "diamond"}
    dot = {"color": "accent", "size": float(np.clip(230 / top, 4, 11))}
    return chart(
        [
            trace(dots, "markers", name="one seed", marker=dot, text=texts, hovertemplate="%{text}<extra></extra>"),
            trace(dots[[seed]], "markers", name=texts[seed], marker=own),
            trace(np.array([[mean, 0], [mean, top]]), "lines", name=average, line={"color": "ink", "dash": "5px,4px"}),
        ],
        xaxis=axis(title, with_margin(np.array([[dots[:, 0].min(), dots[:, 0].max()]]))[0], showgrid=False),
        yaxis=axis(Axis("splits"), np.array([0, top])),
    )


def optimism_chart(found: Validation, study: Optimism) -> Chart:
    """The first split: the curve that chooses k, and the one that was never looked at."""
    title, factor = score_axis(found)
    k, traces = int(study.chosen[0]), []
    for name, scores, at_k, colour, symbol, dash in (
        ("validation rows", study.validation[0], study.promised[0], "accent", "star", "solid"),
        ("untouched test rows", study.test[0], study.delivered[0], GREEN, "circle", "4px,3px"),
    ):
        hover = {
            "text": [words.score(found, score) for score in scores.tolist()],
            "hovertemplate": f"{name}, k = %{{x}}: %{{text}}<extra></extra>",
        }
        line, label = {"color": colour, "width": 2.5, "dash": dash}, f"{name}: {words.score(found, at_k)}"
        traces += [
            trace(np.column_stack([study.ks, scores * factor]), "lines", name=label, line=line, **hover),
            trace(np.array([[k, at_k * factor]]), "markers", marker={"color": colour, "size": 14, "symbol": symbol}),
        ]
    both = np.append(study.validation[0], study.test[0]) * factor
    view = with_margin(np.array([study.ks[[0, -1]], [both.min(), both.max()]]), 0.14)
    view[0] = with_margin(study.ks[None, [0, -1]].astype(float), 0.02)[0]
    side = "left" if k < view[0].mean() else "right"
    return chart(
        traces,
        xaxis=axis(Axis("k"), view[0], showgrid=False),
        yaxis=axis(title, view[1]),
        shapes=[upright(k)],
        annotations=[note(f"chosen: k = {k}", x=k, y=0, yref="paper", yanchor="bottom", xanchor=side)],
    )
