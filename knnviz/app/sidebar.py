"""The sidebar: the dataset and the model's settings. The scene is the truth, and the widgets mirror it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from knnviz import links
from knnviz.app import sources
from knnviz.app.lessons.library import Bookmark, library
from knnviz.app.sources import File
from knnviz.app.visit import Visit
from knnviz.core.metrics import AGGREGATES, METRICS, SMALLEST_P, WEIGHTS
from knnviz.core.scaling import SCALINGS
from knnviz.scene import BLANK, LARGEST_P, SERVED, UPLOAD
from knnviz.tables import BUILTINS
from knnviz.tables.generators import SHAPES

_FACTORS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)


def show(visit: Visit, page: str) -> None:
    if page == "lessons":
        _lessons(visit)
    elif page == "distances" and not visit.world.scene.compare:
        st.caption("Two points need no dataset. **Compare two settings** uses the one you have open.")
    else:
        # Streamlit rebuilds whatever changes its place, so controls that come and go get a container of their own.
        with st.container():
            _dataset(visit)
        if not visit.awaited:
            with st.container():
                _distance(visit)
            with st.container():
                _features(visit)
            with st.expander("More"):
                _more(visit)


def _mirror(visit: Visit, name: str, value: Any, apply: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that make a widget show `value` and hand its changes to `apply`."""

    def on_change() -> None:
        with visit.changing():
            apply(st.session_state[name])
        visit.announce()

    st.session_state[name] = value
    return {"key": name, "on_change": on_change}


def _bind(visit: Visit, key: str, value: Any, spell: Callable[[Any], str] = str, name: str = "") -> dict[str, Any]:
    """The same, for one key of the scene."""
    return _mirror(visit, name or key, value, lambda new: visit.show(visit.changed({key: spell(new)})))


def _select(visit: Visit, label: str, key: str, titles: Mapping[str, str], **options: Any) -> None:
    value = getattr(visit.world.scene, key)
    st.selectbox(label, list(titles), format_func=titles.__getitem__, **_bind(visit, key, value), **options)


def _dataset(visit: Visit) -> None:
    scene, files = visit.world.scene, {UPLOAD: visit.upload, SERVED: sources.served_file()}
    titles = {name: f"Your file: {file.name}" for name, file in files.items() if file}
    titles |= {name: builtin.title for name, builtin in BUILTINS.items()}
    titles |= {name: f"Generated: {shape.title}" for name, shape in SHAPES.items()} | {BLANK: "Blank canvas"}
    current = _mirror(visit, "data", None if visit.awaited else scene.data, lambda data: visit.pick(data or scene.data))
    st.selectbox("Dataset", list(titles), format_func=titles.__getitem__, **current)
    if upload := take_upload("Or upload a table", "upload"):
        with st.spinner("Reading the file…"), visit.changing():
            visit.take_file(upload)
        visit.announce()
        st.rerun()
    if scene.data in SHAPES and not visit.awaited:
        sizes = sorted({10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 20_000, 100_000, scene.n})
        left, right = st.columns(2)
        left.select_slider("Size", sizes, **_bind(visit, "n", scene.n))
        right.slider("Noise", 0.0, 1.0, step=0.05, **_bind(visit, "noise", float(scene.noise)))
        left.slider("Imbalance", 0.0, 0.95, step=0.05, **_bind(visit, "imbalance", float(scene.imbalance)))
        right.number_input("Seed", 0, 2**32 - 1, **_bind(visit, "draw", scene.draw))


def take_upload(label: str, name: str) -> File | None:
    """An uploader that hands a file over once, and then keeps no copy of it."""
    turn = st.session_state.setdefault(f"{name}_turn", 0)
    with st.container(key=f"{name}-box"):
        upload = st.file_uploader(label, key=f"{name}_{turn}")
    if upload is None:
        return None
    st.session_state[f"{name}_turn"] += 1
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)
    return File(upload.name, upload.getvalue())


def _distance(visit: Visit) -> None:
    scene = visit.world.scene
    metric = METRICS[scene.metric]
    _select(visit, "Metric", "metric", {name: metric.title for name, metric in METRICS.items()})
    if metric.p is None:
        st.number_input("p", SMALLEST_P, float(LARGEST_P), step=0.25, **_bind(visit, "p", float(scene.p)))
    if metric.scaling:
        fixed = "Not used: raw values count" if metric.scaling == "none" else "Built in: z-score"
        st.selectbox("Normalization", [fixed], disabled=True)
    else:
        _select(visit, "Normalization", "scaling", SCALINGS)


def _features(visit: Visit) -> None:
    world, axes = visit.world, visit.world.scene.axes
    available = world.original.X.columns.tolist()

    def spell(chosen: list[str]) -> str:
        return links.NAMES.write(
            [name for name in available if name in chosen] if len(chosen) < len(available) else None
        )

    chosen = _bind(visit, "features", list(world.scene.features or []), spell)
    st.multiselect("Features in the model", available, placeholder=f"All {len(available):,}", **chosen)
    if len(axes) < 2:
        return
    for axis, label in enumerate(["Across", "Up"]):

        def spell_axes(name: str, axis: int = axis) -> str:
            other = axes[axis] if name == axes[1 - axis] else axes[1 - axis]  # choosing the other axis's feature swaps
            return links.join([other, name] if axis else [name, other])

        st.selectbox(label, world.features, **_bind(visit, "axes", axes[axis], spell_axes, f"axis_{axis}"))


def _more(visit: Visit) -> None:
    scene, X = visit.world.scene, visit.world.original.X
    _select(visit, "Weights", "weights", WEIGHTS, disabled=scene.metric == "dot")
    if visit.world.dataset.task == "regression":
        _select(visit, "Combine values by", "aggregate", AGGREGATES)
    st.number_input("Add noise features", 0, 50, **_bind(visit, "junk", scene.junk))
    if numbers := X.select_dtypes("number").columns.tolist():
        feature, factor = scene.units or (None, 10.0)
        rename = _bind(visit, "units", feature, lambda name: links.join([name, factor]) if name else "", "units_of")
        st.selectbox("Change the units of", numbers, index=None, placeholder="No feature", **rename)
        if feature:
            times = _bind(visit, "units", factor, lambda times: links.join([feature, times]))
            st.select_slider("Multiply it by", sorted({*_FACTORS, factor}), format_func="{:g}".format, **times)


def _lessons(visit: Visit) -> None:
    def open_lesson(name: str) -> None:
        visit.bookmark, visit.lesson_world = Bookmark(name), None

    titles = {name: f"{number}\\. {lesson.title}" for number, (name, lesson) in enumerate(library().items(), 1)}
    chosen = _mirror(visit, "lesson", visit.bookmark.lesson, open_lesson)
    st.radio("Lessons", list(titles), format_func=titles.__getitem__, **chosen)
