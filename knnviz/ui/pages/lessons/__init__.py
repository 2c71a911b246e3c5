"""Lessons: each step sets a scene, asks for a choice, a number or a place, and then reveals the answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from knnviz.errors import InputError
from knnviz.figures.layers import Phase
from knnviz.lessons.exercises import Number, place_fault
from knnviz.lessons.facts import facts_of
from knnviz.lessons.library import Lesson
from knnviz.scene import Scene, split_link
from knnviz.text.numbers import figure
from knnviz.text.phrases import shortened
from knnviz.ui.course import SUMMARY, Bookmark, Record, Try
from knnviz.ui.markup import render
from knnviz.ui.pages.lessons.summary import render_summary, right_answer
from knnviz.ui.pages.lessons.views import VIEWS, View
from knnviz.ui.parts import drawing, pointing
from knnviz.ui.rendering import Page, Rendering
from knnviz.ui.session import Notice, Session

_PHASES = {"neighbours": Phase.TAKE, "everything": Phase.VOTE}


def _view(session: Session) -> View:
    return VIEWS[session.step.chart_at(session.bookmark.revealed)]


def _unbroken(text: str) -> str:
    return text.replace("k = ", "k\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")


def _keeps_its_query(lesson: Lesson, number: int) -> bool:
    """Whether the next step asks about the same query, whose answers at every k the ribbon would give away."""
    links = [split_link(step.scene) for step in lesson.steps[number - 1 : number + 1]]
    return len(links) == 2 and all(links[0].get(key) == links[1].get(key) for key in ("data", "q", "row"))


def _render(out: Rendering) -> str:
    session = out.session
    if session.bookmark.step == SUMMARY:
        return render_summary(session)
    mark, step, view, names = session.bookmark, session.step, _view(session), list(session.course.lessons)
    lesson, (asking, telling) = session.course.lessons[mark.lesson], facts_of(step, mark.placed)
    phase = Phase.VOTE if mark.revealed else _PHASES.get(step.show, Phase.QUERY)
    values = drawing.around_the_picture(out, phase, scored=step.score and mark.revealed)
    values |= {"mark": mark, "step": step}
    return render(
        "lesson",
        **values,
        chart=step.chart_at(mark.revealed),
        view=view,
        drawn=values | view.draw(out, values),
        lesson=lesson,
        ask=lambda text: _unbroken(asking.fill(text)),
        tell=lambda text: _unbroken(telling.fill(text)),
        has_ribbon=view.is_about_query and not _keeps_its_query(lesson, mark.step),
        right=right_answer(step) if mark.revealed else "",
        wanted=Number.of(step) if step.takes_number else None,
        altered=mark.revealed and session.shown.scene != telling.shown.scene,
        number=names.index(mark.lesson) + 1,
        following=dict(enumerate(names)).get(names.index(mark.lesson) + 1),
    )


def _open_step(session: Session, lesson: str, step: int) -> None:
    session.turn_to(session.course.bookmark(Bookmark(lesson, step).keys()))


def _is_asking(session: Session) -> bool:
    return session.bookmark.step != SUMMARY and not session.bookmark.revealed


def _reveal(session: Session, choice: int | None = None) -> None:
    """Once the answer is out, this puts the lesson's picture back."""
    mark, step = session.bookmark, session.step
    if _is_asking(session):
        given = dict(enumerate(map(facts_of(step)[0].fill, step.choices))).get(-1 if choice is None else choice)
        mark = replace(mark, revealed=True, tried=None if given is None else Try(given, given == right_answer(step)))
    session.turn_to(mark)


def _judge(session: Session, given: str, fault: str, placed: tuple[str, ...] = ()) -> None:
    """A right try reveals the answer. A wrong one gets advice, and leaves the query where it is."""
    altered, hint = session.altered, facts_of(session.step)[0].fill(session.step.hint)
    if fault:
        session.turn_to(replace(session.bookmark, tried=Try(given, False, f"{fault} {hint or 'Try again.'}")))
        session.altered = altered
    else:
        session.turn_to(replace(session.bookmark, revealed=True, tried=Try(given, True), placed=placed))


def _try_number(session: Session, value: str) -> None:
    if _is_asking(session) and session.step.takes_number:
        typed = shortened(value, 40)
        _judge(session, typed, Number.of(session.step).fault(typed))


def _try_place(session: Session) -> None:
    shown, step = session.shown, session.step
    if not (_is_asking(session) and step.click):
        _on_the_view("enter")(session)
        return
    asking, plane = facts_of(step)[0], shown.plane
    if shown.scene.q == asking.shown.scene.q:
        raise InputError("Move the star first: click the picture, or use the arrow keys on it.")
    at = [figure(each.decode(value), 3) for each, value in zip(plane.features, plane.at, strict=True)]
    _judge(session, f"({', '.join(at)})", place_fault(step, asking.at(shown.scene.q)), shown.scene.q)


def _clicker(session: Session, step: int) -> None:
    """On or back through every question and its answer, lesson after lesson."""
    marks = [
        Bookmark(name, number, revealed)
        for name, lesson in session.course.lessons.items()
        for number in range(1, len(lesson.steps) + 1)
        for revealed in (False, True)
    ]
    if (here := replace(session.bookmark, tried=None, placed=())) in marks:  # the summary is not
        session.turn_to(marks[min(max(marks.index(here) + step, 0), len(marks) - 1)])


def _open_in_explore(session: Session) -> None:
    cleared, earlier = session.cleared, session.scene_of(data := session.shown.scene.data)
    session.show(session.shown)
    if session.cleared is not cleared:
        session.notices.append(Notice("Your own edits are set aside. Undo, in Edit the points, brings them back."))
    elif earlier and (earlier.k, earlier.metric) != (Scene.opening(data).k, Scene.opening(data).metric):
        yours = f"k = {earlier.k:,} and {earlier.metric_entry.title}"
        session.notices.append(Notice(f"The lesson's settings replace the earlier ones, which had {yours}."))
    session.destination = "explore"


def _forget(session: Session) -> None:
    session.record = Record()


def _on_the_view(name: str) -> Callable[..., None]:
    """Unless the question is where to click, the pointer waits for the answer, so that the picture stays as asked."""

    def act(session: Session, **fields: Any) -> None:
        if (handler := _view(session).actions.get(name)) and (session.bookmark.revealed or session.step.click):
            before = session.shown.scene.q
            handler(session, **fields)
            if not session.bookmark.revealed and session.shown.scene.q != before:  # the advice was on another place
                session.bookmark = replace(session.bookmark, tried=None)

    return act


PAGE = Page(
    "Lessons",
    _render,
    {
        **{name: _on_the_view(name) for view in VIEWS.values() for name in view.actions},
        "release": pointing.release,
        "step": _open_step,
        "reveal": _reveal,
        "number": _try_number,
        "enter": _try_place,
        "clicker": _clicker,
        "explore": _open_in_explore,
        "forget": _forget,
    },
)
