"""A scene, resolved into its rows, its one fitted model and its query."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.explanation import Explanation, explain
from knnviz.core.plane import Plane, typical_query
from knnviz.core.principal import PRINCIPAL, are_numbers, is_principal, plane_of
from knnviz.core.validation import USUAL_KS
from knnviz.errors import InputError
from knnviz.lazy import lazy
from knnviz.scene.budget import Reservation
from knnviz.scene.cache import Key
from knnviz.scene.images import Images, images_of
from knnviz.scene.model import MISSING_TABLE, Model, Scoring, model_of
from knnviz.scene.query import encode_query, query_cells, read_number
from knnviz.scene.rows import Rows, rows_of
from knnviz.scene.scene import BLANK, Scene
from knnviz.scene.sources import File, Source, source_of
from knnviz.scene.testing import features_without, picked_rows, picker
from knnviz.tables import BUILTINS, Dataset
from knnviz.tables.generators import GENERATORS
from knnviz.text.phrases import quoted

WIDE = 30  # numbers, from which no two features tell much, and a table opens on its principal components


@dataclass(frozen=True, eq=False)
class Resolved:
    """Make one with `resolve` or `changed`, which raise InputError for a scene that cannot be shown.

    While there are no rows, asking for the model or for anything that follows from it raises InputError too.
    """

    scene: Scene
    source: Source
    rows: Rows
    reservation: Reservation
    given_query: Floats | None = None  # in place of the scene's own
    origin: Floats | None = None  # of the principal plane that the query may have been dragged across
    set_aside: Mapping[str, str] = field(default_factory=dict)  # the query's cell for a feature that picks test rows

    @lazy
    def model(self) -> Model:
        return model_of(self.scene, self.rows)

    @property
    def k(self) -> int:
        return min(self.scene.k, len(self.model))

    @property
    def whole(self) -> "Resolved":
        """With no row held out."""
        return self if self.scene.row is None else self.changed(row=None)

    @property
    def true_label(self) -> Any:
        """What the query really is, if it is a row of this table or the second. Otherwise None."""
        row, examples = self.scene.row, self.rows.examples
        return self.scene.truth if row is None else examples.decode(examples.targets[[row]]).tolist()[0]

    @lazy
    def images(self) -> Images | None:
        return images_of(self.scene, self.rows)

    @property
    def has_components(self) -> bool:
        """Whether it can be plotted on its principal components."""
        schema = self.rows.examples.schema if len(self.rows) else None
        return bool(schema and are_numbers(schema).sum() > 2 and is_principal(schema, PRINCIPAL))

    @property
    def is_principal(self) -> bool:
        return self.scene.axes == PRINCIPAL and self.has_components

    @lazy
    def query(self) -> Floats:
        """Encoded, and shifted if it is an image."""
        if self.given_query is not None:
            return self.given_query
        return self.images.shifted(self._placed, *self.scene.shift) if self.images else self._placed

    @lazy
    def _placed(self) -> Floats:
        """Under a discrete metric it snaps to values that occur, while the scene keeps it as it was placed."""
        scene, examples = self.scene, self.rows.examples
        if self.model.kept is not None:
            return np.array(examples.rows[scene.row])
        query = encode_query(examples.schema.features, scene.q)
        if scene.metric_entry.is_discrete and scene.truth is None and not self.is_principal:
            plane = Plane.of(self.model.engine, scene.axes, query)
            query[plane.axes] = [plane.snap(axis, plane.through[feature]) for axis, feature in enumerate(plane.axes)]
        return query

    def cells_of(self, query: Floats) -> tuple[str, ...]:
        return query_cells(self.rows.examples.schema.features, query)

    @lazy
    def explanation(self) -> Explanation:
        return explain(self.model.engine, self.query, self.k)

    @lazy
    def plane(self) -> Plane:
        return plane_of(self.model.engine, self.scene.axes, self.query, self.origin)

    @lazy
    def plane_key(self) -> Key:
        return (*self.model.key, self.scene.axes, self.plane.held.tobytes())

    @property
    def score_k(self) -> int:
        return min(self.scene.k, len(self.rows))

    def scoring(self, ks: Iterable[int] = ()) -> Scoring:
        """By default at this k, and at those that come with it for free."""
        ks = tuple(ks or (USUAL_KS if self.score_k in USUAL_KS else [self.score_k]))
        scene = self.scene
        return Scoring(
            self.rows, scene.settings, scene.splitter, ks, scene.test, MISSING_TABLE if scene.test_table else None
        )

    def changed(self, **values: Any) -> "Resolved":
        """With other values for some keys. The features, the axes and the query carry over as far as they can."""
        old, scene = self.scene, self.scene.changed(**values)
        source = source_of(scene, self.source.given, self.reservation)
        before, after = self.source.dataset, source.dataset
        if (
            source is not self.source
            and old.edits
            and scene.edits == old.edits
            and not _same_rows(before, after, scene)
        ):
            raise InputError("That would change the rows under your edits. Clear them first, in Edit the points.")
        if scene.read != old.read and scene.features and "features" not in values:
            brought_back = after.features.keys() - before.features.keys() - {before.target.name}
            chosen = [name for name in (*scene.features, *sorted(brought_back)) if name in after.features]
            scene = replace(scene, features=tuple(chosen) or None)
        scene = self._apart_from_test(scene, after, "features" in values)
        if scene.test_table and scene.mistakes:
            raise InputError("The mistakes are rows of the second table, which is not drawn. Choose k lists them.")
        rows, reservation = rows_of(scene, source, self.reservation)
        if after.pixels and not before.pixels:
            scene = replace(_as_images(scene), axes=(), view=None)
        elif before.pixels and not after.pixels:
            scene = replace(scene, scaling=Scene.scaling, axes=(), view=None)
        if self.is_principal and (scene.settings != old.settings or rows is not self.rows) and "view" not in values:
            scene = replace(scene, view=None)  # the components may have changed
        if "axes" not in values and rows.features != self.rows.features:
            on_offer = (*rows.features, *PRINCIPAL * Resolved(scene, source, rows, reservation).has_components)
            axes = tuple(name for name in scene.axes if name in on_offer)
            is_whole = len(axes) == min(len(rows.features), 2)
            scene = replace(scene, axes=axes) if is_whole else replace(scene, axes=(), view=None)
        known = self._query_in(scene, after)
        left_out = scene.test[:1] if self.set_aside or "features" not in values else ()  # and not by the user's choice
        origin = self.plane.held if self.is_principal else None
        set_aside = {name: known[name] for name in left_out if name in known}
        draft = Resolved(scene, source, rows, reservation, origin=origin, set_aside=set_aside)
        return _completed(draft, known, "depth" not in values)

    def _apart_from_test(self, scene: Scene, dataset: Dataset, features_given: bool) -> Scene:
        """The column that picks the test rows leaves the features, and comes back when it picks them no more."""
        old = self.scene
        if scene.test and scene.test != old.test:
            picked_rows(dataset, scene.test[0], scene.test[1:])
            scene = replace(scene, test=(picker(dataset, scene.test[0]).name, *scene.test[1:]))
        moved = scene.test[:1] != old.test[:1]
        if old.test and moved and scene.features and not features_given:
            both = tuple(name for name in dataset.features if name in (*scene.features, old.test[0]))
            if len(both) == len(dataset.features):  # a link does not say why it was missing
                scene = replace(scene, features=None, q=())
            elif self.set_aside:
                scene = replace(scene, features=both, q=())
        features = scene.features or tuple(dataset.features)
        if not scene.test or scene.test[0] not in features:
            return scene
        if features_given and not moved:
            raise InputError(f"{quoted(scene.test[0])} picks the test rows, so it cannot be a feature. See Choose k.")
        rest = tuple(features_without(features, scene.test[0]))
        return replace(scene, features=rest, q=scene.q if features_given else ())

    def _query_in(self, scene: Scene, dataset: Dataset) -> dict[str, str]:
        """Those of the query's cells that keep their meaning in another scene, in its units."""
        known = {**self.set_aside, **dict(zip(self.rows.features, self.scene.q, strict=False))}
        before = self.source.dataset.features
        if scene.read != self.scene.read:
            known = {
                name: known[name]
                for name, now in dataset.features.items()
                if name in known and name in before and set(now.levels) == set(before[name].levels)
            }
        if scene.units != self.scene.units:
            for units, power in ((self.scene.units, -1), (scene.units, 1)):
                if units and known.get(name := units[0]):
                    value = read_number(name, known[name])
                    known[name] = f"{value * units[1] if power > 0 else value / units[1]:.12g}"
        return known


