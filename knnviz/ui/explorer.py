"""One tab's explorer: the browser's messages in, and out whatever has changed on its page.

A message is {id, page, sizes, scale, actions}, and the first of each connection also has hello: {link, resumes, kept}.
A reply's `parts` are the HTML, the link, the plots' layers, and the texts that the browser is to keep.
"""

import json
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from knnviz.errors import InputError
from knnviz.scene import KEYS, link_keys, query_string, split_link
from knnviz.scene.links import stamped
from knnviz.scene.scene import LINKED
from knnviz.scene.spellings import pack
from knnviz.ui import storage
from knnviz.ui.actions import ON_EVERY_PAGE
from knnviz.ui.controls import Control, controls
from knnviz.ui.course import Course
from knnviz.ui.jobs import Jobs, Scheduler, Urgency, as_input_errors
from knnviz.ui.markup import render
from knnviz.ui.pages import PAGES
from knnviz.ui.rendering import Rendering, to_json
from knnviz.ui.session import Notice, Pointer, Session

_LARGEST_PLOT = 8_000  # pixels
_PASSIVE = {"hover", "release", "reach", "lift"}  # actions that leave the notices and the gesture standing
# Seconds. The k slider must not outrun its pictures, or none is ever finished. The pen's answer waits for nothing.
_PATIENCE: dict[str | None, float] = {"dial": 0.15, "pen": 0}

Parts = dict[str, str | None]  # name -> JSON


def _shell(page: str, described: tuple[Control, ...]) -> str:
    return to_json(render("shell", pages=PAGES, current=page, controls=described))


