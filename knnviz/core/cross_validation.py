"""Testing a model on rows that it was not trained on."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from knnviz.core import inputs
from knnviz.core.arrays import Array
from knnviz.core.engine import Engine, Examples
from knnviz.core.fast.threads import CORES, parallel_map, reporting
from knnviz.core.folds import TRAINING, Chosen, Splitter, with_test_table
from knnviz.core.metrics import Settings, check_k
from knnviz.core.model import KNN, require_knn
from knnviz.core.progress import Progress, ignore_progress
from knnviz.core.validation import USUAL_KS, Validation, sample_of
from knnviz.errors import InputError


def cross_validate(
    model: KNN,
    X: Any,
    y: Any,
    ks: Iterable[int] = USUAL_KS,
    folds: int | Literal["auto", "loo"] = "auto",
    shuffle: bool = True,
    seed: int = 0,
    holdout: float | None = None,
    progress: Progress = ignore_progress,
    *,
    holdout_from: str | None = None,
    test: Any = None,
) -> Validation:
    """Score the model's settings at each of `ks`. Filling and scaling are fitted afresh in every fold.

    `test` replaces the folds: a second table as a pair `(X, y)`, or a mask that picks rows of this one.
    """
    examples = Examples.encode(X, y, require_knn(model).classifies)
    splitter = Splitter(folds, shuffle, seed, holdout, holdout_from)
    if holdout_from and not holdout:
        raise InputError("holdout_from needs a share to hold out, such as holdout=0.33.")
    if test is not None:
        if splitter != Splitter(seed=seed):
            raise InputError("test replaces the folds and the hold-out. Leave those out.")
        examples, chosen = _with_test(examples, test)
        splitter = Splitter(seed=seed, chosen=chosen)
    return validate(examples, model.settings, splitter, ks, progress=progress)


def _with_test(examples: Examples, test: Any) -> tuple[Examples, Chosen]:
    if isinstance(test, tuple | list) and len(test) == 2 and not np.isscalar(test[0]):
        rows, labels = examples.schema.encode(test[0]), None
        if not len(rows):
            raise InputError("The test table has no rows.")
        targets: Array
        if examples.classes is None:
            targets = inputs.read_values(inputs.as_vector(test[1], len(rows)))
        else:
            targets, labels = inputs.read_labels(test[1], len(rows), examples.classes)
        both = with_test_table(examples, rows, targets, labels)
        return both, Chosen(np.arange(len(both)) < len(rows), "the test table", np.arange(len(rows)))
    mask = np.array(inputs.as_table(test))
    if mask.dtype != bool or mask.shape != (len(examples),):
        raise InputError(f"test takes a pair (X, y), or True or False for each of the {len(examples):,} rows.")
    return examples, Chosen(mask, "the rows that you picked")


def validate(
    examples: Examples,
    settings: Settings,
    splitter: Splitter,
    ks: Iterable[int],
    sample: int | None = None,
    progress: Progress = ignore_progress,
) -> Validation:
    """With `sample`, at most that many rows are tested, each still against its whole training fold."""
    asked = np.array([check_k(k) for k in inputs.as_tuple(ks)], np.intp)
    if not len(asked):
        raise InputError("ks is empty. Give at least one k.")
    settings.check(examples.schema)
    folds = splitter.assign(examples)
    tested = sample_of(np.flatnonzero(folds != TRAINING), sample)
    largest_k = len(examples) - int(np.bincount(folds[folds != TRAINING]).max())
    possible = np.unique(asked[asked <= largest_k])
    classifies = examples.classes is not None
    dtype = float if examples.classes is None else np.min_scalar_type(len(examples.classes))
    predictions, odds = (np.zeros((count, len(tested)), dtype) for count in (len(possible), len(possible) * classifies))
    fold_of_tested = folds[tested]
    used = np.unique(fold_of_tested)
    done = np.zeros(len(used))

    def test(turn: int) -> None:
        def report(share: float) -> None:
            done[turn] = share
            progress(float(done.sum()) / len(done))

        here = fold_of_tested == used[turn]
        if len(possible):
            with reporting(lambda: report(0.0)):
                engine = Engine(examples.take(folds != used[turn]), settings)
            rows, truths = examples.rows[tested[here]], examples.targets[tested[here]]
            if classifies:
                predictions[:, here], odds[:, here] = engine.test(rows, truths, possible, report).transpose(1, 2, 0)
            else:
                predictions[:, here] = engine.predict(rows, possible, report).T
        report(1.0)

    work = len(tested) // len(used) * examples.rows.size
    if len(used) >= CORES and work > 10**6 and examples.rows.size < 2**22:  # small folds hold the GIL; huge, memory
        parallel_map(test, range(len(used)))
    else:
        for turn in range(len(used)):
            test(turn)
    encoded, tie_bits, fair_right = dict(zip(possible.tolist(), predictions, strict=True)), {}, {}
    if classifies:
        clear = np.count_nonzero((predictions == examples.targets[tested].astype(dtype)) & (odds == 0), axis=1)
        places = np.nonzero(odds > 1)
        right = clear + np.bincount(places[0], 1 / odds[places], len(odds))
        tie_bits = dict(zip(encoded, np.packbits(odds > 0, axis=1), strict=True))
        fair_right = dict(zip(encoded, right.tolist(), strict=True))
    return Validation(asked, largest_k, folds, tested, examples, settings, splitter, encoded, tie_bits, fair_right)
