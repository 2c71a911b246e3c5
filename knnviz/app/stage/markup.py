"""HTML from the templates. Every value is escaped, so users' text stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from knnviz import words
from knnviz.core.metrics import METRICS, WEIGHTS
from knnviz.core.scaling import SCALINGS
from knnviz.figures.palette import SHAPES

_TEMPLATES = Environment(
    loader=PackageLoader("knnviz.app"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"words": words, "METRICS": METRICS, "SCALINGS": SCALINGS, "WEIGHTS": WEIGHTS, "SHAPES": SHAPES}
_TEMPLATES.filters |= {"figure": words.figure, "percent": words.percent, "grouped": "{:,}".format}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def compile_templates() -> None:
    for name in sorted(_TEMPLATES.list_templates(), key=lambda name: name != "explore.html"):
        _TEMPLATES.get_template(name)
