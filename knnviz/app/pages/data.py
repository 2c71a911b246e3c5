"""Data: how the table was read, with every guess open to correction."""

from dataclasses import replace
from typing import Any

from knnviz import links, tables
from knnviz.app.stage.markup import render
from knnviz.app.stage.screen import Page, Screen
from knnviz.errors import InputError
from knnviz.figures.palette import class_styles
from knnviz.scene import Scene
from knnviz.tables import BUILTINS, Overrides

_PREVIEW = (50, 40)  # rows, columns


def _overrides(screen: Screen) -> Overrides:
    unread = screen.visit.unread
    return Scene().with_keys({"read": unread.keys.get("read", "")}).read if unread else screen.world.scene.read


def _render(screen: Screen) -> str:
    world, unread = screen.world, screen.visit.unread
    if unread:
        return render("unread", unread=unread, read=_overrides(screen))
    dataset = world.original if world.file or world.scene.data in BUILTINS else world.dataset
    classes = tables.summary(dataset)["classes"]
    preview = dataset.preview.iloc[: _PREVIEW[0], : _PREVIEW[1]]
    return render(
        "data",
        world=world,
        dataset=dataset,
        builtin=BUILTINS.get(world.scene.data),
        read=world.scene.read,
        preview=preview.astype(object).where(preview.notna(), None),
        classes=list(zip(class_styles(list(classes), list(map(str, world.labels))), classes.values(), strict=True)),
        levels={
            name: links.join(column.cat.categories) for name, column in dataset.X.select_dtypes("category").items()
        },
    )


def _apply(screen: Screen, overrides: Overrides) -> None:
    screen.visit.reread(links.OVERRIDES.write(overrides))


def _read(screen: Screen, field: str, value: Any) -> None:
    """One reading setting, as its control spells it. An empty one goes back to guessing."""
    if isinstance(value, str):
        try:
            convert: Any = {"header": links.FLAG.read, "skip": int, "missing": links.listed}.get(field, str)
            value = convert(value) if value else None
        except ValueError:
            raise InputError(f"{value!r} is no value for {field}.") from None
    settings = links.given(_overrides(screen))
    if field in ("header", "skip", "delimiter", "encoding", "sheet"):  # the columns may be different ones now
        settings = {
            name: kept
            for name, kept in settings.items()
            if name not in ("target", "task", "features", "kinds", "orders")
        }
    if field == "target":
        settings.pop("task", None)
        settings["kinds"] = [pair for pair in settings.get("kinds", ()) if pair[0] != value]
    _apply(screen, Overrides.of(**settings | {field: value}))


def _without(screen: Screen, column: str) -> Overrides:
    """The overrides less those of one column. The target is pinned, so that no other correction moves it."""
    read, dataset = _overrides(screen), screen.world.original
    return replace(
        read,
        kinds=tuple(pair for pair in read.kinds if pair[0] != column),
        orders=tuple(pair for pair in read.orders if pair[0] != column),
        target=str(dataset.y.name),
        task=dataset.task,
    )


def _role(screen: Screen, column: str, value: str) -> None:
    if value == "target":
        return _read(screen, "target", column)
    read = _without(screen, column)
    if read.features:
        others = tuple(name for name in read.features if name != column)
        read = replace(read, features=others if value == "ignore" else (*others, column))
    _apply(screen, replace(read, kinds=(*read.kinds, (column, "category" if value == "ordered" else value))))
    if value == "ordered":
        _order(screen, column, links.join(screen.world.original.X[column].cat.categories))
    return None


def _order(screen: Screen, column: str, value: str) -> None:
    read = _without(screen, column)
    _apply(screen, replace(read, orders=(*read.orders, (column, links.listed(value)))))


def _guess_again(screen: Screen) -> None:
    screen.visit.reread("")


PAGE = Page("Data", _render, {"read": _read, "role": _role, "order": _order, "guess": _guess_again})
