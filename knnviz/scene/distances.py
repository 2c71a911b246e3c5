"""The figures of the Distances page, as functions of a scene, so that a lesson can quote them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from knnviz.columns import Column
from knnviz.core import dimensions
from knnviz.core.arrays import Floats
from knnviz.core.engine import Engine, Examples
from knnviz.core.metrics import Metric, Settings
from knnviz.core.norms import lp_length
from knnviz.core.progress import Progress, ignore_progress
from knnviz.core.tree_walk import Tree, Walk
from knnviz.errors import InputError
from knnviz.scene.cache import CACHE, Key
from knnviz.scene.query import typed_number
from knnviz.scene.resolved import Resolved
from knnviz.scene.scene import BLANK, Scene
from knnviz.tables.edits import Edit
from knnviz.tables.generators import blank
from knnviz.text.phrases import counted, quoted

MOST_TREE_ROWS = 50_000
COST_DIMENSIONS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
NO_HELP = 0.9  # the share of the rows measured, from which a tree has stopped helping
_SIX_POINTS = (("2", "3", "A"), ("5", "4", "A"), ("9", "6", "B"), ("4", "7", "A"), ("8", "1", "B"), ("7", "2", "B"))

Obstacle = Literal["no rows", "many rows", "one feature", "many features", "category", "discrete", "mixing"]


def ruler_of(scene: Scene) -> Settings:
    """The metric of the views that need no dataset."""
    return Settings(scene.ruler, 2 if scene.ruler_entry.p else scene.ruler_p, scaling="none")


def spread_key(shown: Resolved, dims: int) -> Key:
    return (None, "spread", ruler_of(shown.scene), dims)


def spread(shown: Resolved, dims: int | None = None) -> Floats:
    """The distances to random rows, nearest first; by default in the scene's own number of dimensions."""
    count = dims or shown.scene.dims
    return CACHE.get(spread_key(shown, count), lambda: dimensions.spread(ruler_of(shown.scene), count))


def nearest_to_farthest(shown: Resolved, dims: int | None = None) -> float:
    return dimensions.nearest_to_farthest(spread(shown, dims))


def read_point(name: str, text: str) -> tuple[str, ...]:
    """Coordinates as people type them, as cells. Between semicolons, a comma is a decimal mark."""
    text = re.sub(r"^\s*\w\s*=", "", text).replace("−", "-").strip().strip("()[]{}<>⟨⟩").strip().rstrip(",;").strip()
    if not text:
        raise InputError(f"Type the coordinates of {name}, such as (2, 2, 2).")
    if ";" not in text and re.search(r"\d,\d", text) and re.search(r"\s", text):
        raise InputError(f"A comma in {name} could be part of a number. Write 1.5, 2, 3 or 1,5; 2; 3.")
    parts = re.split(r"\s*;\s*" if ";" in text else r"\s*,\s*|\s+", text)
    if len(parts) > dimensions.MOST_DIMENSIONS:
        raise InputError(f"{name} has {len(parts):,} coordinates, and {dimensions.MOST_DIMENSIONS:,} is the most.")
    cells = tuple(typed_number(f"Coordinate {n} of {name}", part, ".") for n, part in enumerate(parts, 1))
    if "" in cells:
        raise InputError(f"Coordinate {cells.index('') + 1} of {name} is no number: {quoted(parts[cells.index('')])}.")
    return cells


@dataclass(frozen=True)
class Typed:
    """Two typed points, and a real model whose one row is A."""

    engine: Engine
    a: Floats
    b: Floats

    @property
    def distance(self) -> float:
        """A dot product has its own sign, and what rounding leaves of a 0 is dropped."""
        found = float(self.engine.space.distances(self.a[None], self.b)[0])
        if self.engine.settings.definition.is_similarity:
            longest = float(np.prod(lp_length(np.array([self.a, self.b]), 2)))
            return -found if abs(found) > 1e-14 * longest else 0.0
        return found if self.engine.space.origin is None or found > 1e-28 else 0.0


