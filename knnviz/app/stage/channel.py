"""The stage's WebSocket: actions in, and out whatever has changed on the screen."""

import asyncio
import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import orjson
from starlette.websockets import WebSocket, WebSocketDisconnect

from knnviz import links
from knnviz.app.jobs import Jobs, as_input_errors, right_of_way
from knnviz.app.stage.markup import render
from knnviz.app.stage.screen import LARGE_CELLS, ON_EVERY_PAGE, Page, Screen, to_json
from knnviz.app.visit import VISITS, Visit
from knnviz.app.world import World
from knnviz.errors import InputError

PATIENCE = 0.045  # seconds to wait for background work, so that quick results arrive together, without flicker
_QUICK = 0.025  # seconds
GRACE = 120  # seconds for which a closed tab's upload is kept, in case it reconnects
_LARGEST_PLOT = 8_000  # pixels
_PASSIVE = {"hover", "release", "reach"}  # actions that leave the notices standing
_POINTING = {"press", "drag", "arrow", *_PASSIVE}
_TURNS = ThreadPoolExecutor(16, "knnviz")


async def serve(socket: WebSocket, pages: Mapping[str, Page]) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        visit = VISITS.get(await socket.receive_text())
        if visit is None:
            await socket.close(4404)
        else:
            await Channel(socket, visit, pages).run()


class Channel:
    def __init__(self, socket: WebSocket, visit: Visit, pages: Mapping[str, Page]) -> None:
        self._socket, self._pages, self._loop = socket, pages, asyncio.get_running_loop()
        self._wake = asyncio.Event()
        self._inbox: list[dict[str, Any]] = []
        self._screen = Screen(visit, Jobs(self._poke))
        self._shown: dict[str, str | None] = {}
        self._running: list[Future[None]] = []
        self._rerun = self._closed = False
        self._quick: World | None = None  # the visit's world at the last turn, if that was quick

    async def run(self) -> None:
        visit = self._screen.visit
        visit.stages.append(self._screen.jobs)
        reader = asyncio.create_task(self._read())
        try:
            while True:
                await self._wake.wait()
                if self._closed:
                    return
                await self._answer()
        finally:
            reader.cancel()
            visit.stages.remove(self._screen.jobs)
            self._screen.jobs.end_render()
            del self._screen, self._quick
            self._loop.call_later(GRACE, _TURNS.submit, _see_off, visit.token)

    def _poke(self) -> None:
        with suppress(RuntimeError):  # the server is stopping
            self._loop.call_soon_threadsafe(self._wake.set)

    async def _read(self) -> None:
        try:
            while True:
                message = orjson.loads(await self._socket.receive_text())
                self._inbox.append(message)
                self._wake.set()
        except (WebSocketDisconnect, ValueError, KeyError):
            self._closed = True
            self._wake.set()

    async def _answer(self) -> None:
        self._wake.clear()
        messages, self._inbox, before = self._inbox, [], set(self._running)
        parts = await self._take_turn(messages)
        if started := set(self._running) - before:
            done, _ = await asyncio.wait([asyncio.wrap_future(job) for job in started], timeout=PATIENCE)
            if done:
                if not self._inbox and not self._closed:
                    self._wake.clear()
                parts = await self._take_turn([])
        changed = {name: part for name, part in parts.items() if self._shown.get(name, "") != part}
        changed |= dict.fromkeys(self._shown.keys() - parts.keys(), "[]")
        news = {
            "answers": len(messages),
            "page": self._screen.page,
            "afresh": not self._shown,
            "busy": bool(self._running),
            "gripping": self._screen.grip is not None,
            "rerun": self._rerun,
            "download": self._screen.download,
        }
        self._shown, self._rerun, self._screen.download = parts, False, None
        body = ",".join(f'"{name}":{part or "null"}' for name, part in changed.items())
        await self._socket.send_text(f'{to_json(news)[:-1]},"parts":{{{body}}}}}')  # the parts are JSON already

    async def _take_turn(self, messages: list[dict[str, Any]]) -> dict[str, str | None]:
        """Pointing at what was just quick to render is done on the spot: threads would only fight for the GIL."""
        screen, lock = self._screen, self._screen.visit.lock
        actions = {action["do"] for message in messages for action in message["actions"]}
        is_same = self._quick is screen.visit.world and all(message["page"] == screen.page for message in messages)
        if actions <= _POINTING and is_same and lock.acquire(blocking=False):
            try:
                with right_of_way():
                    return self._turn(messages)
            finally:
                lock.release()
        return await self._loop.run_in_executor(_TURNS, self._turn, messages)

    def _turn(self, messages: list[dict[str, Any]]) -> dict[str, str | None]:
        """Act, then render."""
        screen, visit = self._screen, self._screen.visit
        with visit.lock:
            start = time.thread_time()
            for message in messages:
                self._act(message)
            screen.layers, visit.rival, _kept_until_rendered = {}, None, visit.rival
            try:
                with as_input_errors():
                    html = render("awaiting") if self._awaits_file else self._pages[screen.page].render(screen)
            except InputError as error:
                html = render("refusal", reason=str(error))
            self._running = screen.jobs.end_render()
            keys = visit.bookmark.keys() if screen.page == "lessons" else visit.awaited or visit.world.scene.keys()
            titles = {name: page.title for name, page in self._pages.items()}
            html = render("notices", visit=visit, page=screen.page, titles=titles) + html
            is_quick = time.thread_time() - start < _QUICK and visit.world.cells <= LARGE_CELLS
            self._quick = visit.world if is_quick and screen.page != "lessons" else None
            return {"html": to_json(html), "link": to_json(links.query_string(keys)), **screen.layers}

    @property
    def _awaits_file(self) -> bool:
        visit, page = self._screen.visit, self._screen.page
        return bool(visit.awaited) and page != "lessons" and not (page == "data" and visit.unread)

    def _act(self, message: dict[str, Any]) -> None:
        screen, visit = self._screen, self._screen.visit
        if message["page"] != screen.page:
            screen.page, screen.hover, self._shown = message["page"], None, {}
        screen.sizes = {
            plot: (min(max(int(width), 1), _LARGEST_PLOT), min(max(int(height), 1), _LARGEST_PLOT))
            for plot, (width, height) in message["sizes"].items()
        }
        before = visit.seen_by_script()
        for action in message["actions"]:
            fields, standing = dict(action), visit.notices
            name = fields.pop("do")
            with visit.changing():
                if name in _PASSIVE:
                    visit.notices = standing
                try:
                    if handler := self._pages[screen.page].actions.get(name, ON_EVERY_PAGE.get(name)):
                        with as_input_errors():
                            handler(screen, **fields)
                except InputError:
                    self._shown.pop("html", None)  # puts the refused control back
                    raise
        self._rerun |= before != visit.seen_by_script()


def _see_off(token: str) -> None:
    visit = VISITS.get(token)
    if visit and not visit.stages and (visit.upload or visit.unread or visit.queries):
        visit.leave()
