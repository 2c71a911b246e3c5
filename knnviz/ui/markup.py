"""HTML from the templates. Every value is escaped, so users' text stays text."""

import html
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup, escape

from knnviz.core.dimensions import needs_data
from knnviz.core.metrics import METRICS, WEIGHTS
from knnviz.core.scaling import SCALINGS
from knnviz.figures.palette import MARKERS, Style
from knnviz.figures.worked import is_scaled
from knnviz.text import results as words
from knnviz.text.lists import join
from knnviz.text.numbers import figure, percent
from knnviz.text.phrases import counted


def _with_powers(formula: str) -> Markup:
    """Raise what follows each ^."""
    return Markup(re.sub(r"\^(?:\((.+?)\)|([\d.]+))", r"<sup>\1\2</sup>", str(escape(formula))))


# These pieces recur by the dozen on every pointer move. A call of a macro is far slower than one of these.


def _swatch(style: Style) -> Markup:
    return Markup(
        '<svg class="swatch" viewBox="-1.3 -1.3 2.6 2.6" aria-hidden="true">'
        f'<path d="{MARKERS[style.shape]}" fill="{style.colour}"/></svg>'
    )


def _labelled(style: Style) -> Markup:
    return Markup(f'<span class="labelled">{_swatch(style)}<span>{escape(style.label)}</span></span>')


def _ribbon_cells(cells: Iterable[tuple[int, Style, bool]], here: int) -> Markup:
    return Markup(
        "".join(
            f'<i style="background:{style.colour}" data-set="k={k}" class="{"tied" * tied}{" here" * (k == here)}" '
            f'title="k = {k}: {html.escape(style.label)}{", after a tie" * tied}"></i>'
            for k, style, tied in cells
        )
    )


_HERE = Path(__file__).parent
TEMPLATES = Environment(
    loader=FileSystemLoader([_HERE / "parts", *(path for path in (_HERE / "pages").iterdir() if path.is_dir())]),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {"words": words, "counted": counted, "METRICS": METRICS, "SCALINGS": SCALINGS, "WEIGHTS": WEIGHTS}
TEMPLATES.globals |= {"is_scaled": is_scaled, "needs_data": needs_data, "MARKERS_JSON": htmlsafe_json_dumps(MARKERS)}
TEMPLATES.filters |= {
    "figure": figure,
    "percent": percent,
    "grouped": "{:,}".format,
    "powers": _with_powers,
    "commas": lambda values: ",".join(map(str, values)),
    "listed": join,
    "swatch": _swatch,
    "labelled": _labelled,
    "ribbon_cells": _ribbon_cells,
}


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(f"{template}.html").render(values)
