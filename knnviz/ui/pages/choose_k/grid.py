"""Every metric and normalization, each at its best k. Each is scored just as the page scores the one in use."""

from dataclasses import dataclass, replace

import numpy as np

from knnviz.core.metrics import METRICS, Settings
from knnviz.core.scaling import SCALINGS
from knnviz.core.validation import Validation
from knnviz.errors import InputError
from knnviz.scene import Resolved
from knnviz.scene.model import Scoring
from knnviz.ui.jobs import Jobs, Outcome, Urgency
from knnviz.ui.parts.scoring import ask_validation

_AT_ONCE = 400_000  # cells × folds; past that, the grid waits for a click


@dataclass(frozen=True)
class Entry:
    outcome: Outcome[Validation]
    k: int = 0
    score: float = np.nan
    is_best: bool = False
    is_rival: bool = False


def ask_grid(jobs: Jobs, shown: Resolved, scoring: Scoring) -> dict[tuple[str, str], Entry] | None:
    """By metric and normalization. The entries fill in one by one, and are ranked once all are there."""
    scene, rows = shown.scene, shown.rows
    folds = 1 if scene.test or scene.test_table else scene.splitter.fold_count(len(rows))
    if not scene.grid and rows.cells * folds > _AT_ONCE:
        return None
    grid = {
        cell: _entry(ask_validation(jobs, replace(scoring, settings=settings), Urgency.EXTRA))
        for cell, settings in _candidates(shown).items()
    }
    done = {cell: entry.outcome.value for cell, entry in grid.items() if entry.outcome.value}
    if not done or any(entry.outcome.running for entry in grid.values()):
        return grid
    scores = np.array([grid[cell].score for cell in done])
    top = int(scores.argmax() if rows.examples.classes is not None else scores.argmin())
    rivals = list(done.values())[top].rivals(scores)
    for cell, score, is_rival in zip(done, scores, rivals, strict=True):
        grid[cell] = replace(grid[cell], is_best=bool(score == scores[top]), is_rival=bool(is_rival))
    return grid


def _entry(outcome: Outcome[Validation]) -> Entry:
    found = outcome.value
    return Entry(outcome, found.best_k, found.score(found.best_k)) if found else Entry(outcome)


def _candidates(shown: Resolved) -> dict[tuple[str, str], Settings]:
    candidates = {}
    for name, metric in METRICS.items():
        for scaling in ["none"] if metric.scaling else SCALINGS:
            try:
                settings = replace(shown.scene, metric=name, scaling=scaling).settings
                settings.check(shown.rows.examples.schema)
            except InputError:
                continue
            candidates[name, scaling] = settings
    return candidates
