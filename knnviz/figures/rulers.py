"""Two points on a grid, with their distance drawn as what it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from knnviz.columns import Column
from knnviz.core.arrays import Floats
from knnviz.core.balls import ball
from knnviz.core.dimensions import needs_data
from knnviz.core.engine import Engine, Examples
from knnviz.core.metrics import Settings
from knnviz.core.plane import Plane
from knnviz.figures.marks import Dots, Labels, Lines, Mark, Window
from knnviz.figures.palette import GREEN, VERMILION, class_styles
from knnviz.text.numbers import figure

REACH = 20  # a point can be dragged this far from the origin, which spans a wide screen
_USUAL_EXTENT = np.array([[-6.5, 8.5], [-3.5, 11.5]])


def extent(pair: Sequence[float]) -> Floats:
    """What the grid must show: its usual part, and both points."""
    points = _on_grid(pair)
    held = np.vstack([_USUAL_EXTENT.T, points - 1, points + 1])
    return np.column_stack([held.min(axis=0), held.max(axis=0)])


def _on_grid(pair: Sequence[float]) -> Floats:
    return np.asarray(np.clip(np.rint(pair), -REACH, REACH).reshape(2, 2))


def _turned(points: Floats, degrees: float) -> Floats:
    """(…, 2), anticlockwise about the origin."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray((points @ [[cos, sin], [-sin, cos]]).round(13) + 0.0) if degrees else points


def _turned_mark(mark: Mark, degrees: float) -> Mark:
    if isinstance(mark, Lines):
        return replace(mark, paths=[_turned(path, degrees).round(3) for path in mark.paths])
    if isinstance(mark, Labels):
        right, down = _turned(np.array(mark.offset, float), -degrees).tolist()
        align = "center" if abs(right) <= abs(down) else "left" if right > 0 else "right"
        mark = replace(mark, offset=(right, down), align=align)
    assert isinstance(mark, Dots | Labels)
    return replace(mark, at=_turned(mark.at, degrees))


@dataclass(frozen=True)
class Ruler:
    """A real model, so that the number here is the one that kNN would use.

    The points stay where they are while the axes turn by `angle` degrees. `a` and `b` are read off the turned axes.
    """

    engine: Engine
    a: Floats
    b: Floats
    angle: float = 0.0

    @classmethod
    def between(cls, pair: Sequence[float], metric: str, p: float, angle: float = 0.0) -> "Ruler":
        settings, (a, b) = Settings(metric, p, scaling="none"), _turned(_on_grid(pair), -angle)
        if needs_data(settings.definition):
            rows = _turned(np.random.default_rng(3).normal(size=(160, 2)) @ [[2.2, 1.5], [0, 1.0]] + [1, 4], -angle)
        else:
            rows = np.vstack([np.arange(-REACH, REACH + 1.0).repeat(2).reshape(-1, 2), a, b])
        columns = [Column(name, "number", values) for name, values in zip("xy", rows.T, strict=True)]
        examples = Examples.from_columns(columns, Column("target", "number", np.zeros(len(rows))))
        return cls(Engine(examples, settings), a, b, angle)

    @property
    def distance(self) -> float:
        return round(float(self.engine.space.distances(self.b[None], self.a)[0]), 12)  # on a grid, less is rounding

    @property
    def has_ball(self) -> bool:
        """A discrete metric's is made of the grid's cells, which turned points no longer sit in."""
        return not (self.engine.settings.definition.is_discrete and self.angle % 90)

    def marks(self, window: Window) -> list[Mark]:
        """Drawn along the axes, and then turned with them."""
        plane = Plane.of(self.engine, (0, 1), self.a)
        corners = _turned(np.stack(np.meshgrid(*window.view), axis=-1).reshape(-1, 2), -self.angle)
        view = np.column_stack([corners.min(axis=0), corners.max(axis=0)])

        def outlines(*radii: float) -> list[Floats]:
            balls = [ball(plane, radius, view) for radius in radii if self.has_ball]
            return [window.rounded(line) for each in balls for line in each.outlines]

        (left, right), (bottom, top) = view
        grid = [np.array([[i, bottom], [i, top]]) for i in range(int(left), int(right) + 1)]
        grid += [np.array([[left, i], [right, i]]) for i in range(int(bottom), int(top) + 1)]
        axes = np.array([[[0, bottom], [0, top]], [[left, 0], [right, 0]]])
        ends = np.array([self.a, self.b])
        marks: list[Mark] = [
            Lines(grid, width=1, opacity=0.07),
            Lines(axes, width=1, opacity=0.35),
            *(self._axis_names(window) if self.angle else []),
            Lines(outlines(*self._other_radii()), "accent", 1, 0.35),
            Lines(outlines(self.distance), "accent", 2.5, fill=0.08),
            *DRAWINGS[self.engine.settings.definition.drawing](self),
            Dots(ends, [style.colour for style in class_styles("AB")], 14, width=2),
            Labels(ends, ["A", "B"], size=15, colour="paper"),
        ]
        return [_turned_mark(mark, self.angle) for mark in marks] if self.angle else marks

    def _axis_names(self, window: Window) -> list[Mark]:
        """Near the ends of the turned axes."""
        rays = np.eye(2)[:, None] * np.arange(1.0, 3 * REACH)[:, None]
        lengths = window.holds(_turned(rays, self.angle)).sum(axis=1)
        return [Labels(np.diag(lengths - 1.0), ["turned x", "turned y"])]

    def _other_radii(self) -> list[float]:
        metric = self.engine.settings.definition
        if metric.is_discrete:
            return []
        if metric.is_similarity:
            return [self.distance + step * 2 * float(np.hypot(*self.a)) for step in (-3, -2, -1, 1, 2, 3)]
        if self.engine.space.origin is not None:
            return [1 - float(np.cos(np.radians(angle))) for angle in (15, 30, 60, 90)]
        return [self.distance * share for share in (0.25, 0.5, 0.75, 1.25, 1.5)]


