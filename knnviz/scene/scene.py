"""Everything that a picture depends on, as one frozen value whose field names are the keys of a link."""

from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, Literal, Self, TypeVar

from knnviz.core.folds import HOLDOUT_FROM, Splitter
from knnviz.core.metrics import AGGREGATES, METRICS, SMALLEST_P, TIES, WEIGHTS, Metric, Settings
from knnviz.core.scaling import SCALINGS
from knnviz.lazy import lazy
from knnviz.scene import spellings
from knnviz.scene.spellings import FLAG, NAMES, ROW, TEXT, TEXTS, Spelling, choice, number, numbers
from knnviz.tables import BUILTINS, GUESS, Overrides
from knnviz.tables.edits import Edit
from knnviz.tables.generators import GENERATORS

Value = TypeVar("Value")

BLANK = "blank"
UPLOAD, SERVED, LINKED = FILES = ("upload", "served", "linked")  # the visitor's, the teacher's, and one from a link
OF_LESSON = "lesson:"  # before a lesson's key, names its own table
EXERCISE_ROWS = 30
LARGEST_P = 100
MOST_JUNK = 50
MOST_SHIFT = 9  # pixels
STUDIES = ("folds", "luck", "optimism")
TOOLS = ("add", "move", "relabel", "delete")
OF_THE_ROWS = ("read", "n", "noise", "imbalance", "draw")  # keys that say which rows a dataset has before any edit

_COMPARED = ("k", "metric", "scaling", "weights")  # each has a key with vs_ before it
_K, _P, _SEED = number(1, 10**6, whole=True), number(SMALLEST_P, LARGEST_P), number(0, 2**32 - 1, whole=True)
_NAMED = choice([*BUILTINS, *GENERATORS, BLANK, *FILES])
_DATA = Spelling(_NAMED.expects, lambda text: text if text.startswith(OF_LESSON) else _NAMED.read(text))
_SHIFT = numbers(2, limit=MOST_SHIFT, whole=True)


def _key(default: Value, spelling: Spelling, title: str) -> Value:
    """`title` names the key in a message."""
    return field(default=default, metadata={"spelling": spelling, "title": title})


