"""The Streamlit script: navigation, the sidebar, and the stage of the current page."""

import gc
import time
from functools import partial

import streamlit as st
from starlette.websockets import WebSocket

from knnviz.app import sidebar, stage, tables_panel
from knnviz.app.pages import PAGES
from knnviz.app.stage import channel, markup
from knnviz.app.stage.bundle import LOGO
from knnviz.app.visit import VISITS, Visit
from knnviz.core.parallel import IMPORTING


def run() -> None:
    st.set_page_config(page_title="knnviz", page_icon=LOGO, layout="wide", initial_sidebar_state=264)
    if "visit" not in st.session_state:
        st.session_state.visit = Visit(st.query_params.to_dict())
    visit: Visit = st.session_state.visit
    pages = {
        name: st.Page(partial(_show, visit, name), title=page.title, url_path=name, default=name == "explore")
        for name, page in PAGES.items()
    }
    current = st.navigation(list(pages.values()), position="top")
    if visit.destination:
        destination, visit.destination = visit.destination, None
        st.switch_page(pages[destination])
    current.run()


def _show(visit: Visit, page: str) -> None:
    stage.mount(visit, page)
    with st.sidebar:
        sidebar.show(visit, page)
    if page == "data" and not visit.awaited:
        tables_panel.show(visit)


async def serve_stage(socket: WebSocket) -> None:
    await channel.serve(socket, PAGES)


def warm_up() -> None:
    """Do what the first visitor would otherwise wait for, while their browser is still loading."""
    Visit({})
    markup.prepare("explore", "answer", "pieces", "editing", "notices")
    gc.freeze()  # later collections need not walk the libraries' objects, which takes 100 ms
    # The first picture needs no SciPy, but a change of metric may. A class had better load it before the clicks begin.
    deadline = time.monotonic() + 3
    while len(VISITS) < 3 and time.monotonic() < deadline:
        time.sleep(0.05)
    with IMPORTING:
        import scipy.spatial  # noqa: F401
