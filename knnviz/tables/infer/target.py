"""Which column is to be predicted, and whether it holds classes or amounts."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import Any

import numpy as np

from knnviz.columns import Column
from knnviz.errors import InputError
from knnviz.tables.dataset import Ambiguous, Doubt
from knnviz.tables.formats.cells import Cells, unique
from knnviz.tables.formats.table import Findings
from knnviz.tables.infer.fields import Field
from knnviz.tables.infer.roles import is_long_code, is_one_to_one, is_running_number, is_unnamed, why_useless
from knnviz.tables.limits import MAX_CLASSES
from knnviz.tables.overrides import Task
from knnviz.tables.reasons import Aside
from knnviz.tables.spelling import words_of
from knnviz.text.phrases import quoted


def _names(text: str) -> set[str]:
    return set(text.split())


_CLASS_NAMES = _names("class classes label labels species klasse classe clase 类别 标签 分类")
_TARGET_NAMES = _CLASS_NAMES | _names("target outcome response y diagnosis survived churn")
_TARGET_WORDS = (_TARGET_NAMES - {"y"}) | _names("classification purchase purchased buys")  # in a longer name
_ALSO_FEATURES = _names("class klasse classe clase species response")  # of travel, of a fish to be weighed
_LIKELY_CLASSES = _names(
    "type kind category variety cultivar result quality decision attrition purchased default exited approved play "
    "admit admitted passed buys spam fraud stroke disease direction satisfaction "
    "status group grade left purchase loanstatus"
)
_LIKELY_AMOUNTS = r"(?:sale|selling|house)? ?price|.*(?:house|home) val(?:ue)?|mpg|medv|charges|sales|rings|tip"
_AMOUNT_WORDS = _names("price saleprice mpg medv charges sales rings salary value strength profit")
# As classes, these are seldom what is predicted.
_TRAITS = _names("sex gender year month day weekday season region country city state age department salary proximity")
_SEXES = _names("m f i male female")
_ANSWERS = _names("yes no y n true false ja nein pass fail positive negative")
_TASKS: dict[str, Task] = {"classes": "classification", "amounts": "regression"}
_FEW_VALUES = 20
_MOST_CHOICES = 5


class Clue(Enum):
    """A hint that a column is the target: its weight, and how to say it."""

    NAMED = 4.0, "its name says so"
    CUSTOM = 2.6, "this format puts the target last"
    FILE_NAME = 2.5, "the file is named after it"
    LIKELY_AMOUNT = 2.4, "its name suggests it"
    LAST_CLASSES = 2.2, "it is the last column that could be one"
    UNNUMBERED = 2.0, "the other columns are numbered and it is not"
    LIKELY_NAME = 1.85, "its name suggests it"
    LAST_AMOUNTS = 1.5, "it is the last column that could be one"
    ONLY_TEXT = 1.3, "it is the only text among numbers"
    FIRST = 1.0, "it comes first and looks like classes"
    LAST_OF_MANY = 0.7, "it is the last column that could be one"
    AMOUNT = 0.65, "its name suggests it"
    ONLY_CLASSES = 0.6, "it is the only column that looks like classes"
    SORTED = 0.55, "the rows are sorted by it"
    LAST_TEXT = 0.3, "it is the only text among numbers"
    OVERLOOKED = 0.02, "it looks like classes"
    CLASSES = 0.01, "it looks like classes"
    LAST_TRAIT = -0.8, ""
    TRAIT = -1.5, ""


_NAMES = {Clue.NAMED, Clue.LIKELY_NAME, Clue.LIKELY_AMOUNT, Clue.FILE_NAME}
_LAST = {Clue.LAST_CLASSES, Clue.LAST_AMOUNTS, Clue.LAST_OF_MANY}


def guess_target(
    fields: list[Field], file_name: str, custom: str | None, assumed: str | None, findings: Findings
) -> tuple[str, str]:
    """The likeliest target and the best reason for it, with a question if another is plausible."""
    usable = [f for at, f in enumerate(fields) if _could_be_target(f, is_first=at == 0)]
    usable = usable or [f for f in fields if f.kind != "date" and not f.is_constant]
    clues: dict[Field, set[Clue]] = {}
    for candidate, clue in _clues(fields, usable, file_name, custom):
        clues.setdefault(candidate, set()).add(clue)
    if not clues:
        raise InputError("No column holds classes or numbers to predict. Add one, or set the target.")
    ranked = sorted(clues, key=lambda candidate: -sum(clue.value[0] for clue in clues[candidate]))
    best = next((candidate for candidate in fields if candidate.name == assumed), ranked[0])
    found = clues.get(best, {Clue.CLASSES})
    reason = max(clue.value for clue in found)[1]
    others = [f for f in dict.fromkeys([*ranked, *usable[:1], *usable[::-1]]) if not f.is_constant]
    if assumed is None:
        _check_evident(fields[-1] if not found & {Clue.NAMED} else best, best, fields, others)

    is_sure = assumed is None and _is_sure(best, clues, fields)
    if best.is_whole and is_class_like(best) and assumed is None:
        codings = (other for other in fields if other.kind == "category" and is_one_to_one(other, best))
        if spelt_out := next((other for other in codings if set(other.words) & set(best.words)), None):
            best, reason = spelt_out, f"it spells out the classes that {quoted(best.name)} numbers"
    names = list(dict.fromkeys(candidate.name for candidate in [best, *others]))[:_MOST_CHOICES]
    if not is_sure and len(names) > 1:
        findings.doubts.insert(0, Doubt.about("target", "Which column is to be predicted?", {n: n for n in names}))
    findings.notes.append(f"{quoted(best.name)} is taken as the target: {reason}.")
    return best.name, reason


def _could_be_target(column: Field, is_first: bool) -> bool:
    if why_useless(column) not in (None, Aside.NEARLY_EMPTY) or column.is_constant:
        return False
    if is_running_number(column, is_first) or (is_first and is_long_code(column)):
        return False
    filled = len(column.values) - column.missing
    is_homework = filled >= 4 and not np.isnan(column.values[:filled]).any()  # the rows to predict come last
    if column.missing > filled and not is_homework:
        return False
    rare = len(column.sample) - column.counts.max(initial=0)
    return bool(rare > 0.05 * len(column.sample) or (rare >= 3 and (column.kind != "number" or _is_coded(column))))


def _clues(
    fields: list[Field], usable: list[Field], file_name: str, custom: str | None
) -> Iterator[tuple[Field, Clue]]:
    class_like = [candidate for candidate in usable if is_class_like(candidate)]
    y_is_a_coordinate = len(fields) > 2 and any(candidate.words == ["x"] for candidate in fields)
    file_words = f" {' '.join(words_of(file_name.rpartition('.')[0] or file_name))} "
    for candidate in fields:
        name = " ".join(candidate.words)
        if name in _TARGET_NAMES and not (name == "y" and y_is_a_coordinate):
            is_row_name = why_useless(candidate) in (Aside.TEXT, Aside.IDENTIFIER) and class_like
            yield candidate, Clue.CLASSES if is_row_name else Clue.NAMED
        elif candidate in usable and re.fullmatch(_LIKELY_AMOUNTS, name):
            yield candidate, Clue.LIKELY_AMOUNT
        elif candidate in usable and candidate.kind == "number" and set(candidate.words[-1:]) & _AMOUNT_WORDS:
            yield candidate, Clue.AMOUNT
        if candidate.name == custom and candidate in usable:
            yield candidate, Clue.CUSTOM
        if candidate not in usable and _may_hide_classes(candidate, is_last=candidate is fields[-1]):
            yield candidate, Clue.OVERLOOKED
    for candidate in class_like:
        yield candidate, Clue.CLASSES
        name = " ".join(candidate.words)
        if name.replace(" ", "") in _LIKELY_CLASSES or (
            len(candidate.words) > 1 and set(candidate.words) & _TARGET_WORDS
        ):
            yield candidate, Clue.LIKELY_NAME
        if len(name) > 3 and f" {name} " in file_words:
            yield candidate, Clue.FILE_NAME
        if _TRAITS.intersection(candidate.words[-1:]) or _SEXES.issuperset(map(str.lower, candidate.levels or "?")):
            yield candidate, Clue.LAST_TRAIT if candidate is usable[-1] else Clue.TRAIT
    if not usable:
        return

    first, last = usable[0], usable[-1]
    # Like the four before it: in name, as pixel 783 is, or in its labels; or far more varied than the first.
    kinds = [c.levels or c if is_unnamed(c) else re.sub(r"\d+$", "", c.name) for c in usable[-5:]]
    is_varied_code = all(c.levels and is_unnamed(c) for c in usable) and last.distinct > 3 * first.distinct
    is_one_of_many = _is_sparse(last) or kinds == kinds[:1] * 5 or (len(usable) > 5 and is_varied_code)
    yield last, Clue.LAST_OF_MANY if is_one_of_many else Clue.LAST_CLASSES if last in class_like else Clue.LAST_AMOUNTS
    if not class_like and fields[-1].kind == "category" and "name" not in fields[-1].words and not fields[-1].missing:
        yield from ((fields[-1], clue) for clue in (Clue.ONLY_TEXT, Clue.ONLY_CLASSES))  # one row to a class
    if len(class_like) == 1:
        yield class_like[0], Clue.ONLY_CLASSES
    if len(texts := [candidate for candidate in usable if candidate.kind != "number"]) == 1:
        yield texts[0], Clue.LAST_TEXT if texts[0] is last else Clue.ONLY_TEXT
    if first in class_like and first is not last:
        yield first, Clue.FIRST
        if np.count_nonzero(np.diff(first.sample)) < first.distinct < len(first.sample) / 3:
            yield first, Clue.SORTED
    unnumbered = [candidate for candidate in usable if not re.search(r"\d$", candidate.name)]
    if len(unnumbered) == 1 and len(usable) > 3 and (unnumbered[0] in class_like or unnumbered[0] in (first, last)):
        yield unnumbered[0], Clue.UNNUMBERED


def _may_hide_classes(column: Field, is_last: bool) -> bool:
    """Whether its labels may only look like gaps or dates."""
    is_few = column.kind != "number" and 1 < column.distinct <= min(_FEW_VALUES, len(column.sample) / 2)
    is_suspect = bool(column.doubts) or column.kind == "date" or is_last
    return is_few and is_suspect and why_useless(column) in (None, Aside.NEARLY_EMPTY, Aside.DATES)


def _is_sure(best: Field, clues: dict[Field, set[Clue]], fields: list[Field]) -> bool:
    """Place alone settles nothing while another column could as well be the target."""
    found = clues.get(best, set())
    rivals = {other: its for other, its in clues.items() if other is not best}
    against = set().union(*rivals.values())
    if Clue.NAMED in found:
        is_evident = " ".join(best.words) not in _ALSO_FEATURES or Clue.LAST_CLASSES not in against
        return bool(found & _LAST) or (Clue.NAMED not in against and is_evident)
    if Clue.CUSTOM in found:
        return Clue.NAMED not in against
    if not found & _LAST or against & {*_NAMES, Clue.OVERLOOKED}:
        return False
    if found & {*_NAMES, Clue.UNNUMBERED} or Clue.AMOUNT in found | against:
        return Clue.AMOUNT not in against or bool(found & _NAMES)
    has_few_values = any(other.distinct <= 3 for other in rivals)
    is_alone = Clue.ONLY_CLASSES in found or (Clue.LAST_TEXT in found and not has_few_values)
    return is_alone and not (fields[-1].is_constant and not is_unnamed(fields[-1]))


def _check_evident(column: Field, best: Field, fields: list[Field], others: list[Field]) -> None:
    """Where the evident target is empty or has one class, no other column quietly takes its place."""
    if not column.is_constant:
        return
    is_empty = column.missing == len(column.values)
    if column is not best:
        if column.missing and not is_empty:
            return
        value = "" if is_empty else column.first_text().lower()
        is_label = value in ("", "0", "1") or column.kind != "number"
        is_named = bool(set(column.words) & _LIKELY_CLASSES)
        is_alone = is_label and not any(map(is_class_like, others)) and not (len(fields) > 2 and fields[-2].is_constant)
        is_remark = is_empty and re.search("(?i)comment|note|remark|unnamed", column.name)
        if is_remark or not (value in _ANSWERS or is_named or is_alone) or set(best.words) & _AMOUNT_WORDS:
            return
    what = "a value in fewer than two rows" if is_empty else f"only one class, {quoted(column.first_text())}"
    problem = f"{quoted(column.name)} seems to be the target, but it has {what}. Add rows with other labels"
    if not others:
        raise InputError(f"{problem}.")
    choices = {other.name: other.name for other in others[:_MOST_CHOICES]}
    raise Ambiguous(Doubt.about("target", f"{problem}, or predict another column.", choices))


def _is_coded(column: Field) -> bool:
    """0, 1, 2, … or 1, 2, 3, … or -1, 1."""
    return column.is_whole and column.sample.min(initial=9) in (-1, 0, 1) and column.sample.max() <= column.distinct


def _is_sparse(column: Field) -> bool:
    """Mostly 0, with scattered amounts, like a pixel near the edge."""
    is_codes = _is_coded(column) and column.distinct <= 6
    return column.kind == "number" and not is_codes and (column.sample == 0).sum() * 2 > len(column.sample)


def is_class_like(column: Field) -> bool:
    """Whether it has few values, which recur."""
    if column.kind != "number":
        return column.distinct <= MAX_CLASSES and why_useless(column) != Aside.IDENTIFIER
    rows = len(column.sample)
    is_even_code = _is_coded(column) and column.counts.min() * 2 > column.counts.max()  # as 26 letters are
    most = max(_FEW_VALUES, min(50, rows // 20) if is_even_code else 0)
    if column.distinct > min(most, max(2, rows * 2 / 3)) or (column.distinct > 2 and _is_sparse(column)):
        return False
    return column.is_whole or column.distinct <= 2 < rows


def guess_task(target: Field, cells: Cells, is_declared: bool, findings: Findings) -> Task:
    """A type that is declared wins over the name."""
    if target.kind != "number":
        return "classification"
    is_named = bool(set(target.words) & _CLASS_NAMES) or (target.distinct <= MAX_CLASSES and _has_leading_zeros(cells))
    if is_named and target.is_whole and not is_declared:
        return "classification"
    held = "amounts" if is_declared or not is_class_like(target) else "classes"
    task = _TASKS[held]
    findings.notes.append(f"{quoted(target.name)} is taken to hold {held}, so the task is {task}.")
    if is_class_like(target) if is_declared else target.is_whole and 2 < target.distinct <= 50:
        question = f"Are the numbers in {quoted(target.name)} classes or amounts?"
        findings.doubts.append(Doubt.about("task", question, _TASKS, task))
    return task


def _has_leading_zeros(cells: Cells) -> bool:
    return any(re.fullmatch(r"0\d+", text) for text in cells.distinct()[0])


def target_column(target: Field, cells: Cells, task: Task) -> Column:
    """The target as a model takes it. Labels are whole numbers where they are written as such, or else text."""
    name = quoted(target.name)
    if task == "regression":
        if target.kind != "number":
            raise InputError(
                f"Regression needs numbers, but {name} holds {quoted(target.first_text())}. "
                "Set the task to classification, or choose another target."
            )
        return target.column()
    used = unique(target.values)
    if len(used) > MAX_CLASSES:
        cure = "Set the task to regression" if target.kind == "number" else "Merge some"
        count = len(used if target.kind in ("number", "category") else cells.distinct()[0])
        raise InputError(f"{name} has {count:,} classes; the limit is {MAX_CLASSES}. {cure}, or choose another target.")
    codes = np.searchsorted(used, target.values)
    labels: list[Any]
    if target.kind != "number":
        labels = [target.levels[int(code)] for code in used]
    elif _has_leading_zeros(cells):
        labels, codes = cells.distinct()
    else:
        labels = cells[np.array([np.argmax(codes == code) for code in range(len(used))])].texts()
    if len(labels) == 1:
        problem = f"{name} has only one class, {quoted(labels[0])}"
        raise InputError(f"{problem}. Add rows of another class, or choose another target.")
    wholes = [re.fullmatch(r"([-+]?(?:0|[1-9][0-9]{0,14}))(?:\.0*|,00?)?(?:e\+00)?", label) for label in labels]
    if len(set(numbers := [int(whole[1]) for whole in wholes if whole])) == len(labels):
        labels = numbers
    levels = sorted(labels)
    places = np.array([levels.index(label) for label in labels], float)
    return Column(target.name, "category", places[codes], tuple(levels))
