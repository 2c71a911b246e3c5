"""The widget. Each of its views is a tab with an explorer of its own, and they all share one visitor's work."""

import threading
from pathlib import Path
from typing import Any

import pandas as pd
from anywidget import AnyWidget
from traitlets import Int

from knnviz.core.model import KNN
from knnviz.hosts.notebook.model import fitted, query_of
from knnviz.hosts.threads import SCHEDULER
from knnviz.ui import web
from knnviz.ui.explorer import Explorer
from knnviz.ui.session import Pointer, Session

_HERE = Path(__file__).parent
_OF_ONE_VIEW = {"page", "layout", "scale", "sizes", "pointer", "rival", "notices", "downloads", "destination"}


def _work(session: Session) -> dict[str, Any]:
    return {name: value for name, value in vars(session).items() if name not in _OF_ONE_VIEW}


class ExplorerWidget(AnyWidget):
    """`knnviz.explore` makes one."""

    _esm = web.script(_HERE / "widget.js")
    _css = web.styles(_HERE / "notebook.css")
    height = Int().tag(sync=True)

    def __init__(self, session: Session, height: int) -> None:
        self._latest = session  # of the view that last changed what it shows
        self._views: dict[str, Explorer] = {}
        self._arriving: dict[str, list[memoryview]] = {}  # the pieces of each view's next message
        self._turns = threading.RLock()
        super().__init__(height=height)
        self.on_msg(self._hear)

    @property
    def model(self) -> KNN:
        """A fitted model that gives the answers on the screen. Changing it leaves the screen as it is."""
        return fitted(self._latest.shown)

    @property
    def query(self) -> "pd.Series[Any]":
        """The query's value of each of the model's features, in the table's own units."""
        shown = self._latest.shown
        has_levels = any(feature.levels for feature in shown.rows.examples.schema.features)
        return pd.Series(query_of(shown), dtype=object if has_levels else float, name="query")

    def close(self) -> None:
        with self._turns:
            while self._views:
                self._views.popitem()[1].close()
            super().close()

    def __repr__(self) -> str:
        return "<knnviz explorer: run this cell in a notebook to see it>"

    def _hear(self, _widget: object, content: dict[str, Any], pieces: list[memoryview]) -> None:
        """Content without pieces is a farewell, or a nudge that has done its work by being sent."""
        view = content["view"]
        with self._turns:
            if pieces:
                self._arriving.setdefault(view, []).extend(pieces)
                if not content["more"]:
                    if view not in self._views:
                        self._admit(view)
                    self._answer(view, [b"".join(self._arriving.pop(view)).decode()])
            elif content.get("left") and (explorer := self._views.pop(view, None)):
                explorer.turn_to("explore")  # or else `model` might stay its lesson's
                explorer.close()

    def _admit(self, view: str) -> None:
        self._views[view] = explorer = Explorer(self._latest.course, SCHEDULER, shell=True)
        explorer.jobs.on_news = lambda: self._push_news(view)
        vars(explorer.session).update(_work(self._latest))

    def _push_news(self, view: str) -> None:
        """On another thread: a job tells its news while it holds the scheduler's lock."""
        if view in self._views:
            threading.Thread(target=self._answer, args=(view, []), name="knnviz news", daemon=True).start()

    def _answer(self, view: str, messages: list[str]) -> None:
        with self._turns:
            if not (explorer := self._views.get(view)) or not (messages or explorer.jobs.has_news):
                return
            before, shown = _work(explorer.session), explorer.session.shown
            reply = explorer.turn(messages)
            if explorer.session.shown is not shown:
                self._latest = explorer.session
            work = _work(explorer.session)
            if changed := any(value is not before[name] for name, value in work.items()):
                for session in {self._latest, *(each.session for each in self._views.values())}:
                    if session.own is not work["own"]:
                        session.pointer, session.rival = Pointer(), None
                    vars(session).update(work)
            self.send({"view": view, "reply": reply, "changed": changed})
