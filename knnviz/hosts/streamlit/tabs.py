"""Each tab's explorer. It lasts while Streamlit's session is connected; later, the tab's storage brings it back."""

import secrets
import threading
import time
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import streamlit as st

from knnviz.hosts.streamlit import memory
from knnviz.hosts.streamlit.setup import course
from knnviz.hosts.threads import SCHEDULER
from knnviz.scene import UPLOAD
from knnviz.ui import storage
from knnviz.ui.explorer import Explorer

GRACE = 120  # seconds for which a file that is too large for the tab's storage waits for the tab to come back
_HEAD_START, _TO_PAINT = 0.2, 0.04  # seconds, for Python to make a picture and for the browser to show it


@dataclass(eq=False)
class Tab:
    explorer: Explorer
    token: str = field(default_factory=secrets.token_urlsafe)  # the socket's only way in
    answered: dict[str, str] = field(default_factory=dict)  # the last reply over Streamlit's own channel
    sockets: int = 0  # how many of knnviz's own are open

    def let_the_picture_lead(self) -> None:
        """A picture that is on its way is pushed ahead of the script's run, which would only slow it down."""
        explorer, deadline = self.explorer, time.monotonic() + _HEAD_START
        if self.sockets and explorer.session.sizes and explorer.owes_picture:
            while explorer.owes_picture and time.monotonic() < deadline:
                time.sleep(0.004)
            time.sleep(_TO_PAINT)


TABS: WeakValueDictionary[str, Tab] = WeakValueDictionary()


def _see_off(tab: Tab) -> None:
    TABS.pop(tab.token, None)
    threading.Thread(target=_let_go, args=[tab.explorer], daemon=True).start()


def _let_go(explorer: Explorer) -> None:
    explorer.close()
    if (file := explorer.session.files.get(UPLOAD)) and not storage.packed(file, UPLOAD):
        memory.keep(file, GRACE)
    memory.release_later()


@st.cache_resource(scope="session", show_spinner=False, on_release=_see_off)
def this_tab() -> Tab:
    tab = Tab(Explorer(course(), SCHEDULER))
    TABS[tab.token] = tab
    return tab