@dataclass(frozen=True)
class Scene:
    # The data
    data: str = _key("iris", _DATA, "The dataset")
    read: Overrides = _key(GUESS, spellings.OVERRIDES, "The reading settings")
    n: int = _key(200, number(10, 100_000, whole=True), "The size")
    noise: float = _key(0.3, number(0, 1), "The noise")
    imbalance: float = _key(0.0, number(0, 0.95), "The imbalance")
    draw: int = _key(0, _SEED, "The data's seed")
    units: tuple[str, float] | None = _key(None, spellings.UNITS, "A change of units")
    junk: int = _key(0, number(0, MOST_JUNK, whole=True), "The number of noise features")
    edits: tuple[Edit, ...] = _key((), spellings.EDITS, "The edits")
    # The model
    features: tuple[str, ...] | None = _key(None, NAMES, "The features")  # None: all
    k: int = _key(5, _K, "k")
    metric: str = _key("euclidean", choice(METRICS), "The metric")
    p: float = _key(3.0, _P, "p")  # at 2, choosing Minkowski would change nothing
    scaling: str = _key("minmax", choice(SCALINGS), "The normalization")
    weights: str = _key("uniform", choice(WEIGHTS), "The weights")
    aggregate: str = _key("mean", choice(AGGREGATES), "The way to combine values")
    ties: str = _key("nearest", choice(TIES), "The rule for tied votes")
    # The score
    folds: int | Literal["auto", "loo"] = _key("auto", spellings.FOLDS, "The folds")
    shuffle: bool = _key(True, FLAG, "Shuffling")
    seed: int = _key(0, _SEED, "The seed")
    holdout: float | None = _key(None, number(0.001, 0.999), "The share that is held out")
    holdout_from: str | None = _key(None, choice(HOLDOUT_FROM), "The place of the hold-out")
    test: tuple[str, ...] = _key((), TEXTS, "The test rows")  # a column, and the values that pick them
    test_table: bool = _key(False, FLAG, "Testing on a second table")
    # The query: its cells, in the order of the features; or a held-out row, with its whole fold in a replay
    axes: tuple[str, ...] = _key((), TEXTS, "The axes")
    q: tuple[str, ...] = _key((), TEXTS, "The query")
    row: int | None = _key(None, ROW, "The row")
    replay: bool = _key(False, FLAG, "Replaying")
    truth: str | None = _key(None, TEXT, "The query's true label")  # when it is a row of the second table
    shift: tuple[int, ...] = _key((0, 0), _SHIFT, "The shift")  # of a query that is an image: right, down
    # Explore
    view: tuple[float, ...] | None = _key(None, spellings.VIEW, "The view")
    shade: bool = _key(False, FLAG, "Shading")
    mistakes: bool = _key(False, FLAG, "Marking mistakes")
    bayes: bool = _key(False, FLAG, "The best possible boundary")
    again: bool = _key(False, FLAG, "Drawing the sample again")
    voronoi: bool = _key(False, FLAG, "The Voronoi cells")
    inset: bool = _key(True, FLAG, "The close-up")
    how: int = _key(0, number(0, 4, whole=True), "The step of How it works")
    worked: int = _key(0, number(0, 10**6, whole=True), "The neighbour to work out")  # by rank
    depth: str | None = _key(None, TEXT, "The third axis")
    turn: tuple[float, ...] = _key((-30.0, 20.0), numbers(2, limit=1e6), "The angles of the 3-D view")
    tool: str | None = _key(None, choice(TOOLS), "The tool")
    brush: str | None = _key(None, TEXT, "The class to draw")
    # Choose k
    far: bool = _key(False, FLAG, "Going past k = 50")
    grid: bool = _key(False, FLAG, "Comparing all settings")
    cell: tuple[str, ...] = _key((), TEXTS, "The cell of the confusion matrix")
    study: str | None = _key(None, choice(STUDIES), "The closer look at the score")
    # Distances
    compare: bool = _key(False, FLAG, "Comparing two settings")
    pair: tuple[float, ...] = _key((1.0, 4.0, 5.0, 1.0), numbers(4, limit=100), "The two points")
    ruler: str = _key("euclidean", choice(METRICS), "The two points' metric")
    ruler_p: float = _key(3.0, _P, "The two points' p")
    topic: str = _key("points", choice(["points", "dimensions", "tree", "cost"]), "The topic of Distances")
    angle: float = _key(0.0, number(-90, 90), "The turn of the axes")
    dims: int = _key(2, number(1, 1000, whole=True), "The number of dimensions")
    a: tuple[str, ...] = _key(("2", "2", "2"), TEXTS, "Point A")
    b: tuple[str, ...] = _key(("4", "4", "4"), TEXTS, "Point B")
    search: int = _key(0, number(0, 10**6, whole=True), "The step of the k-d tree")
    vs_k: int | None = _key(None, _K, "The other k")  # None: the same as this one
    vs_metric: str | None = _key(None, choice(METRICS), "The other metric")
    vs_scaling: str | None = _key(None, choice(SCALINGS), "The other normalization")
    vs_weights: str | None = _key(None, choice(WEIGHTS), "The other weights")

    @classmethod
    @cache
    def opening(cls, data: str) -> Self:
        """The scene that a dataset first shows."""
        return cls(data, **_OPENINGS.get(data, {}))

    @property
    def metric_entry(self) -> Metric:
        return METRICS[self.metric]

    @property
    def ruler_entry(self) -> Metric:
        return METRICS[self.ruler]

    @property
    def subject(self) -> tuple[object, ...]:
        """What the positions on the plot stand for."""
        return self.data, self.read, self.axes, self.units

    @property
    def across_datasets(self) -> dict[str, Any]:
        """What the Distances page is showing, which stays when the dataset changes."""
        own = ("compare", "topic", "angle", "dims", "a", "b", "pair", "ruler", "ruler_p")
        return {key: getattr(self, key) for key in (*own, *(f"vs_{name}" for name in _COMPARED))}

    @lazy
    def settings(self) -> Settings:
        p = 2 if self.metric_entry.p else self.p
        return Settings(self.metric, p, self.weights, self.scaling, self.aggregate, self.ties)

    @lazy
    def splitter(self) -> Splitter:
        return Splitter(self.folds, self.shuffle, self.seed, self.holdout, self.holdout_from)

    @property
    def rival_changes(self) -> dict[str, Any]:
        return {name: value for name in _COMPARED if (value := getattr(self, f"vs_{name}"))}

    @property
    def rival(self) -> Self:
        """The setting that this one is compared with."""
        return replace(self, **self.rival_changes)

    def changed(self, **values: Any) -> Self:
        """`replace`, which also drops what the change leaves without meaning."""
        touched = [key for key, value in values.items() if key == "q" or value != getattr(self, key)]
        lapsed = [key for cause in touched for key in _LAPSES.get(cause, ())]
        if "metric" in touched and METRICS[values["metric"]].is_similarity:
            lapsed.append("weights")
        return replace(self, **{key: getattr(Scene, key) for key in lapsed} | values)


