"""knnviz's own WebSocket. Every turn runs on a thread, so that no visitor can hold up the event loop."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from knnviz.hosts.streamlit.tabs import TABS
from knnviz.ui.explorer import Explorer

_UNKNOWN_TAB = 4404
_TURNS = ThreadPoolExecutor(128, "knnviz turn")


async def serve(socket: WebSocket) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        token = await socket.receive_text()
        if tab := TABS.get(token):
            tab.sockets += 1
            try:
                await _converse(socket, tab.explorer)
            finally:
                tab.sockets -= 1
        with suppress(RuntimeError):  # it is closed already
            await socket.close(_UNKNOWN_TAB)


async def _converse(socket: WebSocket, explorer: Explorer) -> None:
    """Until the browser hangs up, or the explorer is closed."""
    loop, wake, inbox = asyncio.get_running_loop(), asyncio.Event(), list[str]()

    def on_news() -> None:
        with suppress(RuntimeError):  # the server is stopping
            loop.call_soon_threadsafe(wake.set)

    async def read() -> None:
        with suppress(WebSocketDisconnect, KeyError):
            while True:
                inbox.append(await socket.receive_text())
                wake.set()

    explorer.jobs.on_news, reader = on_news, asyncio.create_task(read())
    reader.add_done_callback(lambda _: wake.set())
    try:
        while await wake.wait() and not reader.done() and not explorer.is_closed:
            wake.clear()
            messages, inbox[:] = inbox[:], []
            if messages or explorer.jobs.has_news:
                await socket.send_text(await loop.run_in_executor(_TURNS, explorer.turn, messages))
    finally:
        reader.cancel()
