"""The figures that a lesson's text quotes and its claims compare, computed from the step's scene."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from knnviz.core.tree_walk import Walk
from knnviz.core.validation import USUAL_KS, Validation
from knnviz.errors import InputError
from knnviz.figures import worked
from knnviz.figures.rulers import Ruler
from knnviz.lazy import lazy
from knnviz.lessons.library import Step, Table, located, require_known
from knnviz.scene import KEYS, SERVED, UPLOAD, Resolved, distances, open_link, read_keys, split_link
from knnviz.scene.cache import CACHE
from knnviz.scene.scene import exercise_values
from knnviz.scene.truth import fresh_samples, truth_of
from knnviz.tables.truth import Truth
from knnviz.text.numbers import figure, percent
from knnviz.text.phrases import listing, quoted
from knnviz.text.results import NO_ANSWER


def _validation(shown: Resolved) -> Validation:
    return shown.scoring().result()


def _curve(shown: Resolved) -> Validation:
    return shown.scoring(USUAL_KS).result()


def _training(shown: Resolved) -> float:
    found = _validation(shown)
    return float(found.training_scores()[found.ks == shown.score_k][0])


def _truth(shown: Resolved) -> Any:
    if shown.scene.row is None:
        raise InputError("truth is the label of the row that is the query, so the scene needs a key such as row=7.")
    return shown.true_label


def _largest_term(shown: Resolved) -> worked.Term:
    """Of the distance that is worked out, or else the nearest neighbour's."""
    engine, found = shown.model.engine, shown.explanation
    row = engine.examples.rows[found.neighbours[max(shown.scene.worked, 1) - 1]]
    return max(worked.terms(engine, row, found.query), key=lambda term: term.share)


def _votes(shown: Resolved) -> float:
    return max(shown.explanation.votes.values(), default=0.0)


def _generator(shown: Resolved) -> Truth:
    if not (truth := truth_of(shown)):
        raise InputError("Only generated data have a known truth, so the scene needs a key such as data=moons.")
    return truth


def _unsteadiness(shown: Resolved) -> float:
    """How often two samples' models disagree, at the places of this sample's rows."""
    _generator(shown)
    rows, ks = shown.rows.examples.rows, np.array([shown.k])
    answers = np.array([other.model.engine.predict(rows, ks) for other in fresh_samples(shown)])
    return float((answers[1:] != answers[:-1]).mean())


def walk_of(shown: Resolved) -> Walk:
    if obstacle := distances.tree_obstacle(shown):
        raise InputError(f"No k-d tree can be drawn on this scene ({obstacle}). The Distances page says why.")
    return distances.walk(shown)


def _pair_distance(shown: Resolved) -> float:
    scene = shown.scene
    return Ruler.between(scene.pair, scene.ruler, scene.ruler_p, scene.angle).distance


_LABELS: dict[str, Callable[[Resolved], Any]] = {
    "prediction": lambda shown: NO_ANSWER if (found := shown.explanation.prediction) is None else found,
    "truth": _truth,
    "nearest": lambda shown: shown.explanation.labels[:1].tolist()[0],
}
_SCORES: dict[str, Callable[[Resolved], float]] = {
    "score": lambda shown: _validation(shown).score(shown.score_k),
    "best_score": lambda shown: _curve(shown).score(_curve(shown).best_k),
    "baseline": lambda shown: _validation(shown).baseline,
    "training": _training,
    "fair_score": lambda shown: _validation(shown).fair_score(shown.score_k),
    "lowest_fold": lambda shown: float(_validation(shown).fold_scores(shown.score_k).min()),
    "highest_fold": lambda shown: float(_validation(shown).fold_scores(shown.score_k).max()),
    "mean_split": lambda shown: float(_validation(shown).luck(shown.score_k).mean()),
    "optimism": lambda shown: _curve(shown).optimism().gap,
    "best_possible": lambda shown: _generator(shown).best_accuracy(),
}
_SHARES: dict[str, Callable[[Resolved], float]] = {
    "top_share": lambda shown: _largest_term(shown).share,
    "unsteadiness": _unsteadiness,
    "nearest_to_farthest": distances.nearest_to_farthest,
}
FACTS: dict[str, Callable[[Resolved], Any]] = {
    **_LABELS,
    **_SCORES,
    **_SHARES,
    "k": lambda shown: shown.k,
    "rows": lambda shown: len(shown.rows),
    "features": lambda shown: len(shown.rows.features),
    "votes": _votes,
    "other_votes": lambda shown: sum(shown.explanation.votes.values()) - _votes(shown),
    "nearest_distance": lambda shown: float(shown.explanation.distances[0]),
    "radius": lambda shown: shown.explanation.radius,
    "values": lambda shown: listing(map(figure, shown.explanation.labels.tolist())),
    "tied_rows": lambda shown: (shown.explanation.ties.seats or (0, 0))[0],
    "tied_seats": lambda shown: (shown.explanation.ties.seats or (0, 0))[1],
    "tied_classes": lambda shown: len((shown.explanation.ties.vote or ((), ""))[0]),
    "top_feature": lambda shown: _largest_term(shown).feature,
    "mistakes": lambda shown: len(_validation(shown).mistakes(shown.score_k)),
    "tested": lambda shown: len(_validation(shown).tested),
    "best_k": lambda shown: _curve(shown).best_k,
    "tied_votes": lambda shown: len(_validation(shown).tied(shown.score_k)),
    "nearest_position": lambda shown: int(shown.explanation.neighbours[0]),
    "pair_distance": _pair_distance,
    "typed_distance": lambda shown: distances.typed(shown).distance,
    "root_cut": lambda shown: walk_of(shown).tree.values.item(walk_of(shown).tree.root.row, 0),
    "measured": lambda shown: walk_of(shown).measured,
    "tree_cost": lambda shown: round(distances.tree_costs(shown)[-1]),
}