def typed(shown: Resolved) -> Typed:
    """Raises InputError, with a sentence for whoever typed them."""
    scene, settings = shown.scene, ruler_of(shown.scene)

    def fit() -> Typed:
        a, b = (np.array(read_point(name, ", ".join(cells)), float) for name, cells in (("A", scene.a), ("B", scene.b)))
        if len(a) != len(b):
            raise InputError(f"A has {counted(len(a), 'coordinate')} and B has {len(b):,}. Give both as many.")
        columns = [Column(f"coordinate {n}", "number", value) for n, value in enumerate(a[:, None], 1)]
        examples = Examples.from_columns(columns, Column("target", "number", np.zeros(1)))
        plain = Settings(scaling="none") if dimensions.needs_data(settings.definition) else settings
        return Typed(Engine(examples, plain), a, b)

    return CACHE.get((None, "typed", scene.a, scene.b, settings), fit)


def six_points(scene: Scene) -> Scene:
    """The textbook's k-d tree on the blank canvas, with the `scene`'s topic."""
    names = ("x", "y", blank().target.name)
    edits = tuple(Edit(None, tuple(zip(names, point, strict=True))) for point in _SIX_POINTS)
    return replace(Scene.opening(BLANK), edits=edits, k=1, q=("3", "4.5"), topic=scene.topic)


def mixes_features(metric: Metric) -> bool:
    """So that the gap along one axis is no lower bound on the distance."""
    return not metric.takes_categories or metric.function is not None


def tree_obstacle(shown: Resolved) -> Obstacle | None:
    """Why the tree cannot be drawn on this scene's plane."""
    if not len(shown.rows):
        return "no rows"
    metric, schema = shown.scene.metric_entry, shown.rows.examples.schema
    found: dict[Obstacle, bool] = {
        "many rows": len(shown.rows) > MOST_TREE_ROWS,
        "one feature": len(schema.features) == 1,
        "many features": len(schema.features) > 2,
        "category": bool(schema.categorical.any()),
        "discrete": metric.is_discrete,
        "mixing": mixes_features(metric),
    }
    return next((obstacle for obstacle, holds in found.items() if holds), None)


def walk_key(shown: Resolved) -> Key:
    return (*shown.plane_key, "walk", shown.query.tobytes(), shown.k)


def walk(shown: Resolved, progress: Progress = ignore_progress) -> Walk:
    """For a scene without a `tree_obstacle`."""
    key = (*shown.plane_key, "k-d tree")
    # Not `CACHE.get`: a job that is paused while building must not hold up another that needs the same tree.
    tree = CACHE.peek(key) or CACHE.put(key, Tree.on(shown.plane, progress))
    return CACHE.peek(walk_key(shown)) or CACHE.put(walk_key(shown), Walk.of(tree, shown.plane, shown.k, progress))


def costs_key(shown: Resolved, dims: int) -> Key:
    return (None, "tree costs", ruler_of(shown.scene), dims)


def tree_costs(shown: Resolved, dims: int | None = None, progress: Progress = ignore_progress) -> Floats:
    """The distances measured for a query, for each of `dimensions.TABLE_SIZES`."""
    dims = dims or shown.scene.dims
    known: Floats | None = CACHE.peek(key := costs_key(shown, dims))
    return CACHE.put(key, dimensions.tree_costs(ruler_of(shown.scene), dims, progress)) if known is None else known


def stops_helping(costs: Mapping[int, Floats]) -> int | None:
    """The number of dimensions from which the tree measures nearly all of the largest table, if it comes to that."""
    helped = [dims for dims in COST_DIMENSIONS if costs[dims][-1] < NO_HELP * dimensions.TABLE_SIZES[-1]]
    return next((dims for dims in COST_DIMENSIONS if dims > max(helped, default=0)), None)