def _path(*corners: Floats, faint: bool = False) -> Lines:
    return Lines([np.array(corners)], width=1.5 if faint else 4, opacity=0.6 if faint else 1, dashed=faint)


def _corner(ruler: Ruler) -> Floats:
    return np.array([ruler.b[0], ruler.a[1]])


def _legs(ruler: Ruler, faint: bool = True, texts: list[str] | None = None) -> list[Mark]:
    corner, (right, up) = _corner(ruler), np.where(ruler.b >= ruler.a, 1, -1)
    across, upward = texts or [figure(gap, 3) if gap else "" for gap in np.abs(ruler.b - ruler.a)]
    return [
        _path(ruler.a, corner, ruler.b, faint=faint),
        Labels((ruler.a + corner)[None] / 2, [across], (0, 16 * up), size=17),
        Labels((ruler.b + corner)[None] / 2, [upward], (12 * right, 0), "left" if right > 0 else "right", size=17),
    ]


def _straight(ruler: Ruler) -> list[Mark]:
    return [*_legs(ruler), _path(ruler.a, ruler.b)]


def staircases(a: Floats, b: Floats) -> list[Floats]:
    """Other ways from A to B that never turn back: up first and then across, and in small steps."""
    gaps = np.abs(b - a)

    def climb(stairs: int) -> Floats:
        landings = np.vstack([np.minimum(np.rint(np.linspace(0, gaps, stairs + 1)[:-1]), gaps), gaps]).repeat(2, axis=0)
        return np.asarray(a + np.sign(b - a) * np.column_stack([landings[:-1, 0], landings[1:, 1]]))

    return [climb(stairs) for stairs in sorted({1, int(np.ceil(gaps.min()))})] if gaps.all() else []


def _city_blocks(ruler: Ruler) -> list[Mark]:
    others = zip(staircases(ruler.a, ruler.b), ((GREEN, 6), (VERMILION, 3)), strict=False)
    return [*(Lines([path], *style) for path, style in others), *_legs(ruler, faint=False)]


def _kings_move(ruler: Ruler) -> list[Mark]:
    gaps = ruler.b - ruler.a
    steps = ruler.a + np.sign(gaps) * np.minimum(np.arange(np.abs(gaps).max() + 1)[:, None], np.abs(gaps))
    return [*_legs(ruler), _path(*steps), Dots(steps, radius=6)]


def _angle(ruler: Ruler) -> list[Mark]:
    a, b = complex(*ruler.a), complex(*ruler.b)
    marks: list[Mark] = [_path(ruler.a, np.zeros(2), ruler.b)]
    if a and b:
        arc = np.exp(1j * (np.angle(a) + np.linspace(0, np.angle(b / a), 33)))
        points = np.column_stack([arc.real, arc.imag])
        degrees = f"{abs(np.degrees(np.angle(b / a))):.1f}°".replace(".0°", "°")
        marks += [Lines([points * 2.2], width=2.5), Labels(points[16:17] * 3, [degrees], size=17)]
    return marks


def _projection(ruler: Ruler) -> list[Mark]:
    origin, length = np.zeros(2), float(np.hypot(*ruler.a))
    shadow = float(ruler.b @ ruler.a) / (length or 1)
    foot = ruler.a * shadow / (length or 1)
    return [
        _path(ruler.a, origin, ruler.b, foot, faint=True),
        _path(origin, foot),
        Labels(
            np.array([[0, min(foot[1], 0)]]),
            [f"B’s shadow, {figure(shadow, 3)}, × A’s length, {figure(length, 3)}"],
            (0, 26),
            size=15,
        ),
    ]


def _differences(ruler: Ruler) -> list[Mark]:
    texts = [f"{name} differs: 1" if differs else "" for name, differs in zip("xy", ruler.a != ruler.b, strict=True)]
    return _legs(ruler, faint=False, texts=texts)


DRAWINGS: dict[str, Callable[[Ruler], list[Mark]]] = {  # by a metric's `drawing`
    "line": _straight,
    "staircase": _city_blocks,
    "king's move": _kings_move,
    "legs": _legs,
    "angle": _angle,
    "projection": _projection,
    "differences": _differences,
    "cloud": lambda ruler: [
        Dots(ruler.engine.examples.rows.round(2), radius=2.5, opacity=0.3),
        _path(ruler.a, ruler.b),
    ],
}
