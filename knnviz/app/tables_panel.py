"""Under the Data page: the long tables, and the two tools that take a file or a paste."""

import pandas as pd
import streamlit as st

from knnviz import batch, tables
from knnviz.app.sidebar import take_upload
from knnviz.app.sources import File
from knnviz.app.visit import Visit
from knnviz.app.world import World
from knnviz.core.engine import Engine
from knnviz.errors import InputError
from knnviz.words import figure, model_name

_MOST_SHOWN = 100_000


def show(visit: Visit) -> None:
    world, dataset = visit.world, visit.world.original
    missing = sum(column.missing for column in dataset.columns if column.role == "feature")
    titles = [
        "Predict a table",
        "Paste a table",
        f"Filled cells ({missing:,})",
        f"Skipped lines ({len(dataset.skipped):,})",
    ]
    predict, paste, filled, skipped = st.tabs(titles)
    with predict:
        _predict(visit)
    with paste, st.form("paste", border=False):
        text = st.text_area("Cells copied from a spreadsheet, or lines of CSV", height=160)
        if st.form_submit_button("Open this table"):
            with visit.changing():
                visit.take_file(File("pasted text", text.encode()))
            visit.announce()
            st.rerun()
    with filled:
        _table(_filled_cells(world) if missing else pd.DataFrame(), "No feature has a gap.")
    with skipped:
        _table(pd.DataFrame(dataset.skipped, columns=["line", "why"]), "Every line was used.")


def _table(frame: pd.DataFrame, if_empty: str) -> None:
    if frame.empty:
        st.text(if_empty)
        return
    st.dataframe(frame.head(_MOST_SHOWN), hide_index=True)
    if len(frame) > _MOST_SHOWN:
        st.text(f"These are the first {_MOST_SHOWN:,} of {len(frame):,}.")


def _filled_cells(world: World) -> pd.DataFrame:
    medians = zip(world.examples.schema.features, world.engine.space.scaler.medians, strict=True)
    fills = {
        feature.name: "a category of its own"
        if feature.kind == "category"
        else f"the median, {figure(feature.decode(median))}"
        for feature, median in medians
    }
    gaps = world.original.gaps().rename(columns={"text": "what stood there"})
    return gaps.assign(becomes=gaps["column"].map(fills).fillna("nothing: the model does not use it"))


def _predict(visit: Visit) -> None:
    world = visit.world
    if file := take_upload("A second table with the same features, in any order", "queries"):
        visit.queries = file
        st.rerun()
    if not visit.queries:
        return
    try:
        queries = tables.read_queries(visit.queries.content, visit.queries.name, world.original, world.features)
        engine = world.engine if world.kept is None else Engine(world.examples, world.scene.settings)
        with st.spinner("Predicting…"):
            table = batch.with_predictions(queries, engine, world.k)
    except InputError as error:
        with st.container(border=True, key="problem"):
            st.text(str(error))
        return
    st.text(
        "\n".join([f"{visit.queries.name}, predicted with {model_name(engine.settings, world.k)}.", *queries.notes])
    )
    st.download_button(
        "Download with predictions", lambda: tables.to_csv(table), "predictions.csv", "text/csv", type="primary"
    )
    st.dataframe(table.head(1_000), hide_index=True)
