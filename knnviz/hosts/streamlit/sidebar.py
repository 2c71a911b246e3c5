"""The ui's controls as Streamlit's widgets. The session is the truth, and the widgets mirror it."""

import re
from dataclasses import replace
from functools import partial
from itertools import count, groupby
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from knnviz.hosts.streamlit import memory
from knnviz.hosts.streamlit.tabs import this_tab
from knnviz.ui.controls import Control, controls
from knnviz.ui.explorer import Explorer
from knnviz.ui.markup import render

_NUMBERS = count()


def show(explorer: Explorer) -> str:
    """Returns the version of the controls that it drew."""
    if not explorer.is_greeted:  # the scene is not known yet, and the browser had better load the picture first
        st.space()  # keeps the sidebar's place
        return ""
    with explorer.lock:
        described, version = controls(explorer.session), explorer.controls_version()
    groups = {name: list(group) for name, group in groupby(described, lambda control: control.group)}
    for name in ("data", "generator", "model", "features", "more"):
        # Streamlit rebuilds whatever changes its place, so each group keeps a container of its own.
        with st.expander("More") if name == "more" and name in groups else st.container():
            columns = st.columns(2) if name == "generator" and name in groups else [st.container()]
            for place, control in enumerate(groups.get(name, [])):
                with columns[place % len(columns)]:
                    _widget(control)
                    if control.hint:
                        st.caption(_literal(control.hint))
                if control.refusal:
                    (st if len(columns) > 1 else columns[0]).container(key=f"refusal-{control.key}").text(
                        control.refusal
                    )
    st.session_state.pop("reported", None)
    return version


def _report(key: str, control_id: str, widget: str) -> None:
    state = st.session_state
    if widget == state.widgets[control_id]:  # or else it has been replaced, and its value is an old one
        state.reported, explorer = widget, this_tab().explorer
        explorer.act({"do": "control", "from": control_id, "key": key, "value": state[widget]})
        explorer.jobs.tell()


def _mirrored(control: Control, value: object) -> str:
    """The key of a widget that has this value.

    One whose value or choices were changed from elsewhere is made anew. Or else a rerun that the browser had asked for
    before it heard of the change would bring the old value, which looks like a choice.
    """
    state = st.session_state
    widgets, choices = state.setdefault("widgets", {}), state.setdefault("choices", {})
    key, had = widgets.get(control.id), choices.get(control.id)
    choices[control.id] = control.choices
    if (
        key is None
        or key not in state
        or ((state[key], had) != (value, control.choices) and key != state.get("reported"))
    ):
        key = widgets[control.id] = f"{control.id}-{next(_NUMBERS)}"
    elif state[key] != value:  # the visitor's own change was refused or tidied; the widget stays, with its focus
        state[key] = value
    return str(key)


def _literal(text: str) -> str:
    """Labels and a radio's options are read as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def _widget(control: Control) -> None:
    label, titles = control.label, dict(control.choices)
    if control.kind == "note":
        st.caption(label)
        return
    if control.kind == "file":
        _uploader(control)
        return
    # The value goes in as the default. One that is set through the state is sent once, and lost if that run is cut off.
    value: Any = list(control.value) if control.kind == "several" else control.value
    key, index = _mirrored(control, value), next((place for place, each in enumerate(titles) if each == value), None)
    bound: dict[str, Any] = {
        "key": key,
        "on_change": partial(_report, control.key, control.id, key),
        "disabled": control.disabled,
    }
    listed: dict[str, Any] = {"options": list(titles), "format_func": titles.__getitem__}
    match control.kind:
        case "select":
            st.selectbox(label, index=index, **listed, **bound, placeholder=control.placeholder or None)
        case "several":
            st.multiselect(label, default=value, **listed, **bound, placeholder=control.placeholder)
        case "stops":
            st.select_slider(label, value=value, **listed, **bound)
        case "radio":
            st.radio(label, list(titles), index, format_func=lambda each: _literal(titles[each]), **bound)
        case "slider":
            low, high, step = control.range
            st.slider(label, low, high, float(value), step, **bound)
        case "number":  # without limits, or Streamlit would hold a bad value back, where knnviz says what is wrong
            step = control.range[2]
            st.number_input(label, value=type(step)(value), step=step, **bound)


def _uploader(control: Control) -> None:
    """It hands a file over once, and then keeps no copy of it."""
    if "_streamlit_xsrf" not in st.context.cookies:  # as in a frame on another site, where Streamlit's would be refused
        st.html(render("lone_control", it=replace(control, refusal="")))
        return
    turn = st.session_state.setdefault("uploads", 0)
    with st.container(key="upload-box"):
        upload = st.file_uploader(control.label, key=f"upload-{turn}")
    if upload is None:
        return
    st.session_state.uploads += 1
    if context := get_script_run_ctx():  # private: Streamlit would keep the bytes until the session expires
        context.uploaded_file_mgr.remove_session_files(context.session_id)
    with st.spinner("Reading the file…"):
        this_tab().explorer.act({"do": "upload", "from": control.id, "name": upload.name, "content": upload.getvalue()})
    memory.release_later()
    st.rerun()
