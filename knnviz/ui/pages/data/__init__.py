"""Data: how the table was read, with every guess open to correction."""

from typing import Any

import numpy as np

from knnviz import tables
from knnviz.figures.palette import Style, class_styles
from knnviz.scene import Resolved
from knnviz.scene.cache import CACHE
from knnviz.tables import BUILTINS, GUESS, Dataset, corrections
from knnviz.tables.infer.images import may_be_images
from knnviz.text.lists import split_typed
from knnviz.text.numbers import figure
from knnviz.ui.markup import render
from knnviz.ui.pages.data import second
from knnviz.ui.pages.data.settings import setting_value
from knnviz.ui.parts.images import gallery_of
from knnviz.ui.parts.viewing import picture_of
from knnviz.ui.rendering import Page, Rendering
from knnviz.ui.session import Download, Session

_MOST_SAMPLES = 12
_MOST_LISTED = 200  # skipped lines, and filled cells


def _render(out: Rendering) -> str:
    session, shown = out.session, out.session.shown
    if session.unread:
        return render("unread", unread=session.unread)
    builtin = BUILTINS.get(shown.scene.data)
    dataset = shown.source.dataset if shown.source.file or builtin else shown.rows.dataset
    classes = CACHE.get((*shown.rows.key, "classes"), lambda: tables.summary(dataset)["classes"])
    styles = class_styles(list(classes), list(map(str, shown.rows.labels)))
    return render(
        "data",
        shown=shown,
        dataset=dataset,
        builtin=builtin,
        is_corrected=shown.scene.read != GUESS,
        classes=list(zip(styles, classes.values(), strict=True)),
        samples=_samples(shown),
        may_be_images=may_be_images(dataset),
        most_listed=_MOST_LISTED,
        filled=CACHE.get((*shown.rows.key, "filled"), lambda: _filled_cells(shown)[:_MOST_LISTED]),
        **second.render_values(out),
    )


def _samples(shown: Resolved) -> list[tuple[str, Style]]:
    """A few of the rows, if they are images."""
    if not (gallery := gallery_of(shown)):
        return []
    rows = np.arange(min(len(shown.rows), _MOST_SAMPLES))
    styles = picture_of(shown).styles_of(shown.rows.examples.targets[rows])
    return [(gallery.row(row + 1), style) for row, style in enumerate(styles)]


def _filled_cells(shown: Resolved) -> list[tuple[int, str, str, str]]:
    """The line, the column, what stood there, and what it becomes."""
    if not (gaps := shown.source.dataset.gaps()):
        return []
    medians = shown.whole.model.engine.space.scaler.medians
    fills = {
        feature.name: "a category of its own"
        if feature.kind == "category"
        else f"the median, {figure(feature.decode(median))}"
        for feature, median in zip(shown.rows.examples.schema.features, medians, strict=True)
    }
    return [(line, name, text, fills.get(name, "nothing: the model does not use it")) for line, name, text in gaps]


def _dataset(session: Session) -> Dataset:
    return session.own.source.dataset


def _read(session: Session, field: str, value: str) -> None:
    read, dataset = (session.unread.read, None) if session.unread else (session.own.scene.read, _dataset(session))
    session.reread(corrections.with_setting(read, dataset, field, setting_value(field, value)))


def _role(session: Session, column: str, value: Any) -> None:
    session.reread(corrections.with_role(session.own.scene.read, _dataset(session), column, value))


def _order(session: Session, column: str, value: str) -> None:
    session.reread(corrections.with_order(session.own.scene.read, _dataset(session), column, split_typed(value)))


def _move_level(session: Session, column: str, place: int) -> None:
    """Swaps a category with the one after it."""
    levels = list(map(str, _dataset(session).features[column].levels))
    levels[place : place + 2] = reversed(levels[place : place + 2])
    session.reread(corrections.with_order(session.own.scene.read, _dataset(session), column, levels))


def _bring_back(session: Session, line: int | None = None) -> None:
    lines = [row.line for row in _dataset(session).skipped if row.restorable and line in (None, row.line)]
    session.reread(corrections.with_lines(session.own.scene.read, lines, _dataset(session)))


def _download_list(session: Session, what: str) -> None:
    shown = session.own

    def write(_progress: object) -> str:
        if what == "filled cells":
            names, rows = ["line", "column", "what stood there", "becomes"], _filled_cells(shown)
            return tables.to_csv(dict(zip(names, zip(*rows, strict=True), strict=True)))
        skipped = shown.source.dataset.skipped
        return tables.to_csv({name: [getattr(row, name) for row in skipped] for name in ("line", "reason", "text")})

    session.downloads[f"{what}.csv"] = Download((*shown.rows.key, what), write)


PAGE = Page(
    "Data",
    _render,
    {
        "read": _read,
        "role": _role,
        "order": _order,
        "move-level": _move_level,
        "bring-back": _bring_back,
        "guess": lambda session: session.reread(GUESS),
        "download": _download_list,
        **second.ACTIONS,
    },
)
