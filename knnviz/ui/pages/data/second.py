"""Predicting a second table, or else the first one's rows that have no label."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from knnviz import batch, tables
from knnviz.core.progress import Progress
from knnviz.errors import InputError
from knnviz.scene.cache import CACHE, Key
from knnviz.tables import Ambiguous, Doubt, Queries, corrections
from knnviz.ui.actions import choice_of, file_of
from knnviz.ui.jobs import Urgency
from knnviz.ui.pages.data.settings import setting_value
from knnviz.ui.parts.predicting import queries_of, unlabelled_of
from knnviz.ui.rendering import Actions, Rendering
from knnviz.ui.session import Download, Notice, SecondTable, Session


@dataclass(frozen=True)
class Predictions:
    doubts: list[Doubt]
    queries: Queries | None = None  # None while a doubt has no safe answer
    table: dict[str, list[Any]] | None = None

    @property
    def preview(self) -> tuple[list[str], list[tuple[Any, ...]]]:
        """The names and the first rows, with the prediction in front."""
        table = self.table or {}
        names = sorted(table, key=lambda name: name != "prediction")
        return names, list(zip(*(table[name][:100] for name in names), strict=True))


def _predicting(session: Session) -> tuple[Key, Callable[[Progress], Predictions]]:
    shown, second = session.own, session.second

    def predict(progress: Progress) -> Predictions:
        try:
            queries = queries_of(shown, second) if second else unlabelled_of(shown)
        except Ambiguous as ambiguous:
            return Predictions([ambiguous.doubt])
        whole = shown.whole
        return Predictions(
            [*queries.doubts], queries, batch.with_predictions(queries, whole.model.engine, whole.k, progress)
        )

    owner = (second.file.identity, second.read) if second else ()
    return (*owner, *shown.rows.key, shown.scene.settings, shown.score_k, "predictions"), predict


def render_values(out: Rendering) -> dict[str, Any]:
    session = out.session
    is_asked = session.second or session.own.source.dataset.unlabelled
    return {
        "second": session.second,
        "predicted": out.jobs.ask(*_predicting(session), Urgency.SCORE) if is_asked else None,
    }


def _take(session: Session, name: str, content: str | bytes) -> None:
    own = session.own
    if session.second and own.scene.test_table and session.page == "data":
        session.change(test_table=False)
        session.notices.append(Notice(f"This replaces {session.second.file.name}, so the score is from folds again."))
    session.second_table = SecondTable(own.scene.data, tuple(own.source.dataset.features), file_of(name, content))


def _paste(session: Session, value: str) -> None:
    if not value.strip():
        raise InputError("Paste the rows into the box first.")
    _take(session, "pasted rows", value.encode(errors="replace"))


def _read(session: Session, field: str, value: str) -> None:
    if second := session.second:
        session.second_table = replace(
            second, read=corrections.with_setting(second.read, None, field, setting_value(field, value))
        )


def _answer(session: Session, question: str, label: str) -> None:
    second, found = session.second, CACHE.peek(_predicting(session)[0])
    if second and found and (choice := choice_of(found.doubts, question, label)):
        session.second_table = replace(second, read=corrections.answer(second.read, None, choice))


def _drop(session: Session) -> None:
    session.second_table = None


def _download(session: Session) -> None:
    key, predict = _predicting(session)

    def write(progress: Progress) -> str:
        return tables.to_csv((CACHE.peek(key) or predict(progress)).table or {})

    session.downloads["predictions.csv"] = Download((*key, "csv"), write)


ACTIONS: Actions = {
    "second": _take,
    "paste-second": _paste,
    "read-second": _read,
    "answer-second": _answer,
    "drop-second": _drop,
    "download-predictions": _download,
}
