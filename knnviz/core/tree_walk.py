"""A k-d tree on a plane, as numbered steps: first its building, then one query's search, and last the result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from math import inf
from typing import NamedTuple, Self

from knnviz.core import kd_tree, knn
from knnviz.core.arrays import Floats, Ints
from knnviz.core.kd_tree import Move, Node
from knnviz.core.plane import Plane
from knnviz.core.progress import Progress, ignore_progress
from knnviz.lazy import lazy

FEW_NODES = 12  # up to here a tree is built node by node, and beyond it level by level


class Cell(NamedTuple):
    """A node with its part of the plane, in the data's units."""

    node: Node
    depth: int = 0
    bounds: tuple[tuple[float, float], ...] = ((-inf, inf), (-inf, inf))


@dataclass(frozen=True, eq=False)
class Tree:
    root: Node
    points: Floats  # (rows, 2), scaled; the first axis is the one across
    values: Floats  # the same in the data's units

    @classmethod
    def on(cls, plane: Plane, progress: Progress = ignore_progress) -> Self:
        space, rows = plane.engine.space, plane.engine.examples.rows
        points = space.embed(rows)[:, plane.axes]
        return cls(kd_tree.build(points, progress), points, space.scaler.fill(rows)[:, plane.axes])

    @property
    def levels(self) -> int:
        return self.root.size.bit_length()

    def halves(self, cell: Cell) -> list[Cell]:
        node, (across, up) = cell.node, cell.bounds
        (low, high), cut = cell.bounds[node.axis], self.values.item(node.row, node.axis)
        return [
            Cell(child, cell.depth + 1, (across, span) if node.axis else (span, up))
            for child, span in ((node.below, (low, cut)), (node.above, (cut, high)))
            if child
        ]

    def cells(self, opens: Callable[[Cell], bool]) -> Iterator[Cell]:
        """Level by level, going on only below the cells that it `opens`."""
        level = [Cell(self.root)]
        while level:
            yield from level
            level = [half for cell in level if opens(cell) for half in self.halves(cell)]


@dataclass(frozen=True, eq=False)
class Walk:
    tree: Tree
    k: int
    query: list[float]  # scaled
    floor: float
    steps: list[Move]  # of the search

    @classmethod
    def of(cls, tree: Tree, plane: Plane, k: int, progress: Progress = ignore_progress) -> Self:
        """For the query that the plane goes through."""
        points, floors = plane.engine.place(plane.through[None])
        query, floor, norm, calls = points[0, plane.axes], float(floors[0]), plane.engine.space.norm, count(1)

        def measure(row: int) -> float:
            if (call := next(calls)) % 200 == 0:
                progress(call / tree.root.size)
            return float(knn.measure(tree.points[row : row + 1], query, norm)[0])

        return cls(tree, k, query.tolist(), floor, kd_tree.search(tree.root, query.tolist(), k, norm, floor, measure))

    @property
    def is_small(self) -> bool:
        return self.tree.root.size <= FEW_NODES

    @property
    def building(self) -> int:
        """The number of steps before the search."""
        return self.tree.root.size if self.is_small else self.tree.levels

    @property
    def last(self) -> int:
        return self.building + len(self.steps) + 1

    @lazy
    def measured(self) -> int:
        return sum(step.kind == "measure" for step in self.steps)

    def at(self, number: int) -> "Moment":
        """Steps count from 1. 0 stands for the last, however many there are."""
        return Moment(self, min(number or self.last, self.last))


@dataclass(frozen=True, eq=False)
class Moment:
    """How things stand after one step of a walk."""

    walk: Walk
    number: int

    @property
    def is_building(self) -> bool:
        return self.number <= self.walk.building

    @property
    def is_last(self) -> bool:
        return self.number == self.walk.last

    @lazy
    def done(self) -> list[Move]:
        return self.walk.steps[: max(self.number - self.walk.building, 0)]

    @property
    def step(self) -> Move | None:
        return None if self.is_building or self.is_last else self.done[-1]

    @lazy
    def measured(self) -> set[int]:
        return {step.node.row for step in self.done if step.kind == "measure"}

    @lazy
    def nearest(self) -> tuple[Ints, Floats]:
        """So far: training rows, and their distances."""
        return kd_tree.neighbours(self.done, self.walk.k, self.walk.floor)

    @lazy
    def cells(self) -> dict[int, Cell]:
        """By row, level by level: all of a small tree's, or those that the search visits or passes by."""
        visited = {step.node.row for step in self.walk.steps}
        return {c.node.row: c for c in self.walk.tree.cells(lambda c: self.walk.is_small or c.node.row in visited)}

    def side(self, step: Move) -> Cell:
        """The side of a cut that a step goes to, or skips."""
        child = step.node.sides(self.walk.query)[step.kind != "descend"]
        assert child
        return self.cells[child.row]

    @lazy
    def pruned(self) -> list[Cell]:
        return [self.side(step) for step in self.done if step.kind == "prune"]

    @lazy
    def current(self) -> Cell | None:
        """The node that this step is about, if it is about one."""
        if self.is_building and self.walk.is_small:
            return list(self.cells.values())[self.number - 1]
        return self.cells[self.step.node.row] if self.step else None

    def is_built(self, cell: Cell) -> bool:
        if not self.is_building:
            return True
        return list(self.cells).index(cell.node.row) < self.number if self.walk.is_small else cell.depth < self.number