def resolve(scene: Scene, file: File | None = None) -> Resolved:
    source = source_of(scene, file)
    if source.dataset.pixels and not (scene.axes or scene.q or scene.data in BUILTINS):
        scene = _as_images(scene)
    return _completed(Resolved(scene, source, *rows_of(scene, source)), {}, depth_may_move=False)


def _as_images(scene: Scene) -> Scene:
    """How images open. Pixels share one unit, and a typical value of each would make a blur, so a row is the query."""
    return replace(scene, scaling="none", row=0)


def _first_axes(draft: Resolved) -> tuple[str, ...]:
    rows = draft.rows
    numbers = sum(
        rows.original.features[name].kind == "number" for name in rows.features if name in rows.original.features
    )
    if (numbers >= WIDE or draft.images) and draft.has_components:
        return PRINCIPAL
    return rows.axes


def _completed(draft: Resolved, known: Mapping[str, str], depth_may_move: bool) -> Resolved:
    """With its axes and its whole query. Where `q` is empty, the `known` cells come before typical ones."""
    if draft.scene.row is not None and draft.scene.truth is not None:
        raise InputError("A row of the table has its own label, so it takes no other.")
    if draft.rows.dataset.task == "regression" and draft.scene.ties != Scene.ties:  # it has no vote to tie
        draft = replace(draft, scene=replace(draft.scene, ties=Scene.ties))
    if any(draft.scene.shift) and (draft.scene.replay or not draft.images):
        draft = replace(draft, scene=replace(draft.scene, shift=Scene.shift))
    scene, rows, axes = draft.scene, draft.rows, draft.scene.axes or _first_axes(draft)
    if not len(rows):
        scene.settings  # noqa: B018  (settings that clash raise now)
        return replace(draft, scene=replace(scene, axes=axes, row=None, depth=None))
    if axes == PRINCIPAL and draft.has_components:  # a point has no place along a third feature, and cannot be edited
        scene = replace(scene, depth=None, tool=None)
    depth, spare = scene.depth, [name for name in rows.features if name not in axes and len(axes) == 2]
    if depth is not None and depth not in spare:
        if not depth_may_move:
            raise InputError(f"The 3-D view needs three different features, and {quoted(depth)} is not a third.")
        depth = next(iter(spare), None)
    is_growing = scene.edits or scene.data == BLANK  # k waits for the points that are yet to be drawn
    k = scene.k if is_growing else min(scene.k, len(rows))
    shown = replace(draft, scene=replace(scene, axes=axes, depth=depth, k=k, q=_whole_query(draft, axes, known)))
    shown.plane, shown.explanation  # noqa: B018  (whatever is wrong raises now)
    return shown


