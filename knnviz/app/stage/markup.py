"""HTML from the templates. Every value is escaped, so users' text stays text."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from knnviz import words
from knnviz.core.metrics import METRICS, WEIGHTS
from knnviz.core.scaling import SCALINGS
from knnviz.figures.palette import SHAPES


def _with_powers(formula: str) -> Markup:
    """Raise what follows each ^."""
    return Markup(re.sub(r"\^(?:\((.+?)\)|([\d.]+))", r"<sup>\1\2</sup>", str(escape(formula))))


_TEMPLATES = Environment(
    loader=PackageLoader("knnviz.app"),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"words": words, "METRICS": METRICS, "SCALINGS": SCALINGS, "WEIGHTS": WEIGHTS, "SHAPES": SHAPES}
_TEMPLATES.filters |= {
    "figure": words.figure,
    "percent": words.percent,
    "grouped": "{:,}".format,
    "powers": _with_powers,
}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def compile_templates() -> None:
    for name in sorted(_TEMPLATES.list_templates(), key=lambda name: name != "explore.html"):
        _TEMPLATES.get_template(name)
