"""The actions that every page has."""

import base64
from typing import Any

from knnviz.errors import InputError
from knnviz.scene import File, read_keys, split_link
from knnviz.scene.scene import FILES
from knnviz.tables import Doubt, corrections
from knnviz.ui import web
from knnviz.ui.controls import controls
from knnviz.ui.parts.scoring import flattery_of
from knnviz.ui.rendering import Actions
from knnviz.ui.session import PASTED, Download, Session


def _set(session: Session, keys: dict[str, str]) -> None:
    session.change(**read_keys(keys))
    if "k" in keys:
        _reach(session)


def _go(session: Session, page: str, keys: dict[str, str] | None = None) -> None:
    if keys:
        _set(session, keys)
    session.destination = page


def _back(session: Session, link: str) -> None:
    """Back and Forward return to a lesson's step, or to a dataset as it was last left."""
    keys = split_link(link)
    if "lesson" in keys:
        session.turn_to(session.course.bookmark(keys))
    elif ((data := keys.get("data")) in FILES and not session.file_for(data)) or "table" in keys:
        session.open(keys)
    elif data and (data != session.own.scene.data or session.awaited):
        session.pick(read_keys({"data": data})["data"])


def _control(session: Session, key: str, value: Any, item: str | None = None) -> None:
    """With an `item`, the value says whether that one of several is ticked."""
    for control in controls(session):
        if control.key == key:
            if item is not None:
                ticked = {*(control.value or dict(control.choices))} - {item}
                if not (value := ticked | {item} if value == "1" else ticked):
                    raise InputError("At least one has to stay.")
            control.apply(session, value)


def _reach(session: Session) -> None:
    session.pointer.gesture = "dial"


def file_of(name: str, content: str | bytes) -> File:
    """A browser sends a file's bytes in base64."""
    return File(name, base64.b64decode(content) if isinstance(content, str) else content)


def _upload(session: Session, name: str, content: str | bytes) -> None:
    session.take_file(file_of(name, content))


def _paste(session: Session, value: str) -> None:
    if not value.strip():
        raise InputError("Paste the table into the box first.")
    session.take_file(File(PASTED, value.encode(errors="replace")))


def choice_of(doubts: list[Doubt], question: str, label: str) -> Any:
    """None once the question is settled, as at the second click of two."""
    choices = (choice for doubt in doubts if doubt.question == question for choice in doubt.choices)
    return next((choice for choice in choices if choice.label == label), None)


def _answer(session: Session, question: str, label: str) -> None:
    unread, dataset = session.unread, session.own.source.dataset
    if unread and unread.doubt and (choice := choice_of([unread.doubt], question, label)):
        session.reread(corrections.answer(unread.read, None, choice))
    elif choice := choice_of([*dataset.doubts], question, label):
        session.own = session.own.changed(read=corrections.answer(session.own.scene.read, dataset, choice))


def _cure(session: Session, sentence: str) -> None:
    shown = session.shown
    for flattery in flattery_of(shown):
        if flattery.sentence == sentence:
            session.change(read=corrections.answer(shown.scene.read, shown.source.dataset, flattery.choice))


def _send_plotly(session: Session) -> None:
    """For a browser that has no address to get it from."""
    session.downloads["plotly.js"] = Download((None, "plotly.js"), lambda _: web.plotly_js().read_text("utf-8"))


def _discard(session: Session) -> None:
    session.unread = None


ON_EVERY_PAGE: Actions = {
    "set": _set,
    "go": _go,
    "back": _back,
    "control": _control,
    "reach": _reach,
    "upload": _upload,
    "paste": _paste,
    "answer": _answer,
    "cure": _cure,
    "plotly": _send_plotly,
    "discard": _discard,
}
