"""The controls beside every page, described as data. Streamlit draws them as its widgets, other hosts by a template."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from knnviz.core.metrics import AGGREGATES, METRICS, SMALLEST_P, TIES, WEIGHTS
from knnviz.core.principal import PRINCIPAL
from knnviz.core.scaling import SCALINGS
from knnviz.lessons.library import LECTURES
from knnviz.scene import BLANK, SERVED, UPLOAD, Resolved, Scene, read_keys
from knnviz.scene.scene import LARGEST_P, LINKED, MOST_JUNK
from knnviz.tables import BUILTINS, corrections
from knnviz.tables.generators import GENERATORS
from knnviz.text.numbers import spell
from knnviz.ui.course import SUMMARY, Bookmark
from knnviz.ui.session import Session

Apply = Callable[[Session, Any], None]

_SIZES = (10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 20_000, 100_000)
_SCALING_HINTS = {
    "none": "Values count as they are.",
    "minmax": "Each feature is scaled to 0–1.",
    "zscore": "Each feature gets equal spread.",
}
_FACTORS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)


@dataclass(frozen=True)
class Control:
    """A choice's value is text, that of "several" a tuple of texts, and that of a number or slider a number."""

    key: str
    label: str
    kind: Literal["select", "several", "stops", "radio", "number", "slider", "file", "note"]
    value: Any = None
    choices: tuple[tuple[str, str], ...] = ()  # value, title
    range: tuple[float, ...] = ()  # low, high, step
    group: Literal["data", "generator", "model", "features", "more"] = "data"
    placeholder: str = ""
    hint: str = ""  # what the choice means, in plain words
    disabled: bool = False
    refusal: str = ""  # why its last change was not taken
    apply: Apply = field(default=lambda _session, _value: None, compare=False)

    @property
    def id(self) -> str:
        return f"control-{self.key}"


def controls(session: Session) -> list[Control]:
    refusals = {notice.beside: notice.text for notice in session.notices}
    if unread := session.unread:
        reason = unread.doubt.question if unread.doubt else unread.error
        refusals["control-upload"] = f"Not opened: {unread.file.name}. {reason}"
    return [replace(each, refusal=refusals[each.id]) if each.id in refusals else each for each in _controls(session)]


def chosen_controls(session: Session) -> list[Control]:
    """Those that a bare link asks for."""
    by_key = {control.key: control for control in controls(session)}
    keys = session.layout.get("controls", "").replace("metric", "metric,p").replace("units", "units,factor").split(",")
    return [by_key[key] for key in dict.fromkeys(map(str.strip, keys)) if key in by_key]


def _controls(session: Session) -> Iterator[Control]:
    if session.page == "lessons":
        yield from _lessons(session)
    elif session.page == "distances" and not session.own.scene.compare and session.own.scene.topic != "tree":
        yield Control("note", "This view needs no dataset.", "note")
    else:
        yield _dataset(session)
        yield Control("upload", "Or upload a table", "file")
        if not session.awaited:
            for describe in (_data, _model, _features, _more):
                yield from describe(session.own)


def _of_scene(scene: Scene, key: str, label: str, kind: Any, **details: Any) -> Control:
    """A control for one key. What it reports is checked as a link's value is."""

    def apply(session: Session, value: Any) -> None:
        session.change(**read_keys({key: value if isinstance(value, str) else spell(value)}))

    return Control(key, label, kind, **{"value": getattr(scene, key), "apply": apply, **details})


def _choices(choices: Mapping[str, str] | Iterable[str]) -> tuple[tuple[str, str], ...]:
    return tuple(choices.items() if isinstance(choices, Mapping) else ((name, name) for name in choices))


def _lessons(session: Session) -> Iterator[Control]:
    """A list for each lecture, in which finished lessons are ticked, and then the way to the last page."""
    mark, lectures = session.bookmark, defaultdict[int | None, dict[str, str]](dict)
    for number, (key, lesson) in enumerate(session.course.lessons.items(), 1):
        lectures[lesson.lecture][key] = f"{number}. {lesson.title}{' ✓' * session.record.has_finished(key, lesson)}"

    def turn(session: Session, key: str | None) -> None:
        if key:
            session.turn_to(session.course.bookmark(Bookmark(key).keys()))

    def sum_up(session: Session, chosen: str | None) -> None:
        if chosen:
            session.turn_to(Bookmark(session.bookmark.lesson, SUMMARY))

    for place, (lecture, titles) in enumerate(lectures.items()):
        here = mark.lesson if mark.lesson in titles and mark.step != SUMMARY else None
        label = LECTURES[lecture] if lecture else "More lessons"
        yield Control(f"lesson-{place + 1}" if place else "lesson", label, "radio", here, _choices(titles), apply=turn)
    here = "summary" if mark.step == SUMMARY else None
    yield Control("summary", "At the end", "radio", here, (("summary", "Your first answers"),), apply=sum_up)


