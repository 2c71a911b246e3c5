"""From a table of cells to a dataset: type the columns, give each a role, and refuse what no model can use."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from knnviz.errors import InputError
from knnviz.tables.dataset import PREVIEW_ROWS, Dataset, Doubt, Role, Skipped
from knnviz.tables.flattery import is_copy
from knnviz.tables.formats.cells import Mask, unique
from knnviz.tables.formats.table import Findings, Table
from knnviz.tables.infer.axes import choose_axes
from knnviz.tables.infer.fields import Field, check_magnitudes, type_columns, value_notes
from knnviz.tables.infer.images import are_pixels, label_of_images, may_be_pixel
from knnviz.tables.infer.roles import judge
from knnviz.tables.infer.target import guess_target, guess_task, target_column
from knnviz.tables.limits import MAX_CLASSES
from knnviz.tables.overrides import Overrides
from knnviz.tables.reasons import Aside, LeftOut
from knnviz.tables.spelling import MISSING, UNKNOWN, find_name
from knnviz.text.phrases import counted, listed, on_lines, quoted

Fields = dict[str, Field]
Roles = dict[str, tuple[Role, str]]  # column -> its role, and why
_BETTER_THAN_NOTHING = (Aside.ROW_NUMBERS, Aside.RESTATES, Aside.MANY_CATEGORIES, Aside.NEARLY_EMPTY)
_LABELS_IMAGES = "the other columns are pixels"


def assemble(name: str, table: Table, overrides: Overrides) -> Dataset:
    findings = table.findings
    if overrides.drop_lines:
        table, _ = _without(table, {}, np.isin(table.lines, overrides.drop_lines), LeftOut.CHOSEN)
    overrides = _checked(table, overrides)
    fields = type_columns(table, overrides)
    if all(column.missing == len(table.lines) for column in fields.values()):
        raise InputError("Every cell of the table is missing. Fill in some values.")
    decimal = "," if any(column.mark == "," for column in fields.values()) else "."
    if decimal == ",":
        findings.notes.append("Numbers are read with a decimal comma.")

    target, why_target = _choose_target(name, fields, table, overrides)
    homework = _homework(table, fields[target], overrides)
    table, fields = _without(table, fields, np.isnan(fields[target].values), LeftOut.NO_LABEL)
    check_magnitudes(fields[target], table.lines)
    is_declared = table.declared.kinds.get(target) == "number"
    task = overrides.task or guess_task(fields[target], table.columns[target], is_declared, findings)

    roles = _choose_features(fields, target, table, overrides)
    if pixels := _pixels(fields, roles, overrides):  # a pixel is no identifier, and images numbered from 0 are classes
        used = unique(fields[target].values)
        is_numbered = task == "classification" and np.array_equal(used, np.arange(len(used)))
        settled = ("kinds", "task") if is_numbered else ("kinds",)
        findings.doubts = [doubt for doubt in findings.doubts if doubt.field not in settled]
    roles |= dict.fromkeys(pixels, ("feature", "it is a pixel"))
    roles[target] = ("target", why_target)
    names = overrides.features or [column for column in fields if roles[column][0] == "feature"]
    if overrides.drop_copies:
        copies = is_copy([fields[column].values for column in (*names, target)])
        table, fields = _without(table, fields, copies & ~np.isin(table.lines, overrides.keep_lines), LeftOut.COPY)
    labels = target_column(fields[target], table.columns[target], task)
    for column in names:
        _check_feature(fields[column], table)
    _report(fields, roles, findings)
    features = {column: fields[column].column() for column in names}
    shown = (cells[:PREVIEW_ROWS].texts() for cells in table.columns.values())
    return Dataset(
        name=name,
        features=features,
        target=labels,
        axes=choose_axes(features, labels),
        columns=tuple(typed.report(*roles[column]) for column, typed in fields.items()),
        preview=[list(row) for row in zip(*shown, strict=True)],
        lines=table.lines,
        reading=replace(table.reading, decimal=decimal),
        possible_targets=tuple(
            column
            for column, typed in fields.items()
            if column == target or not (typed.is_constant or len(typed.levels) > MAX_CLASSES or typed.kind == "text")
        ),
        notes=tuple(findings.notes),
        skipped=tuple(sorted(findings.skipped)),
        doubts=tuple(findings.doubts),
        overrides=overrides,
        homework=homework,
        pixels=pixels,
    )


def _checked(table: Table, overrides: Overrides) -> Overrides:
    """With each column named as the table names it."""
    if len(table.lines) < 2:
        raise InputError(f"The table has {'only one row' if len(table.lines) else 'no rows'} of data. Add more rows.")
    if len(table.columns) < 2:
        raise InputError(
            "The table has only one column, but it needs a feature and a target. Add one, or set the delimiter."
        )
    columns = list(table.columns)

    def named(column: str) -> str:
        if (found := find_name(column, columns)) is None:
            raise InputError(f"There is no column {quoted(column)}. Choose from {listed(columns, 15)}.")
        return found

    return replace(
        overrides,
        target=None if overrides.target is None else named(overrides.target),
        features=overrides.features and tuple(map(named, overrides.features)),
        kinds=tuple((named(column), kind) for column, kind in overrides.kinds),
        orders=tuple((named(column), order) for column, order in overrides.orders),
    )


def _choose_target(name: str, fields: Fields, table: Table, overrides: Overrides) -> tuple[str, str]:
    taken = {*(overrides.features or ()), *(column for column, kind in overrides.kinds if kind == "ignore")}
    declared = table.declared
    if overrides.target in taken:
        raise InputError(f"{quoted(overrides.target)} is the target, so it cannot also be a feature or be ignored.")
    if overrides.target is not None:
        return overrides.target, "you chose it"
    if declared.target is not None and declared.target not in taken:
        return declared.target, "the data declare it"
    for column, kind in overrides.kinds:  # or else another column would quietly become the target
        if kind == "number":
            _check_feature(fields[column], table)
    candidates = [typed for column, typed in fields.items() if column not in taken | declared.ignored.keys()]
    if overrides.assumed is None and (label := label_of_images(candidates, overrides.images)):
        table.findings.notes.append(f"{quoted(label)} is taken as the target: {_LABELS_IMAGES}.")
        return label, _LABELS_IMAGES
    if overrides.task == "regression":
        candidates = [typed for typed in candidates if typed.kind == "number"]
    return guess_target(candidates, name, declared.usual_target, overrides.assumed, table.findings)


def _homework(table: Table, target: Field, overrides: Overrides) -> Table | None:
    if len(table.lines) - target.missing < 2:
        raise InputError(
            f"{quoted(target.name)} has a value in fewer than two rows. Fill it in, or choose another target."
        )
    rows = np.flatnonzero(np.isnan(target.values))
    own_codes = set(overrides.missing or ()) - set(MISSING)
    texts, codes = table.columns[target.name][rows].distinct()
    rows = rows[np.array([text in ("", *UNKNOWN, *own_codes) for text in texts], bool)[codes]]
    return table.take(rows) if len(rows) else None


def _without(table: Table, fields: Fields, rows: Mask, reason: LeftOut) -> tuple[Table, Fields]:
    if not rows.any():
        return table, fields
    table.findings.skip_rows(list(table.columns.values()), table.lines, rows, reason)
    return table.take(~rows), {column: fields.pop(column).keeping(~rows) for column in list(fields)}


def _choose_features(fields: Fields, target: str, table: Table, overrides: Overrides) -> Roles:
    kinds = dict.fromkeys(dict(overrides.orders), "ordered") | dict(overrides.kinds)
    if overrides.features is not None:
        kinds = {column: "feature" if column in overrides.features else "ignore" for column in fields}
    roles: Roles = {}
    doubts: dict[str, Doubt | None] = {}
    for position, (column, typed) in enumerate(fields.items()):
        if column == target:
            continue
        if column in kinds:
            roles[column] = ("ignored", Aside.CHOSEN) if kinds[column] == "ignore" else ("feature", "you chose it")
        elif column in table.declared.ignored:
            roles[column] = ("ignored", table.declared.ignored[column])
        else:
            reason, doubts[column] = judge(typed, fields[target], is_first=position == 0)
            holds = "it holds numbers" if typed.kind == "number" else "it holds categories"
            roles[column] = ("ignored", reason) if reason else ("feature", holds)
    if used := [column for column, (role, _) in roles.items() if role == "feature"]:
        # The only feature is not put in question.
        table.findings.doubts += [doubt for column, doubt in doubts.items() if doubt and [column] != used][:3]
        return roles
    if not (spare := [column for column, (_, reason) in roles.items() if reason in _BETTER_THAN_NOTHING]):
        reasons = "; ".join(f"{quoted(column)}: {reason}" for column, (_, reason) in list(roles.items())[:3])
        raise InputError(
            f"No column is left to predict {quoted(target)} from ({reasons}). Add one, or set the features."
        )
    column = spare[-1]
    table.findings.notes.append(f"{quoted(column)} is used although {roles[column][1]}: there is no other feature.")
    return roles | {column: ("feature", "there is no other feature")}


def _pixels(fields: Fields, roles: Roles, overrides: Overrides) -> tuple[str, ...]:
    names = [column for column in roles if may_be_pixel(*roles[column])]
    return tuple(names) if are_pixels([fields[column] for column in names], overrides.images) else ()


def _check_feature(typed: Field, table: Table) -> None:
    if typed.missing == len(table.lines):
        what = "no numbers" if typed.unreadable else "no values"
        raise InputError(f"{quoted(typed.name)} holds {what}. Change its kind, or leave it out.")
    check_magnitudes(typed, table.lines)


def _report(fields: Fields, roles: Roles, findings: Findings) -> None:
    used = [typed for column, typed in fields.items() if roles[column][0] != "ignored"]
    findings.notes += skipped_notes(findings.skipped)
    set_aside: dict[str, list[str]] = {}
    for column, (role, reason) in roles.items():
        if role == "ignored":
            set_aside.setdefault(reason, []).append(column)
    for reason, columns in set_aside.items():
        findings.notes.append(f"{'Each of ' if len(columns) > 1 else ''}{listed(columns)} is set aside: {reason}.")
    findings.notes += value_notes(used)
    # A missing category is a category, so whether NA is one changes nothing for a feature.
    asking = [typed for typed in used if typed.kind == "number" or roles[typed.name][0] == "target"]
    findings.doubts += {frozenset(doubt.choices): doubt for typed in asking[::-1] for doubt in typed.doubts}.values()


def skipped_notes(skipped: Iterable[Skipped]) -> list[str]:
    lines_by_reason: dict[str, list[int]] = {}
    for row in sorted(skipped):
        lines_by_reason.setdefault(row.reason, []).append(row.line)
    return [
        f"{counted(len(lines), 'row')} left out ({on_lines(lines)}): {reason}."
        for reason, lines in lines_by_reason.items()
    ]
