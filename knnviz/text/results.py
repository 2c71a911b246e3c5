"""Results in plain words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from knnviz.text.numbers import figure, percent
from knnviz.text.phrases import counted, listed, listing

if TYPE_CHECKING:
    # The core prints its results through this package.
    from knnviz.core.explanation import Explanation
    from knnviz.core.metrics import Settings
    from knnviz.core.validation import Validation

MEASURES = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy", "rmse": "RMSE", "mae": "MAE", "r2": "R²"}
_SCALED = {"none": "not normalized", "minmax": "min–max", "zscore": "z-score"}
_TIE_BREAKS = {
    "nearest member": "it has the nearest member",
    "more training rows": "their nearest members are equally near, and it has more training rows",
    "smaller k": "it leads once k is lowered until the tie breaks",
    "first label": "its name sorts first",
    "label order": "they are equally near and equally common, and its name sorts first",
}
_WEIGHTED = {"uniform": "", "distance": "weighted by distance", "inverse-square": "weighted by squared distance"}
_TIES = {"nearest": "", "smaller-k": "ties lower k", "first": "ties to the first label", "abstain": "no answer on ties"}
NO_ANSWER = "No answer"
_WIDEST_DIP = 2  # values of k in a row that may fall short inside a range of good ones


def answer(explanation: Explanation) -> str:
    return NO_ANSWER if explanation.prediction is None else figure(explanation.prediction)


def model_name(settings: Settings, k: int | None = None) -> str:
    parts = [f"k = {k}"] if k else []
    metric = settings.definition
    if callable(settings.metric):
        parts.append("your own metric")
    else:
        parts.append(metric.title if metric.p else f"{metric.title} (p = {settings.p:g})")
        parts.append("" if metric.scaling else _SCALED[settings.scaling])
    weights = "your own weights" if callable(settings.weights) else _WEIGHTED[settings.weights]
    return ", ".join(filter(None, [*parts, weights, _TIES[settings.ties]]))


def verdict(explanation: Explanation) -> str:
    """Why the prediction is what it is, as it follows the prediction itself."""
    k, settings = explanation.k, explanation.engine.settings
    weighted = settings.weights != "uniform"
    if explanation.votes and explanation.prediction is None:
        return f"the vote of its {k:,} nearest is tied"
    if k == 1 and not explanation.ties.seats:
        return f"the {'class' if explanation.votes else 'value'} of its nearest neighbour"
    if not explanation.votes:
        return f"the {'weighted ' * weighted}{settings.aggregate} of its {k:,} nearest"
    votes = explanation.votes[explanation.prediction]
    if weighted:
        return f"has {percent(votes / sum(explanation.votes.values()))} of the weighted vote of its {k:,} nearest"
    if explanation.ties.seats:
        return f"has {figure(votes, 3)} of the {counted(k, 'vote')}"
    return f"{'all' if votes == k else f'{votes:,.0f}'} of its {k:,} nearest {'agrees' if votes == 1 else 'agree'}"


def tie_notes(explanation: Explanation) -> list[str]:
    notes = []
    seats, vote = explanation.ties
    if _is_inverse(explanation.engine.settings) and not explanation.weights.all():
        notes.append("The query matches a row exactly, and exact matches take all the weight.")
    elif seats:
        last = "the last seat" if seats.seats == 1 else f"the last {seats.seats:,} seats"
        share = seats.seats / seats.rows
        notes.append(f"{seats.rows:,} rows tie for {last}, so each gets {figure(share, 2)} of a vote.")
    if vote:
        if explanation.prediction is None:
            outcome = "the model gives no answer, which a score counts as a mistake"
        else:
            outcome = f"{explanation.prediction} wins because {_TIE_BREAKS[vote.settled_by]}"
        notes.append(f"A tie between {listing(vote.classes)}: {outcome}.")
    return notes


def _is_inverse(settings: Settings) -> bool:
    return settings.weights in ("distance", "inverse-square")


def score(validation: Validation, value: float) -> str:
    return percent(value) if validation.classifies else figure(value, 3)


def spread(validation: Validation, k: int) -> str:
    value = validation.spread(k)
    return f"± {100 * value:.1f}" if validation.classifies else f"± {figure(value, 2)}"


def measures(validation: Validation, k: int) -> dict[str, str]:
    shown = percent if validation.classifies else lambda value: figure(value, 3)
    return {MEASURES[name]: shown(value) for name, value in validation.measures(k).items()}


def split_name(share: float) -> str:
    return f"{100 - 100 * share:.3g}/{100 * share:.3g}"


def splitter_name(validation: Validation) -> str:
    splitter, rows = validation.splitter, len(validation.examples)
    if splitter.chosen:
        name = f"a test on {splitter.chosen.name}"
    elif splitter.holdout:
        name = f"a {split_name(splitter.holdout)} hold-out" + f" of the {splitter.end} rows" * splitter.in_blocks
    elif splitter.fold_count(rows) == rows:
        name = "leave-one-out"
    else:
        name = f"{splitter.fold_count(rows)} {'shuffled' if splitter.shuffle else 'unshuffled'} folds"
    return f"{name}, on a sample of {len(validation.tested):,} of the {rows:,} rows" if validation.sampled else name


def tested(validation: Validation, k: int) -> str:
    rows = len(validation.tested)
    if validation.classifies:
        return f"{rows - len(validation.mistakes(k)):,} of {rows:,} right when held out"
    return f"over {rows:,} held-out rows"


def meaning(validation: Validation, k: int, noun: str) -> str:
    """The score in plain words. `noun` is what the rows are."""
    rows, splitter = len(validation.tested), validation.splitter
    how = "when each is hidden and predicted from the others"
    if validation.apart is not None:
        how = "of the second table"
    elif splitter.is_single:
        how = "that were set aside and predicted from the rest"
    if validation.classifies:
        return f"Right on {rows - len(validation.mistakes(k)):,} of {rows:,} {noun} {how}."
    return f"Typically off by {figure(validation.score(k), 3)} on {rows:,} {noun} {how}."


def ties(validation: Validation, k: int, always: bool = True) -> str | None:
    """How many rows a tie decided, and where that matters, what the vote alone earns. Else only if `always`."""
    tied, matters = len(validation.tied(k)), validation.ties_matter[validation.ks == k][0]
    if not (matters or (always and tied)):
        return None
    did = "left {} without an answer" if validation.settings.ties == "abstain" else "decided {}"
    count = f"A tie {did.format(f'{tied:,} of the {len(validation.tested):,} rows')}."
    fair = f" With each tie drawn by lot, the vote alone earns {percent(validation.fair_score(k))}."
    return count + fair if matters else count


def baseline(validation: Validation) -> str:
    guess = "commonest class" if validation.classifies else "mean"
    return f"{score(validation, validation.baseline)} by always guessing the {guess}"


def surprise(validation: Validation, k: int) -> str | None:
    """One sentence for a score that looks like a bug."""
    accuracy, examples, splitter = validation.score(k), validation.examples, validation.splitter
    if 2 * validation.repeats > len(validation.tested):
        return f"{validation.repeats:,} of the test rows are training rows too, so this score flatters."
    if validation.out_of_range:
        return f"The test rows lie far outside the training rows in {listed(validation.out_of_range, 3)}. Other units?"
    if examples.classes is None or validation.ties_matter[validation.ks == k][0]:
        return None
    if splitter.chosen:
        unknown = np.setdiff1d(validation.actual, examples.targets[~splitter.chosen.mask])
        if len(unknown):
            lacking = listed(examples.classes[unknown].tolist(), 3)
            return f"No training row is {lacking}, so those test rows cannot be predicted right."
    sizes = np.bincount(examples.targets)
    runs = np.count_nonzero(np.diff(examples.targets)) + 1
    folds = splitter.fold_count(len(examples))
    if splitter.in_blocks and folds < len(examples) and runs <= len(sizes) and (accuracy < 0.9 or folds <= 10):
        return (
            "The rows are sorted by class, so an unshuffled fold tests a class that its training rows lack or are "
            "short of; shuffling cures that."
        )
    if len(sizes) > 1 and validation.apart is None and (accuracy == 0 or accuracy < 0.8 / len(sizes)):
        which = "every row’s" if accuracy == 0 else "most rows’"
        return (
            f"Not a bug: a held-out row cannot vote for itself, and at k = {k} {which} neighbours favour another class."
        )
    commonest, share = examples.classes[sizes.argmax()], sizes.max() / len(examples)
    if share >= 0.7 and accuracy < share - validation.spread(k):
        return f"Always guessing {commonest} does better: it is {percent(share)} of the rows."
    if share >= 0.7 and accuracy <= share + validation.spread(k):
        return (
            f"{percent(accuracy)} looks good, but {percent(share)} of the rows are {commonest}, "
            "so always guessing that does as well."
        )
    return None


def training_note(validation: Validation, k: int, training: float) -> str | None:
    """Why a perfect training score is no achievement."""
    if training != float(validation.classifies) or not (k == 1 or _is_inverse(validation.settings)):
        return None
    return f"{score(validation, training)} on the training rows proves nothing: each row is its own nearest neighbour."


def best_k(validation: Validation) -> str:
    """The best k, and the range around it that does as well."""
    ks, first = np.unique(validation.ks, return_index=True)
    best, good = validation.best_k, np.flatnonzero(validation.as_good[first])
    runs = [ks[run] for run in np.split(good, np.flatnonzero(np.diff(good) > _WIDEST_DIP + 1) + 1)]
    widest = max(runs, key=lambda run: (len(run) >= 3 and best in run, len(run)))
    lead = f"k = {best} scores best, at {score(validation, validation.score(best))}"
    if len(good) == 1:
        return f"{lead}, clearly ahead of the others."
    if len(widest) < 3:
        others = [k for k in ks[good].tolist() if k != best][:3]
        return f"{lead}, but k = {listing(others)} {'does' if len(others) == 1 else 'do'} as well."
    return f"{lead}, but any k from about {widest[0]:,} to {widest[-1]:,} does as well."
