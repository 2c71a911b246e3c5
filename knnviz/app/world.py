"""A scene, resolved: its rows, its one fitted model and its query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from knnviz import links
from knnviz.app import sources
from knnviz.app.cache import CACHE, Key
from knnviz.app.sources import File
from knnviz.core.arrays import Floats, Ints
from knnviz.core.encoding import LARGEST, Feature
from knnviz.core.engine import Engine, Examples
from knnviz.core.explanation import Explanation, explain
from knnviz.core.folds import TRAINING
from knnviz.core.metrics import Settings
from knnviz.core.parallel import Progress, ignore_progress, lazy
from knnviz.core.plane import Plane, typical_query
from knnviz.core.validation import Validation, validate
from knnviz.errors import InputError
from knnviz.figures.marks import Window
from knnviz.figures.overlay import query_position, view_with
from knnviz.figures.palette import class_styles
from knnviz.figures.picture import Picture
from knnviz.scene import BLANK, KEYS, Scene
from knnviz.tables import BUILTINS, Dataset, generators
from knnviz.tables.edits import Edit, noise_names
from knnviz.words import figure

MOST_TESTED = 50_000  # the score of a longer table comes from a sample
_NEW_ROWS = {"read", "n", "noise", "imbalance", "draw"}


@dataclass(frozen=True, eq=False)
class World:
    """Make one with `World.of` or `changed`, which raise InputError for a scene that cannot be shown."""

    scene: Scene
    file: File | None = None

    @classmethod
    def of(cls, scene: Scene, file: File | None = None, known: Mapping[str, str] | None = None) -> "World":
        """Fills in the axes and the query. Where `q` is empty, `known` values by feature come before typical ones."""
        draft = cls(scene, file)
        features = draft.features
        axes = scene.axes or tuple(dict.fromkeys(n for n in (*draft.original.axes, *features) if n in features))[:2]
        if draft.is_empty:
            return cls(replace(scene, axes=axes), file)
        values = dict(known or {})
        if scene.row is not None:
            values = dict(zip(features, draft.spell(draft.query), strict=True))
        elif scene.q and len(scene.q) in (len(features), len(axes)):
            values |= zip(features if len(scene.q) == len(features) else axes, scene.q, strict=True)
        elif scene.q:
            raise InputError(f"The query has {len(scene.q)} values, and the model has {len(features)} features.")
        if not values.keys() >= set(features):
            values = dict(zip(features, draft.spell(typical_query(draft.engine)), strict=True)) | values
        world = cls(replace(scene, axes=axes, q=tuple(values[name] for name in features)), file)
        world.explanation, world.picture, world.depth  # noqa: B018  (whatever is wrong raises now)
        return world

    def changed(self, keys: Mapping[str, str]) -> "World":
        """The world after a change of link keys. What the change leaves meaningless is carried over or dropped."""
        old, scene = self.scene, self.scene.with_keys(keys)
        touched = {key for key in keys if getattr(scene, key, None) != getattr(old, key, None)}
        known = dict(zip(self.features, old.q, strict=False))
        lapsed: set[str] = set()
        if touched & _NEW_ROWS:
            lapsed |= {"row", "replay", "view", "cell"}
        if "read" in touched:
            lapsed, known = lapsed | {"features", "axes", "q", "units", "depth", "brush"}, {}
        if "edits" in touched or "q" in keys:
            lapsed |= {"row", "replay"}
        if touched & {"features", "junk", "units"}:
            lapsed |= {"q", "depth"}
        if touched & {"axes", "units"}:
            lapsed |= {"view", "depth"}
        if "row" in touched:
            lapsed |= {"replay"}
        if "units" in touched:
            for units, power in ((old.units, -1), (scene.units, 1)):
                if units and known.get(units[0]):
                    known[units[0]] = f"{_number(units[0], known[units[0]]) * units[1] ** power:.12g}"
        if scene.metric == "dot" and "metric" in touched:
            lapsed |= {"weights"}
        scene = scene.with_keys(dict.fromkeys(lapsed - keys.keys(), ""))
        if touched & {"features", "junk"} and "axes" not in keys:
            features = World(scene, self.file).features
            if not set(scene.axes) <= set(features) or len(scene.axes) < min(len(features), 2):
                scene = replace(scene, axes=(), view=None)
        return World.of(scene, self.file, known)

    def edited(self, edits: tuple[Edit, ...]) -> "World":
        """Row numbers may shift, so a row that was the query leaves only its values."""
        return World.of(replace(self.scene, edits=edits, row=None, replay=False), self.file)

    # Keys for the cache. Each extends the one before.

    @lazy
    def data_key(self) -> Key:
        scene = self.scene
        return (*sources.original_key(scene, self.file), scene.edits, scene.units, scene.junk)

    @lazy
    def table_key(self) -> Key:
        return (*self.data_key, self.scene.features)

    @lazy
    def model_key(self) -> Key:
        scene = self.scene
        return (*self.table_key, scene.settings, scene.row, scene.replay and scene.protocol)

    @lazy
    def plane_key(self) -> Key:
        return (*self.model_key, self.scene.axes, self.picture.plane.through[self.picture.plane.hidden].tobytes())

    # The data

    @lazy
    def original(self) -> Dataset:
        return sources.original(self.scene, self.file)

    @lazy
    def dataset(self) -> Dataset:
        if not (self.scene.edits or self.scene.units or self.scene.junk):
            return self.original
        return CACHE.get(self.data_key, lambda: sources.altered(self.scene, self.original))

    @property
    def is_empty(self) -> bool:
        return not len(self.dataset.y)

    @property
    def noun(self) -> str:
        return BUILTINS[self.scene.data].noun if self.scene.data in BUILTINS else "rows" if self.file else "points"

    @lazy
    def features(self) -> list[str]:
        available = self.original.X.columns.tolist()
        if unknown := set(self.scene.features or ()).difference(available):
            raise InputError(f"The data has no feature {min(unknown)!r}.")
        return [*(self.scene.features or available), *noise_names(self.scene.junk)]

    @lazy
    def examples(self) -> Examples:
        if self.is_empty:
            raise InputError("There are no points yet. Add some on the Explore page.")
        X, y, task = self.dataset.X, self.dataset.y, self.dataset.task
        return CACHE.get(
            (*self.table_key, "examples"), lambda: Examples.encode(X[self.features], y, task == "classification")
        )

    @lazy
    def labels(self) -> list[object]:
        """The classes that a new point can take."""
        if self.scene.data in (BLANK, *generators.SHAPES):
            return list(generators.LABELS)
        if self.original.task == "regression":
            return []
        key = (*sources.original_key(self.scene, self.file), "labels")
        return CACHE.get(key, lambda: sorted(self.original.y.unique().tolist()))

    # The model

    @lazy
    def kept(self) -> Ints | None:
        """The rows that the model trains on, when some are held out."""
        row, rows = self.scene.row, len(self.examples)
        if row is None:
            return None
        if row >= rows or rows < 2:
            raise InputError(f"Row {row + 1:,} cannot be the query: the table has {rows:,}.")

        def keep() -> Ints:
            if not self.scene.replay:
                return np.delete(np.arange(rows), row)
            folds = self.scene.protocol.assign(self.examples)
            if folds[row] == TRAINING:
                raise InputError(f"Row {row + 1:,} is a training row of the hold-out, so it was never tested.")
            return np.flatnonzero(folds != folds[row])

        return CACHE.get((*self.model_key, "kept"), keep)

    @lazy
    def engine(self) -> Engine:
        examples, kept = self.examples, self.kept
        return CACHE.get(
            (*self.model_key, "engine"),
            lambda: Engine(examples if kept is None else examples.take(kept), self.scene.settings),
        )

    @property
    def k(self) -> int:
        return min(self.scene.k, len(self.engine.examples))

    # The score. It is about the whole table, whatever the query holds out.

    @property
    def score_k(self) -> int:
        return min(self.scene.k, len(self.examples))

    def validation_key(self, ks: Sequence[int], settings: Settings | None = None, sample: int = MOST_TESTED) -> Key:
        tested = min(sample, len(self.examples))
        return (*self.table_key, "score", settings or self.scene.settings, self.scene.protocol, tuple(ks), tested)

    def validation(
        self,
        ks: Sequence[int],
        settings: Settings | None = None,
        sample: int = MOST_TESTED,
        progress: Progress = ignore_progress,
    ) -> Validation:
        def make() -> Validation:
            return validate(self.examples, settings or self.scene.settings, self.scene.protocol, ks, sample, progress)

        return CACHE.get(self.validation_key(ks, settings, sample), make, progress)

    # The query

    @lazy
    def query(self) -> Floats:
        if self.kept is not None:
            return self.examples.rows[self.scene.row].copy()
        return np.array(list(map(_encode, self.examples.schema.features, self.scene.q)))

    def spell(self, query: Floats) -> list[str]:
        """An encoded query as a link holds it."""
        values = (feature.decode(value) for feature, value in zip(self.examples.schema.features, query, strict=True))
        return ["" if v is None else links.spell_number(v) if isinstance(v, float) else str(v) for v in values]

    @lazy
    def explanation(self) -> Explanation:
        return explain(self.engine, self.query, self.k)

    # The picture

    @lazy
    def picture(self) -> Picture:
        classes = self.examples.classes
        styles = [] if classes is None else class_styles(classes.tolist(), self.labels)
        plane = Plane.of(self.engine, self.scene.axes, self.query)
        return Picture(plane, self.examples, styles, str(self.dataset.y.name), self.kept)

    @lazy
    def depth(self) -> int | None:
        """The third axis's feature, in the 3-D view."""
        if self.scene.depth is None:
            return None
        if self.picture.is_flat or self.scene.depth in self.scene.axes:
            raise InputError("The 3-D view needs three different features.")
        return self.examples.schema.position(self.scene.depth)

    @property
    def extent(self) -> Floats:
        if self.scene.data == BLANK and not (self.picture.is_flat or self.scene.units):
            return np.array(generators.CANVAS)
        return CACHE.get((*self.model_key, self.scene.axes, "extent"), self.picture.extent)

    def window(self, size: tuple[int, int]) -> Window:
        """The scene's own view, or else one that shows the data and the query."""
        extent = self.extent
        if self.scene.view:
            return self.picture.window(size, extent, np.reshape(self.scene.view, (2, 2)))
        window, position = self.picture.window(size, extent), query_position(self.picture, self.explanation)
        return window if window.holds(position) else self.picture.window(size, extent, view_with(extent, position))


