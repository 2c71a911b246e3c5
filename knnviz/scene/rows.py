"""A scene's rows: its source with the edits, the noise features and the units, encoded for the core."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from knnviz.core.engine import Examples
from knnviz.errors import InputError
from knnviz.lazy import lazy
from knnviz.scene.budget import BUDGET, Reservation
from knnviz.scene.cache import CACHE, Key
from knnviz.scene.scene import BLANK, Scene
from knnviz.scene.sources import Source
from knnviz.tables import BUILTINS, Dataset, edits, generators
from knnviz.tables.generators import GENERATORS
from knnviz.text.phrases import quoted

BYTES_PER_CELL = 56  # the table, its encoding, a model's points and a fold's copies
_MOST_NOISE_CELLS = 10**7
_SERIALS = count()


@dataclass(frozen=True, eq=False)
class Rows:
    key: Key  # the start of the cache key of all that is computed from them
    original: Dataset
    dataset: Dataset
    features: list[str]  # those in the model
    labels: list[Any]  # the classes that a new point can take
    noun: str  # what the rows are, in the plural

    def __len__(self) -> int:
        return len(self.dataset)

    @property
    def one(self) -> str:
        """The noun in the singular."""
        return "person" if self.noun == "people" else self.noun.removesuffix("s")

    @property
    def axes(self) -> tuple[str, ...]:
        """The features that are best to plot."""
        return tuple(dict.fromkeys(name for name in (*self.original.axes, *self.features) if name in self.features))[:2]

    @property
    def cells(self) -> int:
        return len(self) * len(self.features)

    @lazy
    def examples(self) -> Examples:
        if not len(self):
            raise InputError("There are no points yet. Add some on the Explore page, or pick another dataset.")
        return Examples.from_columns([self.dataset.features[name] for name in self.features], self.dataset.target)


def rows_of(scene: Scene, source: Source, replacing: Reservation | None = None) -> tuple[Rows, Reservation]:
    """The rows, and the reservation of the memory that they and a model of them take."""
    original, key = source.dataset, (source.key, scene.edits, scene.units, scene.junk, scene.features)
    if unknown := set(scene.features or ()).difference(original.features):
        raise InputError(f"The data has no feature {quoted(min(unknown))}.")
    if scene.junk * len(original) > _MOST_NOISE_CELLS:
        raise InputError(f"A table this long can take {_MOST_NOISE_CELLS // len(original)} noise features at most.")
    reservation = BUDGET.reserve(key, BYTES_PER_CELL * len(original) * (len(original.features) + scene.junk), replacing)

    def make() -> Rows:
        is_drawn = scene.data in (BLANK, *GENERATORS)
        rows = Rows(
            key=(source.key, next(_SERIALS)),
            original=original,
            dataset=_altered(original, scene),
            features=[*(scene.features or original.features), *edits.noise_names(scene.junk)],
            labels=list(generators.LABELS) if is_drawn else sorted(original.target.levels),
            noun=BUILTINS[scene.data].noun if scene.data in BUILTINS else "points" if is_drawn else "rows",
        )
        if len(rows):
            rows.examples  # noqa: B018  (so that the cache weighs them)
        return rows

    return CACHE.get(key, make), reservation


def _altered(dataset: Dataset, scene: Scene) -> Dataset:
    if scene.junk:
        dataset = edits.add_noise(dataset, scene.junk)
    if scene.edits:
        try:
            dataset = edits.apply_edits(dataset, scene.edits)
        except InputError as error:
            raise InputError(f"{error} If a column's role is to change, clear the edits first.") from None
    return replace(dataset, features=edits.stretched(dataset.features, *scene.units)) if scene.units else dataset
