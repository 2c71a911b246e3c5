"""The stage: one Streamlit component that shows what Python renders, over a WebSocket of its own.

A Streamlit rerun costs about 30 ms before any work is done, so pointer and slider input goes round it:

    browser --actions--> channel --> the page's handlers change the Visit
    browser <--HTML and marks-- channel <-- the page renders the Visit, asking `Jobs` for what is slow
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from knnviz.app.stage.bundle import script, styles
from knnviz.app.visit import Visit


@st.cache_resource(show_spinner=False)
def _component() -> Callable[..., Any]:
    return st.components.v2.component("knnviz_stage", js=script("live.js"), css=styles(), isolate_styles=False)


def mount(visit: Visit, page: str) -> None:
    _component()(key="stage", data={"token": visit.token, "page": page}, on_rerun_change=lambda: None)