KEYS = {key.name: key.metadata for key in fields(Scene)}

# A change to one key -> the keys that go back to their defaults.
_LAPSES = {
    **dict.fromkeys(["n", "noise", "imbalance", "draw"], ("row", "replay", "view", "cell")),
    "read": ("q", "row", "replay", "view", "cell", "units", "depth", "brush", "truth", "shift"),
    **dict.fromkeys(["edits", "q"], ("row", "replay", "truth", "shift")),
    **dict.fromkeys(["features", "junk"], ("q", "truth")),
    "units": ("q", "view"),
    "axes": ("view",),
    "row": ("replay", "truth", "shift"),
    "shift": ("replay",),
    **dict.fromkeys(["folds", "shuffle", "seed", "holdout", "holdout_from", "test"], ("replay",)),
    "test_table": ("replay", "mistakes"),
}

_THREE = """
     0  3 15 16 16 15  6  0
     0  1  8  8 15 15  3  0
     0  0  0  6 16  7  0  0
     0  0  0 12 16 13  1  0
     0  0  0  0  5 16  8  0
     0  2  5  0  0 14 10  0
     0  7 16 10 11 16  5  0
     0  0  9 15 14  7  0  0
"""  # as the pad prepares a drawn one

_OPENINGS: dict[str, dict[str, Any]] = {
    "iris": {"features": ("petal length", "petal width"), "q": ("5.7", "1.05")},
    "toy": {"k": 3, "scaling": "none", "q": ("1.2", "1.1")},
    "dating": {"scaling": "none", "q": ("37000", "2", "0.9")},
    "wine": {"scaling": "zscore"},
    "penguins": {"axes": ("bill length", "flipper length")},
    "car": {"metric": "manhattan", "axes": ("buying", "safety"), "q": ("high", "med", "4", "4", "med", "med")},
    "adult": {"k": 25, "axes": ("age", "hours-per-week")},
    "mpg": {"features": ("horsepower", "weight"), "axes": ("horsepower", "weight"), "k": 10, "q": ("130", "2750")},
    "digits": {"k": 3, "scaling": "none", "q": tuple(_THREE.split())},
    BLANK: {"k": 3, "scaling": "none", "q": ("5", "5"), "tool": "add"},
    **{name: {"scaling": "none"} for name in GENERATORS},
}


def exercise_values(rows: int) -> dict[str, Any]:
    """How a short table opens: unnormalized, as an exercise on paper is, and with a k that leaves most rows out."""
    return ({"scaling": "none"} if rows <= EXERCISE_ROWS else {}) | ({"k": min(3, max(rows, 1))} if rows < 10 else {})


# Queries that are worth one click.
PRESETS = {"toy": (("1.2", "1.1"), ("0.1", "0.1"))}