class Explorer:
    def __init__(self, course: Course, scheduler: Scheduler, shell: bool = False) -> None:
        """With `shell`, it draws a navigation and a sidebar too."""
        self.lock = threading.RLock()
        self.jobs = Jobs(scheduler)
        self.session = Session(course)
        self.is_greeted = False  # the browser's first hello brings the link, and the work that the tab has kept
        self.is_closed = False
        self._shell = lru_cache(1)(_shell) if shell else None
        self._last_id: str | None = None
        self._sent: Parts = {}
        self._kept: dict[str, str] = {}

    def turn(self, messages: Sequence[str]) -> str:
        """Act on the messages, render, and reply. Without messages, it brings the news of finished jobs."""
        scheduler, before = self.jobs.scheduler, self.jobs.awaited
        with self.lock, scheduler.right_of_way():
            for message in messages:
                self._take(json.loads(message))
            parts, downloads = self._render()
        if started := [job for job in self.jobs.awaited if job not in before]:
            scheduler.wait_briefly(started, _PATIENCE.get(self.session.pointer.gesture, scheduler.patience))
        with self.lock:
            if self.jobs.has_news and not downloads:
                parts, downloads = self._render()
            return self._reply(parts, downloads)

    def act(self, action: dict[str, Any]) -> None:
        with self.lock:
            session, fields = self.session, dict(action)
            if fields.pop("within", session.subject) != session.subject:  # it was meant for a picture that has gone
                return
            name, control, standing = fields.pop("do"), fields.pop("from", ""), session.notices
            session.notices = list(standing) if name in _PASSIVE else []
            if name not in _PASSIVE:
                session.pointer.gesture = None
            with session.changing(control):
                if handler := PAGES[session.page].actions.get(name, ON_EVERY_PAGE.get(name)):
                    handler(session, **fields)
            if session.notices and name not in _PASSIVE:
                self._sent.pop("html", None)  # puts a refused control back

    @property
    def owes_picture(self) -> bool:
        """Whether the browser has yet to be sent the finished picture of the scene."""
        with self.lock:
            jobs = self.jobs
            return jobs.has_news or any(job.askers.get(jobs) == Urgency.PICTURE for job in jobs.awaited)

    def turn_to(self, page: str) -> None:
        with self.lock:
            if page != self.session.page and page in PAGES:
                session = self.session
                session.page, session.pointer, session.rival, self._sent = page, Pointer(), None, {}

    def close(self) -> None:
        """The visitor has left: all of the tab's jobs are dropped."""
        with self.lock:
            self.is_closed = True
            self.jobs.drop_all()
        self.jobs.on_news()

    def _take(self, message: dict[str, Any]) -> None:
        if hello := message.get("hello"):
            self._sent, self._kept = {}, hello["kept"]
            self.session.pointer = Pointer()
            if not self.is_greeted:
                self.is_greeted = True
                self.session = storage.restore(
                    self.session.course, self._kept, split_link(hello["link"]), hello["resumes"]
                )
        self.turn_to(message["page"])
        self.session.scale = message.get("scale") and min(max(float(message["scale"]), 0.5), 8)
        self.session.sizes = {
            plot: (min(max(int(width), 1), _LARGEST_PLOT), min(max(int(height), 1), _LARGEST_PLOT))
            for plot, (width, height) in message["sizes"].items()
        }
        if message["id"] != self._last_id:  # it is sent again when its reply was lost
            self._last_id = message["id"]
            for action in message["actions"]:
                self.act(action)

    def _render(self) -> tuple[Parts, dict[str, str]]:
        session, out = self.session, Rendering(self.session, self.jobs)
        awaits_file = session.awaited and session.page != "lessons" and not (session.page == "data" and session.unread)
        with self.jobs.rendering():
            try:
                with as_input_errors():
                    html = render("awaiting") if awaits_file else PAGES[session.page].render(out)
            except InputError as error:
                html = render("refusal", reason=str(error))
            downloads = self._finished_downloads()
        if self.is_closed:
            self.jobs.drop_all()
        html = render("notices", session=session, pages=PAGES) + html
        parts = {"html": to_json(html), "link": to_json(query_string(self._link() | session.layout)), **out.layers}
        if self._shell:
            parts["shell"] = self._shell(session.page, () if session.is_bare else tuple(controls(session)))
        return parts, downloads

    def _link(self) -> dict[str, str]:
        session = self.session
        if session.page == "lessons":
            return session.bookmark.keys()
        if session.awaited:
            return {key: text for key, text in session.awaited.items() if key in KEYS and key != "edits"}
        file, scene = session.own.source.file, session.own.scene
        keys = link_keys(scene)
        return keys | {"table": pack(file.content)} if file and scene.data == LINKED else stamped(keys, file)

    def _finished_downloads(self) -> dict[str, str]:
        session, texts = self.session, {}
        for name, download in list(session.downloads.items()):
            if not (outcome := self.jobs.ask(download.key, download.write, Urgency.SCORE)).running:
                del session.downloads[name]
                if outcome.value is not None:
                    texts[name] = outcome.value
                elif outcome.error:
                    session.notices.append(Notice(outcome.error))
        return texts

    def _reply(self, parts: Parts, downloads: dict[str, str]) -> str:
        session, kept = self.session, storage.save(self.session)
        changed = {name: part for name, part in parts.items() if self._sent.get(name, "") != part}
        changed |= dict.fromkeys(self._sent.keys() - parts.keys(), "[]")
        news = {
            "answers": self._last_id,
            "page": session.page,
            "place": session.place,
            "subject": session.subject,
            "afresh": not self._sent,
            "busy": bool(self.jobs.awaited),
            "gripping": session.pointer.grip is not None,
            "controls": self.controls_version(),
            "destination": session.destination,
            "preparing": bool(session.downloads),
            "downloads": downloads,
            "keep": {name: kept.get(name) for name in {*kept, *self._kept} if kept.get(name) != self._kept.get(name)},
        }
        self._sent, self._kept, session.destination = parts, kept, None
        body = ",".join(f'"{name}":{part or "null"}' for name, part in changed.items())
        return f'{to_json(news)[:-1]},"parts":{{{body}}}}}'  # the parts are JSON already

    def controls_version(self) -> str:
        """It changes whenever a host that draws the controls itself must draw them again."""
        return str(hash(tuple(controls(self.session))))
