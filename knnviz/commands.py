"""What each command does. All read tables; each imports whatever more it needs."""

import io
import json
import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from knnviz import tables
from knnviz.errors import InputError
from knnviz.tables import Dataset, Overrides, Queries
from knnviz.tables.report import option, question
from knnviz.text.lists import split_typed

if TYPE_CHECKING:
    from knnviz.core.engine import Examples
    from knnviz.core.folds import Splitter
    from knnviz.core.metrics import Settings
    from knnviz.core.validation import Validation
    from knnviz.ui.course import Course

_SETTINGS = ("metric", "p", "weights", "scaling", "aggregate", "ties")
_LISTS = ("features", "missing", "not_missing", "keep_lines", "drop_lines")
_DEFAULT_K = 5


def _given(options: Namespace, names: Iterable[str], prefix: str = "") -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, prefix + name, None)) is not None}


def _overrides(options: Namespace, prefix: str = "") -> Overrides:
    given = _given(options, (field.name for field in fields(Overrides)), prefix)
    for name in given.keys() & _LISTS:
        given[name] = [int(item) if "lines" in name and item.isdecimal() else item for item in split_typed(given[name])]
    for name, pairs in _given(options, ("kind", "order"), prefix).items():
        if bad := [pair for pair in pairs if "=" not in pair]:
            raise InputError(f"--{name} takes COLUMN=VALUE, not {bad[0]!r}.")
        if name == "kind":
            given["kinds"] = [pair.rsplit("=", 1) for pair in pairs]
        else:
            given["orders"] = [(column, split_typed(order)) for column, order in (pair.split("=", 1) for pair in pairs)]
    return Overrides.typed(**given)


def _reader(data: str) -> Callable[[Overrides], Dataset]:
    """The file is read once, as it may be a pipe."""
    if data in tables.BUILTINS:
        return partial(tables.load_builtin, data)
    return partial(tables.read, tables.read_file(data), Path(data).name)


def _model(options: Namespace, dataset: Dataset) -> "tuple[Examples, Settings]":
    from knnviz.core.engine import Examples
    from knnviz.core.metrics import Settings, check_k

    examples = Examples.from_columns(list(dataset.features.values()), dataset.target)
    if options.ties and examples.classes is None:
        raise InputError("--ties settles a vote between classes, and this is a regression. Leave it out.")
    if options.k is not None:
        check_k(options.k, len(examples))
    return examples, Settings(**_given(options, _SETTINGS))


def _k(given: int | None, training_rows: int) -> int:
    """Where the default does not fit, it gives way to the k that the app opens so small a table with."""
    if given or training_rows >= _DEFAULT_K:
        return given or _DEFAULT_K
    from knnviz.scene.scene import exercise_values

    return int(exercise_values(training_rows)["k"])


def _say_what_was_read(dataset: Dataset) -> None:
    _say(f"{dataset.name}: {tables.headline(dataset)}")
    for doubt in dataset.doubts:
        _say(question(doubt))


def _say(note: str) -> None:
    print(f"note: {note}", file=sys.stderr)


