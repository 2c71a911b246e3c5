"""What `streamlit_app.py` hands to Streamlit. It imports little, so the server listens while the rest loads."""

import asyncio
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from types import ModuleType

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket

from knnviz.app import memory

_loading = threading.Lock()  # threads that import the same packages at once can see them half made


@cache
def _shell() -> ModuleType:
    with _loading:
        from knnviz.app import shell

        return shell


def run_script() -> None:
    _shell().run()


async def _serve_stage(socket: WebSocket) -> None:
    await (await asyncio.to_thread(_shell)).serve_stage(socket)


def _base_path() -> str:
    return "".join(f"/{part}" for part in st.get_option("server.baseUrlPath").split("/") if part)


def routes() -> list[BaseRoute]:
    return [WebSocketRoute(f"{_base_path()}/_knnviz/stage", _serve_stage)]


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    memory.manage()
    MultiPartParser.spool_max_size = sys.maxsize  # or else an upload of over 1 MB would pass through a temporary file
    sys.setswitchinterval(0.001)  # a click should not queue behind background work for the GIL
    threading.Thread(target=lambda: _shell().warm_up(), daemon=True).start()
    if not st.get_option("server.headless"):
        host = st.get_option("server.address")
        host = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        address = f"http://{host}:{st.get_option('server.port')}{_base_path()}/"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    yield
