"""The last page: a student's first answers, to print or copy."""

from typing import NamedTuple

from knnviz.lessons.exercises import Number
from knnviz.lessons.facts import facts_of
from knnviz.lessons.library import Step
from knnviz.ui.course import Bookmark, Try
from knnviz.ui.markup import render
from knnviz.ui.session import Session

CAVEAT = "These answers are not handed in or saved: print or copy them to keep them. This is practice, and no exam."


class Line(NamedTuple):
    mark: Bookmark
    question: str
    first: Try | None
    outcome: str


def right_answer(step: Step) -> str:
    """Empty where there is no single one."""
    return Number.of(step).text if step.takes_number else facts_of(step)[1].fill(step.answer)


def _line(session: Session, mark: Bookmark, step: Step) -> Line:
    first = session.record.first.get(mark.name)
    answer = right_answer(step) if mark.name in session.record.revealed else ""
    outcome = "Not answered" if not first else "✓ Right" if first.is_right else "Not quite"
    outcome += f". The answer: {answer}" if answer and not (first and first.is_right) else ""
    return Line(mark, facts_of(step)[0].fill(step.ask), first, outcome)


def render_summary(session: Session) -> str:
    record, lessons = session.record, session.course.lessons
    begun, seen = {}, record.revealed | record.first.keys()
    for number, (key, lesson) in enumerate(lessons.items(), 1):
        steps = [(Bookmark(key, place), step) for place, step in enumerate(lesson.steps, 1)]
        if lines := [_line(session, mark, step) for mark, step in steps if mark.name in seen]:
            begun[f"{number}. {lesson.title}"] = lines
    tries = [line.first.is_right for lines in begun.values() for line in lines if line.first]
    finished = sum(record.has_finished(key, lesson) for key, lesson in lessons.items())
    total = f"Lessons finished: {finished} of {len(lessons)}. Right at the first try: {sum(tries)} of {len(tries)}."
    text = ["My first answers in knnviz", total, CAVEAT]
    for title, lines in begun.items():
        text += ["", title]
        for line in lines:
            text += [f"  {line.question}", f"    {f'{line.first.given}: ' if line.first else ''}{line.outcome}"]
    return render("summary", begun=begun, total=total, caveat=CAVEAT, text="\n".join(text), first=next(iter(lessons)))
