"""The peer in the browser: the kNN explorer that a typical developer would write with stock Streamlit.

`st.plotly_chart` with an invisible click grid, scikit-learn, whole-script reruns, and `st.cache_data` on the data,
the regions and the score. KNN_DATA names a CSV file whose columns are x, y and the label.
"""

import os

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

GRID = 100
COLORS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#777777"]

st.set_page_config(page_title="kNN baseline", layout="wide")


@st.cache_data
def load(path):
    df = pd.read_csv(path)
    y, names = pd.factorize(df.iloc[:, -1], sort=True)
    return df.iloc[:, :2].to_numpy(float), y, [str(c) for c in names]


def axes(X, side):
    return [np.linspace(X[:, j].min() - 0.5, X[:, j].max() + 0.5, side) for j in (0, 1)]


@st.cache_data
def regions(X, y, k, metric, weights):
    gx, gy = axes(X, 200)
    xx, yy = np.meshgrid(gx, gy)
    model = KNeighborsClassifier(k, metric=metric, weights=weights).fit(X, y)
    return gx, gy, model.predict(np.c_[xx.ravel(), yy.ravel()]).reshape(xx.shape)


@st.cache_data
def cv_score(X, y, k, metric, weights):
    model = KNeighborsClassifier(k, metric=metric, weights=weights)
    return cross_val_score(model, X, y, cv=5).mean()


X, y, names = load(os.environ["KNN_DATA"])
colors = [COLORS[i % len(COLORS)] for i in range(len(names))]
k = st.sidebar.slider("k", 1, 50, 5)
metric = st.sidebar.selectbox("Metric", ["euclidean", "manhattan", "chebyshev"])
weights = st.sidebar.radio("Weights", ["uniform", "distance"])

if "query" not in st.session_state:
    st.session_state.query = tuple(map(float, X.mean(axis=0)))
event = st.session_state.get("plot")
if event and event["selection"]["points"]:
    point = event["selection"]["points"][0]
    st.session_state.query = (point["x"], point["y"])
qx, qy = st.session_state.query

model = KNeighborsClassifier(k, metric=metric, weights=weights).fit(X, y)
dist, idx = (a[0] for a in model.kneighbors([[qx, qy]]))
votes = model.predict_proba([[qx, qy]])[0]
gx, gy, Z = regions(X, y, k, metric, weights)

Points = go.Scattergl if len(X) > 1000 else go.Scatter  # plotly.express's own rule
fig = go.Figure()
fig.add_heatmap(
    x=gx,
    y=gy,
    z=Z,
    zmin=0,
    zmax=len(names) - 1,
    opacity=0.25,
    showscale=False,
    hoverinfo="skip",
    colorscale=[[i / (len(names) - 1), c] for i, c in enumerate(colors)],
)
for i, name in enumerate(names):
    fig.add_trace(
        Points(
            x=X[y == i, 0],
            y=X[y == i, 1],
            name=name,
            mode="markers",
            marker={"color": colors[i], "size": 7 if len(X) <= 1000 else 3},
            unselected={"marker": {"opacity": 1}},
        )
    )
if GRID:  # Streamlit reports clicks on data points only, so carpet the plot with them
    cx, cy = np.meshgrid(*axes(X, GRID))
    fig.add_trace(
        (go.Scattergl if cx.size > 1000 else go.Scatter)(
            x=cx.ravel(),
            y=cy.ravel(),
            mode="markers",
            name="grid",
            showlegend=False,
            marker={"color": "rgba(0,0,0,0)"},
            hoverinfo="none",
        )
    )
t = np.linspace(0, 2 * np.pi, 129)
unit = np.c_[np.cos(t), np.sin(t)]
order = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}[metric]
ball = unit / np.linalg.norm(unit, order, axis=1, keepdims=True) * dist[-1] + (qx, qy)
fig.add_trace(
    Points(x=ball[:, 0], y=ball[:, 1], mode="lines", name="ball", line={"color": "black", "width": 1}, hoverinfo="skip")
)
fig.add_trace(
    Points(
        x=X[idx, 0],
        y=X[idx, 1],
        mode="markers",
        name="neighbours",
        hoverinfo="skip",
        marker={"symbol": "circle-open", "size": 13, "color": "black"},
    )
)
fig.add_trace(
    Points(
        x=[qx],
        y=[qy],
        mode="markers",
        name="query",
        hoverinfo="skip",
        marker={"symbol": "star", "size": 15, "color": "black"},
    )
)
fig.update_layout(
    height=600,
    margin={"l": 40, "r": 10, "t": 10, "b": 30},
    uirevision="keep",
    xaxis_range=[gx[0], gx[-1]],
    yaxis_range=[gy[0], gy[-1]],
    meta={"q": [qx, qy], "k": k, "metric": metric},  # tells the benchmark which state is on screen
)

left, right = st.columns([2, 1])
left.plotly_chart(fig, key="plot", on_select="rerun", selection_mode="points")
with right:
    st.metric("Prediction", names[int(votes.argmax())])
    st.metric("5-fold CV accuracy", f"{cv_score(X, y, k, metric, weights):.1%}")
    bars = go.Figure(go.Bar(x=names, y=votes, marker_color=colors))
    st.plotly_chart(bars.update_layout(height=200, margin={"l": 0, "r": 0, "t": 0, "b": 0}), key="votes")
    st.dataframe(pd.DataFrame({"row": idx, "class": [names[i] for i in y[idx]], "distance": dist}))
