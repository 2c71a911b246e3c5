"""Choose k: the score against k, its mistakes, and the other settings worth trying."""

from typing import Any

import numpy as np

from knnviz import tables
from knnviz.core.progress import Progress
from knnviz.core.validation import Validation
from knnviz.errors import InputError
from knnviz.figures import scores
from knnviz.figures.marks import Frame
from knnviz.figures.palette import NO_ANSWER, Style
from knnviz.figures.points import sketch
from knnviz.scene import Resolved
from knnviz.text.numbers import figure
from knnviz.text.reports import score_table
from knnviz.ui.markup import render
from knnviz.ui.pages.choose_k import splits
from knnviz.ui.pages.choose_k.curve import ON_THE_CURVE, curve_ks, draw_curve
from knnviz.ui.pages.choose_k.grid import ask_grid
from knnviz.ui.pages.choose_k.studies import TITLES, draw_study
from knnviz.ui.pages.data import second
from knnviz.ui.parts import drawing
from knnviz.ui.parts.dial import Dial, k_stops
from knnviz.ui.parts.images import gallery_of
from knnviz.ui.parts.predicting import queries_of
from knnviz.ui.parts.scoring import ask_score, scoring_of
from knnviz.ui.parts.viewing import extent_of, picture_of
from knnviz.ui.rendering import Page, Rendering
from knnviz.ui.session import Download, Session

_MOST_CLASSES = 30  # in the confusion matrix
_MOST_ROWS = 60  # listed for replay


def _render(out: Rendering) -> str:
    whole = out.session.shown.whole  # this page is about all the rows
    k, picture = whole.k, picture_of(whole)
    scene, table, ks = whole.scene, out.session.second, curve_ks(whole)
    score = ask_score(out.jobs, whole, table, ks)
    matched = second.render_values(out)["predicted"].value if table and scene.test_table else None
    return render(
        "choose_k",
        **draw_curve(out),
        shown=whole,
        styles=picture.styles,
        k=k,
        splits=splits.SPLITS,
        split=splits.split_name(scene, len(whole.rows)),
        pickers=splits.columns_on_offer(whole) if scene.test else {},
        second=table,
        matched=matched,
        studies=TITLES,
        study=draw_study(out, scene.study) if scene.study else "",
        dial=Dial(k, k_stops(len(whole.rows))),
        score=score,
        thumbnails=_draw_thumbnails(out, whole),
        details=_details(out, whole, score.outcome.value) if score.outcome.value else None,
        grid=ask_grid(out.jobs, whole, scoring_of(whole, table, ks)),
    )


def _draw_thumbnails(out: Rendering, shown: Resolved) -> list[int]:
    picture, rows = picture_of(shown), len(shown.rows)
    ks = list(dict.fromkeys([*np.geomspace(1, min(0.75 * rows, 300), 5).round().astype(int).tolist(), rows]))
    for place, k in enumerate(ks):
        if size := out.session.sizes.get(plot := f"thumb{place}"):
            window = picture.window(size, extent_of(shown))
            out.frame(plot, Frame(window.view), shown.plane_key)
            out.draw_slowly(plot, "points", (*shown.plane_key, "sketch"), lambda _: sketch(picture))
            drawing.draw_regions(out, plot, shown, window, k)
    return ks


def _details(out: Rendering, shown: Resolved, found: Validation) -> dict[str, Any]:
    """The confusion matrix or the scatter, and the rows on offer for replay."""
    picture, k = picture_of(shown), shown.k
    predicted, details = found.encoded[k], dict[str, Any](cell=None)
    if found.classifies:
        details |= _matrix(found, k, picture.styles, shown.scene.cell)
        offered = np.flatnonzero(predicted != found.actual)
    else:
        out.chart("scatter", scores.predicted_against_actual(found, k, picture.target))
        offered = np.argsort(-np.abs(predicted - found.actual), kind="stable")[:_MOST_ROWS]
    if cell := details["cell"]:
        offered = np.flatnonzero((found.actual == cell[0]) & (predicted == cell[1]))
    elif found.splitter.is_single:
        offered = np.arange(len(found.tested))
    listed = offered[: 500 if found.splitter.is_single else _MOST_ROWS]
    styles = (
        [details["answers"][target] for target in targets] if found.classifies else picture.styles_of(targets)
        for targets in (found.actual[listed], predicted[listed])
    )
    gallery = gallery_of(shown)
    return details | {
        "rows": list(zip(found.row_numbers[listed].tolist(), *styles, strict=True)),
        "images": [gallery.of(row) for row in found.examples.rows[found.tested[listed]]] if gallery else [],
        "offered": len(offered),
    }


def _matrix(found: Validation, k: int, styles: list[Style], cell: tuple[str, ...]) -> dict[str, Any]:
    """Its `answers` are the model's classes, those that only test rows have, and no answer."""
    assert found.examples.classes is not None
    unknown = [Style(str(label), NO_ANSWER.colour) for label in found.examples.classes[len(styles) :]]
    matrix, answers = found.confusion(k), [*styles, *unknown, NO_ANSWER]
    labels = [style.label for style in answers]
    classes = np.sort(np.argsort(-matrix.sum(axis=1), kind="stable")[:_MOST_CLASSES]).tolist()
    return {
        "matrix": matrix,
        "answers": answers,
        "classes": classes,
        "columns": [*classes, *range(*matrix.shape)],
        "recall": found.recall(k),
        "precision": found.precision(k),
        "cell": tuple(map(labels.index, cell)) if len(cell) == 2 and set(cell) <= set(labels) else None,
    }


def _replay(session: Session, row: int) -> None:
    """A row of the second table becomes the query."""
    shown = session.shown
    found = scoring_of(shown, session.second, curve_ks(shown)).result()
    for place in found.tested[found.row_numbers == row]:
        values, features = found.examples.rows[place], found.examples.schema.features
        for feature, value in zip(features, values, strict=True):
            if feature.levels and not (np.isnan(value) or 0 <= value < len(feature.levels)):
                raise InputError(f"Row {row:,} cannot be drawn: no training row has its {feature.name}.")
        truth = figure(found.examples.decode(found.examples.targets[[place]]).tolist()[0])
        session.change(q=shown.cells_of(values), truth=truth, view=None, tool=None, how=0)
        session.destination = "explore"


def _download(session: Session, what: str) -> None:
    shown, k = session.shown, session.shown.score_k
    test_table = session.second if shown.scene.test_table else None
    scoring = scoring_of(shown, test_table, curve_ks(shown))

    def curve(progress: Progress) -> str:
        found = scoring.result(progress)
        return tables.to_csv(score_table(found, found.training_scores(progress)))

    def rows(progress: Progress) -> str:
        found = scoring.result(progress)
        lines = (queries_of(shown, test_table) if test_table else shown.rows.dataset).lines
        table = {
            "row": found.row_numbers,
            "line": lines[found.row_numbers - 1],
            "fold": found.folds[found.tested] + 1,
            "actual": found.examples.decode(found.actual),
            "prediction": found.predictions(k),
        }
        return tables.to_csv({name: values.tolist() for name, values in table.items()})

    name, write = (f"predictions at k {k}.csv", rows) if what == "rows" else ("scores by k.csv", curve)
    session.downloads[name] = Download((*scoring.key, name), write)


PAGE = Page(
    "Choose k",
    _render,
    {**ON_THE_CURVE, **splits.ACTIONS, **second.ACTIONS, "replay": _replay, "download": _download},
)
