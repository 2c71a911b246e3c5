"""One colour and one marker shape for each class, and the colour ramp of a regression."""

import colorsys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from knnviz.core.arrays import Array, Floats

# Okabe and Ito's colour-blind-safe set leads. Past it, the shapes do more of the telling apart.
_COLOURS = (
    "#1f7fd0", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#6cc5f0",
    "#7a5cd6", "#c9c21a", "#8c6239", "#8a8f98", "#c2185b", "#86d9a0",
)  # fmt: skip
_NAMED = {
    "red": "#d92b2b", "green": "#009e73", "blue": "#1f7fd0", "yellow": "#e6cf00", "orange": "#f08a00",
    "purple": "#8a4fd0", "violet": "#8a4fd0", "pink": "#f08ac0", "brown": "#8c6239", "grey": "#8a8f98",
    "gray": "#8a8f98", "black": "#4a4a52", "white": "#cfcfd4", "cyan": "#2fcfe0", "magenta": "#d12fb0",
}  # fmt: skip
ORANGE, GREEN, VERMILION, GREY, PINK = "#e69f00", "#009e73", "#d55e00", "#8a8f98", "#d6409f"  # of what is no class
RAMP = ("#5b2a86", "#3f5aa6", "#2a8a9e", "#2fb47c", "#9bd43c", "#fde725")  # after viridis

# name -> an SVG path of about unit radius. The names are Plotly's.
MARKERS = {
    "circle": "M1 0A1 1 0 1 0-1 0A1 1 0 1 0 1 0Z",
    "square": "M-.88-.88H.88V.88H-.88Z",
    "triangle-up": "M0-1.25L1.2 .85H-1.2Z",
    "diamond": "M0-1.25L1.25 0L0 1.25L-1.25 0Z",
    "triangle-down": "M0 1.25L1.2-.85H-1.2Z",
    "cross": "M-.42-1.15H.42V-.42H1.15V.42H.42V1.15H-.42V.42H-1.15V-.42H-.42Z",
    "pentagon": "M0-1.15L1.09-.36L.68 .93H-.68L-1.09-.36Z",
    "x": "M0-.45L.7-1.15L1.15-.7L.45 0L1.15 .7L.7 1.15L0 .45L-.7 1.15L-1.15 .7L-.45 0L-1.15-.7L-.7-1.15Z",
    "star": "M0-1.3L.38-.48L1.24-.4L.58 .22L.76 1.05L0 .62L-.76 1.05L-.58 .22L-1.24-.4L-.38-.48Z",
}
_CLASS_MARKERS = tuple(MARKERS)[:7]
_NAMED_MARKERS = {"circle": "circle", "square": "square", "triangle": "triangle-up", "diamond": "diamond"}


class Style(NamedTuple):
    label: str
    colour: str
    shape: str = "circle"


NO_ANSWER = Style("No answer", GREY, "x")  # of a tied vote that abstains


def class_styles(classes: Sequence[Any], among: Sequence[Any] = ()) -> list[Style]:
    """`among` lists every class that could occur, so that a class keeps its style while others come and go."""
    order = {label: place for place, label in enumerate(dict.fromkeys([*among, *classes]))}
    colours = _by_name(list(order)) or [_colour(place) for place in range(len(order))]
    shapes = _NAMED_MARKERS if order.keys() <= _NAMED_MARKERS.keys() else {}  # classes named after shapes get them
    return [
        Style(str(label), colours[order[label]], shapes.get(label, _CLASS_MARKERS[order[label] % 7]))
        for label in classes
    ]


def _by_name(labels: list[Any]) -> list[str] | None:
    """A class that is named after a colour gets it, if all classes can then be told apart."""
    named = [_NAMED.get(str(label).casefold()) for label in labels]
    if not any(named):
        return None

    def stands_out(colour: str, others: Sequence[str]) -> bool:
        return not others or bool(np.linalg.norm(to_rgb(others) - to_rgb([colour]), axis=1).min() > 60)

    taken = [colour for colour in named if colour]
    spare = [colour for colour in _COLOURS if stands_out(colour, taken)]
    if len(taken) + len(spare) < len(labels) or not all(stands_out(c, taken[:n]) for n, c in enumerate(taken)):
        return None
    return [colour or spare.pop(0) for colour in named]


def _colour(place: int) -> str:
    if place < len(_COLOURS):
        return _COLOURS[place]
    rgb = colorsys.hls_to_rgb(place * 0.381966 % 1, (0.38, 0.52, 0.66)[place % 3], 0.65)
    return _hex(np.array([rgb]) * 255)[0]


def to_rgb(colours: Sequence[str]) -> Floats:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], float)


def ramp_rgb(shares: Floats) -> Floats:
    """(…, 3): the ramp's colours at shares from 0 to 1."""
    stops = np.linspace(0, 1, len(RAMP))
    return np.stack([np.interp(shares, stops, channel) for channel in to_rgb(RAMP).T], axis=-1)


def ramp_colours(shares: Floats) -> list[str]:
    return _hex(ramp_rgb(shares))


def _hex(rgb: Array) -> list[str]:
    return [f"#{colour.tobytes().hex()}" for colour in rgb.round().astype(np.uint8)]