def _dataset(session: Session) -> Control:
    titles = {name: f"Your file: {file.name}" for name in (UPLOAD, SERVED) if (file := session.file_for(name))}
    if session.file_for(LINKED):
        titles[LINKED] = "The table from the link"
    if session.course.table(data := session.own.scene.data):
        titles[data] = "The lesson's table"
    titles |= {name: builtin.title for name, builtin in BUILTINS.items()}
    titles |= {name: f"Generated: {each.title}" for name, each in GENERATORS.items()} | {BLANK: "Blank canvas"}

    def pick(session: Session, data: str | None) -> None:
        if data in titles:
            session.pick(data)

    current = None if session.awaited else session.own.scene.data
    return Control("data", "Dataset", "select", current, _choices(titles), placeholder="Choose one", apply=pick)


def _data(shown: Resolved) -> Iterator[Control]:
    scene, dataset = shown.scene, shown.source.dataset

    def predict(session: Session, target: str) -> None:
        session.change(read=corrections.with_setting(scene.read, dataset, "target", target))

    if shown.source.file:
        targets = _choices(dict.fromkeys([*dataset.possible_targets, dataset.target.name]).keys())
        yield Control("target", "Predict", "select", dataset.target.name, targets, apply=predict)
    if scene.data in GENERATORS:
        control = partial(_of_scene, scene, group="generator")
        sizes = {str(n): f"{n:,}" for n in sorted({*_SIZES, scene.n})}
        yield control("n", "Size", "stops", value=str(scene.n), choices=_choices(sizes))
        yield control("noise", "Noise", "slider", range=(0.0, 1.0, 0.05))
        yield control("imbalance", "Imbalance", "slider", range=(0.0, 0.95, 0.05))
        yield control("draw", "Seed", "number", range=(0, 2**32 - 1, 1))


def _model(shown: Resolved) -> Iterator[Control]:
    metric, control = shown.scene.metric_entry, partial(_of_scene, shown.scene, group="model")
    titles = _choices({name: each.title for name, each in METRICS.items()})
    yield control("metric", "Metric", "select", choices=titles, hint=f"Distance is {metric.idea}.")
    if metric.p is None:
        yield control("p", "p", "number", range=(SMALLEST_P, float(LARGEST_P), 0.25))
    if metric.scaling:
        fixed = "Not used: raw values count" if metric.scaling == "none" else f"Built in: {SCALINGS[metric.scaling]}"
        yield control("scaling", "Normalization", "select", value=fixed, choices=_choices([fixed]), disabled=True)
    else:
        yield control(
            "scaling", "Normalization", "select", choices=_choices(SCALINGS), hint=_SCALING_HINTS[shown.scene.scaling]
        )


def _features(shown: Resolved) -> Iterator[Control]:
    available, used, axes = list(shown.source.dataset.features), shown.rows.features, shown.scene.axes
    control = partial(Control, group="features")

    def use(session: Session, chosen: list[str]) -> None:
        features = tuple(name for name in available if name in chosen)
        session.change(features=features if 0 < len(features) < len(available) else None)

    def plot(axis: int, session: Session, name: str) -> None:
        if name == PRINCIPAL[axis] and shown.has_components:
            return session.change(axes=PRINCIPAL)
        now = shown.rows.axes if shown.is_principal else axes
        other = now[axis] if name == now[1 - axis] else now[1 - axis]  # choosing the other axis's feature swaps
        return session.change(axes=(other, name) if axis else (name, other))

    chosen, everything = shown.scene.features or (), f"All {len(available):,}"
    yield control(
        "features", "Features in the model", "several", chosen, _choices(available), placeholder=everything, apply=use
    )
    for axis, label in enumerate(["Across", "Up"] if len(shown.rows.features) > 2 and len(axes) == 2 else []):
        titles = {PRINCIPAL[axis]: f"Principal component {axis + 1}"} if shown.has_components else {}
        choices = _choices(titles | {name: name for name in used})
        yield control(label.lower(), label, "select", axes[axis], choices, apply=partial(plot, axis))


def _more(shown: Resolved) -> Iterator[Control]:
    scene, dataset = shown.scene, shown.source.dataset
    control = partial(_of_scene, scene, group="more")
    yield control("weights", "Weights", "select", choices=_choices(WEIGHTS), disabled=scene.metric_entry.is_similarity)
    if dataset.task == "regression":
        yield control("aggregate", "Combine values by", "select", choices=_choices(AGGREGATES))
    else:
        yield control("ties", "On a tied vote", "select", choices=_choices(TIES))
    yield control("junk", "Add noise features", "number", range=(0, MOST_JUNK, 1))
    feature, factor = scene.units or ("", 10.0)

    def stretch(session: Session, name: str) -> None:
        session.change(units=(name, factor) if name else None)

    def multiply(session: Session, times: str) -> None:
        session.change(units=(feature, factors[times]))

    if numbers := {name: name for name, column in dataset.features.items() if column.kind == "number"}:
        names = _choices({"": "No feature"} | numbers)
        yield control("units", "Change the units of", "select", value=feature, choices=names, apply=stretch)
    if feature:
        factors = {spell(each): each for each in sorted({*_FACTORS, factor})}
        yield Control(
            "factor", "Multiply it by", "stops", spell(factor), _choices(factors.keys()), group="more", apply=multiply
        )
