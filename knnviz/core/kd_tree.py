"""A k-d tree, written to be read: it finds the same neighbours as `knn`, and skips rows that cannot be among them.

`points` and `query` are already scaled. The search keeps a record of its steps, for the Distances page to replay.
"""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple, cast

import numpy as np

from knnviz.core import knn
from knnviz.core.arrays import Floats, Ints
from knnviz.core.norms import Norm
from knnviz.core.progress import Progress, ignore_progress


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """One row, which cuts its cell in two. Rows that lie on the cut may be on either side."""

    row: int
    axis: int
    cut: float  # the row's value on that axis
    size: int  # of the branch, this row included
    below: "Node | None"
    above: "Node | None"

    def sides(self, query: Sequence[float]) -> "tuple[Node | None, Node | None]":
        """The query's side of the cut, and then the other."""
        return (self.below, self.above) if query[self.axis] < self.cut else (self.above, self.below)


class Move(NamedTuple):
    kind: Literal["descend", "measure", "cross", "prune"]
    node: Node
    distance: float  # from the query: to the node's row for "measure", and otherwise to its cut
    radius: float  # the k-th distance so far; infinite until k rows are measured


def build(points: Floats, progress: Progress = ignore_progress) -> Node:
    """Cut the rows at their median, and each half again. The axes take turns."""

    def branch(rows: Ints, depth: int, done: int) -> Node | None:
        if not len(rows):
            return None
        if len(rows) > 200:
            progress(done / len(points))
        axis, middle = depth % points.shape[1], len(rows) // 2
        rows = rows[points[rows, axis].argsort(kind="stable")]
        below = branch(rows[:middle], depth + 1, done)
        above = branch(rows[middle + 1 :], depth + 1, done + middle)
        return Node(int(rows[middle]), axis, float(points[rows[middle], axis]), len(rows), below, above)

    root = branch(np.arange(len(points)), 0, 0)
    assert root
    return root


def search(
    root: Node, query: Sequence[float], k: int, norm: Norm, floor: float, measure: Callable[[int], float]
) -> list[Move]:
    """`measure(row)` is the distance from the query to a row. The point of the tree is to call it seldom."""
    steps: list[Move] = []
    best = [-inf] * k  # a heap of the k smallest distances, negated, so that the largest of them comes first

    def visit(node: Node) -> None:
        near, far = node.sides(query)
        to_cut = least_distance(abs(query[node.axis] - node.cut), node.axis, norm)
        if near:  # Descend on the query's side, where the neighbours most likely are.
            steps.append(Move("descend", node, to_cut, -best[0]))
            visit(near)
        distance = measure(node.row)  # On the way back, measure the node's own row.
        heapq.heappushpop(best, -distance)
        radius = -best[0]
        steps.append(Move("measure", node, distance, radius))
        if far and to_cut > radius + knn.margin(radius, floor):  # All beyond the cut is farther still: skip it.
            steps.append(Move("prune", node, to_cut, radius))
        elif far:  # The ball reaches the cut, so a row beyond it may be nearer, or tie.
            steps.append(Move("cross", node, to_cut, radius))
            visit(far)

    visit(root)
    return steps


def least_distance(gap: float, axis: int, norm: Norm) -> float:
    """No row that is `gap` away along one axis is nearer than this. Of a custom function, nothing is known."""
    if norm.function:
        return -inf
    is_category = norm.categorical[axis] or gap == inf  # an unranked one differs by 1 too
    return float(norm.distances(cast(Floats, min(gap, 1.0) if is_category else gap)))


def neighbours(steps: Sequence[Move], k: int, floor: float) -> tuple[Ints, Floats]:
    """The k nearest of the rows that these steps measured, with all that tie for the last seat; and their distances."""
    measured = sorted((step.distance, step.node.row) for step in steps if step.kind == "measure")
    distances, rows = np.array([each[0] for each in measured]), np.array([each[1] for each in measured], np.intp)
    seated = len(knn.take(distances, k, floor)) if len(rows) >= k else len(rows)
    return rows[:seated], distances[:seated]