def open_link(keys: dict[str, str], file: File | None, notices: list[str]) -> World:
    """The world of a link. Keys that make no sense are left out, each with a notice."""
    opening = Scene.opening(keys["data"])
    world = World.of(opening.with_keys({"read": keys.get("read", "")}) if file else opening, file)
    if "features" not in keys and len(links.TEXTS.read(keys.get("q") or "-")) == world.original.X.shape[1] > 2:
        keys = keys | {"features": "*"}
    try:
        world = world.changed(keys)
    except InputError:
        for key in (key for key in KEYS if key in keys):
            try:
                world = world.changed({key: keys[key]})
            except InputError as error:
                notices.append(f"Part of the link was left out. {error}")
    if "k" in keys and not world.is_empty and world.scene.k > len(world.examples) and not world.scene.edits:
        notices.append(f"The link asks for k = {world.scene.k:,}, but there are only {len(world.examples):,} rows.")
    return world


def _encode(feature: Feature, text: str) -> float:
    if feature.kind == "number":
        return _number(feature.name, text)
    names = ["" if level is None else str(level) for level in feature.levels]
    if text in names:
        return float(names.index(text))
    if not text:
        return np.nan if feature.kind == "ordered" else 0.0
    raise InputError(f"{feature.name} has no category {text[:40]!r}.")


def _number(name: str, text: str) -> float:
    try:
        value = float(text or "nan")
    except ValueError:
        value = np.inf
    if abs(value) > LARGEST:
        raise InputError(f"{name} takes a number within ±{figure(LARGEST)}, such as 1.5, not {text[:40]!r}.")
    return value