@dataclass(frozen=True)
class Facts:
    shown: Resolved
    before: "Facts | None" = None

    @lazy
    def rival(self) -> "Facts | None":
        """Under the other setting, if the scene names one."""
        changes = self.shown.scene.rival_changes
        return Facts(self.shown.changed(**changes)) if changes else None

    def at(self, query: tuple[str, ...]) -> "Facts":
        return Facts(self.shown.changed(q=query), self.before or self)

    def value(self, name: str) -> Any:
        if name.startswith("before."):
            return (self.before or self).value(name.removeprefix("before."))
        if name.startswith("vs."):
            if not self.rival:
                raise InputError(f"{name} is about the other setting, so the scene needs a key such as vs_k=7.")
            return self.rival.value(name.removeprefix("vs."))
        require_known(name, FACTS, "There is no figure")
        return CACHE.get((*self.shown.rows.key, self.shown.scene, name), lambda: FACTS[name](self.shown))

    def possible_values(self, name: str) -> list[str]:
        """Of a figure that is a label or a feature's name."""
        kind, rows = kind_of(name), self.shown.rows
        return list(map(str, rows.labels)) if kind in _LABELS else rows.features if kind == "top_feature" else []

    def is_share(self, name: str) -> bool:
        kind = kind_of(name)
        return kind in _SHARES or (kind in _SCORES and self.shown.rows.dataset.task == "classification")

    def text(self, name: str) -> str:
        kind, value = kind_of(name), self.value(name)
        if self.is_share(name):
            return percent(value)
        if kind in ("rows", "tested", "measured", "tree_cost"):
            return f"{value:,}"
        return figure(value, 4 if kind == "prediction" else 3)

    def fill(self, text: str) -> str:
        """With each {name} replaced by its figure. Other braces, as in {1, 2}, are text."""
        return re.sub(r"\{(\s*[^\W\d][\w.]+\s*|k|K| +k +)\}", lambda match: self.text(match[1]), text)


def kind_of(name: str) -> str:
    """A figure's name without before. or vs."""
    return name.rpartition(".")[2]


def facts_of(step: Step, placed: tuple[str, ...] = ()) -> tuple[Facts, Facts]:
    """Before and after the reveal. A query that the student has `placed` stays where it is."""
    return _facts_of(step.scene, step.then, step.table, placed)


@lru_cache(64)
def _facts_of(scene: str, then: str, table: Table | None, placed: tuple[str, ...]) -> tuple[Facts, Facts]:
    asking = Facts(_open(_keys(scene, "scene"), table))
    changes = read_keys(_keys(then, "then"))
    if asking.shown.source.file and changes.get("data", asking.shown.scene.data) != asking.shown.scene.data:
        raise InputError("then cannot leave the lesson's table. Start another step for other data.")
    return asking, Facts(asking.shown.changed(**changes | ({"q": placed} if placed else {})), asking)


def _open(keys: dict[str, str], table: Table | None) -> Resolved:
    """On the lesson's own table, if it has one and the keys name no other data."""
    problems: list[str] = []
    if table and keys.get("data", UPLOAD) in (UPLOAD, SERVED, table.data):
        with located("The lesson's table cannot be used"):
            shown = open_link(keys | {"data": table.data}, table.file, problems)
        shown = shown.changed(**{key: v for key, v in exercise_values(len(shown.rows)).items() if key not in keys})
    elif keys.get("data") in (UPLOAD, SERVED):
        raise InputError('A lesson brings its own file: put table = "NAME.csv" at its top, and the file beside it.')
    else:
        shown = open_link({"data": "iris"} | keys, None, problems)
    if problems:
        raise InputError(problems[0])
    return shown


def _keys(link: str, field: str) -> dict[str, str]:
    keys = split_link(link)
    for key in keys:
        require_known(key, KEYS, f"In {field}, a link has no key")
    if link and not keys:
        raise InputError(f"{field} must hold keys such as data=toy&k=3, not {quoted(link)}.")
    return keys
