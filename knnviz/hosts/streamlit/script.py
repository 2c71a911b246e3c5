"""The Streamlit script: navigation, the sidebar, and the component that shows the page."""

import gc
import inspect
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import streamlit as st

from knnviz.core import fast
from knnviz.hosts.streamlit import sidebar, socket  # noqa: F401  (the server gets its socket from here)
from knnviz.hosts.streamlit.setup import course
from knnviz.hosts.streamlit.tabs import this_tab
from knnviz.hosts.threads import SCHEDULER
from knnviz.scene.budget import BUDGET
from knnviz.scene.cache import CACHE, LARGEST_SIZE
from knnviz.ui import web
from knnviz.ui.explorer import Explorer
from knnviz.ui.pages import PAGES

_HERE = Path(__file__).parent


def run() -> None:
    st.set_page_config(page_title="knnviz", page_icon=web.LOGO, layout="wide", initial_sidebar_state=264)
    st.navigation(list(map(_page, PAGES)), position="top").run()


def _page(name: str) -> Any:
    return st.Page(partial(_show, name), title=PAGES[name].title, url_path=name, default=name == "explore")


def _show(page: str) -> None:
    explorer = (tab := this_tab()).explorer
    if page == explorer.session.page:
        tab.let_the_picture_lead()
    explorer.turn_to(page)
    # An unseen copy of the component, whose trigger reruns the whole script, even in a session that is new.
    _component()(key="script", data={}, on_rerun_change=_nothing)
    with st.sidebar:
        version = sidebar.show(explorer)
    _stage(page, version, time.monotonic())


def _nothing() -> None:
    """A component has the triggers that it is given callbacks for."""


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    script, styles = web.script(_HERE / "component.js"), web.styles(_HERE / "streamlit.css")
    return st.components.v2.component("knnviz_stage", js=script, css=styles, isolate_styles=False)


@st.fragment
def _stage(page: str, controls: str, run: float) -> None:
    """The component's trigger reruns this fragment alone, so a message over Streamlit's channel costs little."""
    tab, message = this_tab(), st.session_state.get("stage", {}).get("message")
    with tab.explorer.lock:  # a message that is sent again gets the same reply
        if message and message["token"] == tab.token and message["id"] != tab.answered.get("answers"):
            tab.answered = {"answers": message["id"], "reply": tab.explorer.turn([message["text"]])}
    data = {"token": tab.token, "page": page, "controls": controls, "run": run, **tab.answered}
    _component()(key="stage", data=data, on_message_change=_nothing)


def warm_up(budget: float) -> None:
    """Do what the first visitor would otherwise wait for, while their browser is still loading."""
    BUDGET.limit = budget
    if budget / 4 < LARGEST_SIZE:
        CACHE.resize(budget / 4)
    rehearsal = Explorer(course(), SCHEDULER)
    rehearsal.session.open({})
    rehearsal.turn([])  # compiles the templates, and starts on the score
    # Streamlit's first run needs these: Pillow for the page's icon, and a list of all modules' files for a hint.
    import_module("PIL.Image")
    inspect.stack()
    gc.freeze()  # later collections need not walk the libraries' objects, which takes 100 ms
    time.sleep(1.5)  # the first picture needs none of what loads late, but a class had better not meet it mid-click
    fast.warm_up()
    rehearsal.close()