def _whole_query(draft: Resolved, axes: tuple[str, ...], known: Mapping[str, str]) -> tuple[str, ...]:
    features, given = draft.rows.features, draft.scene.q
    if draft.scene.row is not None:
        draft.model  # noqa: B018  (a row that the table lacks raises now)
        return draft.cells_of(draft.rows.examples.rows[draft.scene.row])
    meant = [features, [name for name in axes if name in features], []]
    if draft.rows.original.pixels and len(given) not in map(len, meant):  # a version 1 link leaves out constant pixels
        meant.append(list(compress(features, draft.model.engine.space.scaler.varies)))
    if (names := next((each for each in meant if len(each) == len(given)), None)) is None:
        raise InputError(f"The query has {len(given)} values, and the model has {len(features)} features.")
    cells = dict(known) | dict(zip(names, given, strict=True))
    if not cells.keys() >= set(features):
        typical = typical_query(draft.model.engine)
        if not draft.scene.metric_entry.is_discrete:  # drop the dust that averaging two middle values leaves
            typical = np.array([float(f"{value:.15g}") for value in typical])
        cells = dict(zip(features, draft.cells_of(typical), strict=True)) | cells
    return tuple(cells[name] for name in features)


def _same_rows(before: Dataset, after: Dataset, scene: Scene) -> bool:
    is_alike = before.target.name == after.target.name and np.array_equal(before.lines, after.lines)
    return is_alike and scene.data not in GENERATORS