def _write(text: str) -> None:
    """In UTF-8, whatever the console's code page."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    print(text.removesuffix("\n"))


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """On a terminal, once the work has taken a while."""
    start = last = time.monotonic()

    def show(share: float) -> None:
        nonlocal last
        if sys.stderr.isatty() and time.monotonic() - last > 0.3:
            last = time.monotonic()
            print(f"\r{title} [{'#' * round(30 * share):<30}] {share:4.0%}", end="", file=sys.stderr, flush=True)

    yield show
    if last > start:
        print("\r" + " " * (len(title) + 38) + "\r", end="", file=sys.stderr)


def inspect(options: Namespace) -> None:
    dataset = _reader(options.data)(_overrides(options))
    if options.json:
        return _write(json.dumps(tables.summary(dataset), indent=2, ensure_ascii=False))
    return _write(tables.describe(dataset))


def _second_reader(path: str, overrides: Overrides) -> Callable[[Dataset], Queries]:
    content = tables.read_file(path)
    return cache(lambda dataset: tables.read_queries(content, Path(path).name, dataset, [*dataset.features], overrides))


def _say_what_was_matched(queries: Queries, prefix: str) -> None:
    for note in (*queries.notes, *(question(doubt, prefix) for doubt in queries.doubts)):
        _say(note)


def _splitter(options: Namespace) -> "Splitter":
    from knnviz.core.folds import Splitter

    has_folds = options.folds != "auto" or options.no_shuffle or options.holdout is not None
    if sum(map(bool, (options.test, options.test_rows, has_folds))) > 1:
        raise InputError("--test and --test-rows each replace the folds and the hold-out. Give one way of testing.")
    if options.holdout_from and options.holdout is None:
        raise InputError("--holdout-from needs a share to hold out, such as --holdout 0.33.")
    if options.test_rows is not None and "=" not in options.test_rows:
        raise InputError(f"--test-rows takes COLUMN=VALUE, such as year=2009, not {options.test_rows!r}.")
    return Splitter(options.folds, not options.no_shuffle, options.seed, options.holdout, options.holdout_from)


def _study(name: str, found: "Validation", k: int) -> tuple[Any, list[str]]:
    """For JSON, and in words."""
    from knnviz.core.studies import luck_share
    from knnviz.text import results, studies

    with _progress_bar("Splits") as progress:
        if name == "folds":
            scores = found.fold_scores(k).tolist()
            return scores, [*studies.folds(found, k), " ".join(results.score(found, score) for score in scores)]
        if name == "luck":
            luck = found.luck(k, progress)
            return luck.tolist(), studies.luck(found, k, luck_share(found), luck)
        study = found.optimism(progress)
    by_split = {part: getattr(study, part).tolist() for part in ("chosen", "promised", "delivered")}
    return by_split | {"gap": study.gap}, studies.optimism(found, study)


def _fewest_training_rows(found: "Validation", studies: Iterable[str]) -> int:
    from knnviz.core.folds import TRAINING, Splitter
    from knnviz.core.studies import luck_share

    if "luck" not in studies:
        return found.largest_k
    folds = Splitter(holdout=luck_share(found)).assign(found.own_examples)
    return min(found.largest_k, int((folds == TRAINING).sum()))


def evaluate(options: Namespace) -> None:
    from knnviz.core.cross_validation import validate
    from knnviz.core.progress import Progress, ignore_progress
    from knnviz.core.validation import USUAL_KS
    from knnviz.text import reports, results

    splitter, read, overrides = _splitter(options), _reader(options.data), _overrides(options)
    dataset, read_test = read(overrides), options.test and _second_reader(options.test, _overrides(options, "test_"))

    def test(dataset: Dataset, ks: list[int], progress: Progress = ignore_progress) -> "Validation":
        chosen = None
        if options.test_rows or read_test:
            from knnviz.scene import testing
        if options.test_rows:
            column, values = options.test_rows.split("=", 1)
            chosen = testing.picked_rows(dataset, column.strip(), split_typed(values))
            kept = testing.features_without([*dataset.features], testing.picker(dataset, column.strip()).name)
            dataset = replace(dataset, features={name: dataset.features[name] for name in kept})
        examples, settings = _model(options, dataset)
        if read_test:
            name, target = Path(options.test).name, dataset.target.name
            examples, chosen = testing.with_second_table(examples, read_test(dataset), name, target)
        return validate(examples, settings, replace(splitter, chosen=chosen), ks, progress=progress)

    with _progress_bar("Held-out rows") as progress:
        found = test(dataset, sorted({*USUAL_KS, options.k or _DEFAULT_K}), progress)
    k = _k(options.k, _fewest_training_rows(found, options.study or ()))
    summary = {"target": dataset.target.name, "task": dataset.task, **reports.summary(found, k), "flattery": []}
    studies = {name: _study(name, found, k) for name in options.study or ()}
    _say_what_was_read(dataset)
    if read_test:
        _say_what_was_matched(read_test(dataset), "--test-")
    for name in dataset.features.keys() - set(features := found.examples.schema.names):
        _say(f"{name!r} picks the test rows, so it is left out of the features.")
    for sentence, _, choice in tables.find_flattery(dataset, features):
        score, told = None, ""
        with suppress(InputError):  # too little may be left to score
            fair = test(read(tables.corrections.answer(overrides, dataset, choice)), [k])
            score = fair.score(k)
            told = f" The score {choice.label} is {results.score(fair, score)}."
        summary["flattery"].append({"cause": sentence, "score_without": score, "option": option(choice)})
        _say(f"The score flatters: {sentence}.{told} To go {choice.label}, give {option(choice)}.")
    if options.json:
        return _write(json.dumps(summary | {name: study[0] for name, study in studies.items()}, indent=2))
    with _progress_bar("Training rows") as progress:
        training = found.training_scores(progress)
    heading = f"{dataset.name}: {len(dataset):,} rows, predicting {dataset.target.name}"
    blocks = [
        f"{heading}\n{reports.describe(found, k, training)}",
        *("\n".join(study[1]) for study in studies.values()),
    ]
    return _write("\n\n".join(blocks))


def predict(options: Namespace) -> None:
    from knnviz.batch import with_predictions
    from knnviz.core.engine import Engine

    dataset = _reader(options.data)(_overrides(options))
    examples, settings = _model(options, dataset)
    k = _k(options.k, len(examples))
    if options.queries is None:
        queries = tables.unlabelled_queries(dataset, list(dataset.features))
    else:
        queries = _second_reader(options.queries, _overrides(options, "queries_"))(dataset)
    with _progress_bar("Predicting") as progress:
        table = with_predictions(queries, Engine(examples, settings), k, progress)
    _say_what_was_read(dataset)
    _say_what_was_matched(queries, "--queries-")
    if options.k is None and k != _DEFAULT_K:
        _say(f"k is {k}, as the table has too few rows for {_DEFAULT_K}. Give -k to choose another.")
    _write(tables.to_csv(table))


def site(options: Namespace) -> None:
    from knnviz.hosts.site.build import build_site

    _write(build_site(Path(options.folder), course_of(options)))


def course_of(options: Namespace) -> "Course":
    """What the options describe. Bad ones are refused now, not in the browser."""
    from knnviz.core.metrics import Settings
    from knnviz.hosts.courses import make_course

    given = _given(options, ("k", *_SETTINGS))
    if options.metric or options.p:
        settings = Settings(**_given(options, ("metric", "p")))
        given |= {"metric": settings.metric} | ({} if settings.definition.p else {"p": settings.p})
    lessons = options.lessons or os.environ.get("KNNVIZ_LESSONS")
    keys = {key: str(value) for key, value in given.items()}
    return make_course(options.data, _overrides(options), keys, Path(lessons) if lessons else None)
