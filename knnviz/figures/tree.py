"""A moment of a k-d tree's walk, twice: as cells on the plane, and as a diagram of the tree."""

from dataclasses import dataclass

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.balls import ball
from knnviz.core.kd_tree import Node
from knnviz.core.tree_walk import Cell, Moment, Tree
from knnviz.figures.marks import Dots, Labels, Lines, Mark, Window
from knnviz.figures.overlay import MOST_RINGS, spokes
from knnviz.figures.palette import GREY
from knnviz.figures.picture import Picture
from knnviz.figures.points import markers
from knnviz.text.numbers import figure

_SMALLEST_CELL = 22  # pixels; a smaller one's cuts wait for a zoom
_MOST_OPEN = 45  # nodes of the diagram
_TOP_LEVELS = 4


def point_name(picture: Picture, values: Floats) -> str:
    return f"({', '.join(figure(f.decode(v)) for f, v in zip(picture.plane.features, values, strict=True))})"


def _seen(cell: Cell, view: list[list[float]]) -> list[list[float]]:
    return [[min(max(end, low), high) for end in ends] for ends, (low, high) in zip(cell.bounds, view, strict=True)]


def _boxes(cells: list[Cell], window: Window) -> Floats:
    seen = (_seen(cell, window.view.tolist()) for cell in cells)
    return window.rounded(np.array([[(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)] for (x0, x1), (y0, y1) in seen]))


def _cuts(tree: Tree, cells: list[Cell], window: Window) -> Floats:
    lines = np.array([_seen(cell, window.view.tolist()) for cell in cells]).reshape(-1, 2, 2)
    for line, cell in zip(lines, cells, strict=True):
        line[cell.node.axis] = tree.values[cell.node.row, cell.node.axis]
    return window.rounded(lines.transpose(0, 2, 1))


def cut_marks(picture: Picture, moment: Moment, window: Window) -> list[Mark]:
    """The cuts that are made so far, the earliest boldest. They do not depend on the query."""
    tree, view, (wide, high) = moment.walk.tree, window.view.tolist(), window.pixel.tolist()

    def opens(cell: Cell) -> bool:
        (left, right), (bottom, top) = _seen(cell, view)
        return moment.is_built(cell) and (right - left) / wide * (top - bottom) / high > _SMALLEST_CELL**2

    cells = [cell for cell in tree.cells(opens) if moment.is_built(cell) and cell.node.size > 1]
    marks: list[Mark] = []
    faintest = 0.2 if len(cells) > 60 else 0.45
    for depth in sorted({cell.depth for cell in cells}):
        lines = _cuts(tree, [cell for cell in cells if cell.depth == depth], window)
        marks.append(Lines(lines, width=max(2.2 - 0.4 * depth, 0.8), opacity=max(0.75 - 0.1 * depth, faintest)))
    return marks


def _named_points(picture: Picture, tree: Tree, window: Window) -> list[Mark]:
    """The points again, so that their names keep off them. Near the right edge, a name goes on the left."""
    marks = markers(picture, picture.table_rows(np.arange(len(tree.values))), tree.values, picture.dot_radius)
    at_edge = tree.values[:, 0] > window.view[0, 1] - 70 * window.pixel[0]
    for named, offset, align in ((tree.values[~at_edge], 13, "left"), (tree.values[at_edge], -13, "right")):
        marks.append(Labels(named, [point_name(picture, at) for at in named], (offset, -19), align, optional=True))
    return marks


def search_marks(picture: Picture, moment: Moment, window: Window) -> list[Mark]:
    tree, step, here = moment.walk.tree, moment.step, moment.current
    query, size = picture.plane.through[picture.plane.axes], min(picture.dot_radius, 8)
    marks: list[Mark] = [Lines(_boxes(moment.pruned, window), GREY, 0, fill=0.3)] if moment.pruned else []
    if here:
        about = moment.side(step) if step and step.kind != "measure" else here
        if about not in moment.pruned:
            marks.append(Lines(_boxes([about], window), "accent", 0, fill=0.1))
        if here.node.size > 1 and not (step and step.kind == "measure"):
            marks.append(Lines(_cuts(tree, [here], window), "accent", 3.5))
    if moment.done and np.isfinite(radius := moment.done[-1].radius):
        marks.append(
            Lines([window.rounded(line) for line in ball(picture.plane, radius, window.view).outlines], width=2)
        )
    nearest = moment.nearest[0].tolist()
    for rows, width in ((sorted(moment.measured.difference(nearest)), 1.0), (nearest, 2.5)):
        if 0 < len(rows) <= MOST_RINGS:
            marks.append(Dots(tree.values[rows], "ink", size + 2 + width, hollow=True, width=width))
    if here:
        at = tree.values[[here.node.row]]
        marks.append(Dots(at, "accent", size + 9, hollow=True, width=3))
        if step and step.kind != "descend":  # the length that is measured: to the row, or straight to its cut
            end = at if step.kind == "measure" else np.where(np.arange(2) == here.node.axis, at, query)
            marks.append(spokes(query, end, 1))
    marks += _named_points(picture, tree, window) if moment.walk.is_small else []
    return [*marks, Dots(query[None], "ink", 9.5, "star", 0.35 if moment.is_building else 1.0, width=1.5)]


@dataclass(frozen=True)
class DiagramNode:
    """A node of the diagram, or a whole branch that is folded into a triangle."""

    node: Node
    column: int
    depth: int
    parent: int | None  # its row
    state: str  # waiting, entered, measured, nearest or pruned
    is_folded: bool


def diagram(moment: Moment) -> dict[int, DiagramNode]:
    """By row, from left to right. A large tree is open along the search, or else along the way to the current node."""
    walk, nearest = moment.walk, set(moment.nearest[0].tolist())
    entered, pruned = {step.node.row for step in moment.done}, {cell.node.row for cell in moment.pruned}
    if walk.is_small:
        opened = set(moment.cells)
    elif walk.measured <= _MOST_OPEN and not moment.is_building:
        opened = {step.node.row for step in walk.steps}
    else:
        top = walk.tree.cells(lambda cell: cell.depth < _TOP_LEVELS - 1)
        opened = {cell.node.row for cell in top} | _way_to(moment)
    nodes: dict[int, DiagramNode] = {}

    def place(node: Node | None, depth: int, parent: int | None, is_pruned: bool) -> None:
        if not node:
            return
        row, is_pruned = node.row, is_pruned or node.row in pruned
        is_open = row in opened and moment.is_built(Cell(node, depth))
        states = {"pruned": is_pruned, "nearest": row in nearest, "measured": row in moment.measured}
        state = next((name for name in states if states[name]), "entered" if row in entered else "waiting")
        place(node.below if is_open else None, depth + 1, row, is_pruned)
        is_folded = not is_open and (node.size > 1 or moment.is_building)
        nodes[row] = DiagramNode(node, len(nodes), depth, parent, state, is_folded)
        place(node.above if is_open else None, depth + 1, row, is_pruned)

    place(walk.tree.root, 0, None, False)
    return nodes


def _way_to(moment: Moment) -> set[int]:
    """The current node's row, and those above it."""
    way = {moment.current.node.row} if moment.current else set()
    for row, cell in reversed(moment.cells.items()):
        if any(child and child.row in way for child in (cell.node.below, cell.node.above)):
            way.add(row)
    return way
